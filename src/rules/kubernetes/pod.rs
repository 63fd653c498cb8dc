//! A Pod can stick with no finalizer at all: its kubelet must confirm that it has stopped.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::driver;
use crate::diagnosis::{Cause, Outlook, Rule, RuleContext};
use crate::evidence;
use crate::messages::{self, Errors};
use crate::model::{Object, ObjectId, Opaque, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text::duration;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::POD]),
    phase: Phase::Veto,
    rules: &[&GRACE, &NODE_DOWN, &NODE_GONE, &KUBELET, &driver::RULE],
    run,
};

/// A Pod that has outlasted the first, with more than the second to go, is not just shutting down.
const USUAL_SHUTDOWN: Duration = Duration::from_mins(10);
const WORTH_WAITING: Duration = Duration::from_hours(1);

pub(super) const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";

const FORCE: &str =
    "If its process can do no harm, force-delete the Pod. The process may keep running.";
const LIFECYCLE: &str = "https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/";

static GRACE: Rule = Rule {
    id: "pod/grace",
    title: "A Pod is in its grace period",
    explanation: "Its containers have been asked to stop, and have until the deletion timestamp. That \
        counts as stuck only once a Pod has taken over 10 minutes and has over an hour left. In a terminating namespace nothing else is deleted until the Pods have gone.",
    fixes: &["Wait, or delete it again with a shorter grace period."],
    remedies: &[],
    reference: LIFECYCLE,
};

pub(super) static NODE_DOWN: Rule = Rule {
    id: "pod/node-not-ready",
    title: "The Pod's Node does not answer, or is not ready",
    explanation: "Only its kubelet can confirm that a Pod has stopped. Neither way out stops the \
        process: if the Node is merely cut off, the Pod runs on beside its replacement.",
    fixes: &[
        "Bring the Node back.",
        "Once the Node is known to be off, taint it out of service or force-delete the Pod.",
    ],
    remedies: &[],
    reference: "https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/",
};

static NODE_GONE: Rule = Rule {
    id: "pod/node-gone",
    title: "The Pod's Node no longer exists",
    explanation: "The Pod garbage collector removes such Pods by itself, in about a minute.",
    fixes: &["Wait. If it stays, check that kube-controller-manager is healthy."],
    remedies: &[],
    reference: LIFECYCLE,
};

static KUBELET: Rule = Rule {
    id: "pod/not-stopped",
    title: "The kubelet has not confirmed that the Pod stopped",
    explanation: "Its grace period is over. A container that cannot be killed, or a volume or network \
        that cannot be torn down, shows in its Events.",
    fixes: &["Read the kubelet's log on its Node."],
    remedies: &[],
    reference: LIFECYCLE,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, pod) = (cx.read, cx.object);
    let is_graceful = pod.meta.deletion_grace_period_seconds.is_some_and(|grace| grace > 0);
    let Some(due) = pod.meta.deletion_timestamp.filter(|_| is_graceful) else { return Ok(()) };
    if due > read.earliest() {
        // Finalizers' controllers usually wait for the Pod to stop, so they are not at fault yet.
        cx.unclaimed().iter().for_each(|hold| _ = cx.claim(hold));
        cx.report(in_grace(read, pod, due).waiting_for("its grace period"));
        return Ok(());
    }
    let id = kinds::NODE.id("", &read.view::<String>(pod, "/spec/nodeName")?);
    let cause = read.optional(|read| overdue(read, pod, &id));
    let related = [id.clone()].into_iter().filter(|id| !id.name.is_empty());
    cx.report(cause.waiting_for(id.to_string()).origin(&id).with_related(related));
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    lifecycle: Lifecycle,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lifecycle {
    pre_stop: Option<Opaque>,
}

fn in_grace(read: &Reader, pod: &Object, due: Timestamp) -> Cause {
    let seen = read.earliest().max(pod.deleting_since().unwrap_or_default());
    let left = duration::between(seen, due);
    let waited = pod.deleting_since().map(|it| duration::between(it, seen));
    let fact = match read.earliest() < read.now() {
        true => format!("{} had up to {} left when it was saved", pod.id, duration::brief(left)),
        false => format!("{} has {} left", pod.id, duration::brief(left)),
    };
    if left <= WORTH_WAITING || waited <= Some(USUAL_SHUTDOWN) {
        return Cause::new(&GRACE).outlook(Outlook::Temporary).fact(fact).fix("Wait.");
    }
    read.unreported(|read| {
        let containers: Vec<Container> = read.view(pod, "/spec/containers").unwrap_or_default();
        let hooked = containers.iter().find(|it| it.lifecycle.pre_stop.is_some());
        let period = duration::brief(left + waited.unwrap_or_default());
        let summary = match hooked {
            Some(Container { name, .. }) => format!(
                "Container {name} has a preStop hook and has not stopped; its grace period is {period}"
            ),
            None => format!("A Pod has not stopped when asked to; its grace period is {period}"),
        };
        let cause = Cause::variant(&GRACE, "long", summary)
            .fact(fact)
            .fix_with("See what it waits for.", pod.id.kubectl_logs())
            .fix_with(
                "If it may be killed before it has finished, shorten its grace period.",
                pod.id.kubectl_with("delete", &["--grace-period=30"]), );
        Errors::of(read, pod, None).explain_without_fix(read, pod, cause)
    })
}

/// `id` is its Node.
fn overdue(read: &Reader, pod: &Object, id: &ObjectId) -> Cause {
    let late = format!("{} is past its grace period, on {id}", pod.id);
    match if id.name.is_empty() { Ok(None) } else { read.get(id) } {
        Ok(None) => {
            Cause::new(&NODE_GONE).fact(late).fact(format!("{id} does not exist")).documented_fix()
        }
        // Only the kubelet writes False, so it answers, and the Node must not be taken for off.
        Ok(Some(node)) if let Some(ready) = node.condition("Ready").filter(|it| it.is_false()) => {
            let summary = format!("{id} is not ready: {}", messages::gist(&ready.message));
            let cause = Cause::variant(&NODE_DOWN, "unready", summary.trim_end_matches([':', ' ']))
                .fact(evidence::describe(&node, &ready))
                .fact(late)
                .permanent()
                .fix_with(
                    "Fix what its kubelet reports; it then stops the Pod.",
                    id.kubectl("describe"),
                )
                .fix_with(FORCE, pod.id.kubectl_with("delete", &["--grace-period=0", "--force"]));
            Errors::of(read, pod, None).explain_without_fix(read, pod, cause)
        }
        Ok(Some(node)) if !node.condition("Ready").is_some_and(|ready| ready.is_true()) => {
            let taint =
                ["taint", "node", &id.name, &format!("{OUT_OF_SERVICE}=nodeshutdown:NoExecute")];
            Cause::variant(&NODE_DOWN, "", format!("{id} does not answer"))
                .facts(evidence::condition(&node, "Ready"))
                .fact(late)
                .permanent()
                .fix("Bring the Node back.")
                .fix_with(
                    "If it is known to be off, mark it out of service.",
                    taint.map(str::to_owned).into(),
                )
                .fix_with(FORCE, pod.id.kubectl_with("delete", &["--grace-period=0", "--force"]))
        }
        _ => {
            let errors = Errors::of(read, pod, None);
            if let Some(cause) = read.unreported(|read| driver::missing(read, pod, id)) {
                return errors.explain_without_fix(read, pod, cause).detail(late);
            }
            let cause = Cause::new(&KUBELET).fact(late);
            let cause = if errors.failure().is_some() {
                // The usual fixes are for a controller's errors.
                errors.lead(read, pod, cause, "the kubelet").without_advice()
            } else {
                cause
            };
            cause.documented_fix()
        }
    }
}
