//! Writes a wave, diagnoses again, and repeats until the targets are gone or nothing more can be done.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::backup::Backup;
use super::consent::Consent;
use super::host::{Activity, Host};
use super::plan::Plan;
use super::receipt::Receipt;
use super::receipt_file::ReceiptFile;
use super::step::Planned;
use super::summary::{Ending, Summary};
use super::wave::{MAX_BATCH, Waves, Written};
use crate::diagnosis::{Cause, Diagnosis, History, Outlook, Premise};
use crate::model::{Obj, kinds};
use crate::source::Live;
use crate::text::duration;
use crate::wait::{Interrupt, Poller};

/// How long a chain that cannot end must stand still before waiting is given up.
const DEAD_END_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Limits {
    /// From the first write.
    pub timeout: Duration,
    /// Never give up before the timeout.
    pub when_stuck: bool,
}

pub struct Executor<'a, H> {
    pub host: &'a H,
    pub live: &'a mut Live,
    /// Each is deleting, or is what an uninstall has left. No other object joins them later.
    pub targets: &'a [Obj],
    pub consent: &'a mut Consent,
    pub backup: Option<&'a mut Backup>,
    pub limits: Limits,
    pub interrupt: &'a Interrupt,
    /// Always the latest of all the targets.
    pub diagnosis: &'a mut Diagnosis,
    pub history: History,
}

/// What lasts from one wave to the next.
struct Run<'a> {
    file: &'a mut ReceiptFile,
    summary: &'a mut Summary,
    waves: Waves,
    poller: Poller,
    started: Option<Instant>,
}

impl<H: Host> Executor<'_, H> {
    pub fn plan(&mut self, receipt: &Receipt) -> Plan {
        self.history.record(self.diagnosis);
        Plan::new(self.diagnosis, self.consent, receipt, &self.history)
    }

    /// Adds the last resorts to the plan, where the user is to be asked about them. One may uncover another.
    pub async fn propose(&mut self) -> Result<()> {
        while self.consent.propose(self.diagnosis)
            && self.diagnose_again(&mut Poller::new(self.live)).await?
        {}
        Ok(())
    }

    /// Writes nothing. It diagnoses again while the API server turns reads away and no step can start.
    pub async fn wait_until_read(&mut self, receipt: &Receipt) -> Result<Option<Ending>> {
        let (end, mut poller) = (Instant::now() + self.limits.timeout, Poller::new(self.live));
        loop {
            let (plan, remaining) =
                (self.plan(receipt), end.saturating_duration_since(Instant::now()));
            if self.diagnosis.is_all_gone() {
                return Ok(Some(Ending::Gone));
            }
            if plan.can_start() || !self.diagnosis.may_see_more_later() {
                return Ok(None);
            }
            if remaining.is_zero() {
                return Ok(Some(Ending::TimedOut));
            }
            self.note(&mut poller, &plan);
            self.rest(&mut poller, remaining).await;
            if !self.diagnose_again(&mut poller).await? {
                return Ok(Some(Ending::Interrupted));
            }
            self.propose().await?;
        }
    }

    /// So that the closing report assumes nothing that the user has not said.
    pub async fn withdraw_proposals(&mut self) -> Result<()> {
        if self.consent.withdraw_proposals() {
            self.diagnose_again(&mut Poller::new(self.live)).await?;
        }
        Ok(())
    }

    /// Writes nothing. `None` once a step may run, or the timeout after one could have been expected to.
    pub async fn wait_until_actionable(&mut self, receipt: &Receipt) -> Result<Option<Ending>> {
        let now = self.diagnosis.now;
        let youngest = self.targets.iter().filter_map(|target| target.deleting_since()).max();
        let age = duration::between(youngest.unwrap_or(now), now);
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
            self.watch(&mut poller, &plan, remaining).await;
            if !self.diagnose_again(&mut poller).await? {
                return Ok(Some(Ending::Interrupted));
            }
        }
    }

    pub async fn run(&mut self, file: &mut ReceiptFile, summary: &mut Summary) -> Result<Ending> {
        file.lock()?;
        let (waves, poller) = (Waves::default(), Poller::new(self.live));
        let mut run = Run { file, summary, waves, poller, started: None };
        loop {
            if self.diagnosis.is_all_gone() {
                run.summary.disk_error = run.file.record_gone(self.diagnosis.now).err();
                return Ok(Ending::Gone);
            }
            if let Some(ending) = self.advance(&mut run).await? {
                return Ok(ending);
            }
            if !self.diagnose_again(&mut run.poller).await? {
                return Ok(Ending::Interrupted);
            }
        }
    }

    /// Asks, backs up, writes or waits: only one of them, so that a write follows a fresh diagnosis.
    async fn advance(&mut self, run: &mut Run<'_>) -> Result<Option<Ending>> {
        let plan = self.plan(&run.file.receipt);
        if run.file.receipt.settle(&plan.steps, plan.now)
            && let Err(error) = run.file.save()
        {
            run.summary.disk_error = Some(error);
            return Ok(Some(Ending::NoReceipt));
        }
        let wave = run.waves.next(&plan);
        if run.started.is_some() && self.remaining(run).is_zero() {
            note_exhausted(&plan, run);
            return Ok(Some(Ending::TimedOut));
        }
        if let Some(objects) = run.summary.excess(&plan, self.consent.max_objects) {
            return Ok(Some(Ending::TooMany(objects)));
        }
        let watched = plan.steps.iter().filter(|planned| planned.is_watched());
        if wave.iter().chain(watched).any(|planned| !self.consent.has_confirmed(planned)) {
            return self.ask(&plan, run.started.is_some()).await;
        }
        if wave.is_empty() {
            return Ok(self.wait(&plan, run).await);
        }
        if self.consent.withdraw_proposals() {
            return Ok(None);
        }
        if let Some(backup) =
            self.backup.as_mut().filter(|it| wave.iter().any(|step| it.lacks(step)))
        {
            let target = &run.file.receipt.target;
            run.summary.disk_error = backup.save(self.live, target, plan.granted()).await.err();
            return Ok(run.summary.disk_error.is_some().then_some(Ending::NoBackup));
        }
        run.started.get_or_insert_with(Instant::now);
        let backlog = run.waves.backlog(&plan);
        if let Some(ending) = self.write(self.diagnosis, &plan, &wave, run).await {
            return Ok(Some(ending));
        }
        let kinds = self.diagnosis.graph.nodes.iter().map(|node| &node.object.id.kind);
        self.live.follow(kinds.chain([&kinds::NAMESPACE, &kinds::EVENT]).cloned().collect());
        let ending = self.work_off(&plan, &backlog, run).await;
        self.live.follow(HashSet::new());
        ending
    }

    async fn ask(&mut self, plan: &Plan, has_started: bool) -> Result<Option<Ending>> {
        if has_started {
            self.host.show_plan(self.live, self.diagnosis, plan)?;
        }
        if self.interrupt.or(self.host.ask(self.diagnosis, plan)).await != Some(true) {
            return Ok(Some(Ending::Declined { has_started }));
        }
        self.consent.confirm(plan.granted(), plan.now);
        self.consent.withdraw_proposals();
        Ok(None)
    }

    async fn wait(&mut self, plan: &Plan, run: &mut Run<'_>) -> Option<Ending> {
        self.note(&mut run.poller, plan);
        let watch =
            plan.steps.iter().filter(|it| it.is_watched()).find_map(|it| it.readiness.wait());
        if let (None, Some(watch)) = (run.started, watch) {
            // The timeout runs from the first write, so it does not cut the watch short.
            match watch > Premise::WATCH {
                true => self.watch(&mut run.poller, plan, watch - Premise::WATCH).await,
                false => self.rest(&mut run.poller, watch).await,
            }
            return None;
        }
        run.started.get_or_insert_with(Instant::now);
        let remaining = self.remaining(run);
        if run.poller.unchanged_for() >= DEAD_END_TIMEOUT {
            let is_the_first_time = !std::mem::replace(&mut self.consent.has_stood_still, true);
            let has_later_steps = plan.granted().any(|it| it.is_named() && it.controller_runs);
            if self.consent.propose(self.diagnosis) || is_the_first_time && has_later_steps {
                return None;
            }
            if self.is_at_a_dead_end(plan, run) {
                note_exhausted(plan, run);
                return Some(Ending::DeadEnd);
            }
            let is_retried = plan.ready().any(|it| run.waves.will_retry(it) == Some(true));
            if self.limits.when_stuck && !is_retried {
                self.watch(&mut run.poller, plan, remaining).await;
                return None;
            }
        }
        self.rest(&mut run.poller, remaining).await;
        None
    }

    async fn write(
        &self,
        diagnosis: &Diagnosis,
        plan: &Plan,
        wave: &[Planned],
        run: &mut Run<'_>,
    ) -> Option<Ending> {
        let busy = self.host.busy(Activity::Writing(wave));
        let stop = || self.interrupt.happened();
        let Written { entries, disk_error } =
            run.waves.run(self.live, Some(diagnosis), wave, run.file, stop).await;
        run.waves.learn(plan, wave, &entries);
        let landed = wave.iter().zip(&entries).filter(|(_, entry)| entry.took_effect());
        self.live.catch_up(&Vec::from_iter(landed.map(|(it, _)| &it.step.object))).await;
        drop(busy);
        self.host.wrote(wave, &entries);
        wave.iter().zip(entries).for_each(|(planned, entry)| run.summary.record(planned, entry));
        run.poller.expect_change();
        run.summary.disk_error = disk_error;
        run.summary.disk_error.is_some().then_some(Ending::NoReceipt)
    }

    /// Writes the rest of the plan's ready steps. Before each wave it diagnoses only that wave's objects,
    /// so that the work grows with the steps and not with their square. It stops once no step of a wave still stands.
    async fn work_off(
        &mut self,
        plan: &Plan,
        backlog: &[&Planned],
        run: &mut Run<'_>,
    ) -> Result<Option<Ending>> {
        let deleting = self.diagnosis.graph.nearest_deleting();
        // A nudge rests on no evidence.
        let (nudges, steps): (Vec<_>, Vec<_>) =
            backlog.iter().copied().partition(|it| it.is_nudge());
        for due in steps.chunks(MAX_BATCH) {
            // What an uninstall has left is below no deletion, and starts a chain of its own.
            let places = due.iter().map(|it| *deleting.get(&it.node).unwrap_or(&it.node));
            let Some(part) = self.diagnose_part(places.collect(), &mut run.poller).await? else {
                return Ok(None);
            };
            let wave = self.still_due(&part, due, run);
            if wave.is_empty() || self.must_stop(run) {
                return Ok(None);
            }
            if let Some(ending) = self.write(&part, plan, &wave, run).await {
                return Ok(Some(ending));
            }
        }
        for due in nudges.chunks(MAX_BATCH) {
            if self.must_stop(run) {
                break;
            }
            let wave = Vec::from_iter(due.iter().copied().cloned());
            if let Some(ending) = self.write(self.diagnosis, plan, &wave, run).await {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    /// Returns those of the steps that a fresh diagnosis of their objects still calls for, on terms that the user has accepted.
    fn still_due(&mut self, part: &Diagnosis, due: &[&Planned], run: &Run) -> Vec<Planned> {
        self.history.record_part(part);
        let due = HashMap::<_, _>::from_iter(due.iter().map(|it| (it.step.id(), *it)));
        let fresh = Plan::new(part, self.consent, &run.file.receipt, &self.history);
        let confirm = |fresh: &Planned| {
            let earlier = due.get(&fresh.step.id())?;
            let is_backed_up = !self.backup.as_ref().is_some_and(|backup| backup.lacks(fresh));
            let stands = fresh.costs().is_subset(&earlier.costs());
            // Only the whole chain shows every target that the step is for, and all the data that it lets go.
            let (targets, destroys_data) = (earlier.targets.clone(), earlier.destroys_data);
            let step = Planned { targets, destroys_data, ..fresh.clone() };
            (stands && is_backed_up && self.consent.has_confirmed(&step)).then_some(step)
        };
        fresh.ready().filter_map(confirm).collect()
    }

    fn must_stop(&self, run: &Run) -> bool {
        self.remaining(run).is_zero() || self.interrupt.happened()
    }

    fn remaining(&self, run: &Run) -> Duration {
        self.limits.timeout.saturating_sub(run.started.map_or(Duration::ZERO, |at| at.elapsed()))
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

    /// Rests until something changes, or a step comes due.
    async fn watch(&mut self, poller: &mut Poller, plan: &Plan, remaining: Duration) {
        let longest =
            plan.steps.iter().filter_map(Planned::may_go_unread_for).fold(remaining, Duration::min);
        if longest.is_zero() {
            return self.rest(poller, remaining).await;
        }
        let _busy = self.host.busy(Activity::Waiting(remaining));
        self.interrupt.or(poller.watch(self.live, self.diagnosis, longest)).await;
        self.history.held_until(self.live.api.now());
    }

    /// `None` if it was interrupted.
    async fn diagnose(
        &mut self,
        targets: &[Obj],
        poller: &mut Poller,
    ) -> Result<Option<Diagnosis>> {
        let query = self.consent.query_for(targets);
        let fresh = self.interrupt.or(async {
            poller.prepare(self.live).await;
            self.host.diagnose(self.live, &query, self.consent.assumptions()).await
        });
        fresh.await.transpose()
    }

    /// Diagnoses the chains from these nodes of the latest diagnosis down. `None` if it was interrupted.
    async fn diagnose_part(
        &mut self,
        places: BTreeSet<usize>,
        poller: &mut Poller,
    ) -> Result<Option<Diagnosis>> {
        let nodes = places.iter().map(|place| &self.diagnosis.graph.nodes[*place]);
        let roots = Vec::from_iter(nodes.clone().map(|node| node.object.clone()));
        let outer_targets = nodes
            .map(|node| (node.object.id.clone(), self.diagnosis.target_of(node).to_owned()))
            .collect();
        let part = self.diagnose(&roots, poller).await?;
        Ok(part.map(|part| Diagnosis { outer_targets, ..part }))
    }

    /// False if it was interrupted.
    async fn diagnose_again(&mut self, poller: &mut Poller) -> Result<bool> {
        let Some(fresh) = self.diagnose(self.targets, poller).await? else { return Ok(false) };
        *self.diagnosis = fresh;
        Ok(true)
    }

    /// Every target that this run has taken on is held by something that will not pass.
    fn is_at_a_dead_end(&self, plan: &Plan, run: &Run) -> bool {
        let becomes_ready =
            |it: &Planned| it.readiness.wait().is_some_and(|wait| wait < self.remaining(run));
        let is_unread = self.diagnosis.may_see_more_later();
        let is_retried = plan.ready().any(|it| run.waves.will_retry(it) == Some(true));
        if self.limits.when_stuck || is_unread || is_retried || plan.steps.iter().any(becomes_ready)
        {
            return false;
        }
        let exhausted = plan.ready().filter(|it| run.waves.will_retry(it) == Some(false));
        // A controller that runs may finish because of what this run has written.
        let stays = |cause: &Cause| {
            cause.outlook == Outlook::Permanent
                || cause.is_at_a_standstill()
                    && (!cause.has_live_owner() || run.summary.steps.is_empty())
        };
        let permanent = plan.unanswered.iter().filter(|(_, cause)| stays(cause));
        let held: BTreeSet<_> = exhausted
            .flat_map(|it| &it.targets)
            .chain(permanent.map(|(target, _)| target))
            .collect();
        plan.engaged.iter().all(|target| held.contains(target))
    }
}

/// Reports steps that are called for again although they did not fail.
fn note_exhausted(plan: &Plan, run: &mut Run) {
    for planned in plan.ready().filter(|planned| run.waves.will_retry(planned) == Some(false)) {
        if !run.summary.failures.contains_key(&planned.step.id()) {
            run.summary
                .fail(&planned.step, "something keeps changing it or putting it back".to_owned());
        }
    }
}
