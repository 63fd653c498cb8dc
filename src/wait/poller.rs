//! Diagnosing over and over, gently: after a pause, or when a watch shows a change.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::sentinels::{Sentinels, Sign};
use super::trigger::Trigger;
use crate::diagnosis::{CauseId, Diagnosis, Verdict};
use crate::model::{GapReason, ObjectId};
use crate::source::Live;
use crate::text::duration::between;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_PAUSE: Duration = Duration::from_secs(2);
/// Holds waiting to about 50 requests a second, however wide the chain.
const REST_PER_REQUEST: Duration = Duration::from_millis(20);
/// Holds waiting to 2 requests a second where nothing can be watched.
const UNWATCHED_REST_PER_REQUEST: Duration = Duration::from_millis(500);
/// An API can stop answering, or come back, during the wait.
const REDISCOVER_AFTER: Duration = Duration::from_secs(3);
/// Logs, dry runs, clouds and other clusters have no watch. This holds looking again to under a request a second.
const QUIET_PER_REQUEST: Duration = Duration::from_secs(2);
const MAX_QUIET: Duration = Duration::from_secs(280);
/// How much quiet may be saved up, to answer a change at once.
const MAX_SAVED: Duration = Duration::from_secs(20);
const WATCH_AGAIN_AFTER: Duration = Duration::from_secs(60);

pub struct Poller {
    last: Option<ChainState>,
    changed: Instant,
    discovered: Instant,
    pause: Duration,
    /// How many requests had been sent when the last diagnosis began.
    sent: u32,
    /// When the requests so far will have been rested for.
    rested: Instant,
    polls_until: Instant,
    /// Whether the last diagnosis followed `rest`, whose pace has then paid for it.
    has_hurried: bool,
    /// After a write, what has no watch is likely to change too.
    has_written: bool,
}

/// Where the chains stop.
#[derive(PartialEq)]
struct ChainState {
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
            rested: now.checked_sub(MAX_SAVED).unwrap_or(now),
            polls_until: now,
            has_hurried: false,
            has_written: false,
        }
    }

    /// Since the diagnosis that it was last given.
    pub fn has_changed(&mut self, diagnosis: &Diagnosis) -> bool {
        let causes = diagnosis.graph.nodes.iter().flat_map(|node| {
            node.current_causes().map(|cause| (node.object.id.clone(), cause.id()))
        });
        let state = Some(ChainState {
            verdicts: diagnosis.verdicts().map(|(_, verdict)| verdict).collect(),
            causes: causes.collect(),
            gaps: diagnosis.gaps.iter().map(|gap| gap.reason).collect(),
        });
        let has_changed = state != self.last;
        if has_changed {
            (self.last, self.changed, self.pause) = (state, Instant::now(), FIRST_PAUSE);
        }
        has_changed
    }

    pub fn expect_change(&mut self) {
        (self.changed, self.pause, self.has_written) = (Instant::now(), FIRST_PAUSE, true);
    }

    pub fn unchanged_for(&self) -> Duration {
        self.changed.elapsed()
    }

    /// A short rest, for when a change is expected at any moment or must not be missed.
    pub async fn rest(&mut self, live: &Live, remaining: Duration) {
        let earned = REST_PER_REQUEST * (live.api.requests() - self.sent);
        tokio::time::sleep(self.pause.max(earned).min(remaining)).await;
        (self.pause, self.has_hurried) = ((self.pause * 3 / 2).min(MAX_PAUSE), true);
    }

    /// Rests until something that the diagnosis read changes, or for `longest`. It polls where it cannot watch.
    pub async fn watch(&mut self, live: &Live, diagnosis: &Diagnosis, longest: Duration) {
        let began = Instant::now();
        let trigger = Trigger::new(&live.journal.borrow(), diagnosis, live.api.now());
        let readings = live.journal.borrow().readings.len() as u32;
        let requests = (live.api.requests() - self.sent).max(readings);
        let mut latest = next_milestone(diagnosis, live).map_or(MAX_QUIET, |it| it.min(MAX_QUIET));
        if live.journal.borrow().has_failure || self.has_written {
            latest = latest.min(self.unchanged_for());
        }
        let due_after = |requests| began + (QUIET_PER_REQUEST * requests).min(latest);
        let saved = began.checked_sub(MAX_SAVED).unwrap_or(began);
        self.rested = self.rested.max(saved);
        let (has_hurried, before) = (std::mem::take(&mut self.has_hurried), live.api.requests());

        if began >= self.polls_until {
            let requests = requests + 2 * trigger.watches();
            self.rested += REST_PER_REQUEST * requests;
            let end = began + longest.min(MAX_QUIET);
            let earliest = (began + self.pause).max(self.rested).min(end);
            if trigger.wait(live, earliest, end.min(due_after(requests))).await.is_ok() {
                // Only what keeps changing is held to the pace of polling.
                let was_quiet = began.elapsed() > self.pause + MAX_PAUSE;
                self.pause =
                    if was_quiet { FIRST_PAUSE } else { (self.pause * 3 / 2).min(MAX_PAUSE) };
                return;
            }
            tracing::info!("cannot watch, so polling");
            self.polls_until = Instant::now() + WATCH_AGAIN_AFTER;
        }
        let unpaid = live.api.requests() - before + if has_hurried { 0 } else { requests };
        self.rested += UNWATCHED_REST_PER_REQUEST * unpaid;
        let _ = timeout_at(began + longest, self.poll(live, diagnosis, due_after(requests))).await;
    }

    /// Returns at once when the targets seem to have gone. After any other change, and from `due` on,
    /// it returns when the requests so far have been rested for.
    async fn poll(&mut self, live: &Live, diagnosis: &Diagnosis, mut due: Instant) {
        let mut sentinels = Sentinels::new(diagnosis);
        loop {
            let sent = live.api.requests();
            let sign = sentinels.next(live).await;
            self.rested += UNWATCHED_REST_PER_REQUEST * (live.api.requests() - sent);
            if sign == Sign::Changed {
                due = Instant::now();
            }
            if sign == Sign::TargetsGone || Instant::now() >= due.max(self.rested) {
                return;
            }
        }
    }

    /// To be called before each diagnosis but the first.
    pub async fn prepare(&mut self, live: &mut Live) {
        self.sent = live.api.requests();
        live.journal.take();
        if !live.types.stale.is_empty() || self.discovered.elapsed() >= REDISCOVER_AFTER {
            // If this fails, what is known simply stays.
            let _ = live.discover().await;
            self.discovered = Instant::now();
        }
    }
}

/// Until a grace period ends, or a deletion becomes old enough to be stuck.
fn next_milestone(diagnosis: &Diagnosis, live: &Live) -> Option<Duration> {
    let nodes = diagnosis.graph.nodes.iter();
    let starts = nodes.flat_map(|node| [node.since, node.object.meta.deletion_timestamp]).flatten();
    let times =
        starts.flat_map(|it| [Some(it), it.checked_add(diagnosis.stuck_after).ok()]).flatten();
    let next = times.filter(|it| *it > diagnosis.now).min()?;
    Some(between(live.api.now(), next) + Duration::from_secs(1))
}
