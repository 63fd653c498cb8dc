//! A HostedControlPlane waits for its own operator, which may first clean up after the guest.

use std::time::Duration;

use super::controllers::CONTROL_PLANE_OPERATOR;
use super::{CONTROL_PLANE, FINALIZER};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Outlook, Rule, symptoms};
use crate::rules::Check;
use crate::rules::controller::{self, Guard};
use crate::text::duration;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/guest-cleanup",
    title: "The guest's cloud resources are being cleaned up",
    explanation: "With the annotation `hypershift.openshift.io/cleanup-cloud-resources`, the operator \
        first deletes the guest's load balancers, volumes, snapshots and registry storage. It gives up \
        by itself 10 minutes after `CloudResourcesDestroyed` last changed, and they then leak.",
    remedies: &[(Cost::Manual, "Wait, and then look for what the condition lists.")],
    reference: "https://github.com/openshift/hypershift/blob/main/control-plane-operator/controllers/hostedcontrolplane/hostedcontrolplane_controller.go",
};

const CLEANUP: &str = "hypershift.openshift.io/cleanup-cloud-resources";
const GIVES_UP_AFTER: Duration = Duration::from_secs(600);

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&CONTROL_PLANE, FINALIZER) {
        return Ok(());
    }
    let (read, control_plane) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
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
        Guard { hold, controller: &operator, leftovers }.explain(exam);
        return Ok(());
    };
    exam.at_stake(&hold, leftovers);
    let waited = remaining.last_transition_time.map(|since| duration::between(since, read.now()));
    let cause = Cause::new(&RULE, RULE.title)
        .waiting_for("the guest's cleanup")
        .fact(symptoms::describe(control_plane, &remaining));
    let cause = match waited.and_then(|waited| GIVES_UP_AFTER.checked_sub(waited)) {
        Some(left) => cause
            .fact(format!("The operator gives up in {}", duration::brief(left)))
            .outlook(Outlook::Passing),
        None => cause
            .fact("The operator should have given up by now")
            .facts(controller::troubles(exam, &operator))
            .advise(operator.repair()),
    };
    exam.report(
        controller::with_controller(cause, &operator).held_by(hold).repair(RULE.remedies[0].1),
    );
    Ok(())
}
