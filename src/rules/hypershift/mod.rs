//! HyperShift: hosted clusters, their node pools and their control-plane namespaces.

mod component;
mod control_plane;
mod controllers;
mod destroy_cli;
mod grace_period;
mod guest;
mod hosted_cluster;
mod karpenter;
mod node_pool;
mod private_link;
mod rebuilt;

use super::hosting::{
    self, CLUSTER_ANNOTATION, CONTROL_PLANE, GROUP, HOSTED_CLUSTER, NODE_POOL,
    NODE_POOL_ANNOTATION, OPERATOR_SOURCE, annotated, control_plane_namespace, hosted_cluster_in,
};
use crate::model::{Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::Check;

pub static CHECKS: &[&Check] = &[
    &grace_period::CHECK,
    &hosted_cluster::CHECK,
    &destroy_cli::CHECK,
    &node_pool::CHECK,
    &karpenter::CHECK,
    &private_link::CHECK,
    &control_plane::CHECK,
    &component::CHECK,
    &rebuilt::CHECK,
];

/// On a HostedCluster, a HostedControlPlane and a NodePool.
const FINALIZER: &str = "hypershift.openshift.io/finalizer";

/// Owner references cannot cross namespaces, so HyperShift links by annotation.
pub fn containers(read: &Reader, object: &Object) -> Read<Vec<ObjectId>> {
    if object.is(&kinds::NAMESPACE) && hosting::is_control_plane_namespace(object) {
        return Ok(hosted_cluster_in(read, object.name())?
            .iter()
            .map(|it| it.id.clone())
            .collect());
    }
    // The annotation also marks Secrets that a HostedCluster merely refers to.
    let is_member = object.id.kind.group.ends_with("cluster.x-k8s.io") || object.is(&CONTROL_PLANE);
    let pool = annotated(object, NODE_POOL_ANNOTATION, &NODE_POOL);
    let cluster = annotated(object, CLUSTER_ANNOTATION, &HOSTED_CLUSTER);
    Ok(pool.into_iter().chain(cluster).filter(|_| is_member).collect())
}
