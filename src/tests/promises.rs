//! What holds for every fixture, whatever its rule.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use super::fixture::Case;
use super::harness::{self, Harness};
use super::server::{Call, Fault};
use crate::abandon::{Limits, Outcome, Planned};
use crate::diagnosis::{Cause, Cost, Diagnosis, Readiness, StepId, Verdict};
use crate::model::Discovery;
use crate::read::Remote;
use crate::report::why::Why;
use crate::report::{self, Commands, Page};
use crate::source::{Live, Recording, Source};

/// Returns what the operator reads.
pub async fn check(case: &Case) -> String {
    let mut harness = Harness::new(case);
    let live = harness.connect().await;
    let snapshot = harness.snapshot(Source::Live(&live));
    let clean = harness.why(&snapshot).await;
    let mut transcript = why_text(&clean, &live.types);
    let reported = clean.current_causes().into_iter().chain(clean.preflight_causes());
    let reported: BTreeSet<_> = reported.map(|group| group.first.rule.id.to_owned()).collect();
    assert_eq!(reported, case.expected().causes, "\n{transcript}");
    let lost = clean.losses.iter().chain(&clean.preflight.losses).map(|it| it.object.to_string());
    assert_eq!(BTreeSet::from_iter(lost), case.expected().destroys, "\n{transcript}");
    one_id_has_one_summary(&clean);
    each_delete_says_what_it_destroys(&clean);
    let causes = clean.current_causes().len() + clean.preflight_causes().len();
    let later = clean.causes_after(&Vec::from_iter(&clean.current_causes())).len();
    assert!(
        causes > 1
            || later > 1
            || clean.losses.len() > 1
            || clean.is_manifest
            || transcript.lines().count() <= 24,
        "one cause overflows the screen:\n{transcript}"
    );
    let recording = Recording::new(snapshot.save(&clean.checked_on(""))).unwrap();
    let save = |it: &Remote| Recording::new(it.snapshot.save(&clean.checked_on(&it.name))).unwrap();
    let remotes: Vec<_> = snapshot.remotes.iter().map(|it| (it, save(it))).collect();
    let mut replay = harness.snapshot(Source::Recording(&recording));
    replay.remotes.clear();
    remotes.iter().for_each(|(it, saved)| {
        replay.attach(&it.name, Source::Recording(saved), it.stands_for.clone())
    });
    let replayed = harness.why(&replay).await;
    drop(replay);
    assert_eq!(why_text(&replayed, &live.types), transcript, "its recording reads differently");
    drop(snapshot);

    let planned = steps(&clean);
    if clean.targets[0].root().is_some() {
        no_failed_read_makes_it_bolder(&mut harness, &live.types, &planned).await;
    }
    no_age_is_needed_at_zero(&harness, &live).await;
    harness.rules = harness::registry(case).reordered();
    let reordered = steps(&harness.look(&live).await.unwrap());
    assert_eq!(outline(&reordered), outline(&planned), "the order of the checks changes the plan");
    harness.rules = harness::registry(case);

    for remedy in &case.expected().withholds {
        assert!(
            clean.targets[0].root().is_some(),
            "nothing is deleting, so {remedy} is not withheld"
        );
        let granted = planned
            .values()
            .find(|it| it.is_granted() && format!("{} {}", it.rule, it.cost) == *remedy);
        assert!(granted.is_none(), "{remedy} is not withheld:\n{transcript}");
    }
    let mut page = Page::new(Some(100));
    harness::plan(&clean)
        .iter()
        .for_each(|plan| report::plan::write(&mut page, plan, &commands(&live.types)));
    transcript += &format!("\n{}", page.finish());
    transcript = anstream::adapter::strip_str(&transcript).to_string();
    let applied = apply(&harness, &clean, &mut transcript).await;
    assert_eq!(applied, case.expected().applies, "\n{transcript}");
    let there = harness.remote.iter().flat_map(|it| it.server.lock().unwrap().calls.clone());
    assert!(
        there.into_iter().all(|call| call.method == "GET"),
        "the other cluster was not only read"
    );
    transcript
}

pub fn commands(types: &Discovery) -> Commands<'_> {
    Commands::new(types)
}

/// Deleting one of these destroys no data and no machine.
const HARMLESS: [&str; 6] = [
    "pod/",
    "service/",
    "apiservice.",
    "volumeattachment.",
    "validatingwebhook",
    "mutatingwebhook",
];

fn each_delete_says_what_it_destroys(diagnosis: &Diagnosis) {
    let nodes = diagnosis.graph.nodes.iter().chain(&diagnosis.preflight.graph.nodes);
    for advice in nodes.flat_map(|node| &node.causes).flat_map(|cause| &cause.advice) {
        // Only an object that is deleting already is deleted in the background.
        if let Some([verb, object, rest @ ..]) = advice.kubectl.as_deref()
            && verb == "delete"
            && !advice.only_reads()
            && !rest.iter().any(|it| it == "--cascade=background")
        {
            assert!(
                advice.destroys.is_some() || HARMLESS.iter().any(|it| object.starts_with(it)),
                "{advice:?}"
            );
        }
    }
}

fn why_text(diagnosis: &Diagnosis, types: &Discovery) -> String {
    let (mut page, mut commands) = (Page::new(Some(80)), commands(types));
    let advised =
        diagnosis.graph.nodes.iter().flat_map(|node| &node.causes).flat_map(|it| &it.advice);
    let clusters = diagnosis
        .graph
        .nodes
        .iter()
        .map(|node| &node.object.id.cluster)
        .chain(advised.map(|it| &it.cluster));
    for cluster in clusters.filter(|it| !it.is_empty()) {
        let connection = vec![format!("--context={cluster}")];
        commands.others.insert(cluster.clone(), Commands { connection, ..Commands::new(types) });
    }
    Why { diagnosis, commands: &commands, wide: false }.write(&mut page);
    page.finish()
}

pub fn steps(diagnosis: &Diagnosis) -> BTreeMap<StepId, Planned> {
    let steps = harness::plan(diagnosis).into_iter().flat_map(|plan| plan.steps);
    steps
        .filter(|planned| !planned.is_nudge())
        .map(|planned| (planned.step.id(), planned))
        .collect()
}

fn outline(steps: &BTreeMap<StepId, Planned>) -> Vec<(&StepId, Cost, Readiness)> {
    steps.iter().map(|(id, planned)| (id, planned.cost, planned.readiness)).collect()
}

async fn no_age_is_needed_at_zero(harness: &Harness, live: &Live) {
    let snapshot = harness.snapshot(Source::Live(live));
    let at_once =
        crate::diagnosis::diagnose(&snapshot, &harness.query, &harness.rules, Duration::ZERO);
    for planned in steps(&at_once.await.unwrap()).values() {
        assert_eq!(planned.readiness.wait(), None, "{}", planned.step.describe());
    }
}

/// The first of a group speaks for all, but for the names in an error that it quotes.
fn one_id_has_one_summary(diagnosis: &Diagnosis) {
    let mut summaries = HashMap::new();
    for cause in
        diagnosis.graph.nodes.iter().flat_map(|node| &node.causes).filter(|it| it.error.is_none())
    {
        assert_eq!(*summaries.entry(cause.id()).or_insert(&cause.summary), &cause.summary);
    }
}

/// Each request alone, each type, each namespace, and all but each namespace.
fn faults(calls: &BTreeSet<Call>) -> Vec<(String, Fault)> {
    let mut faults: Vec<(String, Fault)> = Vec::new();
    for call in calls.iter().cloned() {
        faults.push((
            format!("a 500 on {} {}", call.method, call.uri),
            Box::new(move |it| (*it == call).then_some(500)),
        ));
    }
    for plural in BTreeSet::from_iter(calls.iter().map(|call| call.plural.clone())) {
        faults.push((
            format!("a 403 on {plural}"),
            Box::new(move |it| (it.plural == plural).then_some(403)),
        ));
    }
    for name in BTreeSet::from_iter(calls.iter().map(|call| call.namespace.clone())) {
        let only = name.clone();
        faults.push((
            format!("a 403 in namespace {name:?}"),
            Box::new(move |it| (it.namespace == name).then_some(403)),
        ));
        faults.push((
            format!("a 403 outside namespace {only:?}"),
            Box::new(move |it| (it.namespace != only).then_some(403)),
        ));
    }
    faults
}

pub fn assert_no_bolder(diagnosis: &Diagnosis, clean: &BTreeMap<StepId, Planned>, fault: &str) {
    assert_ne!(diagnosis.verdict(), Verdict::Gone, "with {fault}");
    let has_cause = diagnosis.targets[0].root().is_none() || !diagnosis.current_causes().is_empty();
    assert!(has_cause, "with {fault}, it is deleting and has no cause");
    for (id, faulted) in steps(diagnosis) {
        let step = faulted.step.describe();
        let clean = clean.get(&id).unwrap_or_else(|| panic!("{fault} adds the step: {step}"));
        assert!(faulted.cost >= clean.cost, "{fault} makes a step cheaper: {step}");
        assert!(faulted.readiness >= clean.readiness, "{fault} makes a step readier: {step}");
    }
}

async fn no_failed_read_makes_it_bolder(
    harness: &mut Harness,
    types: &Discovery,
    clean: &BTreeMap<StepId, Planned>,
) {
    let mut calls = BTreeSet::from_iter(harness.server().calls.clone());
    // One loop sweeps every type, so one of the empty ones in each namespace stands for the rest.
    let mut swept = BTreeSet::new();
    calls.retain(|call| {
        !call.finds_no_metadata || call.group == "apps" || swept.insert(call.namespace.clone())
    });
    let compare = async |harness: &Harness, live: &Live, fault: &str| {
        // Without its type, the target is a usage error.
        let Ok(diagnosis) = harness.look(live).await else { return };
        assert_no_bolder(&diagnosis, clean, fault);
    };
    for (name, fault) in faults(&calls) {
        harness.server().fault = fault;
        let mut live = harness.client();
        live.types = types.clone();
        // Any reply sets the client's clock.
        let _ = live.api.send(crate::client::api::get_path("/version/", "")).await;
        compare(harness, &live, &name).await;
    }
    harness.server().fault = Box::new(|_| None);
    for group in BTreeSet::from_iter(calls.iter().map(|call| call.group.clone())) {
        harness.server().hidden = Some(group.clone());
        compare(harness, &harness.connect().await, &format!("discovery without {group:?}")).await;
    }
    harness.server().hidden = None;
    if let Some(cloud) = &mut harness.cloud {
        cloud.is_down = true;
        compare(harness, &harness.connect().await, "a cloud that does not answer").await;
    }
    harness.cloud.iter_mut().for_each(|cloud| cloud.is_down = false);
    if let Some(aws) = &mut harness.aws {
        aws.is_down = true;
        compare(harness, &harness.connect().await, "an AWS that does not answer").await;
    }
    harness.aws.iter_mut().for_each(|aws| aws.is_down = false);
    if let Some(there) = harness.remote.as_ref().map(|it| &it.server) {
        let (live, calls) =
            (harness.connect().await, BTreeSet::from_iter(there.lock().unwrap().calls.clone()));
        for (name, fault) in faults(&calls) {
            there.lock().unwrap().fault = fault;
            compare(harness, &live, &format!("{name}, in the other cluster")).await;
        }
        there.lock().unwrap().fault = Box::new(|_| None);
    }
}

/// Runs the plan, requires that each cause that it acted on is gone, and returns the remedies that ran.
async fn apply(harness: &Harness, before: &Diagnosis, transcript: &mut String) -> BTreeSet<String> {
    if harness::plan(before).is_none_or(|plan| !plan.can_start()) {
        return BTreeSet::new();
    }
    let limits = Limits {
        timeout: Duration::from_secs(
            if harness::plan(before).is_some_and(|it| it.steps.len() > 1) { 70 } else { 2 },
        ),
        when_stuck: false,
    };
    let run = harness.abandon(harness::full_consent(), &[], limits).await;
    transcript.push_str("\nWrites:\n");
    for entry in &run.summary.steps {
        *transcript += &format!("  {:?}: {}\n", entry.outcome, entry.summary);
    }
    let left = if run.last.is_all_gone() {
        "gone".to_owned()
    } else {
        report::headline::status(&run.last)
    };
    *transcript += &format!("Afterwards: {left}\n");
    assert!(run.summary.failures.is_empty(), "{transcript}");
    let done = run
        .summary
        .steps
        .iter()
        .filter(|entry| entry.outcome == Outcome::Done && entry.rule != "nudge");
    for node in &run.last.graph.nodes {
        let had_remedy = |cause: &&Cause| {
            let earlier = before
                .graph
                .index_of(&node.object.id)
                .into_iter()
                .flat_map(|index| before.graph.nodes[index].current_causes());
            earlier.into_iter().any(|it| it.id() == cause.id() && it.remedy().is_some())
        };
        let standing = node.current_causes().find(had_remedy);
        assert!(
            standing.is_none(),
            "{} still holds {}:\n{transcript}",
            standing.unwrap().rule.id,
            node.object.id
        );
    }
    done.map(|entry| format!("{} {}", entry.rule, entry.cost)).collect()
}
