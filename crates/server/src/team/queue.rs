//! Turns to run, handed out fairly among users.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use ksift_config::serve::Limits;
use tokio::sync::{oneshot, watch};

use crate::error::{ApiError, Code, Result};

/// One user may have this part of the workers, and this part of the waiting places.
const WORKERS_PER_USER: usize = 4;
const PLACES_PER_USER: usize = 10;

/// Work with no time limit has queues of its own, so that it never keeps a search waiting.
pub struct Queues {
    pub searches: Queue,
    pub jobs: Queue,
    pub tails: Queue,
}

impl Queues {
    pub fn new(limits: &Limits) -> Self {
        Self {
            searches: Queue::new("searches", limits.workers, limits.waiting),
            jobs: Queue::new("jobs", limits.workers.div_ceil(2), limits.waiting),
            tails: Queue::new("tails", limits.tails, 0),
        }
    }

    pub fn all(&self) -> [&Queue; 3] {
        [&self.searches, &self.jobs, &self.tails]
    }

    /// Waits until nothing runs.
    pub async fn idle(&self) {
        for queue in self.all() {
            let mut running = queue.state().running.subscribe();
            _ = running.wait_for(|&count| count == 0).await;
        }
    }
}

#[derive(Clone)]
pub struct Queue {
    pub name: &'static str,
    workers: usize,
    places: usize,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    running: watch::Sender<usize>,
    running_by_user: HashMap<Arc<str>, usize>,
    /// Each user's waiting turns. Whoever is served goes to the back.
    lines: VecDeque<(Arc<str>, VecDeque<Waiting>)>,
    last_id: u64,
}

struct Waiting {
    id: u64,
    go: oneshot::Sender<()>,
}

/// A place in the queue, and then a worker. Dropping it gives up either.
pub struct Turn {
    queue: Queue,
    user: Arc<str>,
    id: u64,
    /// From 1, as it was at first. `None` if it ran at once.
    pub position: Option<usize>,
}

impl Queue {
    fn new(name: &'static str, workers: usize, places: usize) -> Self {
        Self { name, workers, places, state: Arc::default() }
    }

    /// The receiver resolves when the turn has come.
    pub fn enter(&self, user: Arc<str>) -> Result<(Turn, oneshot::Receiver<()>)> {
        let (go, has_come) = oneshot::channel();
        let mut state = self.state();
        state.last_id += 1;
        let id = state.last_id;
        if state.line(&user).is_none() {
            state.lines.push_back((user.clone(), VecDeque::new()));
        }
        state.line(&user).expect("it has one now").push_back(Waiting { id, go });
        self.dispatch(&mut state);
        let (own, all) = (state.line(&user).map_or(0, |line| line.len()), state.waiting());
        // Lines take turns, so no more of another's come first than this one has.
        let position = state.lines.iter().map(|(_, line)| line.len().min(own)).sum();
        let is_own_fault = self.is_at_share(&state, &user);
        drop(state);

        let turn = Turn { queue: self.clone(), user, id, position: (own > 0).then_some(position) };
        if all <= self.places && own <= self.places.div_ceil(PLACES_PER_USER) {
            return Ok((turn, has_come));
        }
        let reason = match is_own_fault {
            true => format!("you have as many {} as one user may: stop one", self.name),
            false => format!("the server has too many {}: try again soon", self.name),
        };
        Err(ApiError::new(Code::Rejected, reason))
    }

    /// How many run, and how many wait.
    pub fn load(&self) -> (usize, usize) {
        let state = self.state();
        (*state.running.borrow(), state.waiting())
    }

    /// A free worker goes to the user who has fewest.
    fn dispatch(&self, state: &mut State) {
        while *state.running.borrow() < self.workers {
            let users = state.lines.iter().map(|(user, _)| user).enumerate();
            let eligible = users.filter(|(_, user)| !self.is_at_share(state, user));
            let next = eligible.min_by_key(|(_, user)| state.running_by_user.get(*user));
            let Some((place, _)) = next else { return };
            let (user, mut line) = state.lines.remove(place).expect("it was found there");
            _ = line.pop_front().expect("no line is empty").go.send(());
            state.running.send_modify(|count| *count += 1);
            *state.running_by_user.entry(user.clone()).or_default() += 1;
            if !line.is_empty() {
                state.lines.push_back((user, line));
            }
        }
    }

    fn is_at_share(&self, state: &State, user: &str) -> bool {
        state.running_by_user.get(user) >= Some(&self.workers.div_ceil(WORKERS_PER_USER))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }
}

impl State {
    fn line(&mut self, user: &str) -> Option<&mut VecDeque<Waiting>> {
        self.lines.iter_mut().find(|(owner, _)| **owner == *user).map(|(_, line)| line)
    }

    fn waiting(&self) -> usize {
        self.lines.iter().map(|(_, line)| line.len()).sum()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.queue.state();
        if let Some(line) = state.line(&self.user)
            && let Some(place) = line.iter().position(|waiting| waiting.id == self.id)
        {
            line.remove(place);
            state.lines.retain(|(_, line)| !line.is_empty());
            return;
        }
        state.running.send_modify(|count| *count -= 1);
        state.running_by_user.entry(self.user.clone()).and_modify(|count| *count -= 1);
        state.running_by_user.retain(|_, count| *count > 0);
        self.queue.dispatch(&mut state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Entered = (Turn, oneshot::Receiver<()>);

    fn enter(queue: &Queue, user: &str) -> Entered {
        queue.enter(user.into()).unwrap()
    }

    #[test]
    fn one_user_cannot_take_every_worker() {
        let queue = Queue::new("searches", 8, 100);
        let greedy = Vec::from_iter((0..8).map(|_| enter(&queue, "greedy")));
        assert_eq!(queue.load(), (2, 6));
        assert_eq!(enter(&queue, "other").0.position, None);
        drop(greedy);
        assert_eq!(queue.load(), (0, 0));
    }

    #[test]
    fn a_newcomer_waits_for_one_turn_of_a_long_line() {
        let queue = Queue::new("searches", 1, 100);
        let mut greedy = VecDeque::from_iter((0..10).map(|_| enter(&queue, "greedy")));
        let (turn, mut has_come) = enter(&queue, "other");
        assert_eq!(turn.position, Some(2));
        greedy.pop_front();
        assert!(has_come.try_recv().is_err());
        greedy.pop_front();
        assert!(has_come.try_recv().is_ok());
    }

    #[test]
    fn a_full_queue_rejects_and_has_room_again_after_a_turn_is_given_up() {
        let queue = Queue::new("searches", 1, 2);
        let (_running, waiting) = (enter(&queue, "a"), enter(&queue, "a"));
        assert!(queue.enter("a".into()).is_err(), "a user has one waiting place in ten");
        let _last = enter(&queue, "b");
        assert!(queue.enter("c".into()).is_err());
        drop(waiting);
        assert_eq!(enter(&queue, "c").0.position, Some(2));
    }
}
