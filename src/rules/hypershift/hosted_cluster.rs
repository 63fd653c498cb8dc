//! A HostedCluster's deletion, in the operator's order.

use serde::Deserialize;

use super::{
    CONTROL_PLANE, FINALIZER, HOSTED_CLUSTER, control_plane_namespace, controllers, private_link,
};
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
    platform: Platform,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    #[serde(rename = "type")]
    name: String,
}

/// The operator's other finalizers, and what each guards. It removes them near the end.
const SIDE_FINALIZERS: [(&str, &str); 3] = [
    (
        "hypershift.io/aws-oidc-discovery",
        "Its OIDC documents stay in the S3 bucket, under its infra ID.",
    ),
    ("hypershift.io/gcp-oidc-discovery", "Its OIDC documents stay in the storage bucket."),
    (
        "hypershift.openshift.io/dedicated-request-serving-scheduler",
        "Its placeholder Deployment and ConfigMaps stay.",
    ),
];

fn run(exam: &mut Exam) -> Read<()> {
    let (read, hosted) = (exam.read, exam.object);
    if !hosted.is(&HOSTED_CLUSTER) {
        return Ok(());
    }
    let mut guards = Vec::new();
    if exam.claim(&Hold::finalizer(FINALIZER)) {
        let namespace = control_plane_namespace(hosted.namespace(), hosted.name());
        record_waits(exam, &namespace)?;
        let note = "Its cluster-wide RBAC and its credentials stay, with anything not yet deleted in this namespace.";
        guards.push((FINALIZER, Leftover::new("control plane", namespace, note)));
    }
    for (finalizer, note) in SIDE_FINALIZERS {
        if exam.claim(&Hold::finalizer(finalizer)) {
            guards.push((finalizer, Leftover::new("cleanup", &hosted.id, note)));
        }
    }
    for (finalizer, leftover) in guards {
        let controller = &controllers::operator(read);
        Guard { hold: Hold::finalizer(finalizer), controller, leftovers: vec![leftover] }
            .explain(exam);
    }
    Ok(())
}

fn record_waits(exam: &mut Exam, namespace: &str) -> Read<()> {
    let (read, hosted) = (exam.read, exam.object);
    let spec: Spec = read.spec(hosted)?;
    // With this set, the operator skips straight to the grace period.
    if hosted.condition("HostedClusterDestroyed").is_some_and(|destroyed| destroyed.is_true()) {
        return Ok(());
    }
    if !spec.infra_id.is_empty() {
        let cluster = read.get(&cluster_api::CLUSTER.id(namespace, &spec.infra_id));
        exam.then_waits_for("its Cluster", cluster.unwrap_or_default());
    }
    let endpoints = match spec.platform.name.as_str() {
        "AWS" => read.seen(&private_link::AWS.within(namespace), |_| true),
        "GCP" => read.seen(&private_link::GCP.within(namespace), |_| true),
        _ => Ok(Vec::new()),
    };
    exam.then_waits_for("its private endpoints", endpoints.unwrap_or_default());
    let control_plane = read.get(&CONTROL_PLANE.id(namespace, hosted.name()));
    exam.then_waits_for("its control plane", control_plane.unwrap_or_default());
    if hosted.annotation(KEEP_NAMESPACE) != Some("true") {
        exam.then_waits_for(
            "its control-plane namespace",
            read.namespace(namespace).unwrap_or_default(),
        );
    }
    Ok(())
}
