//! `abandon`: from the first diagnosis to the closing report.

mod prompt;
mod run;
mod vigil;

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::args::{AbandonFlags, Allow, DryRun};
use super::session::Session;
use super::terminal::Terminal;
use super::watch::Watch;
use super::{Exit, Usage, objects};
use crate::cluster::{ConnectionFlags, Live, Obj, Source};
use crate::diagnosis::{Cost, Diagnosis, Hold, Question, Request, Verdict};
use crate::remedy::{self, Consent, Plan, Readiness, Receipt, ReceiptFile, Summary};
use crate::report::why::Why;
use crate::report::{Page, document, plan};
use run::Run;

struct Abandon<'a> {
    flags: &'a AbandonFlags,
    session: Session<'a>,
    live: Live,
}

/// How a run ended, for the last lines of its output.
struct Ending {
    exit: Exit,
    sentence: String,
    /// The command that would get further.
    next: Option<String>,
    /// The last diagnosis is worth showing in full.
    explain: bool,
}

impl Ending {
    fn new(exit: Exit, sentence: impl Into<String>) -> Self {
        Self { exit, sentence: sentence.into(), next: None, explain: false }
    }

    fn gone(target: &Obj) -> Self {
        Self::new(Exit::Fine, format!("{} is gone.", target.id))
    }

    fn interrupted() -> Self {
        Self::new(Exit::StillThere, "Interrupted. Run it again to carry on.")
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
    let mut question = Question::Objects(requests);
    let live = session.connect(&mut question).await?;
    let mut diagnosis = session.diagnose(&session.snapshot(Source::Live(&live)), &question).await?;

    let mut abandon = Abandon { flags, session, live };
    let mut summary = Summary { dry_run: flags.dry_run != DryRun::None, ..Summary::default() };
    let ending = match abandon.deleting_target(&diagnosis)? {
        Some(target) => abandon.plan_and_run(&target, &mut diagnosis, &mut summary).await?,
        None => Ending::new(diagnosis.verdict().into(), "Nothing was changed.").explained(),
    };
    abandon.report(&diagnosis, &summary, &ending)?;
    Ok(ending.exit)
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

    async fn diagnose_again(&mut self, watch: &mut Watch<'_>, target: &Obj) -> Result<Diagnosis> {
        watch.prepare(&mut self.live).await;
        let question = Question::Objects(vec![Request::for_this_one(target)]);
        self.session.diagnose(&self.session.snapshot(Source::Live(&self.live)), &question).await
    }

    fn will_ask(&self) -> bool {
        !self.flags.yes && self.flags.dry_run == DryRun::None && self.session.terminal.can_ask()
    }

    async fn plan_and_run(
        &mut self,
        target: &Obj,
        diagnosis: &mut Diagnosis,
        summary: &mut Summary,
    ) -> Result<Ending> {
        let consent = self.consent(diagnosis)?;
        let fresh = Receipt::new(&self.live.api.server, self.live.context.clone(), target);
        let mut file = ReceiptFile::open(self.flags.receipt.as_deref(), fresh)?;
        if self.flags.when_stuck
            && let Some(ending) =
                vigil::keep(self, target, &consent, &file.receipt, diagnosis).await?
        {
            return Ok(ending);
        }
        let plan = Plan::new(diagnosis, &consent, &file.receipt);
        summary.plan = plan.steps.clone();
        // After an interrupted run there may be nothing to do but wait.
        let can_start =
            plan.ready().next().is_some() || (file.receipt.has_changes() && !summary.dry_run);
        if plan.steps.is_empty() && !can_start {
            let answered = summary.dry_run && plan.unanswered.is_empty();
            let exit = if answered { Exit::Fine } else { Exit::StillThere };
            return Ok(
                Ending::new(exit, "No remedy is justified. Nothing was changed.").explained()
            );
        }
        self.show_plan(diagnosis, &plan)?;
        if summary.dry_run {
            return Ok(self.dry_run(target, &plan, summary).await);
        }
        if !can_start || !(self.flags.yes || self.will_ask()) {
            let why = if can_start {
                "there is no terminal to ask on, and no --yes"
            } else {
                "no step may run yet"
            };
            let ending = Ending::new(Exit::StillThere, format!("Nothing was changed: {why}."));
            return Ok(Ending { next: self.next_command(target, &plan, can_start), ..ending });
        }

        let ending =
            Run::new(self, consent, &mut file, target).until_gone(diagnosis, summary).await;
        if file.is_on_disk() {
            summary.receipt = Some(file.path.clone());
            summary.leftovers = file.receipt.leftovers.clone();
        }
        let mut ending = ending?;
        if ending.exit != Exit::Fine {
            let plan = Plan::new(diagnosis, &Consent::new(self.allowed(), true), &file.receipt);
            ending.next = self.next_command(target, &plan, false).filter(|_| !self.will_ask());
        }
        Ok(ending)
    }

    async fn dry_run(&self, target: &Obj, plan: &Plan, summary: &mut Summary) -> Ending {
        if self.flags.dry_run == DryRun::Server {
            let spinner = self.session.terminal.spinner("Trying each write as a dry run");
            let doubts = remedy::rehearse(&self.live, plan).await;
            drop(spinner);
            for (step, outcome, why) in doubts {
                match outcome {
                    remedy::Outcome::Failed => summary.failures.push((step, why)),
                    _ => self.session.terminal.progress(&format!("{step}: {why}")),
                }
            }
        }
        let (exit, verdict) = match summary.failures.is_empty() {
            false => (Exit::StillThere, "The server would refuse part of the plan."),
            true if plan.unanswered.is_empty() => (Exit::Fine, "The plan answers every cause."),
            true => (Exit::StillThere, "The plan does not answer every cause."),
        };
        let ending = Ending::new(exit, format!("Dry run: nothing was changed. {verdict}"));
        Ending { next: self.next_command(target, plan, false), ..ending }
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
            _ if costs == self.allowed() => None,
            (_, _, DryRun::Client) => Some(command + " --dry-run=client"),
            (_, _, DryRun::Server) => Some(command + " --dry-run=server"),
            _ => Some(command),
        }
    }

    fn show_plan(&self, diagnosis: &Diagnosis, plan: &Plan) -> Result<()> {
        let terminal = self.session.terminal;
        let mut page = terminal.page();
        let commands = self.session.commands(Source::Live(&self.live));
        Why { diagnosis, commands: &commands, wide: false }.write_findings(&mut page);
        plan::write(&mut page, plan);
        // The plan belongs with the prompt, wherever the data goes.
        if self.flags.output.is_some() || self.will_ask() {
            terminal.print_aside(&page.finish());
            return Ok(());
        }
        terminal.print(&page.finish())
    }

    fn report(&self, diagnosis: &Diagnosis, summary: &Summary, ending: &Ending) -> Result<()> {
        let terminal = self.session.terminal;
        let commands = self.session.commands(Source::Live(&self.live));
        if let Some(format) = self.flags.output {
            terminal.progress(&ending.sentence);
            let diagnosis = document::Diagnosis::new(diagnosis, &commands);
            return terminal.print_data(format, &document::Abandonment::new(diagnosis, summary));
        }
        let mut page: Page = terminal.page();
        if ending.explain {
            Why { diagnosis, commands: &commands, wide: false }.write(&mut page);
        }
        plan::failures(&mut page, &summary.failures);
        plan::leftovers(&mut page, "Left behind:", &summary.leftovers);
        plan::closing(&mut page, &ending.sentence, ending.next.clone());
        if let Some(path) = &summary.receipt {
            page.unwrapped(&format!("Receipt: {}", path.display()));
        }
        let follows_plan = !summary.plan.is_empty() && diagnosis.verdict() != Verdict::NotDeleting;
        terminal.print(&format!("{}{}", if follows_plan { "\n" } else { "" }, page.finish()))
    }
}
