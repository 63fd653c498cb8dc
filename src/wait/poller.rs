//! Diagnosing over and over, gently. A chain spans many types, so it is polled rather than watched.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use crate::diagnosis::{CauseId, Diagnosis, Verdict};
use crate::model::{GapReason, ObjectId};
use crate::source::Live;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_PAUSE: Duration = Duration::from_secs(2);
/// Holds waiting to about 50 requests a second, however wide the chain.
const REST_PER_REQUEST: Duration = Duration::from_millis(20);
/// An API can stop answering, or come back, during the wait.
const REDISCOVER_AFTER: Duration = Duration::from_secs(3);

pub struct Poller {
    last: Option<Standing>,
    changed: Instant,
    discovered: Instant,
    pause: Duration,
    /// How many requests had been sent when the last diagnosis began.
    sent: u32,
}

/// Where the chains stop.
#[derive(PartialEq)]
struct Standing {
    verdicts: Vec<Verdict>,
    causes: BTreeSet<(ObjectId, CauseId)>,
    gaps: BTreeSet<GapReason>,
}

impl Poller {
    pub fn new(live: &Live) -> Self {
        let now = Instant::now();
        Self {
            last: None,
            changed: now,
            discovered: now,
            pause: FIRST_PAUSE,
            sent: live.api.requests(),
        }
    }

    /// Since the diagnosis that it was last given.
    pub fn has_changed(&mut self, diagnosis: &Diagnosis) -> bool {
        let causes = diagnosis.graph.nodes.iter().flat_map(|node| {
            node.current_causes().map(|cause| (node.object.id.clone(), cause.id()))
        });
        let standing = Some(Standing {
            verdicts: diagnosis.targets.iter().map(|target| diagnosis.verdict_of(target)).collect(),
            causes: causes.collect(),
            gaps: diagnosis.gaps.iter().map(|gap| gap.reason).collect(),
        });
        let has_changed = standing != self.last;
        if has_changed {
            self.last = standing;
            self.expect_change();
        }
        has_changed
    }

    pub fn expect_change(&mut self) {
        (self.changed, self.pause) = (Instant::now(), FIRST_PAUSE);
    }

    pub fn unchanged_for(&self) -> Duration {
        self.changed.elapsed()
    }

    pub async fn rest(&mut self, live: &Live, remaining: Duration) {
        let earned = REST_PER_REQUEST * (live.api.requests() - self.sent);
        tokio::time::sleep(self.pause.max(earned).min(remaining)).await;
        self.pause = (self.pause * 3 / 2).min(MAX_PAUSE);
    }

    /// To be called before each diagnosis but the first.
    pub async fn prepare(&mut self, live: &mut Live) {
        self.sent = live.api.requests();
        if !live.types.stale.is_empty() || self.discovered.elapsed() >= REDISCOVER_AFTER {
            // If this fails, what is known simply stays.
            let _ = live.discover().await;
            self.discovered = Instant::now();
        }
    }
}
