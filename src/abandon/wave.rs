//! Runs the steps that are ready together, with the receipt on disk before and after.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};
use tokio::time::Instant;

use super::plan::Plan;
use super::receipt::{Entry, Outcome, Reason};
use super::receipt_file::ReceiptFile;
use super::step::Planned;
use super::write::{self, Attempt};
use crate::diagnosis::StepId;
use crate::source::Live;

const MAX_WRITES_IN_FLIGHT: usize = 8;
const MAX_TRIES: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(30);

/// What this run has tried, so that it never fights a controller that puts a hold back.
#[derive(Default)]
pub struct Waves {
    /// A transient failure is retried for as long as the run lasts.
    keeps_trying: bool,
    tried: HashMap<StepId, Tried>,
    /// Namespaces, by UID, that were terminating at the last fix and have not been nudged since.
    to_nudge: HashSet<String>,
}

struct Tried {
    times: u32,
    /// `None` once it is not to be tried again.
    again_at: Option<Instant>,
}

impl Waves {
    pub fn new(keeps_trying: bool) -> Self {
        Self { keeps_trying, ..Self::default() }
    }

    /// The ready steps that are worth trying now, at most one for each object.
    pub fn next(&self, plan: &Plan) -> Vec<Planned> {
        let is_due = |planned: &&Planned| match self.tried.get(&planned.step.id()) {
            _ if planned.is_nudge() => self.to_nudge.contains(&planned.step.object.meta.uid),
            Some(tried) => tried.again_at.is_some_and(|at| at <= Instant::now()),
            None => true,
        };
        let mut objects = HashSet::new();
        plan.ready()
            .filter(is_due)
            .filter(|it| objects.insert(&it.step.object.meta.uid))
            .cloned()
            .collect()
    }

    /// Whether it will be tried again, if it has been tried.
    pub fn will_retry(&self, planned: &Planned) -> Option<bool> {
        self.tried.get(&planned.step.id()).map(|tried| tried.again_at.is_some())
    }

    /// Once `stop` says so, writes in flight finish and no other starts.
    pub async fn run(
        &mut self,
        live: &Live,
        plan: &Plan,
        wave: &[Planned],
        file: &mut ReceiptFile,
        stop: impl Fn() -> bool,
    ) -> Result<Vec<Entry>> {
        let first = file.receipt.steps.len();
        file.receipt
            .steps
            .extend(wave.iter().map(|planned| Entry::pending(planned, live.api.now())));
        file.save()?;
        let attempts: Vec<_> = stream::iter(wave)
            .map(async |planned| {
                if stop() {
                    Attempt::interrupted()
                } else {
                    write::perform(live, &planned.step).await
                }
            })
            .buffered(MAX_WRITES_IN_FLIGHT)
            .collect()
            .await;
        let mut has_fixed = false;
        for ((planned, attempt), entry) in
            wave.iter().zip(attempts).zip(&mut file.receipt.steps[first..])
        {
            if planned.is_nudge() {
                self.to_nudge.remove(&planned.step.object.meta.uid);
            } else {
                self.count(planned.step.id(), attempt.reason);
                has_fixed |= attempt.outcome == Outcome::Done;
            }
            (entry.outcome, entry.reason, entry.message) =
                (attempt.outcome, attempt.reason, attempt.message);
        }
        let nudges = plan.steps.iter().filter(|planned| has_fixed && planned.is_nudge());
        self.to_nudge.extend(nudges.map(|nudge| nudge.step.object.meta.uid.clone()));
        file.save()?;
        Ok(file.receipt.steps[first..].to_vec())
    }

    fn count(&mut self, step: StepId, reason: Option<Reason>) {
        let times = self.tried.get(&step).map_or(0, |tried| tried.times) + 1;
        let pause = match reason {
            Some(Reason::Transient) if times < MAX_TRIES || self.keeps_trying => {
                Some(FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(times - 1)).min(MAX_BACKOFF))
            }
            Some(Reason::Changed | Reason::AlreadyGone | Reason::Interrupted)
                if times < MAX_TRIES =>
            {
                Some(Duration::ZERO)
            }
            _ => None,
        };
        self.tried
            .insert(step, Tried { times, again_at: pause.map(|pause| Instant::now() + pause) });
    }
}

/// What a server-side dry run made of one step.
pub enum DryRun {
    Passed,
    Failed(String),
    /// It neither passed nor failed, for this reason.
    Inconclusive(String),
}

/// Tries every granted step as a server-side dry run.
pub async fn dry_run<'a>(live: &Live, plan: &'a Plan) -> Vec<(&'a Planned, DryRun)> {
    let judge = |planned: &Planned, Attempt { outcome, reason, message }| match (outcome, message) {
        (_, None) => DryRun::Passed,
        (_, Some(why)) if planned.has_fallback && reason == Some(Reason::Undone) => {
            DryRun::Inconclusive(format!("{why}, so the next remedy would be tried"))
        }
        (Outcome::Failed, Some(why)) => DryRun::Failed(why),
        (_, Some(why)) => DryRun::Inconclusive(why),
    };
    stream::iter(plan.granted().filter(|planned| !planned.is_nudge()))
        .map(async |planned| {
            let tried = write::dry_run(live, &planned.step).await;
            (planned, tried.map_or_else(DryRun::Inconclusive, |attempt| judge(planned, attempt)))
        })
        .buffered(MAX_WRITES_IN_FLIGHT)
        .collect()
        .await
}
