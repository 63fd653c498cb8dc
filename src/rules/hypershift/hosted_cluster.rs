//! A HostedCluster's deletion, in the operator's order.

use serde::Deserialize;

use super::{
    CONTROL_PLANE, FINALIZER, HOSTED_CLUSTER, control_plane_namespace, controllers, private_link,
};
use crate::diagnosis::{Hold, Leftover, RuleContext};
use crate::model::Kind;
use crate::read::Read;
use crate::rules::cluster_api;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&HOSTED_CLUSTER]), phase: Phase::Specific, rules: &[], run };

const OPENSTACK: [Kind; 2] = [
    Kind::of("openstack.k-orc.cloud", "Image"),
    Kind::of(cluster_api::INFRASTRUCTURE_GROUP, "OpenStackServer"),
];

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

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, hosted) = (cx.read, cx.object);

    let mut held = Vec::new();
    if cx.claim(&Hold::finalizer(FINALIZER)) {
        let namespace = control_plane_namespace(hosted.namespace(), hosted.name());
        record_waits(cx, &namespace)?;
        let note = "Its cluster-wide RBAC and its credentials stay, with anything not yet deleted in this namespace.";
        held.push((FINALIZER, Leftover::new("control plane", namespace, note)));
    }
    for (finalizer, note) in SIDE_FINALIZERS {
        if cx.claim(&Hold::finalizer(finalizer)) {
            held.push((finalizer, Leftover::new("cleanup", &hosted.id, note)));
        }
    }
    cx.knows_all_waits();
    for (finalizer, leftover) in held {
        let controller = &controllers::OPERATOR.find(read, cx.object);
        OwnedFinalizer { hold: Hold::finalizer(finalizer), controller, leftovers: vec![leftover] }
            .explain(cx);
    }
    Ok(())
}

fn record_waits(cx: &mut RuleContext, namespace: &str) -> Read<()> {
    let (read, hosted) = (cx.read, cx.object);
    let spec: Spec = read.spec(hosted)?;
    // With this set, the operator skips straight to the grace period.
    if hosted.condition("HostedClusterDestroyed").is_some_and(|destroyed| destroyed.is_true()) {
        return Ok(());
    }
    if !spec.infra_id.is_empty() {
        let cluster = read.get(&cluster_api::CLUSTER.id(namespace, &spec.infra_id));
        cx.then_waits_for("its Cluster", cluster.unwrap_or_default());
    }
    let endpoints = match spec.platform.name.as_str() {
        "AWS" => read.list(&private_link::AWS.within(namespace), |_| true),
        "GCP" => read.list(&private_link::GCP.within(namespace), |_| true),
        _ => Ok(Vec::new()),
    };
    cx.then_waits_for("its private endpoints", endpoints.unwrap_or_default());
    for kind in OPENSTACK.into_iter().filter(|_| spec.platform.name == "OpenStack") {
        let left = read.list(&kind.within(namespace), |_| true).unwrap_or_default();
        cx.then_waits_for(&crate::text::count(left.len(), &kind.name), left);
    }
    let control_plane = read.get(&CONTROL_PLANE.id(namespace, hosted.name()));
    cx.then_waits_for("its control plane", control_plane.unwrap_or_default());
    if hosted.annotation(KEEP_NAMESPACE) != Some("true") {
        cx.then_waits_for(
            "its control-plane namespace",
            read.namespace(namespace).unwrap_or_default(),
        );
    }
    Ok(())
}
