//! A connected spoke's two agents, as the hub sees them.

use anyhow::Result;
use serde_json::json;

use super::Lease;
use super::ocm::{AGENT_LEASE, HELD_ON_SPOKE, LEASE_SECONDS, WORK_FINALIZER};
use crate::api::{Api, condition};
use crate::kinds::{MANAGED_CLUSTER, WORK};

pub async fn reconcile(api: &Api, name: &str) -> Result<()> {
    // The hub withdraws the right to renew the Lease from a cluster that is deleted.
    if api.get(&MANAGED_CLUSTER.named(name)).await?.is_some_and(|it| !it.is_deleting()) {
        Lease { name: AGENT_LEASE.to_owned(), seconds: LEASE_SECONDS }
            .renew(api, name, "agent", "1")
            .await?;
    }
    for work in api.list(&WORK, name).await? {
        if !work.is_deleting() {
            if work.items("/metadata/finalizers").is_empty() {
                let job = json!({"ordinal": 0, "group": "batch", "kind": "Job", "namespace": "agent", "name": "cleanup"});
                let manifests = json!([{"conditions": [], "resourceMeta": job}]);
                api.set_status(&work.at, json!({"resourceStatus": {"manifests": manifests}}))
                    .await?;
                api.patch(&work.at, json!({"metadata": {"finalizers": [WORK_FINALIZER]}})).await?;
            }
        } else if work.annotation(HELD_ON_SPOKE).is_none() {
            api.release(&work, WORK_FINALIZER).await?;
        } else if work.condition("/status/conditions", "Deleting").is_null() {
            let seen =
                condition("Deleting", "True", "WorkDeleting", "ManifestWork is being deleted");
            api.set_status(&work.at, json!({"conditions": [seen]})).await?;
        }
    }
    Ok(())
}
