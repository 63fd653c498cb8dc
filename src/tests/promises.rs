//! What holds for every fixture, whatever its rule.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use super::fixture::Case;
use super::harness::{self, Harness, steps};
use super::offers::Offers;
use super::sweep;
use crate::abandon::{Limits, Outcome, Planned};
use crate::diagnosis::{Cause, Cost, Diagnosis, Readiness, StepId};
use crate::model::Discovery;
use crate::read::Remote;
use crate::report::why::Why;
use crate::report::{self, Commands, Page};
use crate::source::{Live, Recording, Source};

/// A warning of lost data, with the command that keeps it, may go beyond one screen by this much.
const LINES_OF_A_LOSS: usize = 5;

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
    let said = Vec::from_iter(transcript.split_whitespace()).join(" ");
    let said = anstream::adapter::strip_str(&said).to_string();
    for (phrases, is_wanted) in
        [(&case.expected().says, true), (&case.expected().never_says, false)]
    {
        let wrong = phrases.iter().find(|phrase| said.contains(*phrase) != is_wanted);
        assert_eq!(wrong, None, "it is wrongly said or left out:\n{transcript}");
    }
    one_id_has_one_summary(&clean);
    only_the_user_vouches(&clean, &harness);
    each_delete_says_what_it_destroys(&clean);
    let causes = clean.root_causes().len() + clean.preflight_causes().len();
    let later = clean.causes_after(&Vec::from_iter(&clean.root_causes())).len();
    assert!(
        causes > 1
            || later > 1
            || clean.losses.len() > 1
            || clean.is_manifest
            || transcript.lines().count() <= 24 + LINES_OF_A_LOSS * clean.losses.len(),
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
    // A gap here would make a recording doubt the very answer that it was saved for.
    let unsaved = BTreeSet::from_iter(replay.unsaved_reads());
    assert_eq!(unsaved, BTreeSet::new(), "its recording lacks fields that this release reads");
    drop(replay);
    assert_eq!(why_text(&replayed, &live.types), transcript, "its recording reads differently");
    drop(snapshot);

    let planned = steps(&clean);
    if clean.targets[0].root().is_some() {
        let offers = Offers::now(&harness, &live.types).await;
        sweep::no_failed_read_makes_it_bolder(&mut harness, case, &live.types, &offers).await;
        harness.rules = harness::registry(case).unexplained();
        let bare = Offers::now(&harness, &live.types).await;
        assert_eq!(outline(&bare.unattended), outline(&planned), "an explanation changes the plan");
        assert_eq!(bare.asked, offers.asked, "an explanation changes the questions");
        harness.rules = harness::registry(case);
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
    harness::plan(&clean).iter().for_each(|plan| {
        report::plan::write(&mut page, plan, &commands(&live.types), report::plan::Leftovers::Some)
    });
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

pub fn why_text(diagnosis: &Diagnosis, types: &Discovery) -> String {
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

fn only_the_user_vouches(diagnosis: &Diagnosis, harness: &Harness) {
    let causes = diagnosis.graph.nodes.iter().flat_map(|node| &node.causes);
    for name in causes.filter_map(|cause| cause.controller.as_ref()?.assumed_gone.as_ref()) {
        assert!(harness.assumed_gone.contains(name), "nobody has vouched that {name} is gone");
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
