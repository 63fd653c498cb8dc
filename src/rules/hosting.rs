//! Hosted control planes: namespaces that run their own copies of other projects' controllers.

use crate::controller::{Controller, HOSTED_NAMESPACE_LABEL, Spec};
use crate::model::{Kind, Obj, Object, ObjectId};
use crate::read::{Read, Reader};
use crate::references::Reference;

pub const GROUP: &str = "hypershift.openshift.io";
pub static HOSTED_CLUSTER: Kind = Kind::of(GROUP, "HostedCluster");
pub static CONTROL_PLANE: Kind = Kind::of(GROUP, "HostedControlPlane");
pub static NODE_POOL: Kind = Kind::of(GROUP, "NodePool");
static CLUSTER: Kind = Kind::of("cluster.x-k8s.io", "Cluster");

pub const CLUSTER_ANNOTATION: &str = "hypershift.openshift.io/cluster";
pub const NODE_POOL_ANNOTATION: &str = "hypershift.openshift.io/nodePool";
pub const COMPONENT_LABEL: &str = "hypershift.openshift.io/control-plane-component";
const NO_MACHINE_MANAGEMENT: &str = "hypershift.openshift.io/disable-machine-management";

pub const OPERATOR_SOURCE: &str = "https://github.com/openshift/hypershift/blob/main/hypershift-operator/controllers/hostedcluster/hostedcluster_controller.go";

pub fn control_plane_namespace(namespace: &str, hosted_cluster: &str) -> String {
    format!("{namespace}-{}", hosted_cluster.replace('.', "-"))
}

pub fn is_control_plane_namespace(namespace: &Object) -> bool {
    namespace.label(HOSTED_NAMESPACE_LABEL) == Some("true")
}

/// The object that an annotation of the form `NAMESPACE/NAME` names.
pub fn annotated(object: &Object, annotation: &str, kind: &Kind) -> Option<ObjectId> {
    let written = object.annotation(annotation).filter(|written| written.contains('/'))?;
    Some(Reference::written(written).to(kind, object))
}

/// The NodePool or HostedCluster for which the operator would pause this object again.
pub fn keeper_of_pause(read: &Reader, paused: &Object) -> Read<Option<ObjectId>> {
    let pool = annotated(paused, NODE_POOL_ANNOTATION, &NODE_POOL);
    let Some(id) = pool.or_else(|| annotated(paused, CLUSTER_ANNOTATION, &HOSTED_CLUSTER)) else {
        return Ok(None);
    };
    let keeper = read.if_saved(|read| read.get(&id))?;
    Ok(keeper.filter(|it| !it.is_deleting() && it.field("/spec/pausedUntil").is_some()).map(|_| id))
}

/// The HostedCluster that the objects in a control-plane namespace say they belong to.
fn named_in(read: &Reader, namespace: &str) -> Read<Option<ObjectId>> {
    for kind in [&CLUSTER, &CONTROL_PLANE] {
        let members = read.list(&kind.within(namespace), |_| true)?;
        if let Some(id) =
            members.iter().find_map(|member| annotated(member, CLUSTER_ANNOTATION, &HOSTED_CLUSTER))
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
    match read.list_complete(&HOSTED_CLUSTER.everywhere().metadata(), is_its)?.first() {
        Some(listed) => read.get(&listed.id),
        None => Ok(None),
    }
}

/// The HostedControlPlane, which mirrors its HostedCluster's platform and annotations, or else that itself.
pub fn spec_carrier(read: &Reader, namespace: &str) -> Read<Option<Obj>> {
    match read.list(&CONTROL_PLANE.within(namespace), |_| true)?.pop() {
        Some(control_plane) => Ok(Some(control_plane)),
        None => hosted_cluster_in(read, namespace),
    }
}

/// Whether the object is in a control-plane namespace.
pub fn is_hosted(read: &Reader, object: &Object) -> Read<bool> {
    if [CLUSTER_ANNOTATION, NODE_POOL_ANNOTATION].iter().any(|key| object.annotation(key).is_some())
    {
        return Ok(true);
    }
    let namespace = read.if_saved(|read| read.namespace(object.namespace()));
    let is_labelled =
        namespace.map(|found| found.is_some_and(|it| is_control_plane_namespace(&it)));
    read.settled()?;
    Ok(matches!(is_labelled, Ok(true))
        || named_in(read, object.namespace())?.is_some()
        || is_labelled?)
}

/// Finds Cluster API or its provider in a control-plane namespace. HyperShift can be told not to run those.
pub fn managing_machines(read: &Reader, object: &Object, spec: Spec) -> Controller {
    let found = spec.find(read, object);
    let is_run_elsewhere = || {
        let carrier = spec_carrier(read, object.namespace());
        !carrier.is_ok_and(|carrier| {
            carrier.is_none_or(|carrier| carrier.annotation(NO_MACHINE_MANAGEMENT).is_none())
        })
    };
    // The annotation is read only where it matters, since that takes two lists.
    if !found.is_gone() || !is_run_elsewhere() {
        return found;
    }
    let mut found = Spec { is_external: true, ..spec }.find(read, object);
    found
        .evidence
        .push(format!("HyperShift does not run it under annotation {NO_MACHINE_MANAGEMENT}"));
    found
}
