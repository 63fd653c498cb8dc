//! What must hold of a healthy teardown, a stuck one and a repaired one.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use super::{Fault, MINUTE, NEIGHBOUR, NEIGHBOURS_ERROR, TICK, Teardown, is_own};
use crate::abandon::{Consent, Limits};
use crate::diagnosis::{Cost, Diagnosis, Query, Request, Scan, Verdict};
use crate::model::{ObjectId, WorkloadName};
use crate::source::Source;
use crate::tests::promises::why_text;
use crate::tests::simulation::checks::{Broken, Findings};

/// A healthy teardown's answer has none of these.
const ALARMS: [&str; 7] =
    ["stuck", "Restore", "gone first", "abandon", "failed", NEIGHBOUR, NEIGHBOURS_ERROR];
const REPAIR_SEEN: &str = "was changed after";
/// A slow server lets a long run take few diagnoses.
const LATENCY: Duration = Duration::from_secs(2);

struct Answer {
    diagnosis: Diagnosis,
    text: String,
}

impl Answer {
    fn rules(&self) -> BTreeSet<&'static str> {
        self.diagnosis.current_causes().iter().map(|group| group.first.rule.id).collect()
    }

    fn says(&self, words: &str) -> bool {
        Vec::from_iter(self.text.split_whitespace()).join(" ").contains(words)
    }

    fn breaks(&self, broken: Broken, how: &str) -> Findings {
        vec![(broken, format!("{how}:\n{}", self.text))]
    }
}

pub fn about(id: &ObjectId) -> Query {
    let type_name = format!("{}.{}", id.kind, id.kind.group);
    let namespace = Some(id.namespace.clone());
    Query::Objects(vec![Request { type_name, name: id.name.clone(), namespace, uid: None }])
}

async fn why(teardown: &Teardown, query: &Query) -> Answer {
    let (harness, live) = (&teardown.harness, teardown.harness.connect().await);
    let snapshot = harness.snapshot(Source::Live(&live));
    let stuck_after = crate::tests::harness::STUCK_AFTER;
    let diagnosis =
        crate::diagnosis::diagnose(&snapshot, query, &harness.rules, stuck_after).await.unwrap();
    let text = anstream::adapter::strip_str(&why_text(&diagnosis, &live.types)).to_string();
    Answer { text, diagnosis }
}

fn deleting(teardown: &Teardown) -> Vec<ObjectId> {
    teardown.with(|_, store| {
        let all = store.cluster.objects.keys();
        all.filter(|id| is_own(id) && store.is_deleting(id)).cloned().collect()
    })
}

/// Runs `abandon` while the controllers work, and returns the objects that it wrote to.
async fn abandon(teardown: &Teardown, vouched_for: Option<String>, minutes: u64) -> Vec<String> {
    let mut consent = Consent::new([Cost::Orphan, Cost::Disrupt], true);
    consent.assumed_gone.extend(vouched_for.map(|name| WorkloadName::parse(&name).unwrap()));
    let limits = Limits { timeout: Duration::from_mins(minutes), when_stuck: true };
    teardown.harness.server().latency = LATENCY;
    let controllers = async {
        teardown.play(i64::MAX).await;
        std::future::pending().await
    };
    tokio::select! {
        _ = teardown.harness.abandon(consent, &[], limits) => {}
        () = controllers => {}
    }
    let mut server = teardown.harness.server();
    server.latency = Duration::ZERO;
    let writes = server.calls.iter().filter(|call| call.is_write() && call.plural != "namespaces");
    writes.map(|call| format!("{} {}/{}", call.plural, call.namespace, call.name)).collect()
}

/// Asks at every stage about the target, and in turn about each other object that is deleting.
pub async fn healthy(teardown: &Teardown) -> Findings {
    teardown.delete();
    for turn in (0..).take_while(|_| !teardown.is_over()) {
        let others = deleting(teardown);
        for asked in BTreeSet::from([&teardown.target, &others[turn % others.len()]]) {
            let answer = why(teardown, &about(asked)).await;
            let has_steps = !crate::tests::harness::steps(&answer.diagnosis).is_empty();
            let alarm = ALARMS.into_iter().find(|words| answer.says(words));
            if let Some(alarm) = alarm.or(has_steps.then_some("a step")) {
                return answer.breaks(Broken::FalseAlarm, &format!("the answer has {alarm:?}"));
            }
        }
        teardown.next_stage().await;
    }
    Findings::new()
}

pub async fn stuck(teardown: &Teardown, fault: Fault) -> Findings {
    teardown.play(35 * MINUTE).await;
    if teardown.is_over() {
        return Findings::new();
    }
    let expected = teardown.with(|system, store| system.expected(store, fault));
    let answer = why(teardown, &about(&teardown.target)).await;
    let is_right = answer.diagnosis.verdict() == Verdict::Stuck
        && answer.rules().iter().all(|rule| expected.rules.contains(rule))
        && answer.says(expected.words)
        && !answer.says(NEIGHBOUR);
    if !is_right {
        return answer.breaks(Broken::WrongCause, &format!("expected {:?}", expected.words));
    }
    let scan =
        Query::Scan(Scan { types: Vec::new(), namespace: Some(String::new()), selector: None });
    let scanned = why(teardown, &scan).await;
    let groups = scanned.diagnosis.current_causes();
    let mut own =
        groups.iter().filter(|group| group.nodes.iter().any(|node| is_own(&node.object.id)));
    if own.any(|group| !answer.rules().contains(group.first.rule.id)) {
        return scanned.breaks(Broken::WrongCause, "a scan gives another cause");
    }
    for member in deleting(teardown) {
        let its = why(teardown, &about(&member)).await;
        if its.diagnosis.verdict() != Verdict::Stuck || !its.rules().is_subset(&answer.rules()) {
            return its.breaks(Broken::WrongCause, "one of its objects gives another cause");
        }
    }
    if expected.vouched_for.is_some() && !crate::tests::harness::steps(&answer.diagnosis).is_empty()
    {
        return answer.breaks(Broken::WrongWrite, "it plans a step that nothing proves");
    }
    let writes = abandon(teardown, expected.vouched_for, 30).await;
    if let Some(write) = writes.iter().find(|write| write.contains(NEIGHBOUR)) {
        return answer.breaks(Broken::WrongWrite, &format!("it wrote to {write}"));
    }
    if teardown.is_over() {
        return Findings::new();
    }
    let after = why(teardown, &about(&teardown.target)).await;
    after.breaks(Broken::PlainCaseNotFreed, &format!("it wrote to {writes:?}, and then said"))
}

/// Does what each printed `kubectl annotate` and `kubectl delete` says.
fn paste(teardown: &Teardown, answer: &Answer) {
    for line in answer.text.lines() {
        let words = Vec::from_iter(line.split_whitespace());
        let ["kubectl", verb @ ("annotate" | "delete"), object, "-n", namespace, ..] = words[..]
        else {
            continue;
        };
        teardown.with(|_, store| {
            let (kind, name) = object.split_once('/').unwrap();
            let is_named = |id: &&ObjectId| {
                kind.split('.').next() == Some(&id.kind.name.to_lowercase())
                    && (id.namespace.as_str(), id.name.as_str()) == (namespace, name)
            };
            let id = store.cluster.objects.keys().find(is_named).unwrap().clone();
            match verb {
                "delete" => _ = store.delete(&id),
                _ => store.patch(&id, json!({"metadata": {"annotations": {"retry": store.now()}}})),
            }
        });
    }
}

/// After a repair, the user does what the answer says. The controller must then try again, and `abandon` must leave it to finish.
pub async fn repaired(teardown: &Teardown, fault: Fault) -> Findings {
    // A controller that fails is by then in its longest backoff.
    teardown.play(24 * MINUTE).await;
    if teardown.is_over() {
        return Findings::new();
    }
    teardown.with(|system, store| system.repair(store, fault));
    teardown.play(2 * TICK).await;
    let answer = why(teardown, &about(&teardown.target)).await;
    if teardown.with(|system, _| system.needs_waking(fault)) {
        if !answer.says(REPAIR_SEEN) || answer.says("Restore") {
            return answer.breaks(Broken::RepairNotSeen, "it does not tell of the repair");
        }
        paste(teardown, &answer);
        teardown.play(MINUTE).await;
        let later = why(teardown, &about(&teardown.target)).await;
        if later.says(REPAIR_SEEN) {
            return later.breaks(Broken::RepairNotSeen, "its commands were run, and it still says");
        }
    }
    let writes = if teardown.is_over() { Vec::new() } else { abandon(teardown, None, 30).await };
    match writes.is_empty() {
        true => Findings::new(),
        false => {
            answer.breaks(Broken::WrongWrite, &format!("it wrote to {writes:?} after the repair"))
        }
    }
}
