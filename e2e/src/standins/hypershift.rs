//! The HyperShift operator and the control-plane operator, as far as deletion goes.

use anyhow::Result;
use serde_json::json;

use super::Workload;
use crate::api::{Api, Object, condition};
use crate::kinds::{
    AGENT_MACHINE, AWS_ENDPOINT, CLUSTER, CONTROL_PLANE, DEPLOYMENT, HOSTED_CLUSTER, MACHINE,
    MACHINE_DEPLOYMENT, NAMESPACE, NODE_POOL,
};

pub const FINALIZER: &str = "hypershift.openshift.io/finalizer";
pub const COMPONENT_FINALIZER: &str = "hypershift.openshift.io/component-finalizer";
pub const GRACE_PERIOD: &str = "hypershift.openshift.io/destroy-grace-period";
pub const CLEANUP: &str = "hypershift.openshift.io/cleanup-cloud-resources";
pub const POOL_ANNOTATION: &str = "hypershift.openshift.io/nodePool";

pub fn operator_workload() -> Workload {
    Workload {
        name: "operator",
        labels: json!({"name": "operator"}),
        lease: Some(("hypershift-operator-leader-elect", 137)),
    }
}

pub fn control_plane_operator_workload() -> Workload {
    Workload {
        name: "control-plane-operator",
        labels: json!({"name": "control-plane-operator"}),
        lease: Some(("control-plane-operator-leader-elect", 137)),
    }
}

pub fn provider_workload(lease: &'static str) -> Workload {
    let name = "capi-provider-controller-manager";
    Workload {
        name: "capi-provider",
        labels: json!({"app": name, "control-plane": name}),
        lease: Some((lease, 15)),
    }
}

/// Over the HostedClusters and NodePools in one namespace.
pub async fn reconcile(api: &Api, namespace: &str) -> Result<()> {
    let pools = api.list(&NODE_POOL, namespace).await?;
    for hosted in &api.list(&HOSTED_CLUSTER, namespace).await? {
        if !hosted.is_deleting() {
            maintain(api, hosted, &pools).await?;
            continue;
        }
        api.delete_all(
            pools.iter().filter(|pool| pool.text("/spec/clusterName") == hosted.at.name).cloned(),
        )
        .await?;
        delete_hosted_cluster(api, hosted).await?;
    }
    for pool in pools.iter().filter(|it| it.is_deleting()) {
        let inside = format!("{namespace}-{}", pool.text("/spec/clusterName"));
        api.delete_all(api.get(&MACHINE_DEPLOYMENT.at(&inside, &pool.at.name)).await?).await?;
        // Before any drain or hook, and even while the pool is paused.
        api.delete_all(api.list(&AGENT_MACHINE, &inside).await?).await?;
        let mark = format!("{namespace}/{}", pool.at.name);
        if !api
            .list(&MACHINE, &inside)
            .await?
            .iter()
            .any(|it| it.annotation(POOL_ANNOTATION) == Some(&mark))
        {
            api.release(pool, FINALIZER).await?;
        }
    }
    Ok(())
}

/// Makes a deleted namespace again, and keeps the pauses as the spec has them.
async fn maintain(api: &Api, hosted: &Object, pools: &[Object]) -> Result<()> {
    let inside = format!("{}-{}", hosted.at.namespace, hosted.at.name);
    if api.get(&NAMESPACE.named(&inside)).await?.is_none() {
        let labels = json!({"hypershift.openshift.io/hosted-control-plane": "true"});
        api.create(&NAMESPACE.named(&inside), json!({"metadata": {"labels": labels}})).await?;
    }
    let is_paused = |object: &Object| !object.text("/spec/pausedUntil").is_empty();
    let cluster = api.get(&CLUSTER.at(&inside, hosted.text("/spec/infraID"))).await?;
    if let Some(cluster) =
        cluster.filter(|it| (it.json["spec"]["paused"] == true) != is_paused(hosted))
    {
        api.patch(&cluster.at, json!({"spec": {"paused": is_paused(hosted)}})).await?;
    }
    for pool in pools.iter().filter(|pool| is_paused(pool) && !pool.is_deleting()) {
        api.annotate(
            &MACHINE_DEPLOYMENT.at(&inside, &pool.at.name),
            super::cluster_api::PAUSED,
            Some("true"),
        )
        .await?;
    }
    Ok(())
}

/// As before 4.22: with none of the operator's own fallbacks.
async fn delete_hosted_cluster(api: &Api, hosted: &Object) -> Result<()> {
    let grace =
        hosted.annotation(GRACE_PERIOD).map(str::parse::<jiff::SignedDuration>).transpose()?;
    let inside = format!("{}-{}", hosted.at.namespace, hosted.at.name);
    if let Some(cluster) = api.get(&CLUSTER.at(&inside, hosted.text("/spec/infraID"))).await? {
        if cluster.json["spec"]["paused"] == true {
            api.patch(&cluster.at, json!({"spec": {"paused": false}})).await?;
        }
        return api.delete_all([cluster]).await.map(drop);
    }
    for deployment in api.list(&DEPLOYMENT, &inside).await? {
        api.release(&deployment, COMPONENT_FINALIZER).await?;
    }
    if api.delete_all(api.list(&AWS_ENDPOINT, &inside).await?).await? {
        return Ok(());
    }
    for next in [CONTROL_PLANE.at(&inside, &hosted.at.name), NAMESPACE.named(&inside)] {
        if api.delete_all(api.get(&next).await?).await? {
            return Ok(());
        }
    }
    let destroyed =
        hosted.condition("/status/conditions", "HostedClusterDestroyed")["lastTransitionTime"]
            .as_str();
    match (grace, destroyed) {
        (Some(_), None) => {
            let waiting = condition("HostedClusterDestroyed", "True", "WaitingForGracePeriod", "");
            api.set_status(&hosted.at, json!({"conditions": [waiting]})).await
        }
        (Some(grace), Some(at))
            if at.parse::<jiff::Timestamp>()? + grace > jiff::Timestamp::now() =>
        {
            Ok(())
        }
        _ => api.release(hosted, FINALIZER).await,
    }
}

pub async fn reconcile_control_plane(api: &Api, namespace: &str) -> Result<()> {
    for control_plane in
        api.list(&CONTROL_PLANE, namespace).await?.iter().filter(|it| it.is_deleting())
    {
        let cleanup = control_plane.condition("/status/conditions", "CloudResourcesDestroyed");
        let scaled_down = control_plane.condition("/status/conditions", "CVOScaledDown");
        if control_plane.annotation(CLEANUP) == Some("true")
            && cleanup.is_null()
            && scaled_down.is_null()
        {
            let conditions = [condition("CVOScaledDown", "True", "CVOScaledDown", "")];
            api.set_status(
                &control_plane.at,
                json!({"initialized": true, "ready": true, "conditions": conditions}),
            )
            .await?;
        }
        let since = cleanup["lastTransitionTime"]
            .as_str()
            .or(scaled_down["lastTransitionTime"].as_str())
            .and_then(|at| at.parse::<jiff::Timestamp>().ok());
        let gave_up = since.is_some_and(|since| {
            since + jiff::SignedDuration::from_mins(10) < jiff::Timestamp::now()
        });
        if control_plane.annotation(CLEANUP) != Some("true")
            || cleanup["status"] == "True"
            || gave_up
        {
            api.release(control_plane, FINALIZER).await?;
        }
    }
    Ok(())
}
