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
use super::wave::{Waves, Written};
use crate::diagnosis::{Diagnosis, History, Leftover, Outlook, Query, Request, Step, StepId};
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
    /// `wait` is the time until a step that only lacks time is ready.
    fn waiting_on(&self, diagnosis: &Diagnosis, wait: Option<Duration>);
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
    /// The receipt could not be written. `Summary::receipt_error` says why.
    NoReceipt,
}

/// What one run planned and did.
#[derive(Default)]
pub struct Summary {
    pub dry_run: bool,
    pub plan: Vec<Planned>,
    pub planned_at: jiff::Timestamp,
    pub steps: Vec<Entry>,
    /// Each step that has not worked, in words, and why.
    pub failures: IndexMap<StepId, (String, String)>,
    pub leftovers: Vec<Leftover>,
    /// Why the target's deletion will not last, or has not.
    pub comes_back: Option<String>,
    pub receipt: Option<std::path::PathBuf>,
    pub receipt_error: Option<anyhow::Error>,
}

impl Summary {
    pub fn fail(&mut self, step: &Step, why: String) {
        self.failures.insert(step.id(), (step.describe(), why));
    }

    fn record(&mut self, planned: &Planned, entry: Entry) {
        let falls_back = entry.reason == Some(Reason::Undone) && planned.has_fallback;
        if entry.took_effect() {
            self.failures.shift_remove(&planned.step.id());
        } else if entry.outcome != Outcome::Skipped && !falls_back && !planned.is_nudge() {
            self.fail(&planned.step, entry.message.clone().unwrap_or_default());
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
    pub history: History,
}

impl<H: Host> Executor<'_, H> {
    pub fn plan(&mut self, receipt: &Receipt) -> Plan {
        self.history.record(self.diagnosis);
        Plan::new(self.diagnosis, self.consent, receipt, &self.history)
    }

    /// Writes nothing. `None` once a step may run, or the timeout after one could have been expected to.
    pub async fn wait_until_actionable(&mut self, receipt: &Receipt) -> Result<Option<Ending>> {
        let now = self.diagnosis.now;
        let age = duration::between(self.target.deleting_since().unwrap_or(now), now);
        let expected = self.plan(receipt).shortest_wait().unwrap_or_default();
        let expected = expected.max(self.diagnosis.stuck_after.saturating_sub(age));
        let end = Instant::now() + expected + self.limits.timeout;
        let mut poller = Poller::new(self.live);
        loop {
            if self.diagnosis.is_all_gone() {
                return Ok(Some(Ending::Gone));
            }
            let remaining = end.saturating_duration_since(Instant::now());
            let plan = self.plan(receipt);
            if remaining.is_zero() || plan.ready().any(|planned| !planned.is_nudge()) {
                return Ok(None);
            }
            self.note(&mut poller, &plan);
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
                summary.receipt_error = file.record_gone(self.diagnosis.now).err();
                return Ok(Ending::Gone);
            }
            let plan = self.plan(&file.receipt);
            let wave = waves.next(&plan);
            let remaining = self
                .limits
                .timeout
                .saturating_sub(started.map_or(Duration::ZERO, |at| at.elapsed()));
            if started.is_some() && remaining.is_zero() {
                note_exhausted(&plan, &waves, summary);
                return Ok(Ending::TimedOut);
            }
            let watched = || plan.steps.iter().filter(|planned| planned.is_watched());
            if wave
                .iter()
                .chain(watched())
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
                let stop = || self.interrupt.happened();
                let Written { entries, receipt_error } =
                    waves.run(self.live, self.diagnosis, &wave, file, stop).await;
                waves.learn(&plan, &wave, &entries);
                drop(busy);
                self.host.wrote(&wave, &entries);
                wave.iter()
                    .zip(entries)
                    .for_each(|(planned, entry)| summary.record(planned, entry));
                if receipt_error.is_some() {
                    summary.receipt_error = receipt_error;
                    return Ok(Ending::NoReceipt);
                }
                poller.expect_change();
            } else if let (None, Some(watch)) =
                (started, watched().find_map(|it| it.readiness.wait()))
            {
                // The timeout runs from the first write, so it does not cut the watch short.
                self.note(&mut poller, &plan);
                self.rest(&mut poller, watch).await;
            } else {
                started.get_or_insert_with(Instant::now);
                self.note(&mut poller, &plan);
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

    fn note(&self, poller: &mut Poller, plan: &Plan) {
        if poller.has_changed(self.diagnosis) {
            self.host.waiting_on(self.diagnosis, plan.shortest_wait());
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
        let becomes_ready = |it: &Planned| it.readiness.wait().is_some_and(|wait| wait < remaining);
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
