//! `abandon`: from the first diagnosis to the closing report.

mod closing;
mod host;
mod next;
mod outcome;
mod prompt;
mod targets;
mod terms;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use super::args::{AbandonFlags, DryRun, Format};
use super::session::Session;
use super::terminal::Terminal;
use super::{Exit, objects, rules, signals};
use crate::abandon::{
    self, Backup, Cluster, Consent, Ending, Exclusion, Executor, Host, Limits, Plan, Receipt,
    ReceiptFile, SavedPlan, Summary,
};
use crate::client::ConnectionFlags;
use crate::diagnosis::{Diagnosis, History, LeftBy, Part, Project, Query, Readiness};
use crate::read::Snapshot;
use crate::report::plan::Leftovers;
use crate::report::{Page, plan};
use crate::source::{Live, Source};
use crate::text;
use crate::wait::{Interrupt, Poller};
use closing::Closing;
use host::TerminalHost;
use next::{Next, Suggestion};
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

pub async fn run(
    flags: &AbandonFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let chooses = !flags.objects.is_empty()
        || flags.all
        || flags.selector.is_some()
        || flags.all_namespaces
        || flags.left_by.is_some();
    let reviewed = flags.plan.as_deref().map(SavedPlan::read).transpose()?;
    let mut query = match &reviewed {
        Some(plan) if !chooses => plan.query(),
        _ => objects::to_abandon(flags, connection)?,
    };
    flags.rule.iter().try_for_each(|id| rules::check_id(id))?;
    if let Some(plan) = reviewed.as_ref().filter(|_| !chooses) {
        terms::refuse_another_namespace(plan, connection.namespace.as_deref())?;
    }
    if reviewed.is_some() && !(flags.finalizer.is_empty() && flags.hook.is_empty()) {
        terminal.progress("warning: --finalizer and --hook add nothing to a saved plan");
    }
    let mut session = Session::new(&flags.settings, connection, terminal)?;
    let dry_run = flags.dry_run != DryRun::None || flags.save_plan.is_some();
    let will_ask = !flags.yes && !dry_run && terminal.can_ask();
    let patience = if will_ask || flags.yes && !dry_run { flags.timeout } else { Duration::ZERO };
    let live = session.connect(&mut query, patience).await?;
    session.open_remotes(&flags.remotes, Source::Live(&live)).await?;
    if let Some(gap) = session.unreached.first() {
        bail!(
            "{}; nothing was changed. To go by what this cluster shows, drop --remote",
            gap.message
        );
    }
    let is_cluster_in_doubt = match &reviewed {
        Some(plan) => !adopt(plan, flags, &mut session, &live).await? && !plan.targets.is_empty(),
        None => false,
    };
    let mut consent = terms::consent(flags, reviewed.as_ref(), will_ask);
    let (snapshot, mut diagnosis) =
        first_look(flags, &session, &live, &query, &consent, patience).await?;
    let left_by =
        flags.left_by.as_deref().map(|typed| LeftBy::find(typed, &diagnosis)).transpose()?;
    let parts = diagnosis.projects().iter().flat_map(Project::parts).cloned().collect::<Vec<_>>();
    if let Some(left_by) = &left_by {
        consent.only = Some(left_by.things.clone());
        diagnosis = session.diagnose(&snapshot, &consent.query_for(&left_by.objects)).await?;
    } else if flags.save_plan.is_none() {
        targets::refuse_an_empty_selection(&query, &diagnosis)?;
    }
    let mut targets =
        targets::choose(&diagnosis, &consent.rules, &session.commands(Source::Live(&live)))?;
    if !chooses {
        targets.arguments.clear();
    }
    let parts = match &left_by {
        Some(left_by) => {
            parts.into_iter().filter(|it| left_by.things.contains(&it.thing)).collect()
        }
        None => parts,
    };
    if let (Some(left_by), Query::Scan(scan)) = (&left_by, &query) {
        let place = scan.arguments(true).into_iter().filter(|word| word != "--all");
        targets.arguments =
            ["--left-by".to_owned(), left_by.name.clone()].into_iter().chain(place).collect();
        left_by.gap.iter().for_each(|gap| targets.may_be_more(gap));
    }
    // In another cluster, every target would look gone.
    if is_cluster_in_doubt && targets.deleting.is_empty() {
        let doubt = "This may be another cluster than the plan's: none of its targets is here, \
            and telling clusters apart takes the right to get namespace kube-system";
        targets.passed_over.push(doubt.to_owned());
        targets.at_best = Exit::Unknown;
    }
    if (1..diagnosis.targets.len()).contains(&targets.deleting.len()) {
        // What is passed over must add nothing to the plan.
        diagnosis = session.diagnose(&snapshot, &consent.query_for(&targets.deleting)).await?;
    }
    drop(snapshot);

    let passed_over = std::mem::take(&mut targets.passed_over);
    let summary = Summary {
        dry_run,
        comes_back: maker_of_a_target(&diagnosis),
        passed_over,
        ..Summary::default()
    };
    let (backup, project) = (flags.backup.as_deref().map(Backup::new), left_by.map(|it| it.name));
    let plan_page = terminal.page();
    let mut abandon = Abandon {
        flags,
        session,
        live,
        targets,
        consent,
        backup,
        diagnosis,
        summary,
        plan_page,
        project,
        parts,
    };
    let closing = match abandon.targets.deleting.is_empty() {
        true => abandon.with_nothing_to_do(),
        false => abandon.plan_and_run().await?,
    };
    abandon.finish(closing, reviewed.as_ref()).await
}

/// Looks again, for as long as `patience`, while the API server turns away the reads that find the targets.
async fn first_look<'s>(
    flags: &AbandonFlags,
    session: &'s Session<'_>,
    live: &'s Live,
    query: &Query,
    consent: &Consent,
    patience: Duration,
) -> Result<(Snapshot<'s>, Diagnosis)> {
    let (end, mut poller) = (Instant::now() + patience, Poller::new(live));
    loop {
        let snapshot = session.snapshot(Source::Live(live));
        terms::refuse_running_workloads(&snapshot, &flags.assume_gone).await?;
        snapshot.assume_gone(consent.assumptions());
        let mut diagnosis = session.diagnose(&snapshot, query).await?;
        if flags.left_by.is_some() {
            session.find_what_is_left(&snapshot, &mut diagnosis).await;
        }
        let remaining = end.saturating_duration_since(Instant::now());
        if remaining.is_zero() || !diagnosis.may_find_more_targets() {
            return Ok((snapshot, diagnosis));
        }
        session.terminal.waiting_on(&diagnosis, None);
        poller.rest(live, remaining).await;
    }
}

/// Returns whether this cluster is shown to be the plan's, and fails if it is shown not to be.
async fn adopt(
    plan: &SavedPlan,
    flags: &AbandonFlags,
    session: &mut Session<'_>,
    live: &Live,
) -> Result<bool> {
    let is_the_same = plan.cluster.is(&Cluster::of(live).await);
    if is_the_same == Some(false) {
        bail!(
            "the plan was made for another cluster, at {}, than the one that now answers at {}; nothing was changed, so check --context",
            plan.cluster.server,
            live.api.server
        );
    }
    if flags.settings.stuck_after.is_none() {
        session.stuck_after = text::duration::parse(&plan.stuck_after).map_err(|error| {
            anyhow!("the plan's stuckAfter is damaged ({error}); make a plan with --save-plan")
        })?;
    }
    Ok(is_the_same.is_some())
}

fn maker_of_a_target(diagnosis: &Diagnosis) -> Option<String> {
    let nodes = diagnosis.targets.iter().filter_map(|target| diagnosis.graph.index_of(&target.id));
    let maker =
        nodes.flat_map(|it| &diagnosis.graph.nodes[it].causes).find(|cause| cause.recreates);
    maker.map(|cause| cause.summary.clone())
}

impl Abandon<'_> {
    fn with_nothing_to_do(&self) -> Closing {
        match self.flags.rule.as_slice() {
            _ if self.project.is_some() => Closing::new(
                Exit::Fine,
                "Nothing was changed: it left no webhook or APIService, and holds no deletion here.",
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
        SavedPlan::new(cluster, &self.diagnosis, targets, &self.consent, steps, losses)
            .write(path)?;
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
        if diagnosis.targets.iter().any(|target| target.has_namesake) {
            summary
                .comes_back
                .get_or_insert("Something has already made a new one of that name".to_owned());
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
