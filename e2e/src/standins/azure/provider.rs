//! The Azure provider's deletion. It flaps as the real one does: each try first writes `Deleting`.

use std::time::Duration;

use anyhow::{Context, Result};
use http::Method;
use serde_json::{Value, json};

use super::Endpoint;
use super::mock::TENANT;
use crate::PLANTED;
use crate::api::{Api, Object, ago, condition};
use crate::kinds::{AZURE_CLUSTER, AZURE_MACHINE, CLUSTER, EVENT, MACHINE, SECRET};

pub const CLIENT: &str = "provider";
pub const LEASE: &str = "controller-leader-election-capz";
pub const MACHINE_FINALIZER: &str = "azuremachine.infrastructure.cluster.x-k8s.io";
pub const CLUSTER_FINALIZER: &str = "azurecluster.infrastructure.cluster.x-k8s.io";
pub const CREDENTIALS: &str = "azure-credentials";

/// Longer than the pause between tries, so that most reads see no error.
const AZURE_TAKES: Duration = Duration::from_millis(450);

pub async fn reconcile(api: &Api, namespace: &str, azure: &Endpoint) -> Result<()> {
    let cluster = api.list(&AZURE_CLUSTER, namespace).await?.pop().context("no AzureCluster")?;
    api.list(&CLUSTER, namespace).await?.pop().context("no Cluster")?;
    let mut machines = api.list(&AZURE_MACHINE, namespace).await?;
    machines.retain(Object::is_deleting);
    if api.get(&SECRET.at(namespace, CREDENTIALS)).await?.is_none() && !machines.is_empty() {
        let message = format!(
            "failed to configure azure settings and credentials for Identity: Unable to fetch ClientSecret: secrets \"{CREDENTIALS}\" not found"
        );
        return record(api, &cluster, "Error creating the cluster scope", &message).await;
    }
    let group = format!(
        "/subscriptions/{}/resourceGroups/{}",
        cluster.text("/spec/subscriptionID"),
        cluster.text("/spec/resourceGroup")
    );
    futures::future::join_all(
        machines.iter().map(|machine| delete_machine(api, machine, &group, azure)),
    )
    .await;
    if cluster.is_deleting() {
        let error = match delete(azure, &[group]).await? {
            Reply::Deleted => return api.release(&cluster, CLUSTER_FINALIZER).await,
            Reply::Failed(error) => error,
        };
        api.set_status(&cluster.at, json!({"conditions": [condition("NetworkInfrastructureReady", "False", "DeletionFailed", &error)]})).await?;
        record(api, &cluster, "ClusterReconcilerDeleteFailed", &error).await?;
    }
    Ok(())
}

pub fn resources(group: &str, machine: &str) -> Vec<String> {
    let parts = [
        format!("Compute/virtualMachines/{machine}"),
        format!("Compute/disks/{machine}_OSDisk"),
        format!("Network/networkInterfaces/{machine}-nic"),
    ];
    parts.map(|part| format!("{group}/providers/Microsoft.{part}")).into()
}

async fn delete_machine(api: &Api, machine: &Object, group: &str, azure: &Endpoint) -> Result<()> {
    api.must_get(&MACHINE.at(&machine.at.namespace, &machine.at.name)).await?;
    // A failure from before the deletion stays in Ready for good.
    let earlier = machine.condition("/status/conditions", "NetworkInterfacesReady");
    let report = async |reason: &str, message: &str| {
        let own = |name| condition(name, "False", reason, message);
        let conditions = match earlier["message"].as_str() {
            Some(message) => {
                json!([condition("Ready", "False", "Failed", message), earlier, own("VMRunning")])
            }
            None => json!([own("Ready"), own("VMRunning")]),
        };
        api.set_status(&machine.at, json!({"conditions": conditions})).await
    };
    report("Deleting", "virtualmachine deleting").await?;
    tokio::time::sleep(AZURE_TAKES).await;
    let error = match delete(azure, &resources(group, &machine.at.name)).await? {
        Reply::Deleted => return api.release(machine, MACHINE_FINALIZER).await,
        Reply::Failed(error) => error,
    };
    let error =
        format!("failed to delete resource {} (service: virtualmachine): {error}", machine.at.name);
    report("DeletionFailed", &format!("virtualmachine failed to delete. err: {error}")).await?;
    record(api, machine, "Error deleting AzureMachine", &error).await
}

enum Reply {
    /// Any 404 counts as this.
    Deleted,
    /// With the error as the SDK frames it.
    Failed(String),
}

async fn delete(azure: &Endpoint, ids: &[String]) -> Result<Reply> {
    let rule = "-".repeat(80);
    let path = format!("/{TENANT}/oauth2/v2.0/token");
    let (status, body) = azure
        .call(Method::POST, &path, "", format!("client_id={CLIENT}&client_secret={}", PLANTED))
        .await?;
    if !status.is_success() {
        return Ok(Reply::Failed(format!(
            "ClientSecretCredential authentication failed. \nPOST {path}\n{rule}\nRESPONSE {}: {status}\n{rule}\n{body}",
            status.as_u16()
        )));
    }
    let token = serde_json::from_str::<Value>(&body)?["access_token"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    for id in ids {
        let (status, body) = azure.call(Method::DELETE, id, &token, String::new()).await?;
        if !status.is_success() && status != 404 {
            let code = serde_json::from_str::<Value>(&body)?["error"]["code"]
                .as_str()
                .unwrap_or_default()
                .to_owned();
            return Ok(Reply::Failed(format!(
                "DELETE {id}\n{rule}\nRESPONSE {}: {status}\nERROR CODE: {code}\n{rule}\n{body}",
                status.as_u16()
            )));
        }
    }
    Ok(Reply::Deleted)
}

/// One Event for each object, brought up to date, as the recorder combines them.
async fn record(api: &Api, object: &Object, reason: &str, message: &str) -> Result<()> {
    let at = EVENT.at(&object.at.namespace, object.uid());
    let involved = json!({"kind": object.at.kind.name, "namespace": at.namespace, "name": object.at.name, "uid": object.uid()});
    let event = json!({"type": "Warning", "reason": reason, "message": message, "lastTimestamp": ago(0), "involvedObject": involved});
    api.ensure(&at, event.clone()).await?;
    api.patch(&at, event).await
}
