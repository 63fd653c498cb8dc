//! Proves that another cluster is the one that it is called. The wrong one would make everything look gone.

use super::cluster_api::{self, CLUSTER, MACHINE};
use super::hosting::{self, CONTROL_PLANE};
use super::ocm;
use super::support::Sameness;
use crate::model::{Kind, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};

static CLUSTER_VERSION: Kind = Kind::of("config.openshift.io", "ClusterVersion");
const MAX_NODES: usize = 5;

/// The objects here that stand for the cluster of that name, or why there are none.
pub fn prove(read: Reader, name: &str) -> Result<Vec<ObjectId>, String> {
    let claims =
        [Vec::from_iter(ocm::identity::compare(&read, name)), guests(&read, name)].concat();
    let proved = claims.iter().filter(|(_, sameness)| *sameness == Sameness::Same);
    let proved: Vec<_> = proved.flat_map(|(ids, _)| ids.clone()).collect();
    let unread = read.finish().gaps.first().map(|gap| format!(" ({}: {})", gap.what, gap.message));
    let unread = unread.unwrap_or_default();
    match claims.into_iter().map(|(_, sameness)| sameness).max() {
        Some(Sameness::Same) => Ok(proved),
        Some(Sameness::Different(sign)) => {
            Err(format!("that is not {name}, since {sign}; check the context or the dump"))
        }
        Some(Sameness::Unproven(lack)) => Err(format!(
            "nothing proves that it is {name}, since {lack}{unread}; check it, or drop the flag"
        )),
        None => Err(format!(
            "no ManagedCluster, Cluster or HostedCluster called {name} is seen here{unread}; check the name"
        )),
    }
}

/// A hosted cluster has two names: its own, and that of its Cluster.
fn guests(read: &Reader, name: &str) -> Vec<(Vec<ObjectId>, Sameness)> {
    let [clusters, control_planes] = [&CLUSTER, &CONTROL_PLANE]
        .map(|kind| read.list(&kind.everywhere(), |_| true).unwrap_or_default());
    let beside = |all: &[Obj], other: &Obj| {
        all.iter().find(|it| it.namespace() == other.namespace()).cloned()
    };
    let named =
        |all: &[Obj]| all.iter().filter(|it| it.name() == name).cloned().collect::<Vec<_>>();
    let by_cluster =
        named(&clusters).into_iter().map(|it| (beside(&control_planes, &it), Some(it)));
    let by_control_plane =
        named(&control_planes).into_iter().map(|it| (Some(it.clone()), beside(&clusters, &it)));
    let compare = |(control_plane, cluster): (Option<Obj>, Option<Obj>)| {
        let by_id = control_plane.as_ref().map(|it| by_cluster_id(read, name, it));
        let by_node = cluster.as_ref().map(|it| by_nodes(read, name, it));
        let unread = |_| Sameness::Unproven("its identity could not be read".to_owned());
        let signs = by_id.into_iter().chain(by_node).map(|it| it.unwrap_or_else(unread));
        (
            control_plane.into_iter().chain(cluster).map(|it| it.id.clone()).collect(),
            Sameness::of_all(signs),
        )
    };
    by_cluster.chain(by_control_plane).map(compare).collect()
}

fn by_cluster_id(read: &Reader, name: &str, control_plane: &Obj) -> Read<Sameness> {
    let mut here: String = read.view(control_plane, "/spec/clusterID")?;
    if here.is_empty()
        && let Some(hosted) = hosting::hosted_cluster_in(read, control_plane.namespace())?
    {
        here = read.view(&hosted, "/spec/clusterID")?;
    }
    let there = read.on(name, |read| match read.get(&CLUSTER_VERSION.id("", "version"))? {
        Some(version) => read.view::<String>(&version, "/spec/clusterID"),
        None => Ok(String::new()),
    })?;
    Ok(Sameness::of_ids("the cluster ID in its ClusterVersion", &here, &there))
}

fn by_nodes(read: &Reader, name: &str, cluster: &Obj) -> Read<Sameness> {
    let is_its = |it: &Object| {
        cluster_api::cluster_id(it).as_ref() == Some(&cluster.id)
            && it.field("/status/nodeRef/name").is_some()
    };
    let mut machines = read.list(&MACHINE.within(cluster.namespace()), is_its)?;
    machines.sort_by_key(|it| !it.is_deleting());
    let compare = |machine: &Obj| -> Read<Sameness> {
        let id = kinds::NODE.id("", &read.view::<String>(machine, "/status/nodeRef/name")?);
        let Some(node) = read.on(name, |read| read.if_saved(|read| read.get(&id)))? else {
            return Ok(Sameness::Unproven(format!("it has no {id}")));
        };
        let provider_id = |it: &Object| read.view::<String>(it, "/spec/providerID");
        let says = |key: &str, value: &str| {
            node.annotation(&format!("cluster.x-k8s.io/{key}")) == Some(value)
        };
        let is_annotated = says("machine", machine.name())
            && says("cluster-name", cluster.name())
            && says("cluster-namespace", cluster.namespace());
        Ok(
            match Sameness::of_ids(
                &format!("the providerID of {id}"),
                &provider_id(machine)?,
                &provider_id(&node)?,
            ) {
                Sameness::Unproven(_) if is_annotated => Sameness::Same,
                by_provider => by_provider,
            },
        )
    };
    let signs: Vec<_> = machines.iter().take(MAX_NODES).map(compare).collect();
    let none = machines
        .is_empty()
        .then(|| Sameness::Unproven(format!("no Machine of {} has a Node", cluster.id)));
    Ok(Sameness::of_all(signs.into_iter().collect::<Read<Vec<_>>>()?.into_iter().chain(none)))
}
