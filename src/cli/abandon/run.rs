//! Write a wave, diagnose again, and repeat until the object is gone or nothing more can be done.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Abandon, Ending, prompt};
use crate::cli::Exit;
use crate::cli::interrupt::Interrupt;
use crate::cli::watch::Watch;
use crate::cluster::Obj;
use crate::diagnosis::{Diagnosis, Outlook};
use crate::remedy::{Consent, Outcome, Plan, Planned, Readiness, ReceiptFile, Summary, Waves};
use crate::report::plan;
use crate::text::duration;

/// How long a chain that cannot end must stand still before waiting is given up.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Run<'a, 'b> {
    abandon: &'a mut Abandon<'b>,
    consent: Consent,
    file: &'a mut ReceiptFile,
    target: &'a Obj,
    waves: Waves,
}

impl<'a, 'b> Run<'a, 'b> {
    pub fn new(
        abandon: &'a mut Abandon<'b>,
        consent: Consent,
        file: &'a mut ReceiptFile,
        target: &'a Obj,
    ) -> Self {
        Self { abandon, consent, file, target, waves: Waves::default() }
    }

    /// Leaves the last diagnosis in `diagnosis`.
    pub async fn until_gone(
        mut self,
        diagnosis: &mut Diagnosis,
        summary: &mut Summary,
    ) -> Result<Ending> {
        self.file.lock()?;
        let interrupt = Interrupt::listen();
        let terminal = self.abandon.session.terminal;
        let timeout = self.abandon.flags.timeout;
        let mut started: Option<Instant> = None;
        let mut watch = Watch::new(terminal);
        loop {
            if diagnosis.is_all_gone() {
                return self.gone(diagnosis);
            }
            let plan = Plan::new(diagnosis, &self.consent, &self.file.receipt);
            let wave = self.waves.next(&plan);
            let remaining =
                timeout.saturating_sub(started.map_or(Duration::ZERO, |at| at.elapsed()));
            if started.is_some() && remaining.is_zero() {
                self.note_spent(&plan, summary);
                let waited = duration::brief(timeout);
                let sentence = format!("Still there after {waited}. Run it again to carry on.");
                return Ok(Ending::new(Exit::StillThere, sentence).explained());
            }

            if wave
                .iter()
                .any(|planned| !planned.is_nudge() && !self.consent.has_confirmed(planned))
            {
                if started.is_some() {
                    self.abandon.show_plan(diagnosis, &plan)?;
                }
                let asking =
                    prompt::confirms(terminal, &plan, self.target.name(), &diagnosis.place);
                if interrupt.or(asking).await != Some(true) {
                    let sentence =
                        if started.is_some() { "Stopped." } else { "Nothing was changed." };
                    return Ok(Ending::new(Exit::StillThere, sentence));
                }
                // Diagnosed again before any write: the world may have moved while the prompt stood.
                self.consent.confirm(plan.granted());
            } else if !wave.is_empty() {
                started.get_or_insert_with(Instant::now);
                self.write(&plan, &wave, summary, &interrupt).await?;
                watch.expect_change();
            } else {
                started.get_or_insert_with(Instant::now);
                watch.note(diagnosis);
                if watch.unchanged_for() >= PATIENCE && self.is_at_a_dead_end(&plan, remaining) {
                    self.note_spent(&plan, summary);
                    let sentence = "Still there: what is left needs more than this run may do.";
                    return Ok(Ending::new(Exit::StillThere, sentence).explained());
                }
                interrupt.or(watch.rest(&self.abandon.live, remaining)).await;
            }

            match interrupt.or(self.abandon.diagnose_again(&mut watch, self.target)).await {
                Some(fresh) => *diagnosis = fresh?,
                None => return Ok(Ending::interrupted()),
            }
        }
    }

    async fn write(
        &mut self,
        plan: &Plan,
        wave: &[Planned],
        summary: &mut Summary,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let terminal = self.abandon.session.terminal;
        let spinner = terminal.spinner(&plan::in_brief(wave.iter().map(|it| &it.step)).join("; "));
        let entries = self
            .waves
            .run(&self.abandon.live, plan, wave, self.file, || interrupt.happened())
            .await?;
        drop(spinner);
        let done = wave.iter().zip(&entries).filter(|(_, entry)| entry.outcome == Outcome::Done);
        for line in plan::in_brief(done.map(|(planned, _)| &planned.step)) {
            terminal.progress(&format!("Done: {line}"));
        }
        for (planned, entry) in wave.iter().zip(&entries) {
            if entry.was_dropped() && planned.has_fallback {
                terminal
                    .progress(&format!("No effect, so trying the next remedy: {}", entry.summary));
            } else if matches!(entry.outcome, Outcome::Failed | Outcome::Unknown)
                && !planned.is_nudge()
            {
                summary
                    .failures
                    .push((entry.summary.clone(), entry.message.clone().unwrap_or_default()));
            }
        }
        summary.steps.extend(entries);
        Ok(())
    }

    fn is_at_a_dead_end(&self, plan: &Plan, remaining: Duration) -> bool {
        let ripens =
            |it: &Planned| matches!(it.readiness, Readiness::TooYoung(wait) if wait < remaining);
        let hopeless = plan.unanswered.iter().any(|(_, cause)| cause.outlook == Outlook::Hopeless);
        !self.abandon.flags.when_stuck
            && !plan.steps.iter().any(ripens)
            && (hopeless || plan.ready().any(|it| self.waves.is_spent(it)))
    }

    /// Reports steps that are called for again although they did not fail.
    fn note_spent(&self, plan: &Plan, summary: &mut Summary) {
        let failed: BTreeSet<_> = summary.failures.iter().map(|(step, _)| step.clone()).collect();
        let spent = plan.ready().filter(|it| self.waves.is_spent(it)).map(|it| it.step.describe());
        let why = "something keeps changing it or putting it back";
        summary
            .failures
            .extend(spent.filter(|it| !failed.contains(it)).map(|it| (it, why.to_owned())));
    }

    fn gone(self, diagnosis: &Diagnosis) -> Result<Ending> {
        if self.file.is_on_disk() {
            self.file.receipt.gone_at = Some(diagnosis.now);
            self.file.save()?;
        }
        Ok(Ending::gone(self.target))
    }
}
