//! The agent provider, which lends bare-metal hosts (Agents) to Machines.

mod binding;
pub mod cluster;
pub mod hook;
mod live;
pub mod machine;

use crate::model::{Kind, Object};
use crate::rules::cluster_api::{AGENT_GROUP as GROUP, PAUSED_ANNOTATION};

static AGENT_MACHINE: Kind = Kind::of(GROUP, "AgentMachine");
static AGENT_CLUSTER: Kind = Kind::of(GROUP, "AgentCluster");

const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine";

const MACHINE_SOURCE: &str = "https://github.com/openshift/cluster-api-provider-agent/blob/master/controllers/agentmachine_controller.go";

/// Unlike Cluster API, this provider goes by the value.
fn is_paused(object: &Object) -> bool {
    object.annotation(PAUSED_ANNOTATION) == Some("true")
}
