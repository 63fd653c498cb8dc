//! A built-in finalizer that has nothing left to wait for.

use crate::cluster::{Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::{Check, controller};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "kubernetes/not-released",
    title: "Kubernetes has not removed its own finalizer",
    explanation: "Nothing is seen that it should wait for, so kube-controller-manager normally removes \
        it within seconds. That controller may be down, or admission may refuse its update.",
    remedies: &[(
        Cost::Manual,
        "Check kube-controller-manager, and touch the object so that it looks again.",
    )],
    reference: controller::FINALIZERS,
};

/// The Job controller drops this one from any deleted Pod, even one with no Job.
const JOB_TRACKING: &str = "batch.kubernetes.io/job-tracking";

fn run(exam: &mut Exam) -> Read<()> {
    if exam.claim_on(&kinds::POD, JOB_TRACKING) {
        let hold = Hold::finalizer(JOB_TRACKING);
        exam.at_stake(
            &hold,
            [Leftover::new("Job count", &exam.object.id, "Its Job may miscount it.")],
        );
        if !exam.is_explained() {
            report(exam, hold);
        }
    }
    Ok(())
}

pub fn report(exam: &mut Exam, hold: Hold) {
    if exam.read.is_blind() {
        return;
    }
    let object = exam.object;
    let touch =
        object.id.kubectl_with("annotate", &["--overwrite", "kubectl-deprovision/touched=true"]);
    let cause = Cause::new(
        &RULE,
        format!("Kubernetes has not removed {hold}, though nothing is seen to need it"),
    )
    .fact(symptoms::provenance(object, &hold))
    .facts(
        symptoms::warnings(exam.read, object)
            .iter()
            .take(3)
            .map(|warning| warning.describe(object)),
    )
    .repair_with(RULE.remedies[0].1, touch);
    exam.report(cause.held_by(hold));
}
