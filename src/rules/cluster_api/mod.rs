//! Cluster API, in v1beta1 and v1beta2, and its providers.

pub mod agent;
pub mod aws;
pub mod azure;
pub mod cluster;
pub mod controllers;
pub mod core;
pub mod drain;
pub mod etcd_hook;
pub mod groups;
pub mod hook;
pub mod infrastructure;
pub mod machine;
pub mod paused;
pub mod stranded;

use serde::Deserialize;

use crate::cluster::{Kind, Obj, Object, ObjectId, Read, Reader};

const GROUP: &str = "cluster.x-k8s.io";
const INFRASTRUCTURE_GROUP: &str = "infrastructure.cluster.x-k8s.io";
pub static CLUSTER: Kind = Kind::of(GROUP, "Cluster");
pub static MACHINE: Kind = Kind::of(GROUP, "Machine");
static MACHINE_DEPLOYMENT: Kind = Kind::of(GROUP, "MachineDeployment");
static MACHINE_SET: Kind = Kind::of(GROUP, "MachineSet");
static MACHINE_POOL: Kind = Kind::of(GROUP, "MachinePool");
static KUBEADM_CONTROL_PLANE: Kind =
    Kind::of("controlplane.cluster.x-k8s.io", "KubeadmControlPlane");

const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";
const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";
const PAUSED_ANNOTATION: &str = "cluster.x-k8s.io/paused";

const MACHINE_DELETION: &str = "https://github.com/kubernetes-sigs/cluster-api/blob/main/docs/book/src/tasks/automated-machine-management/machine_deletions.md";

/// A reference in either API version's shape.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    api_group: Option<String>,
    api_version: Option<String>,
    kind: String,
    name: String,
    namespace: String,
}

impl Reference {
    /// What it names, or proof that there is nothing. A reference that is not set names nothing.
    pub fn follow(&self, read: &Reader, from: &Object) -> Read<Option<Obj>> {
        let kind = match (&self.api_group, &self.api_version) {
            _ if self.name.is_empty() => return Ok(None),
            (Some(group), _) => Kind::new(group, &self.kind),
            (None, Some(version)) => Kind::from_api_version(version, &self.kind),
            // Read through a CRD with no conversion, which drops the group.
            (None, None) => match read.types().matching(&self.kind).as_slice() {
                [only] => only.kind.clone(),
                _ => {
                    return Err(read.malformed(
                        from,
                        &format!("its reference to a {} names no API group", self.kind),
                    ));
                }
            },
        };
        let namespace = if self.namespace.is_empty() { from.namespace() } else { &self.namespace };
        read.get(&kind.id(namespace, &self.name))
    }
}

/// The Cluster that an object says it belongs to.
pub fn cluster_id(object: &Object) -> Option<ObjectId> {
    let group = &object.id.kind.group;
    if object.is(&CLUSTER) || !(group.ends_with(GROUP) || *group == agent::GROUP) {
        return None;
    }
    let in_spec = object.field("/spec/clusterName").and_then(|name| name.as_str());
    let name = in_spec.filter(|_| *group == GROUP).or(object.label(CLUSTER_LABEL))?;
    Some(CLUSTER.id(object.namespace(), name))
}

/// Its Cluster, if it names one and that is there. A dump without it can still be explained.
pub fn cluster_of(read: &Reader, object: &Object) -> Read<Option<Obj>> {
    match cluster_id(object) {
        Some(id) if read.is_dump() => read.aside(|| read.get(&id)).or(Ok(None)),
        Some(id) => read.get(&id),
        None => Ok(None),
    }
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
