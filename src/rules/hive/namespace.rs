//! Hive cannot start an uninstall in a terminating namespace, and lets go without one.

use super::switch::Spec;
use super::{CLUSTER_DEPLOYMENT, DEPLOYMENT_SOURCE, FINALIZER};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&CLUSTER_DEPLOYMENT]),
    phase: Phase::Specific,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "hive/namespace-leaks-cluster",
    title: "Deleting the namespace would leave the whole cluster running in the cloud",
    explanation: "Nothing would block. Hive cannot create its ClusterDeprovision in a terminating namespace, so it \
                  skips the uninstall and lets go. Reported only before the deletion.",
    fixes: &[
        "If the cluster is meant to go, delete its ClusterDeployment, and the namespace only after that has gone.",
    ],
    remedies: &[],
    reference: DEPLOYMENT_SOURCE,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let deployment = cx.object;
    if !cx.would_delete(deployment.namespace()) || !deployment.has_finalizer(FINALIZER) {
        return Ok(());
    }
    cx.skips_cleanup = true;
    let spec: Spec = cx.read.spec(deployment)?;
    if let Some(cluster) = spec.leftovers(&[]).first().filter(|_| spec.is_deprovisioned()) {
        let cause = Cause::new(&RULE).fact(format!("{} has {}", deployment.id, cluster.id));
        cx.report(
            cause
                .fix_with(RULE.fix(), deployment.id.kubectl("delete"))
                .destroying("the cluster")
                .warn_before_delete(),
        );
    }
    Ok(())
}
