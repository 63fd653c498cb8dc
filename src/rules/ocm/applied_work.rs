//! On a spoke, an AppliedManifestWork waits for the resources that its work applied.

use serde::Deserialize;

use crate::diagnosis::RuleContext;
use crate::model::Kind;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&APPLIED_WORK]), phase: Phase::Waits, rules: &[], run };

static APPLIED_WORK: Kind = Kind::of("work.open-cluster-management.io", "AppliedManifestWork");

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
