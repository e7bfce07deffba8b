//! A server's log of requests and its fault hook.

use std::collections::VecDeque;

use parking_lot::Mutex;

/// The demo may run for days, so the log cannot keep everything.
const LOGGED_REQUESTS: usize = 100_000;

type Hook<Request, Fault> = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;

pub(crate) struct Script<Request, Fault> {
    log: Mutex<VecDeque<Request>>,
    hook: Mutex<Option<Hook<Request, Fault>>>,
}

impl<Request, Fault> Default for Script<Request, Fault> {
    fn default() -> Self {
        Self { log: Mutex::default(), hook: Mutex::default() }
    }
}

impl<Request: Clone, Fault> Script<Request, Fault> {
    pub fn set_hook(&self, hook: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        *self.hook.lock() = Some(Box::new(hook));
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().iter().cloned().collect()
    }

    /// Logs a request, and asks the hook what should go wrong with it.
    pub fn receive(&self, request: Request) -> Option<Fault> {
        let fault = self.hook.lock().as_mut().and_then(|hook| hook(&request));
        let mut log = self.log.lock();
        if log.len() == LOGGED_REQUESTS {
            log.pop_front();
        }
        log.push_back(request);
        fault
    }
}
