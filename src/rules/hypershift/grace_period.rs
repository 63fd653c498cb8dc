//! A HostedCluster can be asked to stay for a while after all else is done.

use super::{FINALIZER, HOSTED_CLUSTER, OPERATOR_SOURCE};
use crate::diagnosis::{Cause, Outlook, Rule, RuleContext};
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text::duration;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&HOSTED_CLUSTER]), phase: Phase::Waits, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/grace-period",
    title: "The cluster is destroyed, and its HostedCluster stays for a grace period",
    explanation: "`hypershift.openshift.io/destroy-grace-period` keeps the finished HostedCluster for that \
        long, which is not stuck. A value that is not a duration stops the deletion before it starts.",
    fixes: &["Wait, or fix or remove the annotation."],
    remedies: &[],
    reference: OPERATOR_SOURCE,
};

const ANNOTATION: &str = "hypershift.openshift.io/destroy-grace-period";

fn run(cx: &mut RuleContext) -> Read<()> {
    let hosted = cx.object;
    let Some(value) = hosted
        .annotation(ANNOTATION)
        .filter(|it| hosted.has_finalizer(FINALIZER) && !it.is_empty())
    else {
        return Ok(());
    };
    let remove = hosted.id.kubectl_with("annotate", &[&format!("{ANNOTATION}-")]);
    // Go reads a negative duration too, which is over at once.
    let Ok(period) = duration::parse(value.strip_prefix('-').unwrap_or(value)) else {
        let cause = Cause::variant(
            &RULE,
            "malformed",
            "Its grace period is not a duration, so the operator does nothing",
        )
        .permanent();
        cx.report(
            cause
                .fact(format!("{ANNOTATION} is {value:?}"))
                .fix_with("Fix or remove the annotation.", remove),
        );
        return Ok(());
    };
    let destroyed = hosted
        .condition("HostedClusterDestroyed")
        .filter(|it| it.is_true() && !value.starts_with('-'));
    let left = destroyed.and_then(|it| {
        period.checked_sub(duration::between(it.last_transition_time?, cx.read.now()))
    });
    if let Some(left) = left {
        let cause = Cause::new(&RULE).waiting_for("its grace period").outlook(Outlook::Temporary);
        let cause = cause.fact(format!("{} of {value} are left", duration::brief(left)));
        cx.report(cause.fix_with("Wait, or remove the annotation to end it now.", remove));
    }
    Ok(())
}
