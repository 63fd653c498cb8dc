//! Cluster API's cluster label, which every provider sets, in whatever API group.

use super::deleting::Deleting;
use crate::diagnosis::{Cause, Explaining, Origin};
use crate::model::{Obj, Object};
use crate::read::Reader;
use crate::rules::cluster_api::{CLUSTER, CLUSTER_LABEL, ClusterSpec, stranded};
use crate::rules::support::controller;

/// A provider's cluster or control plane goes after the rest of its cluster.
pub fn members(object: &Object, nearby: &Deleting) -> Vec<Obj> {
    let is_whole =
        |it: &Object| ["Cluster", "ControlPlane"].iter().any(|end| it.id.kind.name.ends_with(end));
    let own = object.is(&CLUSTER).then(|| object.name()).or(object.label(CLUSTER_LABEL));
    let Some(cluster) = own.filter(|_| is_whole(object)) else { return Vec::new() };
    let is_part = |it: &&Obj| it.label(CLUSTER_LABEL) == Some(cluster) && !is_whole(it);
    nearby.custom.iter().filter(is_part).cloned().collect()
}

/// A provider does nothing for a Cluster that is paused or gone.
pub fn explains(cx: &mut Explaining) -> bool {
    let object = cx.object;
    let name = object
        .label(CLUSTER_LABEL)
        .filter(|_| !object.id.kind.is_built_in() && !object.is(&CLUSTER));
    let Some(id) = name.map(|name| CLUSTER.id(object.namespace(), name)) else { return false };
    let find = |read: &Reader| {
        let cluster = read.get(&id);
        read.types().get(&CLUSTER)?;
        if read.seems_absent(&id).ok()? {
            let cause = Cause::variant(
                &stranded::RULE,
                "inferred",
                "Its Cluster is gone, which probably stops its provider",
            );
            let cause = stranded::fix(read, &id).into_iter().fold(cause, Cause::fix);
            return Some(
                cause
                    .fact(format!("{id} was not found"))
                    .origin(Origin::Missing(id.clone()))
                    .stalled(),
            );
        }
        let cluster = cluster.ok()??;
        let resume =
            id.kubectl_with("patch", &["--type=merge", "-p", r#"{"spec":{"paused":false}}"#]);
        let cause = controller::paused("its provider", "A paused Cluster", false)
            .origin(Origin::Pause(id.clone()));
        read.spec::<ClusterSpec>(&cluster)
            .ok()?
            .paused
            .then(|| cause.fix_with("Resume it, unless a move or a backup paused it.", resume))
    };
    let Some(found) = cx.read.quietly(find) else { return false };
    cx.revise(|cause| {
        let mut found = found.clone();
        found.error = cause.error;
        Some(found)
    });
    true
}
