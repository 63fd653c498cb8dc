//! The Azure provider's deletion. It flaps as the real one does: each try first writes `Deleting`.

use std::time::Duration;

use anyhow::{Context, Result};
use http::Method;
use serde_json::{Value, json};

use super::Endpoint;
use super::mock::TENANT;
use crate::PLANTED;
use crate::api::{Api, Object, condition};
use crate::kinds::{
    AZURE_CLUSTER, AZURE_IDENTITY, AZURE_MACHINE, CLUSTER, CLUSTER_LABEL, MACHINE, SECRET,
};
use crate::standins::memory::Memory;

pub const CLIENT: &str = "provider";
pub const LEASE: &str = "controller-leader-election-capz";
pub const MACHINE_FINALIZER: &str = "azuremachine.infrastructure.cluster.x-k8s.io";
pub const CLUSTER_FINALIZER: &str = "azurecluster.infrastructure.cluster.x-k8s.io";

/// Longer than the pause between tries, so that most reads see no error.
const AZURE_TAKES: Duration = Duration::from_millis(450);

pub(in crate::standins) async fn reconcile(
    api: &Api,
    namespace: &str,
    azure: &Endpoint,
    memory: &Memory,
) -> Result<()> {
    let mut objects = api.list(&AZURE_MACHINE, namespace).await?;
    let clusters = api.list(&AZURE_CLUSTER, namespace).await?;
    objects.extend(clusters.iter().cloned());
    let due = objects.iter().filter(|object| object.is_deleting() && memory.is_due(object));
    let tries = due.map(async |object| {
        let is_its = |cluster: &&Object| cluster.label(CLUSTER_LABEL) == object.label(CLUSTER_LABEL);
        let cluster = clusters.iter().find(is_its).context("no AzureCluster")?;
        let Some(scope) = Scope::of(api, cluster, azure, memory).await? else {
            let error = format!(
                "failed to configure azure settings and credentials for Identity: Unable to fetch ClientSecret: secrets \"{}\" not found",
                credentials(&cluster.at.name)
            );
            memory.back_off(object);
            memory.log_error(object, &error);
            return memory.warn(api, cluster, "Error creating the cluster scope", &error).await;
        };
        memory.forget(object);
        match object.at == cluster.at {
            true => scope.delete_cluster(cluster).await,
            false => scope.delete_machine(object).await,
        }
    });
    futures::future::join_all(tries).await.into_iter().collect()
}

/// Returns the name of the Secret for the AzureCluster of this name.
pub fn credentials(cluster: &str) -> String {
    format!("{cluster}-credentials")
}

pub fn resources(group: &str, machine: &str) -> Vec<String> {
    let parts = [
        format!("Compute/virtualMachines/{machine}"),
        format!("Compute/disks/{machine}_OSDisk"),
        format!("Network/networkInterfaces/{machine}-nic"),
    ];
    parts.map(|part| format!("{group}/providers/Microsoft.{part}")).into()
}

/// This is what the provider needs to act for one cluster.
struct Scope<'a> {
    api: &'a Api,
    azure: &'a Endpoint,
    memory: &'a Memory,
    client: String,
    group: String,
}

impl<'a> Scope<'a> {
    /// Returns `None` if the identity's Secret is missing.
    async fn of(
        api: &'a Api,
        cluster: &Object,
        azure: &'a Endpoint,
        memory: &'a Memory,
    ) -> Result<Option<Self>> {
        let namespace = &cluster.at.namespace;
        api.must_get(&CLUSTER.at(namespace, cluster.label(CLUSTER_LABEL).unwrap_or_default()))
            .await?;
        let identity = AZURE_IDENTITY.at(namespace, cluster.text("/spec/identityRef/name"));
        let identity = api.must_get(&identity).await?;
        let secret =
            api.get(&SECRET.at(namespace, identity.text("/spec/clientSecret/name"))).await?;
        let group = format!(
            "/subscriptions/{}/resourceGroups/{}",
            cluster.text("/spec/subscriptionID"),
            cluster.text("/spec/resourceGroup")
        );
        let client = identity.text("/spec/clientID").to_owned();
        Ok(secret.map(|_| Self { api, azure, memory, client, group }))
    }

    async fn delete_cluster(&self, cluster: &Object) -> Result<()> {
        if cluster.items("/metadata/finalizers").is_empty() {
            return Ok(());
        }
        let error =
            match delete(self.azure, &self.client, std::slice::from_ref(&self.group)).await? {
                Reply::Deleted => return self.api.release(cluster, CLUSTER_FINALIZER).await,
                Reply::Failed(error) => error,
            };
        let failed = condition("NetworkInfrastructureReady", "False", "DeletionFailed", &error);
        self.api.set_status(&cluster.at, json!({"conditions": [failed]})).await?;
        self.memory.log_error(cluster, &error);
        self.memory.warn(self.api, cluster, "ClusterReconcilerDeleteFailed", &error).await
    }

    /// Its own write of a failure starts the next try at once, so there is no back-off.
    async fn delete_machine(&self, machine: &Object) -> Result<()> {
        let (api, name) = (self.api, &machine.at.name);
        api.must_get(&MACHINE.at(&machine.at.namespace, name)).await?;
        // A failure from before the deletion stays in Ready for good.
        let earlier = machine.condition("/status/conditions", "NetworkInterfacesReady");
        let report = async |reason: &str, message: &str, operation: Option<Value>| {
            let own = |name| condition(name, "False", reason, message);
            let conditions = match earlier["message"].as_str() {
                Some(message) => {
                    json!([
                        condition("Ready", "False", "Failed", message),
                        earlier,
                        own("VMRunning")
                    ])
                }
                None => json!([own("Ready"), own("VMRunning")]),
            };
            let operations = operation.map(|it| [it]);
            let status =
                json!({"conditions": conditions, "longRunningOperationStates": operations});
            api.set_status(&machine.at, status).await
        };
        match machine.condition("/status/conditions", "VMRunning")["reason"].as_str() {
            Some("Deleted") => return api.release(machine, MACHINE_FINALIZER).await,
            Some("Deleting") => {}
            _ => report("Deleting", "virtualmachine deleting", None).await?,
        }
        tokio::time::sleep(AZURE_TAKES).await;
        let error = match delete(self.azure, &self.client, &resources(&self.group, name)).await? {
            Reply::Deleted if machine.items("/status/longRunningOperationStates").is_empty() => {
                let accepted = json!({"type": "DELETE", "serviceName": "virtualmachine", "name": name, "data": "e30="});
                return report("Deleting", "virtualmachine deleting", Some(accepted)).await;
            }
            Reply::Deleted => {
                return report("Deleted", "virtualmachine successfully deleted", None).await;
            }
            Reply::Failed(error) => error,
        };
        let error = format!("failed to delete resource {name} (service: virtualmachine): {error}");
        report("DeletionFailed", &format!("virtualmachine failed to delete. err: {error}"), None)
            .await?;
        self.memory.log_error(machine, &error);
        self.memory.warn(api, machine, "Error deleting AzureMachine", &error).await
    }
}

enum Reply {
    /// Any 404 counts as this.
    Deleted,
    /// With the error as the SDK frames it.
    Failed(String),
}

async fn delete(azure: &Endpoint, client: &str, ids: &[String]) -> Result<Reply> {
    let rule = "-".repeat(80);
    let path = format!("/{TENANT}/oauth2/v2.0/token");
    let (status, body) = azure
        .call(Method::POST, &path, "", format!("client_id={client}&client_secret={}", PLANTED))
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
