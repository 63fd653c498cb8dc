//! HyperShift: hosted clusters, their node pools and their control-plane namespaces.

pub mod aws_credentials;
pub mod component;
pub mod control_plane;
pub mod controllers;
pub mod destroy_cli;
pub mod grace_period;
pub mod hosted_cluster;
pub mod karpenter;
pub mod node_pool;
pub mod private_link;

use super::cluster_api;
use crate::cluster::{Kind, Obj, Object, ObjectId, Read, Reader, kinds};

const GROUP: &str = "hypershift.openshift.io";
pub static HOSTED_CLUSTER: Kind = Kind::of(GROUP, "HostedCluster");
pub static CONTROL_PLANE: Kind = Kind::of(GROUP, "HostedControlPlane");
static NODE_POOL: Kind = Kind::of(GROUP, "NodePool");

/// On all three of those kinds.
const FINALIZER: &str = "hypershift.openshift.io/finalizer";
const CLUSTER_ANNOTATION: &str = "hypershift.openshift.io/cluster";
const NODE_POOL_ANNOTATION: &str = "hypershift.openshift.io/nodePool";
const NAMESPACE_LABEL: &str = "hypershift.openshift.io/hosted-control-plane";

const OPERATOR_SOURCE: &str = "https://github.com/openshift/hypershift/blob/main/hypershift-operator/controllers/hostedcluster/hostedcluster_controller.go";

fn control_plane_namespace(namespace: &str, hosted_cluster: &str) -> String {
    format!("{namespace}-{}", hosted_cluster.replace('.', "-"))
}

/// The object that an annotation of the form `NAMESPACE/NAME` names.
fn annotated(object: &Object, annotation: &str, kind: &Kind) -> Option<ObjectId> {
    let (namespace, name) = object.annotation(annotation)?.split_once('/')?;
    Some(kind.id(namespace, name))
}

/// Owner references cannot cross namespaces, so HyperShift links by annotation.
pub fn containers(read: &Reader, object: &Object) -> Read<Vec<ObjectId>> {
    if object.is(&kinds::NAMESPACE) && object.label(NAMESPACE_LABEL) == Some("true") {
        return Ok(hosted_cluster_in(read, object.name())?
            .map(|it| it.id.clone())
            .into_iter()
            .collect());
    }
    // The annotation also marks Secrets that a HostedCluster merely refers to.
    let is_member = object.id.kind.group.ends_with("cluster.x-k8s.io") || object.is(&CONTROL_PLANE);
    let pool = annotated(object, NODE_POOL_ANNOTATION, &NODE_POOL);
    let cluster = annotated(object, CLUSTER_ANNOTATION, &HOSTED_CLUSTER);
    Ok(pool.into_iter().chain(cluster).filter(|_| is_member).collect())
}

/// The HostedCluster that the objects in a control-plane namespace say they belong to.
fn named_in(read: &Reader, namespace: &str) -> Read<Option<ObjectId>> {
    for kind in [&cluster_api::CLUSTER, &CONTROL_PLANE] {
        let members = read.seen(&kind.within(namespace), |_| true)?;
        if let Some(id) =
            members.iter().find_map(|it| annotated(it, CLUSTER_ANNOTATION, &HOSTED_CLUSTER))
        {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// The HostedCluster whose control plane is in this namespace. The name cannot be reversed.
pub fn hosted_cluster_in(read: &Reader, namespace: &str) -> Read<Option<Obj>> {
    if let Some(id) = named_in(read, namespace)? {
        return read.get(&id);
    }
    let is_its = |it: &Object| control_plane_namespace(it.namespace(), it.name()) == namespace;
    match read.select(&HOSTED_CLUSTER.everywhere().metadata(), is_its)?.first() {
        Some(listed) => read.get(&listed.id),
        None => Ok(None),
    }
}

/// The HostedControlPlane, which mirrors its HostedCluster's platform and annotations, or else that itself.
pub fn spec_carrier(read: &Reader, namespace: &str) -> Read<Option<Obj>> {
    match read.seen(&CONTROL_PLANE.within(namespace), |_| true)?.pop() {
        Some(control_plane) => Ok(Some(control_plane)),
        None => hosted_cluster_in(read, namespace),
    }
}

/// Whether the object is in a control-plane namespace, which runs controllers of its own.
pub fn is_hosted(read: &Reader, object: &Object) -> Read<bool> {
    if [CLUSTER_ANNOTATION, NODE_POOL_ANNOTATION].iter().any(|key| object.annotation(key).is_some())
    {
        return Ok(true);
    }
    let namespace = object.namespace();
    let labelled = |read: &Reader| {
        Ok(read.namespace(namespace)?.is_some_and(|it| it.label(NAMESPACE_LABEL) == Some("true")))
    };
    if read.quietly(labelled).unwrap_or(false) {
        return Ok(true);
    }
    read.settled()?;
    Ok(named_in(read, namespace)?.is_some() || (!read.is_dump() && labelled(read)?))
}
