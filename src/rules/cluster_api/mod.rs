//! Cluster API, in v1beta1 and v1beta2.

mod cluster;
pub mod controllers;
pub mod core;
mod drain;
mod drain_rules;
mod etcd_hook;
pub mod groups;
mod guest;
mod hook;
pub mod infrastructure;
pub mod machine;
mod node;
mod paused;
pub mod stranded;

use serde::Deserialize;

use crate::diagnosis::Hold;
use crate::model::{Kind, Obj, Object, ObjectId};
use crate::read::{Read, Reader};
use crate::references::Reference;
use crate::rules::support::Check;

pub static CHECKS: &[&Check] = &[
    &cluster::CHECK,
    &groups::CHECK,
    &machine::CHECK,
    &paused::CHECK,
    &stranded::CHECK,
    &drain::CHECK,
    &node::CHECK,
    &etcd_hook::CHECK,
    &hook::CHECK,
    &core::CHECK,
];

pub const GROUP: &str = "cluster.x-k8s.io";
/// The one provider whose kinds are outside Cluster API's groups.
pub const AGENT_GROUP: &str = "capi-provider.agent-install.openshift.io";
pub const INFRASTRUCTURE_GROUP: &str = "infrastructure.cluster.x-k8s.io";
pub static CLUSTER: Kind = Kind::of(GROUP, "Cluster");
pub static MACHINE: Kind = Kind::of(GROUP, "Machine");
static MACHINE_DEPLOYMENT: Kind = Kind::of(GROUP, "MachineDeployment");
static MACHINE_SET: Kind = Kind::of(GROUP, "MachineSet");
static MACHINE_POOL: Kind = Kind::of(GROUP, "MachinePool");
static KUBEADM_CONTROL_PLANE: Kind =
    Kind::of("controlplane.cluster.x-k8s.io", "KubeadmControlPlane");

pub const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";
pub const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";
const HOOK_PREFIXES: [&str; 2] = [
    "pre-drain.delete.hook.machine.cluster.x-k8s.io",
    "pre-terminate.delete.hook.machine.cluster.x-k8s.io",
];
pub const PAUSED_ANNOTATION: &str = "cluster.x-k8s.io/paused";

const MACHINE_DELETION: &str = "https://github.com/kubernetes-sigs/cluster-api/blob/main/docs/book/src/tasks/automated-machine-management/machine_deletions.md";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub paused: bool,
    pub control_plane_ref: Reference,
    pub infrastructure_ref: Reference,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineSpec {
    pub infrastructure_ref: Reference,
    pub bootstrap: Bootstrap,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bootstrap {
    pub config_ref: Reference,
}

/// The Cluster that an object says it belongs to.
pub fn cluster_id(object: &Object) -> Option<ObjectId> {
    let group = &object.id.kind.group;
    if object.is(&CLUSTER) || !(group.ends_with(GROUP) || *group == AGENT_GROUP) {
        return None;
    }
    let in_spec = object.field("/spec/clusterName").and_then(|name| name.as_str());
    let name = in_spec.filter(|_| *group == GROUP).or(object.label(CLUSTER_LABEL))?;
    Some(CLUSTER.id(object.namespace(), name))
}

/// Its Cluster, if it names one and that is there. A dump without it can still be explained.
pub fn cluster_of(read: &Reader, object: &Object) -> Read<Option<Obj>> {
    cluster_id(object).map_or(Ok(None), |id| read.if_saved(|read| read.get(&id)))
}

/// The object whose pause stops this one: its Cluster, or itself.
pub fn paused_by(read: &Reader, object: &Obj) -> Read<Option<Obj>> {
    let cluster =
        if object.is(&CLUSTER) { Some(object.clone()) } else { cluster_of(read, object)? };
    match cluster {
        Some(cluster) if read.spec::<ClusterSpec>(&cluster)?.paused => Ok(Some(cluster)),
        _ => Ok(object.annotation(PAUSED_ANNOTATION).map(|_| object.clone())),
    }
}

pub fn hooks_on(object: &Object) -> Vec<Hold> {
    let is_hook = |key: &&String| HOOK_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    let keys = object.meta.annotations.keys().filter(|_| object.is(&MACHINE));
    keys.filter(is_hook).cloned().map(Hold::Hook).collect()
}

fn node_name(read: &Reader, machine: &Object) -> Read<Option<String>> {
    read.view(machine, "/status/nodeRef/name")
}

/// The Machine that owns an infrastructure machine: its ID, and itself if it still exists.
pub fn owning_machine(read: &Reader, object: &Object) -> Read<Option<(ObjectId, Option<Obj>)>> {
    let Some(owner) = object.meta.owner_references.iter().find(|owner| owner.kind() == MACHINE)
    else {
        return Ok(None);
    };
    // Providers look it up by name, whatever its UID.
    let id = MACHINE.id(object.namespace(), &owner.name);
    let machine = read.get(&id)?;
    Ok(Some((id, machine)))
}
