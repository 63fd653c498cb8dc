//! A ClusterDeployment's deletion, in the controller's order.

use super::switch::{ABANDON, Spec};
use super::{
    CLUSTER_DEPLOYMENT, DEPLOYMENT_LABEL, DNS_ZONE, FINALIZER, GROUP, controllers, deprovision,
    is_set,
};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::model::Kind;
use crate::read::Read;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&CLUSTER_DEPLOYMENT]),
    phase: Phase::Specific,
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
    fixes: &["Set `spec.preserveOnDelete`, which works after deletion has begun."],
    remedies: &[],
    reference: "https://github.com/openshift/hive/pull/1017",
};

static PROVISION: Kind = Kind::of(GROUP, "ClusterProvision");

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, deployment) = (cx.read, cx.object);
    let (spec, hive): (Spec, _) = (read.spec(deployment)?, controllers(read));
    let zones = read.list(&DNS_ZONE.within(deployment.namespace()), |zone| {
        zone.is_owned_by(deployment) || zone.label(DEPLOYMENT_LABEL) == Some(deployment.name())
    });
    let mut zones = zones.unwrap_or_default();
    // With Hive gone, a zone that it never began to delete is no reason to wait.
    zones.retain(|zone| zone.is_deleting() || hive.gone().is_err());
    let provision: String = read.view(deployment, "/status/provisionRef/name")?;
    let provision = if provision.is_empty() {
        None
    } else {
        read.if_saved(|read| read.get(&PROVISION.id(deployment.namespace(), &provision)))
            .unwrap_or_default()
    };
    let provision = provision.filter(|it| it.is_deleting());

    let is_deprovisioning = spec.is_deprovisioned()
        && deployment.is_deleting()
        && provision.is_none()
        && !hive.is_shown_down();
    cx.waits_for("its ClusterProvision", provision);
    let outcome = if is_deprovisioning { deprovision::explain(cx, &spec, &hive) } else { Ok(()) };
    cx.waits_for("its DNSZone", zones);

    if is_deprovisioning && is_set(deployment, ABANDON) {
        let cause = Cause::new(&IGNORED)
            .fact(format!("{ABANDON} is true, and the finalizer is still there"));
        cx.report(cause.documented_fix().informational());
    }
    OwnedFinalizer { hold, controller: &hive, leftovers: spec.leftovers(&[]) }.explain(cx);
    outcome
}
