//! Runs one batch of the steps that are ready, with the receipt on disk before and after.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use tokio::time::Instant;

use super::plan::Plan;
use super::receipt::{Entry, Outcome, Reason};
use super::receipt_file::ReceiptFile;
use super::removal_lock::RemovalLock;
use super::step::Planned;
use super::write::{self, Attempt};
use crate::diagnosis::{Action, Diagnosis, StepId};
use crate::source::Live;

/// The evidence is read again after this many, so no more can land once a controller is back.
/// They are sent together, so that each one that the receipt calls pending has been sent.
pub(super) const MAX_BATCH: usize = 40;
const MAX_TRIES: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(10);

/// What this run has tried, so that it never fights a controller that puts a hold back.
#[derive(Default)]
pub struct Waves {
    tried: HashMap<StepId, Tried>,
    /// Namespaces, by UID, that were terminating at the last fix and have not been nudged since.
    to_nudge: HashSet<String>,
    /// The API server goes on calling a removed webhook for a while. Each name is quoted, as in its errors.
    removed_webhooks: Vec<String>,
    user: Option<String>,
}

pub struct Written {
    /// One for each step of the wave; or none, if the receipt could not be written first.
    pub entries: Vec<Entry>,
    pub disk_error: Option<anyhow::Error>,
}

struct Tried {
    times: u32,
    /// `None` once it is not to be tried again.
    again_at: Option<Instant>,
}

impl Waves {
    pub fn next(&self, plan: &Plan) -> Vec<Planned> {
        self.due(plan).take(MAX_BATCH).cloned().collect()
    }

    /// Returns the due steps that come after the next wave.
    pub fn backlog<'a>(&self, plan: &'a Plan) -> Vec<&'a Planned> {
        self.due(plan).skip(MAX_BATCH).collect()
    }

    /// The ready steps that are worth trying now, at most one for each object.
    fn due<'a>(&self, plan: &'a Plan) -> impl Iterator<Item = &'a Planned> {
        let is_due = |planned: &&Planned| match self.tried.get(&planned.step.id()) {
            _ if planned.is_nudge() => self.to_nudge.contains(&planned.step.object.meta.uid),
            Some(tried) => tried.again_at.is_some_and(|at| at <= Instant::now()),
            None => true,
        };
        let mut objects = HashSet::new();
        plan.ready().filter(is_due).filter(move |it| objects.insert(&it.step.object.meta.uid))
    }

    /// Whether it will be tried again, if it has been tried.
    pub fn will_retry(&self, planned: &Planned) -> Option<bool> {
        self.tried.get(&planned.step.id()).map(|tried| tried.again_at.is_some())
    }

    /// Once `stop` says so, writes in flight finish and no other starts.
    pub async fn run(
        &mut self,
        live: &Live,
        diagnosis: Option<&Diagnosis>,
        wave: &[Planned],
        file: &mut ReceiptFile,
        stop: impl Fn() -> bool,
    ) -> Written {
        let user = match self.user.take() {
            Some(user) => user,
            None => live.user().await,
        };
        let user = &*self.user.insert(user);
        let dry_runs = join_all(wave.iter().map(|it| write::dry_run(live, &it.step))).await;
        let (first, is_stopped) = (file.receipt.steps.len(), stop());
        let mut to_send = Vec::new();
        for (planned, dry_run) in wave.iter().zip(dry_runs) {
            let mut entry = Entry::pending(planned, diagnosis, user, live.api.now());
            if !file.receipt.targets.is_empty() {
                entry.targets = planned.targets.iter().cloned().collect();
            }
            // Where a dry run might be taken for the write, the write goes without one.
            match dry_run.ok().filter(|tried| tried.outcome != Outcome::Done) {
                Some(refused) => refused.record_in(&mut entry),
                None if is_stopped => Attempt::interrupted().record_in(&mut entry),
                None => match RemovalLock::take(&planned.step) {
                    Some(lock) => to_send.push((file.receipt.steps.len(), &planned.step, lock)),
                    None => Attempt::left_to_another_run().record_in(&mut entry),
                },
            }
            file.receipt.steps.push(entry);
        }
        if let Err(error) = file.save() {
            file.receipt.steps.truncate(first);
            file.receipt.gather_leftovers();
            return Written { entries: Vec::new(), disk_error: Some(error) };
        }
        let sending = to_send
            .into_iter()
            .map(async |(place, step, _lock)| (place, write::perform(live, step).await));
        for (place, attempt) in join_all(sending).await {
            attempt.record_in(&mut file.receipt.steps[place]);
        }
        Written { disk_error: file.save().err(), entries: file.receipt.steps[first..].to_vec() }
    }

    /// Notes what is to be tried again, and which namespaces are to be nudged.
    pub fn learn(&mut self, plan: &Plan, wave: &[Planned], entries: &[Entry]) {
        let mut fixed = HashSet::new();
        for (planned, entry) in wave.iter().zip(entries) {
            if planned.is_nudge() {
                self.to_nudge.remove(&planned.step.object.meta.uid);
            } else {
                let names = |webhook: &String| {
                    entry.message.as_ref().is_some_and(|it| it.contains(webhook))
                };
                let is_stale = entry.reason == Some(Reason::Refused)
                    && self.removed_webhooks.iter().any(names);
                self.count(
                    planned.step.id(),
                    if is_stale { Some(Reason::Transient) } else { entry.reason },
                );
                fixed.extend(planned.targets.iter().filter(|_| entry.took_effect()));
                if let (Action::RemoveWebhook(name), true) =
                    (&planned.step.action, entry.took_effect())
                {
                    self.removed_webhooks.push(format!("{name:?}"));
                }
            }
        }
        let is_fixed = |planned: &Planned| planned.targets.iter().any(|it| fixed.contains(it));
        let nudges = plan.steps.iter().filter(|planned| planned.is_nudge() && is_fixed(planned));
        self.to_nudge.extend(nudges.map(|nudge| nudge.step.object.meta.uid.clone()));
    }

    fn count(&mut self, step: StepId, reason: Option<Reason>) {
        let times = self.tried.get(&step).map_or(0, |tried| tried.times) + 1;
        let backoff = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(times - 1)).min(MAX_BACKOFF);
        let pause = match reason {
            Some(Reason::Transient) => Some(backoff),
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
    let removed: Vec<_> = plan
        .granted()
        .filter_map(|it| match &it.step.action {
            Action::RemoveWebhook(name) => Some(name),
            _ => None,
        })
        .collect();
    let judge = |planned: &Planned, Attempt { outcome, reason, message }| match (outcome, message) {
        (_, None) => DryRun::Passed,
        (_, Some(why))
            if let Some(name) = removed.iter().find(|it| why.contains(&format!("{it:?}"))) =>
        {
            DryRun::Inconclusive(format!(
                "it cannot be tried until webhook {name} has been removed"
            ))
        }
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
        .buffered(MAX_BATCH)
        .collect()
        .await
}
