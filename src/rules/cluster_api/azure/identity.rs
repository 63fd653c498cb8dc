//! An AzureClusterIdentity is kept for as long as a cluster needs its credentials.

use super::{AZURE_CLUSTER, IDENTITY};
use crate::cluster::{Kind, Object, Read};
use crate::diagnosis::{Cause, Cost, Exam, Leftover, Rule, Step, symptoms};
use crate::rules::Check;
use crate::rules::cluster_api::{INFRASTRUCTURE_GROUP, Reference};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "azure/identity-held",
    title: "A cluster's finalizer holds the AzureClusterIdentity",
    explanation: "Each cluster that uses the identity puts a finalizer on it, and removes that as its own \
        last step. Forced early, that cluster can no longer be deleted. If the cluster was forced, \
        nothing will remove it.",
    remedies: &[
        (Cost::Manual, "Delete the clusters that use it."),
        (Cost::None, "Remove the finalizer once no cluster names the identity."),
    ],
    reference: "https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/main/controllers/helpers.go",
};

static MANAGED_CONTROL_PLANE: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AzureManagedControlPlane");
/// Followed by a hash of the cluster's name.
const PREFIXES: [&str; 2] = [
    "azurecluster.infrastructure.cluster.x-k8s.io/",
    "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io/",
];

fn run(exam: &mut Exam) -> Read<()> {
    let (read, identity) = (exam.read, exam.object);
    let mut holds = if identity.is(&IDENTITY) { exam.unclaimed() } else { Vec::new() };
    holds.retain(|hold| {
        PREFIXES.iter().any(|prefix| hold.key().starts_with(prefix)) && exam.claim(hold)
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
    let managed = read.seen(&MANAGED_CONTROL_PLANE.everywhere(), names_it);
    let users = [read.select(&AZURE_CLUSTER.everywhere(), names_it)?, managed?].concat();
    let (leaving, staying): (Vec<_>, Vec<_>) =
        users.iter().cloned().partition(|user| user.is_deleting());
    exam.waits_for("its clusters", leaving);
    for hold in holds {
        let note = "It can no longer be deleted, for lack of credentials.";
        exam.at_stake(&hold, users.iter().map(|user| Leftover::new("cluster", &user.id, note)));
        let cause = Cause::new(&RULE, RULE.title)
            .held_by(hold.clone())
            .fact(symptoms::provenance(identity, &hold));
        exam.report(match staying.is_empty() {
            true => cause
                .fact("No cluster that is staying names it")
                .upcoming_if(!users.is_empty())
                .hopeless()
                .remedy(
                    Cost::None,
                    "Removes the finalizer of a cluster that no longer exists.",
                    vec![Step::release(identity, hold)],
                ),
            false => (cause.facts(
                staying.iter().map(|user| format!("{} uses it, and is not deleting", user.id)),
            ))
            .blaming(staying.iter().map(|user| user.id.clone()))
            .repair(RULE.remedies[0].1),
        });
    }
    Ok(())
}
