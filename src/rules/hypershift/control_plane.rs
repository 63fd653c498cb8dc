//! A HostedControlPlane waits for its own operator, which may first clean up after the guest.

use std::time::Duration;

use super::controllers::CONTROL_PLANE_OPERATOR;
use super::{CONTROL_PLANE, FINALIZER};
use crate::diagnosis::{Cause, Leftover, Outlook, Rule, RuleContext};
use crate::read::Read;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::{Check, Kinds, Phase, evidence};
use crate::text::duration;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&CONTROL_PLANE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/guest-cleanup",
    title: "The guest's cloud resources are being cleaned up",
    explanation: "With the annotation `hypershift.openshift.io/cleanup-cloud-resources`, the operator \
        first deletes the guest's load balancers, volumes, snapshots and registry storage. It gives up \
        by itself 10 minutes after `CloudResourcesDestroyed` last changed, and they then leak.",
    fixes: &["Wait, and then look for what the condition lists."],
    remedies: &[],
    reference: "https://github.com/openshift/hypershift/blob/main/control-plane-operator/controllers/hostedcontrolplane/hostedcontrolplane_controller.go",
};

const CLEANUP: &str = "hypershift.openshift.io/cleanup-cloud-resources";
const GIVES_UP_AFTER: Duration = Duration::from_secs(600);

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, control_plane) = (cx.read, cx.object);
    let operator = CONTROL_PLANE_OPERATOR.in_namespace(read, control_plane.namespace());
    let note = "Any load balancers, volumes, snapshots and registry storage that the guest cluster made stay.";
    let leftovers = vec![Leftover::new("guest cloud resources", &control_plane.id, note)];

    let is_cleaning = control_plane.annotation(CLEANUP) == Some("true") && !operator.is_down();
    let remaining = control_plane.condition("CloudResourcesDestroyed").filter(|it| {
        is_cleaning
            && it.is_false()
            && matches!(it.reason.as_str(), "RemainingCloudResources" | "ErrorOccurred")
    });
    let Some(remaining) = remaining else {
        OwnedFinalizer { hold, controller: &operator, leftovers }.explain(cx);
        return Ok(());
    };
    cx.leaves_if_forced(&hold, leftovers);
    let waited = remaining.last_transition_time.map(|since| duration::between(since, read.now()));
    let cause = Cause::new(&RULE)
        .waiting_for("the guest's cleanup")
        .fact(evidence::describe(control_plane, &remaining));
    let cause = match waited.and_then(|waited| GIVES_UP_AFTER.checked_sub(waited)) {
        Some(left) => cause
            .fact(format!("The operator gives up in {}", duration::brief(left)))
            .outlook(Outlook::Temporary),
        None => cause
            .fact("The operator should have given up by now")
            .showing(controller::errors(cx, &operator))
            .advise(operator.fix()),
    };
    cx.report(controller::with_controller(cause, &operator).held_by(hold).documented_fix());
    Ok(())
}
