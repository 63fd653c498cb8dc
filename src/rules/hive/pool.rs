//! Claims and pools wait for their ClusterDeployments.

use serde::Deserialize;

use super::{CLUSTER_DEPLOYMENT, GROUP, controllers};
use crate::cluster::{Kind, Obj, Read};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule};
use crate::rules::Check;
use crate::rules::controller::Guard;
use crate::text;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hive/pool-claimed",
    title: "Clusters of the pool are still claimed",
    explanation: "A pool deletes only its unclaimed clusters, but waits for all of them.",
    remedies: &[(Cost::Manual, "Delete each ClusterClaim once its holder has finished.")],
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

fn run(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    let (finalizer, note) = if exam.claim_on(&CLAIM, CLAIM_FINALIZER) {
        let name: String = read.view(object, "/spec/namespace")?;
        if !name.is_empty() {
            exam.waits_for(
                "its ClusterDeployment",
                read.get(&CLUSTER_DEPLOYMENT.id(&name, &name))?,
            );
        }
        (CLAIM_FINALIZER, "The Role and RoleBinding that gave access to its cluster may stay.")
    } else if exam.claim_on(&POOL, POOL_FINALIZER) {
        wait_for_members(exam)?;
        (POOL_FINALIZER, "Nothing of the pool's own stays.")
    } else {
        return Ok(());
    };
    let leftovers = vec![Leftover::new("cleanup", &object.id, note)];
    Guard { hold: Hold::finalizer(finalizer), controller: &controllers(read), leftovers }
        .explain(exam);
    Ok(())
}

fn wait_for_members(exam: &mut Exam) -> Read<()> {
    let (read, pool) = (exam.read, exam.object);
    let reference = |member: &crate::cluster::Object| {
        read.view::<PoolReference>(member, "/spec/clusterPoolRef").unwrap_or_default()
    };
    let members = read.select(&CLUSTER_DEPLOYMENT.everywhere(), |member| {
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
        let cause = Cause::new(&RULE, RULE.title)
            .fact(format!("{} is held by {claim}", member.id))
            .hopeless();
        exam.report(
            cause.repair_with(RULE.remedies[0].1, claim.kubectl("delete")).blaming([claim]),
        );
    }
    exam.waits_for(&text::count(members.len(), "ClusterDeployment"), members);
    Ok(())
}
