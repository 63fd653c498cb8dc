//! The last word on a deleting object that no other rule explains, so that there is always an answer.

use crate::diagnosis::{Cause, DeadEnd, Hold, Rule, RuleContext};
use crate::evidence;
use crate::messages::Errors;
use crate::model::{Object, kinds};
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase, controller, controller_manager};

pub static CHECK: Check = Check {
    kinds: Kinds::Any,
    phase: Phase::Unexplained,
    rules: &[&UNSEEN, &CYCLE, &FINISHING, &UNDRAINED],
    run,
};

pub static UNSEEN: Rule = Rule {
    id: "chain/unreadable",
    title: "What it waits for could not be read",
    explanation: "The chain goes on through something that is forbidden, failing or not in the dump. \
        That is never taken to be absent, so nothing is written here.",
    fixes: &["Ask again when that can be read."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/reference/access-authn-authz/rbac/",
};

/// Only an explanation reports this.
pub static UNDRAINED: Rule = Rule {
    id: "node/not-empty",
    title: "Pods or volumes are still on the Node",
    explanation: "A controller that deletes a Node evicts its Pods first, and then waits for its volumes to \
        detach. Kubernetes detaches a volume only once the kubelet reports it unmounted.",
    fixes: &["Let its Pods be evicted, or see why the volume stays attached."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/safely-drain-node/",
};

static CYCLE: Rule = Rule {
    id: "chain/cycle",
    title: "These objects wait for each other",
    explanation: "Each of these objects waits for the next, and the last for the first, so none can \
        finish. No rule knows which of the waits can be given up, so a finalizer comes off only when named.",
    fixes: &["Remove the reference that makes one of them wait for the next."],
    remedies: &[],
    reference: controller::FINALIZERS,
};

static FINISHING: Rule = Rule {
    id: "chain/finishing",
    title: "Nothing holds it any more, and Kubernetes has yet to remove it",
    explanation: "It is deleting, and all that it waited for has gone or is about to be deleted. \
        Kubernetes normally removes it within seconds.",
    fixes: &[
        "Wait. If it stays, check kube-controller-manager, and whether admission refuses its deletes.",
    ],
    remedies: &[],
    reference: controller::FINALIZERS,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let object = cx.object;
    if !object.is_deleting() || cx.is_explained() {
        return Ok(());
    }
    let dead_end = if cx.read.is_incomplete() { DeadEnd::Unreadable } else { DeadEnd::Finishing };
    let not_deleting =
        cx.awaited_now().map(|child| format!("{} has not been deleted yet", child.id));
    let cause = cause(object, cx.holds, &dead_end).facts(not_deleting);
    let cause = match object.is(&kinds::NAMESPACE) {
        // The namespace controller fails and tries again as a matter of course, while it works through a queue.
        true if !cx.is_overdue() => cause,
        // Nothing is seen in it, so only the namespace controller can say what it fails at.
        true => cx.read.unreported(|read| controller_manager::explain(read, object, cause)),
        false => Errors::of(cx.read, object, None).explain_without_fix(cx.read, object, cause),
    };
    cx.report(cause);
    Ok(())
}

pub fn cause(object: &Object, holds: &[Hold], dead_end: &DeadEnd) -> Cause {
    let deleting = format!("{} is deleting", object.id);
    let cause = match dead_end {
        DeadEnd::Unreadable => Cause::new(&UNSEEN).waiting_for("(not known)").fact(deleting),
        DeadEnd::Finishing => Cause::new(&FINISHING).waiting_for("Kubernetes").fact(deleting),
        DeadEnd::Cycle { members, is_inferred } => {
            let links = members.iter().zip(members.iter().cycle().skip(1));
            let cause = match is_inferred {
                true => {
                    Cause::variant(&CYCLE, "inferred", "These objects probably wait for each other")
                }
                false => Cause::new(&CYCLE),
            };
            let cause = cause
                .origin(members.iter().min().unwrap_or(&object.id))
                .facts(links.map(|(member, next)| format!("{member} waits for {next}")))
                .with_related(members.clone());
            match holds {
                [only] => cause.held_by(only.clone()).stalled(),
                _ => cause,
            }
        }
    };
    cause.details(holds.iter().map(|hold| evidence::field_manager(object, hold))).documented_fix()
}
