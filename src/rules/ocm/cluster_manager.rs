//! A deleted ClusterManager deletes four CRDs in turn, and so waits for every object of each.

use super::{ADD_ON, MANAGED_CLUSTER, REPLICA_SET, WORK};
use crate::diagnosis::RuleContext;
use crate::model::Kind;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&CLUSTER_MANAGER]), phase: Phase::Waits, rules: &[], run };

static CLUSTER_MANAGER: Kind = Kind::of("operator.open-cluster-management.io", "ClusterManager");

fn run(cx: &mut RuleContext) -> Read<()> {
    if cx.object.has_finalizer("operator.open-cluster-management.io/cluster-manager-cleanup") {
        for kind in [&ADD_ON, &WORK, &MANAGED_CLUSTER, &REPLICA_SET] {
            let left = cx.read.list(&kind.everywhere(), |_| true).unwrap_or_default();
            cx.then_waits_for(&text::count(left.len(), &kind.name), left);
        }
    }
    Ok(())
}
