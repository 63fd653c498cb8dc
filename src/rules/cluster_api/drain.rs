//! A Machine that waits for its Node: for Pods to be evicted, or for volumes to detach.

use std::time::Duration;

use jiff::Timestamp;

use super::machine::{self, Stage};
use super::{MACHINE, MACHINE_DELETION, controllers, core, guest, node_name, paused_by};
use crate::diagnosis::{
    Cause, Cost, Edit, Leftover, Outlook, Remedy, ReportedError, Rule, RuleContext, Step,
};
use crate::messages::{Failing, Message, Timeline};
use crate::model::Object;
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text::{self, duration};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&MACHINE]),
    phase: Phase::Specific,
    rules: &[&DRAIN, &VOLUMES],
    run,
};

static DRAIN: Rule = Rule {
    id: "capi/drain",
    title: "Its Node has not finished draining",
    explanation: "The controller names the Pods that stay, and why. With no drain timeout it waits for \
        ever. A live MachineSet overwrites the timeout on a deleting Machine, so the annotation is used.",
    fixes: &["In the workload cluster, relax the disruption budget or free the Pods."],
    remedies: &[&SKIP.doc],
    reference: MACHINE_DELETION,
};

static SKIP: Remedy<Failing> = Remedy::new(
    Cost::Disrupt,
    "If an eviction is refused, skip the drain. The Pods die with the machine.",
);

static VOLUMES: Rule = Rule {
    id: "capi/volume-detach",
    title: "Volumes are still attached to its Node",
    explanation: "The controller reports only that it waits, which does not show a failure. So skipping \
        the wait is left to you: the machine then goes with its volumes attached.",
    fixes: &["In the workload cluster, see why the VolumeAttachments stay; or skip the wait."],
    remedies: &[],
    reference: MACHINE_DELETION,
};

const SKIP_DRAIN: &str = "machine.cluster.x-k8s.io/exclude-node-draining";
const SKIP_VOLUMES: &str = "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach";
const REFUSALS: [&str; 2] = ["cannot evict", "failed to evict"];
const BUDGET: &str = "disruption budget";

/// Until the controller gives up on the drain, if it has a timeout that has yet to run out.
fn time_left(read: &Reader, machine: &Object) -> Read<Option<Duration>> {
    let seconds: Option<u64> = read.view(machine, "/spec/deletion/nodeDrainTimeoutSeconds")?;
    let old_style: Option<String> = read.view(machine, "/spec/nodeDrainTimeout")?;
    let timeout = seconds.map(Duration::from_secs).or_else(|| duration::parse(&old_style?).ok());
    let started: Option<Timestamp> = read.view(machine, "/status/deletion/nodeDrainStartTime")?;
    let drained = started.or(machine.deleting_since()).map(|it| duration::between(it, read.now()));
    Ok(timeout
        .zip(drained)
        .and_then(|(timeout, drained)| timeout.checked_sub(drained))
        .filter(|left| !left.is_zero()))
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    if !core::governs(machine, &MACHINE) || !machine.is_deleting() {
        return Ok(());
    }
    let (rule, old_style, skip) = match machine::stage(read, machine)? {
        Stage::Drain => (&DRAIN, "DrainingSucceeded", SKIP_DRAIN),
        Stage::VolumeDetach => (&VOLUMES, "VolumeDetachSucceeded", SKIP_VOLUMES),
        _ => return Ok(()),
    };
    // Otherwise the report is stale, or about to change.
    let controller = controllers::CORE.serving(read, machine);
    let is_working = !controller.is_down() && paused_by(read, machine)?.is_none();
    if !is_working || machine.annotation(skip).is_some() {
        return Ok(());
    }
    let report = ["Deleting", old_style]
        .iter()
        .filter_map(|name| machine.condition(name))
        .find(|it| !it.message.is_empty());
    // The server refuses for a budget with a 429, which is no throttling.
    let refusal = report.as_ref().and_then(|it| match it.message.contains(BUDGET) {
        true => Some(Message::seen_now(it.message.clone(), it.last_transition_time)),
        false => REFUSALS
            .iter()
            .any(|words| it.message.contains(words))
            .then(|| Message::of_condition(machine, it)),
    });
    let refusal =
        Timeline::new(read, machine, Vec::from_iter(refusal)).judge_without_settings().failure();
    let report = report.map(|condition| condition.message).unwrap_or_default();
    let node = node_name(read, machine)?.unwrap_or_default();
    let quoted = (!report.is_empty()).then(|| ReportedError {
        message: text::excerpt(report.split_once("):").map_or(&report, |(_, pods)| pods)),
        is_wait: refusal.is_none(),
        sources: vec![format!("the condition of the Machine on Node {node}")],
        last_seen: None,
    });
    let cause = quoted
        .into_iter()
        .fold(Cause::new(rule), Cause::reporting)
        .detail(format!("Node {node}: {report}"));
    let cause = cause.detail(format!("{} waits for Node {node}", machine.id));

    let cause = if skip == SKIP_VOLUMES {
        let command = machine.id.kubectl_with("annotate", &[&format!("{skip}=true")]);
        cause
            .fix("In the workload cluster, see why its VolumeAttachments stay.")
            .fix_with("If the volumes may stay attached, have Cluster API skip the wait.", command)
    } else if let Some(left) = time_left(read, machine)? {
        let end =
            format!("The Machine's drain timeout ends the drain in {}", duration::brief(left));
        cause.fact(end).outlook(Outlook::Temporary).fix("Wait for the drain timeout.")
    } else if let Some(refusal) = refusal {
        let killed = Leftover::new(
            "Pods",
            format!("Node {node}"),
            "They died without eviction, whatever their disruption budgets.",
        );
        let step = Step::change(
            machine,
            "Skip the drain of",
            &[],
            vec![Edit::set(Edit::annotation(skip), "true")],
        )
        .leaving([killed]);
        let summary =
            "Skips the drain. The Pods die with the machine, whatever their disruption budgets.";
        cause.documented_fix().offer(&SKIP, refusal.proof(&controller), summary, vec![step])
    } else {
        cause.fix("Wait, or see in the workload cluster why those Pods do not stop.")
    };
    let cause = match skip {
        SKIP_VOLUMES => guest::volumes(cx, &node, cause),
        _ => guest::drain(cx, &node, &report, report.contains(BUDGET), cause),
    };
    cx.report(cause);
    Ok(())
}
