//! Runs the steps that are ready together, with the receipt on disk before and after.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use futures::{StreamExt, stream};

use super::plan::StepKey;
use super::receipt::DROPPED;
use super::{Entry, Outcome, Plan, Planned, ReceiptFile, write};
use crate::cluster::Live;

const MOST_WRITES_IN_FLIGHT: usize = 8;
/// For an object that keeps changing between the read and the write.
const MOST_TRIES: usize = 5;

/// What this run has tried, so that it never fights a controller that puts a hold back.
#[derive(Default)]
pub struct Waves {
    tries: HashMap<StepKey, usize>,
    /// Namespaces, by UID, that were terminating at the last fix and have not been nudged since.
    owed_a_nudge: HashSet<String>,
}

impl Waves {
    /// The ready steps that are worth trying, at most one for each object.
    pub fn next(&self, plan: &Plan) -> Vec<Planned> {
        let mut objects = HashSet::new();
        plan.ready()
            .filter(|planned| {
                if planned.is_nudge() {
                    self.owed_a_nudge.contains(&planned.key().0)
                } else {
                    !self.is_spent(planned)
                }
            })
            .filter(|planned| objects.insert(planned.step.object.meta.uid.clone()))
            .cloned()
            .collect()
    }

    /// It is still called for, but has been tried as often as it will be.
    pub fn is_spent(&self, planned: &Planned) -> bool {
        !planned.is_nudge()
            && self.tries.get(&planned.key()).is_some_and(|tries| *tries >= MOST_TRIES)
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
            .map(
                async |planned| {
                    if stop() { None } else { Some(write::perform(live, &planned.step).await) }
                },
            )
            .buffered(MOST_WRITES_IN_FLIGHT)
            .collect()
            .await;
        let mut fixed = false;
        for ((planned, attempt), entry) in
            wave.iter().zip(attempts).zip(&mut file.receipt.steps[first..])
        {
            (entry.outcome, entry.message) = match attempt {
                Some(attempt) => (attempt.outcome, attempt.message),
                None => (Outcome::Skipped, Some("the run was interrupted".to_owned())),
            };
            let spent = if entry.outcome == Outcome::Skipped { 1 } else { MOST_TRIES };
            *self.tries.entry(planned.key()).or_default() += spent;
            if planned.is_nudge() {
                self.owed_a_nudge.remove(&planned.key().0);
            }
            fixed |= entry.outcome == Outcome::Done && !planned.is_nudge();
        }
        self.owed_a_nudge
            .extend(plan.steps.iter().filter(|it| fixed && it.is_nudge()).map(|it| it.key().0));
        file.save()?;
        Ok(file.receipt.steps[first..].to_vec())
    }
}

/// Tries every granted step as a server-side dry run, and returns those that did not pass, with why.
pub async fn rehearse(live: &Live, plan: &Plan) -> Vec<(String, Outcome, String)> {
    stream::iter(plan.granted().filter(|planned| !planned.is_nudge()))
        .map(async |planned| (planned, write::rehearse(live, &planned.step).await))
        .buffered(MOST_WRITES_IN_FLIGHT)
        .filter_map(async |(planned, attempt)| {
            let message = attempt.message?;
            Some(match planned.has_fallback && message == DROPPED {
                true => (
                    planned.step.describe(),
                    Outcome::Skipped,
                    format!("{message}, so the next remedy would be tried"),
                ),
                false => (planned.step.describe(), attempt.outcome, message),
            })
        })
        .collect()
        .await
}
