//! Diagnosing over and over, gently. A chain spans many types, so it is polled rather than watched.

use std::time::{Duration, Instant};

use super::terminal::Terminal;
use crate::cluster::Live;
use crate::diagnosis::Diagnosis;
use crate::report::headline;
use crate::text::duration;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Holds waiting to about 50 requests a second, however wide the chain.
const REST_PER_REQUEST: Duration = Duration::from_millis(20);

pub struct Watch<'a> {
    terminal: &'a Terminal,
    status: String,
    changed: Instant,
    pause: Duration,
    /// How many requests had been sent when the last diagnosis began.
    sent: u32,
}

impl<'a> Watch<'a> {
    pub fn new(terminal: &'a Terminal) -> Self {
        Self {
            terminal,
            status: String::new(),
            changed: Instant::now(),
            pause: FIRST_PAUSE,
            sent: 0,
        }
    }

    /// Prints a line if the chain has changed.
    pub fn note(&mut self, diagnosis: &Diagnosis) {
        let status = headline::status(diagnosis);
        if status != self.status {
            self.terminal.progress(&format!("Waiting: {status}"));
            self.status = status;
            self.expect_change();
        }
    }

    pub fn expect_change(&mut self) {
        (self.changed, self.pause) = (Instant::now(), FIRST_PAUSE);
    }

    pub fn unchanged_for(&self) -> Duration {
        self.changed.elapsed()
    }

    pub async fn rest(&mut self, live: &Live, remaining: Duration) {
        let earned = REST_PER_REQUEST * (live.api.requests() - self.sent);
        let left = duration::brief(Duration::from_secs(remaining.as_secs()));
        let _spinner = self.terminal.spinner(&format!("{left} left"));
        tokio::time::sleep(self.pause.max(earned).min(remaining)).await;
        self.pause = (self.pause * 3 / 2).min(LONGEST_PAUSE);
    }

    /// To be called before each diagnosis but the first.
    pub async fn prepare(&mut self, live: &mut Live) {
        self.sent = live.api.requests();
        if !live.types.stale.is_empty() {
            // If this fails, the groups simply stay stale.
            let _ = live.discover().await;
        }
    }
}
