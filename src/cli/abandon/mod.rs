//! `abandon`: from the first diagnosis to the closing report.

mod host;
mod prompt;

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::args::{AbandonFlags, Allow, DryRun};
use super::session::Session;
use super::terminal::Terminal;
use super::{Exit, Usage, objects, signals};
use crate::abandon::{
    self, Consent, Ending, Executor, Limits, Plan, Receipt, ReceiptFile, Summary,
};
use crate::client::ConnectionFlags;
use crate::diagnosis::{Cost, Diagnosis, History, Hold, Query, Readiness, Verdict};
use crate::model::Obj;
use crate::report::why::Why;
use crate::report::{Page, document, plan};
use crate::source::{Live, Source};
use crate::text;
use crate::wait::Interrupt;
use host::TerminalHost;

struct Abandon<'a> {
    flags: &'a AbandonFlags,
    session: Session<'a>,
    live: Live,
}

/// The last lines of the output.
struct Closing {
    exit: Exit,
    sentence: String,
    /// The command that would get further.
    next: Option<String>,
    /// The last diagnosis is worth showing in full.
    explain: bool,
}

impl Closing {
    fn new(exit: Exit, sentence: impl Into<String>) -> Self {
        Self { exit, sentence: sentence.into(), next: None, explain: false }
    }

    fn after(ending: Ending, target: &Obj, timeout: std::time::Duration) -> Self {
        let still_there = |sentence: &str| Self::new(Exit::StillThere, sentence);
        match ending {
            Ending::Gone => Self::new(Exit::Fine, format!("{} is gone.", target.id)),
            Ending::Interrupted => still_there("Interrupted. Run it again to carry on."),
            Ending::Declined { has_started: true } => still_there("Stopped."),
            Ending::Declined { has_started: false } => still_there("Nothing was changed."),
            Ending::NoReceipt => {
                Self::new(Exit::Error, "Stopped, because the receipt cannot be written.")
            }
            Ending::TimedOut => {
                let waited = text::duration::brief(timeout);
                still_there(&format!("Still there after {waited}. Run it again to carry on."))
                    .explained()
            }
            Ending::DeadEnd => {
                still_there("Still there: what is left needs more than this run may do.")
                    .explained()
            }
        }
    }

    fn explained(self) -> Self {
        Self { explain: true, ..self }
    }
}

pub async fn run(
    flags: &AbandonFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let requests = objects::requests(&flags.object, connection)?;
    if requests.len() > 1 {
        bail!(Usage("abandon takes one object at a time".to_owned()));
    }
    let session = Session::new(&flags.settings, connection, terminal)?;
    let mut question = Query::Objects(requests);
    let live = session.connect(&mut question).await?;
    let mut diagnosis = session.diagnose(&session.snapshot(Source::Live(&live)), &question).await?;

    let mut abandon = Abandon { flags, session, live };
    let mut summary = Summary { dry_run: flags.dry_run != DryRun::None, ..Summary::default() };
    summary.comes_back = maker_of_target(&diagnosis);
    let mut closing = match abandon.deleting_target(&diagnosis)? {
        Some(target) => abandon.plan_and_run(&target, &mut diagnosis, &mut summary).await?,
        None => Closing::new(diagnosis.verdict().into(), "Nothing was changed.").explained(),
    };
    let target = &diagnosis.targets[0];
    if target.has_namesake {
        summary
            .comes_back
            .get_or_insert("Something has already made a new one of that name".to_owned());
    }
    if let Some(why) = summary.comes_back.as_ref().filter(|_| diagnosis.is_all_gone()) {
        closing.sentence = format!("{} is gone, but not for good. {why}.", target.id);
    }
    let reported = abandon.report(&diagnosis, &summary, &closing);
    // A full disk may have failed the report too, but the receipt is what needs attention.
    summary.receipt_error.map_or(reported, Err)?;
    Ok(closing.exit)
}

fn maker_of_target(diagnosis: &Diagnosis) -> Option<String> {
    let node = &diagnosis.graph.nodes[diagnosis.graph.index_of(&diagnosis.targets[0].id)?];
    Some(node.causes.iter().find(|cause| cause.recreates)?.summary.clone())
}

impl Abandon<'_> {
    /// `None` if it is gone or cannot be read.
    fn deleting_target(&self, diagnosis: &Diagnosis) -> Result<Option<Obj>> {
        let target = &diagnosis.targets[0];
        let Some(object) = target.object() else { return Ok(None) };
        let id = &target.id;
        let commands = self.session.commands(Source::Live(&self.live));
        if target.may_be_ambiguous {
            bail!(
                "another API group that could not be read may hold this name too; to mean this one, run: {}",
                commands.plugin("abandon", id, &[])
            );
        }
        match target.root() {
            Some(_) if object.is_deleting() => Ok(Some(object.clone())),
            Some(root) => bail!(
                "{id} is not deleting yet, and abandon never starts a deletion; it is queued behind {}, so run: {}",
                root.id,
                commands.plugin("why", &root.id, &[])
            ),
            None => bail!(
                "{id} is not deleting, and abandon never starts a deletion; delete it with kubectl first"
            ),
        }
    }

    fn consent(&self, diagnosis: &Diagnosis) -> Result<Consent> {
        let flags = self.flags;
        let mut allowed = self.allowed();
        // At a prompt, typing the name grants what is shown. --allow narrows that.
        if allowed.is_empty() && self.will_ask() && self.named().is_empty() {
            allowed.extend([Cost::Orphan, Cost::Disrupt]);
        }
        let mut consent = Consent::new(allowed, flags.yes);
        self.named().iter().try_for_each(|hold| consent.name(diagnosis, hold))?;
        Ok(consent)
    }

    fn allowed(&self) -> BTreeSet<Cost> {
        let cost = |allow: &Allow| match allow {
            Allow::Orphan => Cost::Orphan,
            Allow::Disrupt => Cost::Disrupt,
        };
        self.flags.allow.iter().map(cost).collect()
    }

    fn named(&self) -> BTreeSet<Hold> {
        let finalizers = self.flags.finalizer.iter().cloned().map(Hold::Finalizer);
        finalizers.chain(self.flags.hook.iter().cloned().map(Hold::Hook)).collect()
    }

    fn will_ask(&self) -> bool {
        !self.flags.yes && self.flags.dry_run == DryRun::None && self.session.terminal.can_ask()
    }

    async fn plan_and_run(
        &mut self,
        target: &Obj,
        diagnosis: &mut Diagnosis,
        summary: &mut Summary,
    ) -> Result<Closing> {
        let (flags, will_ask) = (self.flags, self.will_ask());
        let mut consent = self.consent(diagnosis)?;
        let fresh = Receipt::new(&self.live.api.server, self.live.context.clone(), target);
        let mut file = ReceiptFile::open(flags.receipt.as_deref(), fresh)?;
        let plans_to_stderr = flags.output.is_some() || will_ask;
        let host = TerminalHost { session: &self.session, target: &target.id, plans_to_stderr };
        let may_write = !summary.dry_run && (flags.yes || will_ask);
        if flags.when_stuck && !may_write && !summary.dry_run {
            self.session.terminal.progress("Without --yes, this will only print a plan.");
        }
        let mut executor = Executor {
            host: &host,
            live: &mut self.live,
            target,
            consent: &mut consent,
            limits: Limits { timeout: flags.timeout, when_stuck: flags.when_stuck },
            interrupt: &if may_write || flags.when_stuck {
                signals::listen()
            } else {
                Interrupt::default()
            },
            diagnosis,
            history: History::default(),
        };
        if flags.when_stuck
            && let Some(ending) = executor.wait_until_actionable(&file.receipt).await?
        {
            return Ok(Closing::after(ending, target, flags.timeout));
        }
        let plan = executor.plan(&file.receipt);
        (summary.plan, summary.planned_at) = (plan.steps.clone(), plan.now);
        // After an interrupted run there may be nothing to do but wait.
        let can_start = plan.can_start() || (file.receipt.has_changes() && !summary.dry_run);
        if plan.steps.is_empty() && !can_start {
            return Ok(Closing::new(
                Exit::StillThere,
                "No remedy is justified. Nothing was changed.",
            )
            .explained());
        }
        host.show_plan(executor.live, executor.diagnosis, &plan)?;
        if summary.dry_run {
            return Ok(self.dry_run(target, &plan, summary).await);
        }
        if !can_start || !may_write {
            let why = if can_start {
                "there is no terminal to ask on, and no --yes"
            } else {
                "no step may run yet"
            };
            let closing = Closing::new(Exit::StillThere, format!("Nothing was changed: {why}."));
            return Ok(Closing { next: self.next_command(target, &plan, can_start), ..closing });
        }
        let ending = executor.run(&mut file, summary).await;
        if file.is_on_disk() {
            summary.receipt = Some(file.path.clone());
            summary.leftovers = file.receipt.leftovers.clone();
        }
        let ending = ending?;
        let mut closing = Closing::after(ending, target, flags.timeout);
        if ending == Ending::DeadEnd && !summary.failures.is_empty() {
            closing.sentence =
                "Still there. Once what made those steps fail is fixed, run it again.".to_owned();
        }
        if closing.exit != Exit::Fine && !will_ask {
            let plan = Plan::new(
                diagnosis,
                &Consent::new(self.allowed(), true),
                &file.receipt,
                &History::default(),
            );
            closing.next = self.next_command(target, &plan, false);
        }
        Ok(closing)
    }

    async fn dry_run(&self, target: &Obj, plan: &Plan, summary: &mut Summary) -> Closing {
        if self.flags.dry_run == DryRun::Server {
            let terminal = self.session.terminal;
            let spinner = terminal.spinner("Trying each write as a dry run");
            let tried = abandon::dry_run(&self.live, plan).await;
            drop(spinner);
            for (planned, result) in tried {
                match result {
                    abandon::DryRun::Passed => {}
                    abandon::DryRun::Failed(why) => summary.fail(&planned.step, why),
                    abandon::DryRun::Inconclusive(why) => {
                        terminal.progress(&format!("{}: {why}", planned.step.describe()))
                    }
                }
            }
        }
        let (exit, verdict) = match summary.failures.is_empty() {
            false => (Exit::StillThere, "The server would refuse part of the plan."),
            true if plan.answers_every_cause() => (Exit::Fine, "The plan answers every cause."),
            true if plan.is_partial => (
                Exit::StillThere,
                "Part of the chain could not be read, so the plan may not answer every cause.",
            ),
            true if plan.unanswered.is_empty() => {
                (Exit::StillThere, "No step of the plan can run yet.")
            }
            true => (Exit::StillThere, "The plan does not answer every cause."),
        };
        let closing = Closing::new(exit, format!("Dry run: nothing was changed. {verdict}"));
        Closing { next: self.next_command(target, plan, false), ..closing }
    }

    /// The command with the consent that this one lacked, if it lacked any.
    fn next_command(&self, target: &Obj, plan: &Plan, add_yes: bool) -> Option<String> {
        let withheld =
            plan.steps.iter().filter(|planned| planned.readiness == Readiness::NotAllowed);
        let costs: BTreeSet<_> =
            withheld.map(|planned| planned.cost).chain(self.allowed()).collect();
        let commands = self.session.commands(Source::Live(&self.live));
        let command = commands.abandon(&target.id, &costs, &self.named());
        match (add_yes, self.flags.yes, self.flags.dry_run) {
            (true, ..) => Some(command + " --yes"),
            _ if costs == self.allowed() => {
                let is_too_young = !plan.can_start() && plan.shortest_wait().is_some();
                let yes = if self.flags.yes { " --yes" } else { "" };
                (is_too_young && self.flags.dry_run == DryRun::None)
                    .then(|| format!("{command} --when-stuck{yes}"))
            }
            (_, _, DryRun::Client) => Some(command + " --dry-run=client"),
            (_, _, DryRun::Server) => Some(command + " --dry-run=server"),
            _ => Some(command),
        }
    }

    fn report(&self, diagnosis: &Diagnosis, summary: &Summary, closing: &Closing) -> Result<()> {
        let terminal = self.session.terminal;
        let commands = self.session.commands(Source::Live(&self.live));
        if let Some(format) = self.flags.output {
            terminal.progress(&closing.sentence);
            let diagnosis = document::Diagnosis::new(diagnosis, &commands);
            return terminal.print_data(format, &document::Abandonment::new(diagnosis, summary));
        }
        let mut page: Page = terminal.page();
        if closing.explain {
            Why { diagnosis, commands: &commands, wide: false }.write(&mut page);
        }
        if summary.receipt_error.is_some() {
            plan::done(&mut page, &summary.steps);
        }
        plan::failures(&mut page, summary.failures.values());
        let is_in_doubt = summary.steps.iter().any(|it| it.outcome == abandon::Outcome::Unknown)
            && !summary.failures.is_empty();
        let title =
            if is_in_doubt { "Left behind, by the writes that landed:" } else { "Left behind:" };
        plan::leftovers(&mut page, title, &summary.leftovers);
        plan::closing(&mut page, &closing.sentence, closing.next.clone());
        if let Some(path) = &summary.receipt {
            page.unwrapped(&format!("Receipt: {}", path.display()));
        }
        let follows_plan = !summary.plan.is_empty() && diagnosis.verdict() != Verdict::NotDeleting;
        terminal.print(&format!("{}{}", if follows_plan { "\n" } else { "" }, page.finish()))
    }
}
