//! Hive's controllers, as far as deletion goes. An uninstall ends only when a scenario ends its Pod.

use anyhow::Result;
use serde_json::json;

use super::Workload;
use crate::api::{Api, Object, condition};
use crate::kinds::{
    CLUSTER_CLAIM, CLUSTER_DEPLOYMENT, CLUSTER_POOL, DEPROVISION, DNS_ZONE, HIVE_CONFIG, JOB,
    SECRET,
};

pub const FINALIZER: &str = "hive.openshift.io/deprovision";
pub const LINK_FINALIZER: &str = "hive.openshift.io/aws-private-link";
pub const ZONE_FINALIZER: &str = "hive.openshift.io/dnszone";
pub const CLAIM_FINALIZER: &str = "hive.openshift.io/claim";
pub const POOL_FINALIZER: &str = "hive.openshift.io/clusters";
pub const ABANDON: &str = "hive.openshift.io/abandon-deprovision";
pub const CREDENTIALS: &str = "aws-credentials";

/// On the Secret, it makes the test of those keys fail.
pub const REFUSED: &str = "e2e.example.com/refused";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Released,
    /// With the unmerged proposal, where it is the annotation that makes it let go.
    Proposed,
}

pub fn workload() -> Workload {
    let labels = json!({"hive.openshift.io/component": "hive-controllers"});
    Workload { name: "hive-controllers", labels, lease: Some(("hive-controllers-leader", 120)) }
}

pub async fn reconcile(api: &Api, namespace: &str, build: Build) -> Result<()> {
    let has_credentials = api
        .get(&SECRET.at(namespace, CREDENTIALS))
        .await?
        .is_some_and(|it| it.annotation(REFUSED).is_none());
    for zone in api.list(&DNS_ZONE, namespace).await?.iter().filter(|it| it.is_deleting()) {
        match has_credentials {
            true => api.release(zone, ZONE_FINALIZER).await?,
            false => {
                report(
                    api,
                    zone,
                    "DNSError",
                    "ActuatorNotInitialized",
                    &format!("error instantiating actuator: Secret \"{CREDENTIALS}\" not found"),
                )
                .await?
            }
        }
    }
    // Before their members, so that one made in between is not missed.
    let (claims, pools) =
        (api.list(&CLUSTER_CLAIM, namespace).await?, api.list(&CLUSTER_POOL, namespace).await?);
    let deployments = api.list(&CLUSTER_DEPLOYMENT, namespace).await?;
    for deployment in deployments.iter().filter(|it| it.is_deleting() && !is_left_alone(it)) {
        delete_deployment(api, deployment, build, has_credentials).await?;
    }
    for claim in claims.iter().filter(|it| it.is_deleting()) {
        let claimed = deployments.iter().filter(|it| it.at.name == claim.text("/spec/namespace"));
        if !api.delete_all(claimed.cloned()).await? {
            api.release(claim, CLAIM_FINALIZER).await?;
        }
    }
    for pool in pools.iter().filter(|it| it.is_deleting()) {
        if !deployments.iter().any(|it| it.text("/spec/clusterPoolRef/poolName") == pool.at.name) {
            api.release(pool, POOL_FINALIZER).await?;
        }
    }
    Ok(())
}

fn is_left_alone(deployment: &Object) -> bool {
    let is_true = |name: &str| {
        matches!(
            deployment.annotation(&format!("hive.openshift.io/{name}")),
            Some("1" | "t" | "T" | "true" | "True" | "TRUE")
        )
    };
    let is_moving = deployment
        .annotation("hive.openshift.io/relocate")
        .is_some_and(|it| !it.ends_with("/complete"));
    is_true("reconcile-pause") || is_true("protected-delete") || is_moving
}

async fn report(api: &Api, object: &Object, name: &str, reason: &str, message: &str) -> Result<()> {
    if object.condition("/status/conditions", name)["status"] == "True" {
        return Ok(());
    }
    api.set_status(&object.at, json!({"conditions": [condition(name, "True", reason, message)]}))
        .await
}

async fn delete_deployment(
    api: &Api,
    deployment: &Object,
    build: Build,
    has_credentials: bool,
) -> Result<()> {
    let at = &deployment.at;
    let is_preserved = deployment.json["spec"]["preserveOnDelete"] == true;
    if deployment.items("/metadata/finalizers").iter().any(|it| it == LINK_FINALIZER) {
        if is_preserved {
            return api.release(deployment, LINK_FINALIZER).await;
        }
        report(
            api,
            deployment,
            "AWSPrivateLinkFailed",
            "CleanupForDeprovisionFailed",
            "could not delete the endpoint: api error UnauthorizedOperation",
        )
        .await?;
    }
    let zone_is_left = api
        .delete_all(api.get(&DNS_ZONE.at(&at.namespace, &format!("{}-zone", at.name))).await?)
        .await?;
    let deprovision = api.get(&DEPROVISION.at(&at.namespace, &at.name)).await?;
    let gives_up = if build == Build::Proposed {
        deployment.annotation(ABANDON) == Some("true")
    } else {
        is_preserved
    };
    if gives_up || deprovision.as_ref().is_some_and(|it| it.json["status"]["completed"] == true) {
        return if zone_is_left { Ok(()) } else { api.release(deployment, FINALIZER).await };
    }
    match deprovision {
        Some(deprovision) => start_uninstall(api, &deprovision, has_credentials).await,
        // With no condition and no Event.
        None if deployment
            .json
            .pointer("/spec/clusterMetadata/platform/aws/hostedZoneRole")
            .is_none() =>
        {
            Ok(())
        }
        None => {
            let spec = json!({"infraID": deployment.text("/spec/clusterMetadata/infraID")});
            api.create(
                &DEPROVISION.at(&at.namespace, &at.name),
                json!({"metadata": {"ownerReferences": deployment.as_owner()}, "spec": spec}),
            )
            .await
            .map(drop)
        }
    }
}

async fn start_uninstall(api: &Api, deprovision: &Object, has_credentials: bool) -> Result<()> {
    let at = &deprovision.at;
    let job = JOB.at(&at.namespace, &format!("{}-uninstall", at.name));
    let is_disabled = api
        .get(&HIVE_CONFIG.named("hive"))
        .await?
        .is_some_and(|it| it.json["spec"]["deprovisionsDisabled"] == true);
    if let Some(job) = api.get(&job).await? {
        if job.condition("/status/conditions", "Complete")["status"] == "True" {
            api.set_status(at, json!({"completed": true})).await?;
        }
        return Ok(());
    }
    // After a refusal it waits 1000 s and does not watch the Secret, but any annotation wakes it.
    let was_refused =
        deprovision.condition("/status/conditions", "AuthenticationFailure")["status"] == "True";
    if is_disabled || (was_refused && deprovision.json["metadata"]["annotations"].is_null()) {
        return Ok(());
    }
    if was_refused && has_credentials {
        let recovered = condition("AuthenticationFailure", "False", "AuthenticationSucceeded", "");
        api.set_status(at, json!({"conditions": [recovered]})).await?;
    }
    if !has_credentials {
        return report(
            api,
            deprovision,
            "AuthenticationFailure",
            "AuthenticationFailed",
            "Credential check failed",
        )
        .await;
    }
    let labels = json!({"hive.openshift.io/uninstall": "true", "hive.openshift.io/cluster-deployment-name": at.name});
    let container = json!({"name": "deprovision", "image": "stand-in", "imagePullPolicy": "Never"});
    let pod = json!({"restartPolicy": "OnFailure", "terminationGracePeriodSeconds": 0, "containers": [container]});
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let spec = json!({"backoffLimit": 123456, "activeDeadlineSeconds": 3600, "template": template});
    api.create(&job, json!({"metadata": {"labels": labels, "ownerReferences": deprovision.as_owner()}, "spec": spec})).await.map(drop)
}
