//! The agent provider, which lends bare-metal hosts (Agents) to Machines.

mod binding;
pub mod cluster;
pub mod hook;
pub mod machine;

use super::PAUSED_ANNOTATION;
use crate::cluster::{Kind, Object};

pub const GROUP: &str = "capi-provider.agent-install.openshift.io";
static AGENT_MACHINE: Kind = Kind::of(GROUP, "AgentMachine");
static AGENT_CLUSTER: Kind = Kind::of(GROUP, "AgentCluster");

const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine";

const MACHINE_SOURCE: &str = "https://github.com/openshift/cluster-api-provider-agent/blob/master/controllers/agentmachine_controller.go";

/// Unlike Cluster API, this provider goes by the value.
fn is_paused(object: &Object) -> bool {
    object.annotation(PAUSED_ANNOTATION) == Some("true")
}
