//! On a spoke, an AppliedManifestWork waits for the resources that its work applied.

use serde::Deserialize;

use super::APPLIED_WORK;
use super::klusterlet::klusterlets;
use crate::diagnosis::{Hold, RuleContext};
use crate::model::{Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&APPLIED_WORK]), phase: Phase::Waits, rules: &[], run };

const FINALIZER: &str = "cluster.open-cluster-management.io/applied-manifest-work-cleanup";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Applied {
    group: String,
    resource: String,
    namespace: String,
    name: String,
    uid: String,
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, work) = (cx.read, cx.object);
    let mut left = Vec::new();
    for applied in read.view::<Vec<Applied>>(work, "/status/appliedResources")? {
        let resource = read
            .types()
            .iter()
            .find(|it| it.plural == applied.resource && it.kind.group == applied.group);
        let found = resource
            .and_then(|it| read.get(&it.kind.id(&applied.namespace, &applied.name)).ok()?);
        left.extend(found.filter(|it| it.meta.uid == applied.uid && is_only_for(it, work)));
    }
    cx.knows_all_waits_of(Hold::finalizer(FINALIZER));
    cx.waits_for_contents(&text::count(left.len(), "applied resource"), left);
    Ok(())
}

/// The agent neither deletes nor waits for what the work has orphaned, or shares with another work.
fn is_only_for(resource: &Object, work: &Object) -> bool {
    let mut works = resource.meta.owner_references.iter().filter(|it| it.kind() == APPLIED_WORK);
    resource.is_owned_by(work) && works.all(|owner| owner.points_at(work))
}

/// Read on the spoke: the counterparts of the hub's works that pass `is_meant`, by name.
pub fn of(read: &Reader, cluster: &str, is_meant: impl Fn(&str) -> bool) -> Read<Vec<Obj>> {
    // One cluster may have a klusterlet for each of several hubs.
    let others = klusterlets(read, cluster)?.others;
    let is_its = |it: &Object| {
        let text = |pointer| it.field(pointer).and_then(|value| value.as_str()).unwrap_or_default();
        is_meant(text("/spec/manifestWorkName"))
            && !others.iter().any(|other| other.meta.uid == text("/spec/agentID"))
    };
    read.list(&APPLIED_WORK.everywhere(), is_its)
}
