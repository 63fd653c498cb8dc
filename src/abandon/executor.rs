//! Writes a wave, diagnoses again, and repeats until the object is gone or nothing more can be done.

use std::time::Duration;

use anyhow::Result;
use indexmap::IndexMap;
use tokio::time::Instant;

use super::consent::Consent;
use super::plan::Plan;
use super::receipt::{Entry, Outcome, Reason, Receipt};
use super::receipt_file::ReceiptFile;
use super::step::Planned;
use super::wave::Waves;
use crate::diagnosis::{Diagnosis, Leftover, Outlook, Query, Readiness, Request, Step, StepId};
use crate::model::Obj;
use crate::source::Live;
use crate::text::duration;
use crate::wait::{Interrupt, Poller};

/// How long a chain that cannot end must stand still before waiting is given up.
const DEAD_END_TIMEOUT: Duration = Duration::from_secs(5);

/// What the executor needs from the program around it.
pub trait Host {
    async fn diagnose(&self, live: &Live, query: &Query) -> Result<Diagnosis>;
    /// Whether the user agrees to the plan. Unless it `is_new`, they have it before them.
    async fn confirm(
        &self,
        live: &Live,
        diagnosis: &Diagnosis,
        plan: &Plan,
        is_new: bool,
    ) -> Result<bool>;
    /// Shows the activity until the result is dropped.
    fn busy(&self, activity: Activity) -> impl Sized;
    fn waiting_on(&self, diagnosis: &Diagnosis);
    fn wrote(&self, wave: &[Planned], entries: &[Entry]);
}

pub enum Activity<'a> {
    Writing(&'a [Planned]),
    /// With the time that is left.
    Waiting(Duration),
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// From the first write.
    pub timeout: Duration,
    /// Never give up before the timeout.
    pub when_stuck: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Gone,
    Interrupted,
    Declined {
        has_started: bool,
    },
    TimedOut,
    /// What is left needs more than this run may do.
    DeadEnd,
}

/// What one run planned and did.
#[derive(Default)]
pub struct Summary {
    pub dry_run: bool,
    pub plan: Vec<Planned>,
    pub steps: Vec<Entry>,
    /// Each step that has not worked, in words, and why.
    pub failures: IndexMap<StepId, (String, String)>,
    pub leftovers: Vec<Leftover>,
    pub receipt: Option<std::path::PathBuf>,
}

impl Summary {
    pub fn fail(&mut self, step: &Step, why: String) {
        self.failures.insert(step.id(), (step.describe(), why));
    }

    fn record(&mut self, planned: &Planned, entry: Entry) {
        let falls_back = entry.reason == Some(Reason::Undone) && planned.has_fallback;
        if matches!(entry.outcome, Outcome::Failed | Outcome::Unknown)
            && !falls_back
            && !planned.is_nudge()
        {
            self.fail(&planned.step, entry.message.clone().unwrap_or_default());
        } else if entry.outcome == Outcome::Done {
            self.failures.shift_remove(&planned.step.id());
        }
        self.steps.push(entry);
    }
}

pub struct Executor<'a, H> {
    pub host: &'a H,
    pub live: &'a mut Live,
    pub target: &'a Obj,
    pub consent: &'a mut Consent,
    pub limits: Limits,
    pub interrupt: &'a Interrupt,
    /// Always the latest.
    pub diagnosis: &'a mut Diagnosis,
}

impl<H: Host> Executor<'_, H> {
    /// Writes nothing. `None` once a step may run, or the timeout after the target has become old enough for one.
    pub async fn wait_until_actionable(&mut self, receipt: &Receipt) -> Result<Option<Ending>> {
        let now = self.diagnosis.now;
        let age = duration::between(self.target.deleting_since().unwrap_or(now), now);
        let end =
            Instant::now() + self.diagnosis.stuck_after.saturating_sub(age) + self.limits.timeout;
        let mut poller = Poller::new(self.live);
        loop {
            if self.diagnosis.is_all_gone() {
                return Ok(Some(Ending::Gone));
            }
            let remaining = end.saturating_duration_since(Instant::now());
            let plan = Plan::new(self.diagnosis, self.consent, receipt);
            if remaining.is_zero() || plan.ready().any(|planned| !planned.is_nudge()) {
                return Ok(None);
            }
            self.note(&mut poller);
            self.rest(&mut poller, remaining).await;
            if !self.diagnose_again(&mut poller).await? {
                return Ok(Some(Ending::Interrupted));
            }
        }
    }

    pub async fn run(&mut self, file: &mut ReceiptFile, summary: &mut Summary) -> Result<Ending> {
        file.lock()?;
        let (mut waves, mut poller) = (Waves::new(self.limits.when_stuck), Poller::new(self.live));
        let mut started: Option<Instant> = None;
        loop {
            if self.diagnosis.is_all_gone() {
                file.record_gone(self.diagnosis.now)?;
                return Ok(Ending::Gone);
            }
            let plan = Plan::new(self.diagnosis, self.consent, &file.receipt);
            let wave = waves.next(&plan);
            let remaining = self
                .limits
                .timeout
                .saturating_sub(started.map_or(Duration::ZERO, |at| at.elapsed()));
            if started.is_some() && remaining.is_zero() {
                note_exhausted(&plan, &waves, summary);
                return Ok(Ending::TimedOut);
            }
            if wave
                .iter()
                .any(|planned| !planned.is_nudge() && !self.consent.has_confirmed(planned))
            {
                let asking = self.host.confirm(self.live, self.diagnosis, &plan, started.is_some());
                if self.interrupt.or(asking).await.transpose()? != Some(true) {
                    return Ok(Ending::Declined { has_started: started.is_some() });
                }
                // Diagnosed again before any write: the cluster may have changed while the prompt stood.
                self.consent.confirm(plan.granted());
            } else if !wave.is_empty() {
                started.get_or_insert_with(Instant::now);
                let busy = self.host.busy(Activity::Writing(&wave));
                let entries =
                    waves.run(self.live, &plan, &wave, file, || self.interrupt.happened()).await?;
                drop(busy);
                self.host.wrote(&wave, &entries);
                wave.iter()
                    .zip(entries)
                    .for_each(|(planned, entry)| summary.record(planned, entry));
                poller.expect_change();
            } else {
                started.get_or_insert_with(Instant::now);
                self.note(&mut poller);
                if poller.unchanged_for() >= DEAD_END_TIMEOUT
                    && self.is_at_a_dead_end(&plan, &waves, remaining)
                {
                    note_exhausted(&plan, &waves, summary);
                    return Ok(Ending::DeadEnd);
                }
                self.rest(&mut poller, remaining).await;
            }
            if !self.diagnose_again(&mut poller).await? {
                return Ok(Ending::Interrupted);
            }
        }
    }

    fn note(&self, poller: &mut Poller) {
        if poller.has_changed(self.diagnosis) {
            self.host.waiting_on(self.diagnosis);
        }
    }

    async fn rest(&self, poller: &mut Poller, remaining: Duration) {
        let _busy = self.host.busy(Activity::Waiting(remaining));
        self.interrupt.or(poller.rest(self.live, remaining)).await;
    }

    /// False if it was interrupted.
    async fn diagnose_again(&mut self, poller: &mut Poller) -> Result<bool> {
        let query = Query::Objects(vec![Request::for_this_one(self.target)]);
        let fresh = self.interrupt.or(async {
            poller.prepare(self.live).await;
            self.host.diagnose(self.live, &query).await
        });
        let Some(fresh) = fresh.await else { return Ok(false) };
        *self.diagnosis = fresh?;
        Ok(true)
    }

    fn is_at_a_dead_end(&self, plan: &Plan, waves: &Waves, remaining: Duration) -> bool {
        let becomes_ready =
            |it: &Planned| matches!(it.readiness, Readiness::TooYoung(wait) if wait < remaining);
        let retries: Vec<_> =
            plan.ready().filter_map(|planned| waves.will_retry(planned)).collect();
        let is_permanent = plan.unanswered.iter().any(|cause| cause.outlook == Outlook::Permanent);
        !self.limits.when_stuck
            && !plan.steps.iter().any(becomes_ready)
            && !retries.contains(&true)
            && (is_permanent || retries.contains(&false))
    }
}

/// Reports steps that are called for again although they did not fail.
fn note_exhausted(plan: &Plan, waves: &Waves, summary: &mut Summary) {
    for planned in plan.ready().filter(|planned| waves.will_retry(planned) == Some(false)) {
        if !summary.failures.contains_key(&planned.step.id()) {
            summary
                .fail(&planned.step, "something keeps changing it or putting it back".to_owned());
        }
    }
}
