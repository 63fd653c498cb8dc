//! A HostedCluster can be asked to stay for a while after all else is done.

use super::{FINALIZER, HOSTED_CLUSTER, OPERATOR_SOURCE};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Outlook, Rule};
use crate::rules::Check;
use crate::text::duration;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/grace-period",
    title: "It is destroyed, and stays for its grace period",
    explanation: "`hypershift.openshift.io/destroy-grace-period` keeps the finished HostedCluster for that \
        long, which is not stuck. A value that is not a duration stops the deletion before it starts.",
    remedies: &[(Cost::Manual, "Wait, or mend or remove the annotation.")],
    reference: OPERATOR_SOURCE,
};

const ANNOTATION: &str = "hypershift.openshift.io/destroy-grace-period";

fn run(exam: &mut Exam) -> Read<()> {
    let hosted = exam.object;
    let Some(value) = hosted.annotation(ANNOTATION).filter(|it| {
        hosted.is(&HOSTED_CLUSTER) && hosted.has_finalizer(FINALIZER) && !it.is_empty()
    }) else {
        return Ok(());
    };
    let remove = hosted.id.kubectl_with("annotate", &[&format!("{ANNOTATION}-")]);
    // Go reads a negative duration too, which is over at once.
    let Ok(period) = duration::parse(value.strip_prefix('-').unwrap_or(value)) else {
        let cause =
            Cause::new(&RULE, "Its grace period is not a duration, so the operator does nothing")
                .hopeless();
        exam.report(
            cause
                .fact(format!("{ANNOTATION} is {value:?}"))
                .repair_with("Mend or remove the annotation.", remove),
        );
        return Ok(());
    };
    let destroyed = hosted
        .condition("HostedClusterDestroyed")
        .filter(|it| it.is_true() && !value.starts_with('-'));
    let left = destroyed.and_then(|it| {
        period.checked_sub(duration::between(it.last_transition_time?, exam.read.now()))
    });
    if let Some(left) = left {
        let cause =
            Cause::new(&RULE, RULE.title).waiting_for("its grace period").outlook(Outlook::Passing);
        let cause = cause.fact(format!("{} of {value} are left", duration::brief(left)));
        exam.report(cause.repair_with("Wait, or remove the annotation to end it now.", remove));
    }
    Ok(())
}
