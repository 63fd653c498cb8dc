//! A Cluster's deletion, in the controller's order.

use serde::Deserialize;

use super::{CLUSTER, CONTROL_PLANE_LABEL, MACHINE, Reference, cluster_id, core, groups};
use crate::cluster::{Object, Read};
use crate::diagnosis::{Cause, Cost, Exam, Rule, symptoms};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/before-delete-hook",
    title: "A runtime extension has not let the Cluster's deletion start",
    explanation: "A Cluster with `spec.topology` first waits for every `BeforeClusterDelete` extension.",
    remedies: &[(Cost::Manual, "Have the extension finish, or mend its server.")],
    reference: "https://github.com/kubernetes-sigs/cluster-api/blob/main/docs/book/src/tasks/experimental-features/runtime-sdk/implement-lifecycle-hooks.md",
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub paused: bool,
    pub control_plane_ref: Reference,
    pub infrastructure_ref: Reference,
}

fn run(exam: &mut Exam) -> Read<()> {
    let (read, cluster) = (exam.read, exam.object);
    if !core::governs(cluster, &CLUSTER) {
        return Ok(());
    }
    let spec: Spec = read.spec(cluster)?;
    let is_member = |object: &Object| cluster_id(object).as_ref() == Some(&cluster.id);
    let in_control_plane = |object: &Object| object.label(CONTROL_PLANE_LABEL).is_some();

    let workers =
        groups::workers(read, cluster.namespace(), |it| is_member(it) && !in_control_plane(it));
    let hooked =
        cluster.condition("Deleting").filter(|it| it.reason == "WaitingForBeforeDeleteHook");
    if let Some(hooked) = hooked.filter(|_| !workers.iter().any(|worker| worker.is_deleting())) {
        exam.stops_at("a BeforeClusterDelete extension");
        let cause = Cause::new(&RULE, RULE.title).fact(symptoms::describe(cluster, &hooked));
        exam.report(cause.repair_with(
            RULE.remedies[0].1,
            ["get", "extensionconfigs"].map(str::to_owned).into(),
        ));
    }
    exam.then_waits_for("its workers", workers);
    if spec.control_plane_ref.name.is_empty() {
        let machines = read
            .seen(&MACHINE.within(cluster.namespace()), |it| is_member(it) && in_control_plane(it));
        exam.then_waits_for("its control-plane Machines", machines.unwrap_or_default());
    }
    exam.then_waits_for(
        "its control plane",
        spec.control_plane_ref.follow(read, cluster).unwrap_or_default(),
    );
    exam.then_waits_for("its infrastructure", spec.infrastructure_ref.follow(read, cluster)?);
    Ok(())
}
