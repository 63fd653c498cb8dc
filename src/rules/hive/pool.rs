//! Claims and pools wait for their ClusterDeployments.

use serde::Deserialize;

use super::{CLUSTER_DEPLOYMENT, GROUP, controllers};
use crate::diagnosis::{Cause, Leftover, Rule, RuleContext};
use crate::model::{Kind, Obj, Object};
use crate::read::Read;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&CLAIM, &POOL]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hive/pool-claimed",
    title: "Clusters of the pool are still claimed",
    explanation: "A pool deletes only its unclaimed clusters, but waits for all of them.",
    fixes: &["Delete each ClusterClaim once its holder has finished."],
    remedies: &[],
    reference: "https://github.com/openshift/hive/blob/master/docs/clusterpools.md",
};

static CLAIM: Kind = Kind::of(GROUP, "ClusterClaim");
static POOL: Kind = Kind::of(GROUP, "ClusterPool");
const CLAIM_FINALIZER: &str = "hive.openshift.io/claim";
const POOL_FINALIZER: &str = "hive.openshift.io/clusters";
const RELEASED: &str = "hive.openshift.io/remove-cluster-from-pool";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PoolReference {
    namespace: String,
    pool_name: String,
    claim_name: String,
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let finalizer = if object.is(&CLAIM) { CLAIM_FINALIZER } else { POOL_FINALIZER };
    let Some(hold) = cx.claim_finalizer(finalizer) else { return Ok(()) };
    let note = if object.is(&CLAIM) {
        let name: String = read.view(object, "/spec/namespace")?;
        if !name.is_empty() {
            cx.waits_for("its ClusterDeployment", read.get(&CLUSTER_DEPLOYMENT.id(&name, &name))?);
        }
        "The Role and RoleBinding that gave access to its cluster may stay."
    } else {
        wait_for_members(cx)?;
        "Nothing of the pool's own stays."
    };
    let leftovers = vec![Leftover::new("cleanup", &object.id, note)];
    OwnedFinalizer { hold, controller: &controllers(read, cx.object), leftovers }.explain(cx);
    Ok(())
}

fn wait_for_members(cx: &mut RuleContext) -> Read<()> {
    let (read, pool) = (cx.read, cx.object);
    let reference = |member: &Object| {
        read.view::<PoolReference>(member, "/spec/clusterPoolRef").unwrap_or_default()
    };
    let members = read.list_complete(&CLUSTER_DEPLOYMENT.everywhere(), |member| {
        let PoolReference { namespace, pool_name, .. } = reference(member);
        POOL.id(&namespace, &pool_name) == pool.id
    })?;
    let is_kept = |member: &&Obj| {
        !member.is_deleting()
            && !super::is_set(member, RELEASED)
            && !reference(member).claim_name.is_empty()
    };
    for member in members.iter().filter(is_kept) {
        let claim = CLAIM.id(pool.namespace(), &reference(member).claim_name);
        let cause = Cause::new(&RULE).fact(format!("{} is held by {claim}", member.id)).permanent();
        cx.report(
            cause
                .fix_with(RULE.fix(), claim.kubectl("delete"))
                .destroying("the claimed cluster")
                .with_related([claim]),
        );
    }
    cx.waits_for(&text::count(members.len(), "ClusterDeployment"), members);
    Ok(())
}
