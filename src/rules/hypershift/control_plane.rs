//! A HostedControlPlane waits for its own operator, which may first clean up after the guest.

use std::time::Duration;

use super::controllers::control_plane_operator;
use super::{CONTROL_PLANE, FINALIZER, guest};
use crate::controller::Controller;
use crate::diagnosis::{Cause, Leftover, Outlook, Rule, RuleContext};
use crate::evidence;
use crate::model::kinds;
use crate::read::Read;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text::duration;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&CONTROL_PLANE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/guest-cleanup",
    title: "The guest's cloud resources are being cleaned up",
    explanation: "With the annotation `hypershift.openshift.io/cleanup-cloud-resources`, the operator \
        first deletes the guest's load balancers, volumes, snapshots and registry storage. It gives up by itself 10 minutes after \
                  `CloudResourcesDestroyed` or `CVOScaledDown` last changed, and they then leak. Before that it \
                  deletes AWS's default security group and stops the cluster-version operator, with no timeout.",
    fixes: &["Wait, and then look for the load balancers and volumes that it left."],
    remedies: &[],
    reference: "https://github.com/openshift/hypershift/blob/main/control-plane-operator/controllers/hostedcontrolplane/hostedcontrolplane_controller.go",
};

const CLEANUP: &str = "hypershift.openshift.io/cleanup-cloud-resources";
const HAS_GIVEN_UP: [&str; 2] = ["CloudResourcesCleanupSkipped", "CloudResourcesDeletionTimedOut"];
const GIVES_UP_AFTER: Duration = Duration::from_secs(600);

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    cx.knows_all_waits();
    let (read, control_plane) = (cx.read, cx.object);
    let operator = control_plane_operator(read, control_plane);
    let note = "Any load balancers, volumes, snapshots and registry storage that the guest cluster made stay.";
    let leftovers = vec![Leftover::new("guest cloud resources", &control_plane.id, note)];

    let is_cleaning = control_plane.annotation(CLEANUP) == Some("true")
        && control_plane.is_deleting()
        && !operator.is_down();
    let Some(cause) = is_cleaning.then(|| cleanup(cx, &operator)).flatten() else {
        OwnedFinalizer { hold, controller: &operator, leftovers }.explain(cx);
        return Ok(());
    };
    cx.leaves_if_forced(&hold, leftovers);
    cx.report(controller::with_controller(cause, &operator).held_by(hold));
    Ok(())
}

fn cleanup(cx: &mut RuleContext, operator: &Controller) -> Option<Cause> {
    let (read, control_plane) = (cx.read, cx.object);
    let scaled_down = control_plane.condition("CVOScaledDown").filter(|it| it.is_true());
    let remaining = match control_plane.condition("CloudResourcesDestroyed") {
        Some(it) if it.is_false() && !HAS_GIVEN_UP.contains(&&*it.reason) => it,
        Some(it) if it.is_true() || it.is_false() => return None,
        unknown => match scaled_down {
            Some(scaled_down) => unknown.unwrap_or(scaled_down),
            None => return preparation(cx, operator),
        },
    };
    let waited = remaining.last_transition_time.map(|since| duration::between(since, read.now()));
    let cause = Cause::new(&RULE)
        .waiting_for("the guest's cleanup")
        .fact(evidence::describe(control_plane, &remaining));
    let cause = match waited.and_then(|waited| GIVES_UP_AFTER.checked_sub(waited)) {
        Some(left) => cause
            .fact(format!("The operator gives up in {}", duration::brief(left)))
            .outlook(Outlook::Temporary),
        None => controller::with_errors(
            cause.fact("The operator should have given up by now"),
            cx,
            operator,
        )
        .advise(operator.fix()),
    };
    Some(guest::follow(cx, cause.documented_fix()))
}

/// The two steps before the cleanup, which have no timeout.
fn preparation(cx: &RuleContext, operator: &Controller) -> Option<Cause> {
    let (read, control_plane) = (cx.read, cx.object);
    let id = kinds::DEPLOYMENT.id(control_plane.namespace(), "cluster-version-operator");
    let version_operator = read.if_saved(|read| read.get(&id)).ok()?;
    let number = |pointer| version_operator.as_ref()?.field(pointer)?.as_u64();
    // It is scaled down only once the security group has been dealt with.
    if number("/spec/replicas") == Some(0) && number("/status/replicas") > Some(0) {
        let cause = Cause::variant(
            &RULE,
            "version",
            "The cluster-version operator has not stopped, so the guest's cleanup cannot start",
        );
        let cause = cause
            .waiting_for(id.to_string())
            .fact(format!("{id} is scaled to zero, and still has a Pod"));
        return Some(cause.fix_with("See why its Pod does not go.", id.kubectl("describe")));
    }
    let group =
        control_plane.condition("AWSDefaultSecurityGroupDeleted").filter(|it| it.is_false())?;
    let cause = Cause::variant(
        &RULE,
        "group",
        "The operator cannot delete the default security group in AWS",
    );
    let cause = cause
        .waiting_for("its default security group")
        .fact(evidence::describe(control_plane, &group));
    Some(controller::with_errors(cause, cx, operator).advise(operator.fix()))
}
