//! The agent provider's finalizer on an AgentCluster.

use super::binding::Host;
use super::{AGENT_CLUSTER, is_paused};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, Step, symptoms};
use crate::rules::cluster_api::controllers;
use crate::rules::{Check, controller};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "agent/orphaned-cluster",
    title: "Nothing is left to release the AgentCluster",
    explanation: "The provider is gone. Its finalizer guards nothing unless the AgentCluster is paused: \
        then the provider would first disown the ClusterDeployment, which is meant to survive, so the \
        finalizer comes off only when named.",
    remedies: &[
        (Cost::Manual, "Bring the provider back."),
        (
            Cost::Orphan,
            "Unbind the Agents that earlier forcing left bound, then remove that one finalizer.",
        ),
    ],
    reference: "https://github.com/openshift/cluster-api-provider-agent/blob/master/controllers/agentcluster_controller.go",
};

/// The missing dot is upstream's.
const FINALIZER: &str = "agentclustercapi-provider.agent-install.openshift.io/deprovision";

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&AGENT_CLUSTER, FINALIZER) {
        return Ok(());
    }
    let (read, cluster) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let provider = controllers::AGENT.serving(read, cluster);
    if is_paused(cluster) {
        let note = "Its ClusterDeployment was meant to survive, and is garbage-collected unless it was disowned.";
        exam.at_stake(&hold, [Leftover::new("cleanup", &cluster.id, note)]);
    }
    if !provider.is_gone() {
        exam.report(controller::cause(exam, &hold, &provider));
        return Ok(());
    }
    let cause = controller::with_controller(Cause::new(&RULE, RULE.title), &provider)
        .fact(symptoms::provenance(cluster, &hold))
        .held_by(hold.clone())
        .hopeless()
        .advise(provider.repair());
    if is_paused(cluster) {
        let fact = "No remedy: it is paused, so its ClusterDeployment is meant to survive, and would be collected";
        exam.report(cause.fact(fact).forceable());
        return Ok(());
    }
    let hosts = Host::forgotten_in(read, cluster.namespace()).unwrap_or_default();
    exam.at_stake(&hold, hosts.iter().flat_map(Host::if_forced));
    exam.report(cause.facts(hosts.iter().map(Host::describe)).remedy(
        Cost::Orphan,
        "Unbinds any of this cluster's Agents that are still bound, and removes only the provider's finalizer.",
        hosts.iter().filter_map(Host::unbind).chain([Step::release(cluster, hold)]).collect(),
    ));
    Ok(())
}
