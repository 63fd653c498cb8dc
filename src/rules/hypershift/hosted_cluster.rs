//! A HostedCluster's deletion, in the operator's order.

use serde::Deserialize;

use super::{CONTROL_PLANE, FINALIZER, HOSTED_CLUSTER, control_plane_namespace, controllers};
use crate::cluster::Read;
use crate::diagnosis::{Exam, Hold, Leftover};
use crate::rules::controller::Guard;
use crate::rules::{Check, cluster_api};

pub static CHECK: Check = Check { rules: &[], run };

const KEEP_NAMESPACE: &str = "hypershift.openshift.io/skip-delete-hosted-controlplane-namespace";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    #[serde(rename = "infraID")]
    infra_id: String,
}

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&HOSTED_CLUSTER, FINALIZER) {
        return Ok(());
    }
    let (read, hosted) = (exam.read, exam.object);
    let spec: Spec = read.spec(hosted)?;
    let namespace = control_plane_namespace(hosted.namespace(), hosted.name());

    if !spec.infra_id.is_empty() {
        let cluster = read.get(&cluster_api::CLUSTER.id(&namespace, &spec.infra_id));
        exam.then_waits_for("its Cluster", cluster.unwrap_or_default());
    }
    let control_plane = read.get(&CONTROL_PLANE.id(&namespace, hosted.name()));
    exam.then_waits_for("its control plane", control_plane.unwrap_or_default());
    if hosted.annotation(KEEP_NAMESPACE) != Some("true") {
        exam.then_waits_for(
            "its control-plane namespace",
            read.namespace(&namespace).unwrap_or_default(),
        );
    }

    let note = "Its cluster-wide RBAC and its credentials stay, with anything not yet deleted in this namespace.";
    let leftovers = vec![Leftover::new("control plane", &namespace, note)];
    Guard { hold: Hold::finalizer(FINALIZER), controller: &controllers::operator(read), leftovers }
        .explain(exam);
    Ok(())
}
