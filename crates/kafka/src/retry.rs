//! Pacing and bounding the repeats of a failing call.

use std::time::Duration;

use tokio::time::Instant;

use crate::Error;

/// A run of failures. Replace it with a new one after a success.
#[derive(Debug, Clone, Default)]
pub struct Retry {
    since: Option<Instant>,
}

impl Retry {
    /// When to try again after `error`, or `None` if it is time to give up.
    ///
    /// The pause is as long as the failures have lasted so far, so it doubles, up to a second.
    pub fn after(&mut self, error: &Error, patience: Duration) -> Option<Instant> {
        let now = Instant::now();
        // Part of a silent wait counts, so that one time-out leaves room for a second attempt.
        let waited =
            if let Error::Silent { waited, .. } = error { *waited / 2 } else { Duration::ZERO };
        let lasted = now - *self.since.get_or_insert(now - waited);
        let pause = lasted.clamp(Duration::from_millis(10), Duration::from_secs(1));
        (lasted < error.patience(patience)).then(|| now + pause)
    }
}
