//! What a new cluster holds, so that one scenario after another can have it to itself.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Cluster;
use crate::api::{Api, Object, eventually};
use crate::kinds::{
    API_SERVICE, ATTRIBUTES_CLASS, CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CONFIG_MAP, CRD, CUSTOM,
    Kind, MUTATING, NAMESPACE, NODE, POD, POLICY, POLICY_BINDING, PV, PVC, RESOURCE_CLAIM, Ref,
    SECRET, SERVICE_CIDR, VALIDATING,
};

/// A new cluster is quicker than a longer wait.
const LIMIT: Duration = Duration::from_secs(30);

/// These are the built-in kinds that scenarios make outside a namespace, or hold with a finalizer.
/// What can refuse a write comes first.
static BUILT_IN: &[&Kind] = &[
    &VALIDATING,
    &MUTATING,
    &POLICY_BINDING,
    &POLICY,
    &API_SERVICE,
    &NAMESPACE,
    &CLUSTER_ROLE_BINDING,
    &CLUSTER_ROLE,
    &NODE,
    &PV,
    &ATTRIBUTES_CLASS,
    &SERVICE_CIDR,
    &POD,
    &PVC,
    &RESOURCE_CLAIM,
    &CONFIG_MAP,
    &SECRET,
];

pub struct Baseline {
    objects: Vec<Ref>,
    crds: Vec<(String, Value)>,
}

impl Baseline {
    pub async fn take(cluster: &Cluster) -> Result<Self> {
        let objects = list(&cluster.api).await?.into_iter().map(|it| it.at).collect();
        Ok(Self { objects, crds: crds(&cluster.api).await? })
    }

    /// Removes what a scenario has made. After an error the cluster is not fit for another.
    pub async fn restore(&self, cluster: &Cluster) -> Result<()> {
        let api = &cluster.api;
        // The controller manager is slow to find a restarted server, and to follow a changed type.
        ensure!(
            !cluster.janitor.borrow().has_restarted_a_program(),
            "its API server was restarted"
        );
        ensure!(crds(api).await? == self.crds, "a CRD was changed");
        let restore = async {
            let mut made = list(api).await?;
            made.retain(|it| self.is_new(&it.at));
            for object in &made {
                api.delete(&object.at).await?;
                if !object.items("/metadata/finalizers").is_empty() {
                    api.patch(&object.at, json!({"metadata": {"finalizers": null}})).await?;
                }
            }
            eventually("its namespaces are gone", async || {
                Ok(!api.list(&NAMESPACE, "").await?.iter().any(Object::is_deleting))
            })
            .await
        };
        tokio::time::timeout(LIMIT, restore).await.context("a namespace is slow to go")?
    }

    /// Kubernetes goes on filling its own namespaces after the cluster is ready.
    fn is_new(&self, at: &Ref) -> bool {
        !self.objects.contains(at)
            && !at.namespace.starts_with("kube-")
            && at.name != "kube-root-ca.crt"
    }
}

async fn list(api: &Api) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    for kind in BUILT_IN.iter().chain(CUSTOM) {
        objects.extend(api.list(kind, "").await?);
    }
    Ok(objects)
}

async fn crds(api: &Api) -> Result<Vec<(String, Value)>> {
    let version = |crd: Object| (crd.uid().to_owned(), crd.json["metadata"]["generation"].clone());
    Ok(api.list(&CRD, "").await?.into_iter().map(version).collect())
}
