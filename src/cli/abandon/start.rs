//! From the command line to the targets, their first diagnosis and the consent.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use tokio::time::Instant;

use super::{Abandon, targets, terms};
use crate::abandon::{Backup, Cluster, Consent, SavedPlan, Summary};
use crate::cli::args::{AbandonFlags, DryRun};
use crate::cli::session::Session;
use crate::cli::terminal::Terminal;
use crate::cli::{Exit, objects, rules};
use crate::client::ConnectionFlags;
use crate::diagnosis::{Diagnosis, LeftBy, Project, Query};
use crate::read::Snapshot;
use crate::rules::Catalog;
use crate::source::{Live, Source};
use crate::text;
use crate::wait::Poller;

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
    if !plan.rule_files.is_empty() {
        let texts = [session.rules.catalog.texts.as_slice(), &plan.rule_files].concat();
        session.use_rules(Catalog::default(), "a rule file in the plan", &texts)?;
    }
    Ok(is_the_same.is_some())
}

fn maker_of_a_target(diagnosis: &Diagnosis) -> Option<String> {
    let nodes = diagnosis.targets.iter().filter_map(|target| diagnosis.graph.index_of(&target.id));
    let maker =
        nodes.flat_map(|it| &diagnosis.graph.nodes[it].causes).find(|cause| cause.recreates);
    maker.map(|cause| cause.summary.clone())
}
