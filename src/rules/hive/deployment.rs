//! A ClusterDeployment's deletion, in the controller's order.

use super::deprovision::Uninstall;
use super::switch::{ABANDON, Spec};
use super::{
    CLUSTER_DEPLOYMENT, DEPLOYMENT_LABEL, DNS_ZONE, FINALIZER, GROUP, controllers, deprovision,
    is_set,
};
use crate::controller::{Controller, Gone};
use crate::diagnosis::{Cause, Cost, Hold, Remedy, Rule, RuleContext, Step};
use crate::model::Kind;
use crate::read::Read;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&CLUSTER_DEPLOYMENT]),
    phase: Phase::Specific,
    rules: &[
        &IGNORED,
        &UNINSTALLED,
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

static UNINSTALLED: Rule = Rule {
    id: "hive/uninstalled",
    title: "The cluster has been destroyed, and Hive has not let go",
    explanation: "The uninstall Job goes on without Hive. Once it has completed, the finalizer guards nothing in the cloud.",
    fixes: &["Bring Hive back."],
    remedies: &[&REMOVE.doc],
    reference: super::DEPLOYMENT_SOURCE,
};

static REMOVE: Remedy<Gone> = Remedy::new(Cost::None, "Remove the finalizer, if Hive is gone.");

const KILLS_THE_JOB: &str =
    "Removing the finalizer deletes the uninstall Job, which is still there.";

static PROVISION: Kind = Kind::of(GROUP, "ClusterProvision");

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    cx.knows_all_waits();
    let (read, deployment) = (cx.read, cx.object);
    let (spec, hive): (Spec, _) = (read.spec(deployment)?, controllers(read, cx.object));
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

    let is_deprovisioning =
        spec.is_deprovisioned() && deployment.is_deleting() && provision.is_none();
    cx.waits_for("its ClusterProvision", provision);
    let uninstall = if is_deprovisioning {
        deprovision::explain(cx, &spec, &hive)
    } else {
        Ok(Uninstall::NotAtWork)
    };
    cx.waits_for("its DNSZone", zones);

    if is_deprovisioning && !hive.is_shown_down() && is_set(deployment, ABANDON) {
        let cause = Cause::new(&IGNORED)
            .fact(format!("{ABANDON} is true, and the finalizer is still there"));
        cx.report(cause.documented_fix().informational());
    }
    let mut leftovers = spec.leftovers(&[]);
    match uninstall.unwrap_or(Uninstall::NotAtWork) {
        Uninstall::Completed(fact, time) => {
            cx.leaves_nothing_if_forced(&hold);
            leftovers.clear();
            if !cx.has_waits() {
                cx.report(uninstalled(cx, hold, &hive).fact_first(fact).progressed_at(time));
                return Ok(());
            }
        }
        Uninstall::AtWork if hive.is_down() => {
            cx.leaves_if_forced(&hold, leftovers);
            let fact = "No remedy until the uninstall Job has ended: removing the finalizer would delete it";
            let cause = controller::cause(cx, &hold, &hive).fact_first(fact);
            cx.report(cause.stalled_if(false));
            return Ok(());
        }
        Uninstall::Failing if hive.is_down() => leftovers
            .iter_mut()
            .take(1)
            .for_each(|it| it.note = format!("{KILLS_THE_JOB} {}", it.note)),
        _ => {}
    }
    OwnedFinalizer { hold, controller: &hive, leftovers }.explain(cx);
    Ok(())
}

fn uninstalled(cx: &RuleContext, hold: Hold, hive: &Controller) -> Cause {
    let cause = controller::with_controller(Cause::new(&UNINSTALLED).fact(hive.sentence()), hive);
    let cause = cause.held_by(hold.clone()).outlook(hive.outlook()).advise(hive.fix());
    if !hive.is_gone() {
        let cause = cause.stalled_if(hive.is_stalled());
        if !hive.is_down() {
            return cause;
        }
        let why = controller::cause(cx, &hold, hive).summary;
        return cause.retitled(&why, format!("The cluster has been destroyed, but {why}"));
    }
    let summary = "Removes the finalizer. Nothing is left in the cloud.";
    cause.offer(&REMOVE, hive.gone(), summary, vec![Step::release(cx.object, hold)])
}
