//! The agent provider's finalizer on an AgentCluster.

use super::binding::Host;
use super::{AGENT_CLUSTER, is_paused};
use crate::controller::Gone;
use crate::diagnosis::{Cause, Cost, Leftover, Remedy, Rule, RuleContext, Step};
use crate::evidence;
use crate::read::Read;
use crate::rules::cluster_api::controllers;
use crate::rules::support::{Check, Kinds, Phase, controller};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&AGENT_CLUSTER]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "agent/orphaned-cluster",
    title: "Nothing is left to release the AgentCluster",
    explanation: "The provider is gone. Its finalizer guards nothing unless the AgentCluster is paused: \
        then the provider would first disown the ClusterDeployment, which is meant to survive, so the \
        finalizer comes off only when named.",
    fixes: &["Bring the provider back."],
    remedies: &[&RELEASE.doc],
    reference: "https://github.com/openshift/cluster-api-provider-agent/blob/master/controllers/agentcluster_controller.go",
};

static RELEASE: Remedy<Gone> = Remedy::new(
    Cost::Orphan,
    "Unbind the Agents that earlier forcing left bound, then remove that one finalizer.",
);

/// The missing dot is upstream's.
const FINALIZER: &str = "agentclustercapi-provider.agent-install.openshift.io/deprovision";

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, cluster) = (cx.read, cx.object);
    let provider = controllers::AGENT.serving(read, cluster);
    if is_paused(cluster) {
        let note = "Its ClusterDeployment was meant to survive, and is garbage-collected unless it was disowned.";
        cx.leaves_if_forced(&hold, [Leftover::new("cleanup", &cluster.id, note)]);
    }
    if !provider.is_gone() {
        cx.report(controller::cause(cx, &hold, &provider));
        return Ok(());
    }
    let cause = controller::with_controller(Cause::new(&RULE), &provider)
        .detail(evidence::field_manager(cluster, &hold))
        .held_by(hold.clone())
        .permanent()
        .advise(provider.fix());
    if is_paused(cluster) {
        let fact = "No remedy: it is paused, so its ClusterDeployment is meant to survive, and would be collected";
        cx.report(cause.fact(fact).stalled());
        return Ok(());
    }
    let hosts = Host::forgotten_in(read, cluster.namespace()).unwrap_or_default();
    cx.leaves_if_forced(&hold, hosts.iter().flat_map(Host::if_forced));
    cx.report(cause.facts(hosts.iter().map(Host::describe)).offer(&RELEASE, provider.gone(),
        "Unbinds any of this cluster's Agents that are still bound, and removes only the provider's finalizer.",
        hosts.iter().filter_map(Host::unbind).chain([Step::release(cluster, hold)]).collect(),
    ));
    Ok(())
}
