//! A ClusterDeployment's deletion, in the controller's order.

use super::switch::{ABANDON, Spec};
use super::{
    CLUSTER_DEPLOYMENT, DEPLOYMENT_LABEL, DNS_ZONE, FINALIZER, GROUP, controllers, deprovision,
    is_set,
};
use crate::cluster::{Kind, Read};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule};
use crate::rules::Check;
use crate::rules::controller::Guard;

pub static CHECK: Check = Check {
    rules: &[
        &IGNORED,
        &deprovision::RUNNING,
        &deprovision::FAILING,
        &deprovision::CREDENTIALS,
        &deprovision::DISABLED,
        &deprovision::METADATA,
    ],
    run,
};

static IGNORED: Rule = Rule {
    id: "hive/annotation-ignored",
    title: "This Hive ignores the abandon-deprovision annotation",
    explanation: "`hive.openshift.io/abandon-deprovision` comes from a proposal that was never merged. A \
        build that has it lets go at once; any other only stores it.",
    remedies: &[(
        Cost::Manual,
        "Set `spec.preserveOnDelete`, which works after deletion has begun.",
    )],
    reference: "https://github.com/openshift/hive/pull/1017",
};

static PROVISION: Kind = Kind::of(GROUP, "ClusterProvision");

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&CLUSTER_DEPLOYMENT, FINALIZER) {
        return Ok(());
    }
    let (read, deployment) = (exam.read, exam.object);
    let (spec, hive): (Spec, _) = (read.spec(deployment)?, controllers(read));
    let zones = read.seen(&DNS_ZONE.within(deployment.namespace()), |zone| {
        zone.is_owned_by(deployment) || zone.label(DEPLOYMENT_LABEL) == Some(deployment.name())
    });
    let mut zones = zones.unwrap_or_default();
    // With Hive gone, a zone that it never began to delete is no reason to wait.
    zones.retain(|zone| zone.is_deleting() || !hive.is_gone());
    let provision: String = read.view(deployment, "/status/provisionRef/name")?;
    let provision = if provision.is_empty() {
        None
    } else {
        read.aside(|| read.get(&PROVISION.id(deployment.namespace(), &provision)))
            .unwrap_or_default()
    };
    let provision = provision.filter(|it| it.is_deleting());

    let is_deprovisioning = spec.is_deprovisioned()
        && deployment.is_deleting()
        && provision.is_none()
        && !hive.is_down();
    exam.waits_for("its ClusterProvision", provision);
    let outcome = if is_deprovisioning { deprovision::explain(exam, &spec, &hive) } else { Ok(()) };
    exam.waits_for("its DNSZone", zones);

    if is_deprovisioning && is_set(deployment, ABANDON) {
        let cause = Cause::new(&IGNORED, IGNORED.title)
            .fact(format!("{ABANDON} is true, and the finalizer is still there"));
        exam.report(cause.repair(IGNORED.remedies[0].1).incidental());
    }
    Guard { hold: Hold::finalizer(FINALIZER), controller: &hive, leftovers: spec.leftovers(&[]) }
        .explain(exam);
    outcome
}
