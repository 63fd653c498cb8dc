//! The agent provider, with assisted-service's part in reclaiming a host.

use anyhow::Result;
use serde_json::json;

use crate::api::{Api, Object};
use crate::kinds::{AGENT, AGENT_CLUSTER, AGENT_MACHINE, MACHINE, ROLE_BINDING, Ref};

pub const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine";
pub const MACHINE_FINALIZER: &str = "agentmachine.agent-install.openshift.io/deprovision";
pub const CLUSTER_FINALIZER: &str =
    "agentclustercapi-provider.agent-install.openshift.io/deprovision";
pub const LEASE: &str = "7605f49b.agent-install.openshift.io";

/// Without this it is denied the Agents, and fails on every pass.
pub fn rights(pool: &str, control_plane: &str) -> Ref {
    ROLE_BINDING.at(pool, &format!("cluster-api-agent-{control_plane}"))
}

pub async fn reconcile(api: &Api, namespace: &str) -> Result<()> {
    for cluster in api.list(&AGENT_CLUSTER, namespace).await?.iter().filter(|it| it.is_deleting()) {
        api.release(cluster, CLUSTER_FINALIZER).await?;
    }
    for agent_machine in api.list(&AGENT_MACHINE, namespace).await? {
        let owner = MACHINE.at(namespace, agent_machine.text("/metadata/ownerReferences/0/name"));
        match api.get(&owner).await? {
            None if agent_machine.is_deleting() => {
                api.release(&agent_machine, MACHINE_FINALIZER).await?
            }
            // At no other time does it act, which is why removing its hook makes a deadlock.
            Some(machine)
                if machine.deleting_condition()["reason"] == "WaitingForPreTerminateHook" =>
            {
                reclaim(api, &agent_machine, &machine).await?;
            }
            _ => {}
        }
    }
    Ok(())
}

async fn reclaim(api: &Api, agent_machine: &Object, machine: &Object) -> Result<()> {
    let at = AGENT.at(
        agent_machine.text("/status/agentRef/namespace"),
        agent_machine.text("/status/agentRef/name"),
    );
    api.must_get(&rights(&at.namespace, &machine.at.namespace)).await?;
    if let Some(agent) = api.get(&at).await? {
        if agent.label("agentMachineRef").is_some() {
            let unbound = json!({
                "metadata": {"labels": {"agentMachineRef": null}, "annotations": {"agentMachineRefNamespace": null}},
                "spec": {
                    "clusterDeploymentName": null, "machineConfigPool": null,
                    "ignitionEndpointTokenReference": null, "ignitionEndpointHTTPHeaders": null,
                },
            });
            api.patch(&at, unbound).await?;
            return api.set_status(&at, json!({"debugInfo": {"state": "reclaiming"}})).await;
        }
        if !agent.text("/status/debugInfo/state").ends_with("-unbound") {
            return Ok(());
        }
    }
    api.annotate(&machine.at, HOOK, None).await?;
    api.release(agent_machine, MACHINE_FINALIZER).await
}
