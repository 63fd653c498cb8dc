//! A Cluster's deletion, in the controller's order.

use super::{CLUSTER, CONTROL_PLANE_LABEL, ClusterSpec, MACHINE, cluster_id, core, groups};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::evidence;
use crate::model::{Kind, Object};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&CLUSTER]), phase: Phase::Waits, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/before-delete-hook",
    title: "A runtime extension has not let the Cluster's deletion start",
    explanation: "A Cluster with `spec.topology` first waits for every `BeforeClusterDelete` extension.",
    fixes: &["Have the extension finish, or fix its server."],
    remedies: &[],
    reference: "https://github.com/kubernetes-sigs/cluster-api/blob/main/docs/book/src/tasks/experimental-features/runtime-sdk/implement-lifecycle-hooks.md",
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, cluster) = (cx.read, cx.object);
    if !core::governs(cluster, &CLUSTER) {
        return Ok(());
    }
    let spec: ClusterSpec = read.spec(cluster)?;
    let is_member = |object: &Object| cluster_id(object).as_ref() == Some(&cluster.id);
    let in_control_plane = |object: &Object| object.label(CONTROL_PLANE_LABEL).is_some();

    read.prefetch(|read| machines_of_provider(read, cluster, &spec));
    let workers =
        groups::workers(read, cluster.namespace(), |it| is_member(it) && !in_control_plane(it));
    let hooked =
        cluster.condition("Deleting").filter(|it| it.reason == "WaitingForBeforeDeleteHook");
    if let Some(hooked) = hooked.filter(|_| !workers.iter().any(|worker| worker.is_deleting())) {
        cx.stops_at("a BeforeClusterDelete extension");
        let cause = Cause::new(&RULE).fact(evidence::describe(cluster, &hooked));
        cx.report(
            cause.fix_with(RULE.fix(), ["get", "extensionconfigs"].map(str::to_owned).into()),
        );
    }
    cx.then_waits_for("its workers", workers);
    if spec.control_plane_ref.name.is_empty() {
        let machines = read
            .list(&MACHINE.within(cluster.namespace()), |it| is_member(it) && in_control_plane(it));
        cx.then_waits_for("its control-plane Machines", machines.unwrap_or_default());
    }
    cx.then_waits_for(
        "its control plane",
        spec.control_plane_ref.follow(read, cluster).unwrap_or_default(),
    );
    cx.then_waits_for("its infrastructure", spec.infrastructure_ref.follow(read, cluster)?);
    Ok(())
}

/// By convention, the provider of an AWSCluster has AWSMachines. Their list is as long as that of the Machines, so both are read at once.
fn machines_of_provider(read: &Reader, cluster: &Object, spec: &ClusterSpec) -> Option<()> {
    let kind = spec.infrastructure_ref.id(read, cluster).ok()??.kind;
    let machines =
        Kind::new(&kind.group, &format!("{}Machine", kind.name.strip_suffix("Cluster")?));
    read.types().get(&machines)?;
    read.all(&machines.within(cluster.namespace())).ok().map(drop)
}
