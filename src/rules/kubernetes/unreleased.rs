//! A built-in finalizer that has nothing left to wait for.

use crate::diagnosis::{Cause, Hold, Leftover, Rule, RuleContext};
use crate::evidence;
use crate::model::kinds;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase, controller, controller_manager};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&kinds::POD]), phase: Phase::Collector, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "kubernetes/not-released",
    title: "Kubernetes has not removed its own finalizer",
    explanation: "Nothing is seen that it should wait for, so kube-controller-manager normally removes \
        it within seconds. That controller may be down, or admission may refuse its update.",
    fixes: &["Check kube-controller-manager, and annotate the object so that it looks again."],
    remedies: &[],
    reference: controller::FINALIZERS,
};

/// The Job controller drops this one from any deleted Pod, even one with no Job.
const JOB_TRACKING: &str = "batch.kubernetes.io/job-tracking";

fn run(cx: &mut RuleContext) -> Read<()> {
    if let Some(hold) = cx.claim_finalizer(JOB_TRACKING) {
        cx.leaves_if_forced(
            &hold,
            [Leftover::new("Job count", &cx.object.id, "Its Job may miscount it.")],
        );
        if !cx.is_explained() {
            report(cx, hold);
        }
    }
    Ok(())
}

pub fn report(cx: &mut RuleContext, hold: Hold) {
    if cx.read.is_incomplete() {
        return;
    }
    let object = cx.object;
    let touch =
        object.id.kubectl_with("annotate", &["--overwrite", "kubectl-deprovision/touched=true"]);
    let cause = Cause::variant(
        &RULE,
        hold.key(),
        format!("Kubernetes has not removed {hold}, though nothing is seen to need it"),
    )
    .detail(evidence::field_manager(object, &hold));
    let cause = match object.is_deleting() {
        true => cx.read.unreported(|read| controller_manager::explain(read, object, cause)),
        false => cause,
    };
    // Whatever refuses the controller's update would refuse that one too.
    let cause = if cause.advice.is_empty() { cause.fix_with(RULE.fix(), touch) } else { cause };
    let mut cause = cause.held_by(hold);
    cause.yields_to_admission = true;
    cx.report(cause);
}
