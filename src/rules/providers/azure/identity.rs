//! An AzureClusterIdentity is kept for as long as a cluster needs its credentials.

use super::{AZURE_CLUSTER, IDENTITY};
use crate::diagnosis::{Cause, Cost, Leftover, Premise, Remedy, Rule, RuleContext, Seen, Step};
use crate::evidence;
use crate::model::{Kind, Object};
use crate::read::Read;
use crate::references::Reference;
use crate::rules::cluster_api::INFRASTRUCTURE_GROUP;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&IDENTITY]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "azure/identity-held",
    title: "A cluster's finalizer holds the AzureClusterIdentity",
    explanation: "Each cluster that uses the identity puts a finalizer on it, and removes that as its own \
        last step. Forced early, that cluster can no longer be deleted. If the cluster was forced, \
        nothing will remove it.",
    fixes: &["Delete the clusters that use it."],
    remedies: &[&REMOVE.doc],
    reference: "https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/main/controllers/helpers.go",
};

static REMOVE: Remedy<Seen> =
    Remedy::new(Cost::None, "Remove the finalizer once no cluster names the identity.");

static MANAGED_CONTROL_PLANE: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AzureManagedControlPlane");
/// Followed by a hash of the cluster's name.
const PREFIXES: [&str; 2] = [
    "azurecluster.infrastructure.cluster.x-k8s.io/",
    "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io/",
];

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, identity) = (cx.read, cx.object);
    let mut holds = cx.unclaimed();
    holds.retain(|hold| {
        PREFIXES.iter().any(|prefix| hold.key().starts_with(prefix)) && cx.claim(hold)
    });
    if holds.is_empty() {
        return Ok(());
    }
    let names_it = |user: &Object| {
        let reference: Reference = read.view(user, "/spec/identityRef").unwrap_or_default();
        let namespace =
            if reference.namespace.is_empty() { user.namespace() } else { &reference.namespace };
        IDENTITY.id(namespace, &reference.name) == identity.id
    };
    let managed = read.list(&MANAGED_CONTROL_PLANE.everywhere(), names_it);
    let users = [read.list_complete(&AZURE_CLUSTER.everywhere(), names_it)?, managed?].concat();
    let (leaving, staying): (Vec<_>, Vec<_>) =
        users.iter().cloned().partition(|user| user.is_deleting());
    cx.waits_for("its clusters", leaving);
    for hold in holds {
        let note = "It can no longer be deleted, for lack of credentials.";
        cx.leaves_if_forced(
            &hold,
            users.iter().map(|user| Leftover::new("cluster", &user.id, note)),
        );
        let cause = Cause::new(&RULE)
            .held_by(hold.clone())
            .detail(evidence::field_manager(identity, &hold));
        cx.report(match staying.is_empty() {
            true => cause
                .fact("No cluster that is staying names it")
                .upcoming_if(!users.is_empty())
                .permanent()
                .offer(
                    &REMOVE,
                    Seen::by(read, Premise::state("it has had no user", None)),
                    "Removes the finalizer of a cluster that no longer exists.",
                    vec![Step::release(identity, hold)],
                ),
            false => (cause.facts(
                staying.iter().map(|user| format!("{} uses it, and is not deleting", user.id)),
            ))
            .with_related(staying.iter().map(|user| user.id.clone()))
            .documented_fix(),
        });
    }
    Ok(())
}
