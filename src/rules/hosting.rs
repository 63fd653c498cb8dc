//! Hosted control planes: namespaces that run their own copies of other projects' controllers.

use std::rc::Rc;

use super::support::liveness::HOSTED_NAMESPACE_LABEL;
use crate::model::{Kind, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::liveness::{self, ControllerLocation, Liveness};

pub const GROUP: &str = "hypershift.openshift.io";
pub static HOSTED_CLUSTER: Kind = Kind::of(GROUP, "HostedCluster");
pub static CONTROL_PLANE: Kind = Kind::of(GROUP, "HostedControlPlane");
pub static NODE_POOL: Kind = Kind::of(GROUP, "NodePool");
static CLUSTER: Kind = Kind::of("cluster.x-k8s.io", "Cluster");

pub const CLUSTER_ANNOTATION: &str = "hypershift.openshift.io/cluster";
pub const NODE_POOL_ANNOTATION: &str = "hypershift.openshift.io/nodePool";
const COMPONENT_LABEL: &str = "hypershift.openshift.io/control-plane-component";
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
    let (namespace, name) = object.annotation(annotation)?.split_once('/')?;
    Some(kind.id(namespace, name))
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

/// A Deployment in a control-plane namespace. It watches that namespace alone.
pub struct Component {
    pub title: &'static str,
    pub deployment: &'static str,
    pub pod_label: (&'static str, &'static str),
    pub lease: Option<&'static str>,
}

impl Component {
    pub fn in_namespace(&self, read: &Reader, namespace: &str) -> Rc<Liveness> {
        let location = ControllerLocation {
            title: self.title,
            workload: kinds::DEPLOYMENT.id(namespace, self.deployment),
            naming: liveness::Naming::Fixed,
            pod_labels: &[self.pod_label, (COMPONENT_LABEL, self.deployment)],
            lease: self.lease,
        };
        let found = liveness::assess(read, &location);
        if read.assumed_gone().is_empty() { found } else { Rc::new(found.assuming(read)) }
    }

    /// For Cluster API and its provider, which HyperShift can be told not to run.
    pub fn managing_machines_in(&self, read: &Reader, namespace: &str) -> Rc<Liveness> {
        let found = self.in_namespace(read, namespace);
        if !found.is_gone() {
            return found;
        }
        let doubt = match spec_carrier(read, namespace) {
            Ok(Some(carrier)) if carrier.annotation(NO_MACHINE_MANAGEMENT).is_some() => {
                format!(
                    "The hosted cluster is annotated {NO_MACHINE_MANAGEMENT}, so it runs elsewhere"
                )
            }
            Ok(_) => return found,
            Err(_) => "Whether HyperShift was meant to run it here could not be read".to_owned(),
        };
        let evidence = found.evidence.iter().cloned().chain([doubt]).collect();
        Rc::new(Liveness::not_known(self.title, evidence))
    }
}
