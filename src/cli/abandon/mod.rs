//! `abandon`: from the plan to the end of the run.

mod closing;
mod host;
mod next;
mod outcome;
mod prompt;
mod start;
mod targets;
mod terms;

use anyhow::Result;

use super::args::{AbandonFlags, DryRun, Format};
use super::session::Session;
use super::{Exit, signals};
use crate::abandon::{
    self, Backup, Cluster, Consent, Ending, Exclusion, Executor, Host, Limits, Plan, Receipt,
    ReceiptFile, SavedPlan, Summary,
};
use crate::diagnosis::{Diagnosis, History, Part, Readiness};
use crate::report::plan::Leftovers;
use crate::report::{Page, plan};
use crate::source::{Live, Source};
use crate::text;
use crate::wait::Interrupt;
use closing::Closing;
use host::TerminalHost;
use next::{Next, Suggestion};
pub use start::run;
use targets::Targets;

struct Abandon<'a> {
    flags: &'a AbandonFlags,
    session: Session<'a>,
    live: Live,
    targets: Targets,
    consent: Consent,
    backup: Option<Backup>,
    /// Always the latest.
    diagnosis: Diagnosis,
    summary: Summary,
    /// The plan is kept here where it is to be printed after the result.
    plan_page: Page,
    /// `--left-by` has named this project.
    project: Option<String>,
    /// These are the dead finalizers, webhooks and APIServices that the run began with.
    parts: Vec<Part>,
}

impl Abandon<'_> {
    fn with_nothing_to_do(&self) -> Closing {
        match self.flags.rule.as_slice() {
            _ if self.project.is_some() => Closing::new(
                Exit::Fine,
                "Nothing was changed, because it left no admission webhook or APIService, and holds no deletion here.",
            ),
            rules @ [_, ..] if self.diagnosis.coverage.is_some() => {
                let rules = text::in_words(rules, "or");
                Closing::new(
                    Exit::Fine,
                    format!("Nothing was changed: no deletion is held under {rules}."),
                )
            }
            _ => Closing::new(Exit::Fine, "Nothing was changed.").explained(),
        }
    }

    fn open_receipt(&self) -> Result<ReceiptFile> {
        let Targets { deleting, arguments, are_several, .. } = &self.targets;
        let fresh = Receipt::new(
            &self.live.api.server,
            self.live.context.clone(),
            &deleting[0],
            &deleting[1..],
        );
        ReceiptFile::open(
            self.flags.receipt.as_deref(),
            are_several.then(|| arguments.join(" ")).as_deref(),
            fresh,
        )
    }

    fn next(&self, plan: &Plan, add_yes: bool) -> Option<Suggestion> {
        let commands = &self.session.commands(Source::Live(&self.live));
        Next { flags: self.flags, commands, arguments: &self.targets.arguments }
            .with_more_consent(plan, add_yes)
    }

    async fn plan_and_run(&mut self) -> Result<Closing> {
        let (flags, terminal, is_dry) = (self.flags, self.session.terminal, self.summary.dry_run);
        if flags.plan.is_none() {
            terms::grant(flags)
                .named
                .iter()
                .try_for_each(|hold| self.consent.name(&self.diagnosis, hold))?;
        }
        let mut file = self.open_receipt()?;
        if flags.plan.is_none() && !flags.when_stuck && !file.receipt.has_changes() {
            terms::refuse_unrelated_workloads(&self.diagnosis, &flags.assume_gone)?;
        }
        let will_ask = !flags.yes && !is_dry && terminal.can_ask();
        let may_write = !is_dry && (flags.yes || will_ask);
        if flags.when_stuck && !may_write && !is_dry {
            terminal.progress("Without --yes, this will only print a plan.");
        }
        let targets = &self.targets.deleting;
        let host = TerminalHost {
            session: &self.session,
            targets,
            plans_to_stderr: flags.output.is_some() || will_ask,
            project: self.project.as_deref(),
        };
        let mut executor = Executor {
            host: &host,
            live: &mut self.live,
            targets,
            consent: &mut self.consent,
            backup: self.backup.as_mut(),
            limits: Limits { timeout: flags.timeout, when_stuck: flags.when_stuck },
            interrupt: &if may_write || flags.when_stuck {
                signals::listen()
            } else {
                Interrupt::default()
            },
            diagnosis: &mut self.diagnosis,
            history: History::default(),
        };
        if flags.when_stuck
            && let Some(ending) = executor.wait_until_actionable(&file.receipt).await?
        {
            return Ok(self.after(ending));
        }
        executor.propose().await?;
        if may_write
            && !flags.when_stuck
            && let Some(ending) = executor.wait_until_read(&file.receipt).await?
        {
            executor.withdraw_proposals().await?;
            return Ok(self.after(ending));
        }
        let plan = executor.plan(&file.receipt);
        (self.summary.plan, self.summary.planned_at) = (plan.steps.clone(), plan.now);
        self.summary.losses = plan.losses.clone();
        // After an interrupted run there may be nothing to do but wait.
        let can_start = plan.can_start() || (file.receipt.has_changes() && !is_dry);
        if plan.steps.is_empty() && !can_start {
            executor.withdraw_proposals().await?;
            return Ok(Closing::without_a_plan(&self.diagnosis));
        }
        let excess = self.summary.excess(&plan, flags.max_objects);
        let will_run = may_write && can_start && excess.is_none();
        let is_markdown = flags.output == Some(Format::Markdown);
        if is_markdown || flags.output.is_none() && !will_run {
            let shown = match (will_run, &flags.save_plan) {
                (true, _) => Leftovers::None,
                (false, None) => Leftovers::Some,
                (false, Some(_)) => Leftovers::All,
            };
            host.write_plan(&mut self.plan_page, executor.live, executor.diagnosis, &plan, shown);
        }
        if is_markdown {
            plan::terms(&mut self.plan_page, executor.diagnosis);
        }
        let is_data = flags.output.is_some() && !is_markdown;
        if is_data || will_run && (will_ask || !is_markdown) {
            host.show_plan(executor.live, executor.diagnosis, &plan)?;
        }
        if let Some(objects) = excess {
            return Ok(self.after(Ending::TooMany(objects)));
        }
        if is_dry {
            return Ok(self.dry_run(&plan).await);
        }
        if !can_start || !may_write {
            let why = if can_start {
                "there is no terminal to ask on, and no --yes was given"
            } else if plan.shortest_wait().is_some() {
                "no step may run yet"
            } else {
                "no step may run"
            };
            let closing = Closing::still_there(format!("Nothing was changed, because {why}."));
            return Ok(Closing { next: self.next(&plan, can_start), ..closing });
        }

        let ending = executor.run(&mut file, &mut self.summary).await?;
        executor.withdraw_proposals().await?;
        let last = executor.plan(&file.receipt);
        if file.is_on_disk() {
            self.summary.receipt = Some(file.path.clone());
            self.summary.leftovers = file.receipt.leftovers.clone();
        }
        let unreviewed = last.steps.iter().filter(|it| it.excluded == Some(Exclusion::NotInPlan));
        self.summary
            .passed_over
            .extend(unreviewed.map(|it| format!("{}: it is not in the plan", it.step.describe())));
        let closing = self.after(ending);
        Ok(Closing {
            next: self.next(&last, false).filter(|_| closing.exit != Exit::Fine && !will_ask),
            ..closing
        })
    }

    fn after(&self, ending: Ending) -> Closing {
        Closing::after(
            ending,
            &self.targets.deleting,
            &self.diagnosis,
            &self.summary,
            self.flags.timeout,
        )
    }

    async fn dry_run(&mut self, plan: &Plan) -> Closing {
        if self.flags.dry_run == DryRun::Server {
            let terminal = self.session.terminal;
            let spinner = terminal.spinner("Trying each write as a dry run");
            let tried = abandon::dry_run(&self.live, plan).await;
            drop(spinner);
            for (planned, result) in tried {
                match result {
                    abandon::DryRun::Passed => {}
                    abandon::DryRun::Failed(why) => self.summary.fail(&planned.step, why),
                    abandon::DryRun::Inconclusive(why) => {
                        terminal.progress(&format!("{}: {why}", planned.step.describe()))
                    }
                }
            }
        }
        let lead = if self.flags.save_plan.is_some() {
            "Nothing was changed."
        } else {
            "This was a dry run, so nothing was changed."
        };
        Closing {
            next: self.next(plan, false),
            ..Closing::after_dry_run(lead, plan, &self.summary)
        }
    }

    /// Saves even a plan with no steps, so that an older one cannot pass for this one.
    async fn save_plan(&self, path: &std::path::Path, closing: &mut Closing) -> Result<()> {
        let is_refused =
            self.consent.max_objects.is_some_and(|limit| self.summary.planned_objects() > limit);
        let steps = if is_refused { &[] } else { self.summary.plan.as_slice() };
        let cluster = Cluster::of(&self.live).await;
        let (targets, losses) = (&self.targets.deleting, &self.summary.losses);
        let mut plan =
            SavedPlan::new(cluster, &self.diagnosis, targets, &self.consent, steps, losses);
        plan.rule_files.clone_from(&self.session.rules.catalog.texts);
        plan.write(path)?;
        let number = steps.iter().filter(|it| it.readiness != Readiness::NotAllowed).count();
        closing.sentence +=
            &format!(" Saved {} in {}.", text::count(number, "step"), path.display());
        if closing.next.is_none() && number > 0 {
            let commands = &self.session.commands(Source::Live(&self.live));
            closing.next =
                Some(Next { flags: self.flags, commands, arguments: &[] }.to_run_saved_plan());
        }
        Ok(())
    }

    async fn finish(mut self, mut closing: Closing, reviewed: Option<&SavedPlan>) -> Result<Exit> {
        if let Some(path) = &self.flags.save_plan {
            self.save_plan(path, &mut closing).await?;
        }
        let (diagnosis, summary) = (&self.diagnosis, &mut self.summary);
        if let Some(plan) = reviewed {
            let is_narrowed = !self.targets.arguments.is_empty();
            summary.passed_over.extend(plan.no_longer_called_for(
                &summary.plan,
                &summary.steps,
                is_narrowed,
            ));
        }
        let replaced = diagnosis.targets.iter().filter(|target| target.has_namesake);
        let replaced = Vec::from_iter(replaced.map(|target| target.id.to_string()));
        if !replaced.is_empty() {
            let names = text::some_of(&replaced, 4);
            summary.comes_back.get_or_insert(format!("Something has already made {names} again"));
        }
        match (
            summary.comes_back.as_ref().filter(|_| diagnosis.is_all_gone()),
            diagnosis.targets.as_slice(),
        ) {
            (Some(why), [only]) => {
                closing.sentence = format!("{} is gone, but not for good. {why}.", only.id)
            }
            (Some(why), _) => closing.sentence += &format!(" Not all are gone for good. {why}."),
            (None, _) => {}
        }
        let (disk_error, exit) = (summary.disk_error.take(), closing.exit.or(self.targets.at_best));
        let reported = self.report(&closing, disk_error.is_some()).await;
        // A full disk may have failed the report too, but the receipt is what needs attention.
        disk_error.map_or(reported, Err)?;
        Ok(exit)
    }
}
