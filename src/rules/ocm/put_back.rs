//! What a Placement put on a cluster comes back for as long as it selects that cluster.

use super::work::{self, WorkOrigin};
use super::{ADD_ON, DRAIN_PROPOSAL, MANAGED_CLUSTER, REPLICA_SET, WORK, placement};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::model::Obj;
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&ADD_ON, &WORK]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "ocm/put-back",
    title: "A Placement still selects the cluster, so it will be put back",
    explanation: "An add-on that is installed by Placement, or a work of a ManifestWorkReplicaSet, is made again as \
                  soon as it has gone. A Placement that tolerates `unreachable` does so for a silent spoke too.",
    fixes: &["Change the Placement, so that it no longer selects the cluster."],
    remedies: &[],
    reference: DRAIN_PROPOSAL,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let object = cx.object;
    if object.is_deleting() || cx.would_delete_object(&object.id) {
        cx.report_isolated(|read| put_back(read, object));
    }
    Ok(())
}

fn put_back(read: &Reader, object: &Obj) -> Read<Option<Cause>> {
    let stays = |id| Ok(read.if_saved(|read| read.get(&id))?.is_some_and(|it| !it.is_deleting()));
    let has_a_maker = match work::origin(object) {
        WorkOrigin::Placed { namespace, set, .. } => stays(REPLICA_SET.id(namespace, set))?,
        _ => object.is(&ADD_ON),
    };
    if !has_a_maker || !stays(MANAGED_CLUSTER.id("", object.namespace()))? {
        return Ok(None);
    }
    for placement in read.if_saved(|read| placement::behind(read, object))?.unwrap_or_default() {
        if placement::selects(read, &placement.id, object.namespace())? == Some(true) {
            let summary =
                format!("{} still selects the cluster, so it will be put back", placement.id);
            let cause = Cause::variant(&RULE, "", summary)
                .origin(&placement.id)
                .with_related([placement.id.clone()]);
            return Ok(Some(cause.fix_with(RULE.fix(), placement.id.kubectl("edit")).recreates()));
        }
    }
    Ok(None)
}
