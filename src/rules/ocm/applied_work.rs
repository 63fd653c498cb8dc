//! On a spoke, an AppliedManifestWork waits for the resources that its work applied.

use serde::Deserialize;

use super::APPLIED_WORK;
use super::klusterlet::klusterlets;
use crate::diagnosis::RuleContext;
use crate::model::{Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&APPLIED_WORK]), phase: Phase::Waits, rules: &[], run };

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
        // What the work orphans stays without being deleted, and is not waited for.
        left.extend(
            found.filter(|it| {
                it.meta.uid == applied.uid && (it.is_deleting() || it.is_owned_by(work))
            }),
        );
    }
    cx.waits_for_contents(&text::count(left.len(), "applied resource"), left);
    Ok(())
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
