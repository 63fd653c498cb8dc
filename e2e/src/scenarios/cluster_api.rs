//! Cluster API's own ways of stopping.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::fixtures::agent::AgentHosted;
use crate::kinds::CLUSTER;
use crate::standins::agent::HOOK;
use crate::standins::cluster_api::{
    DEPLOYMENT_FINALIZER, MACHINE_FINALIZER, PAUSED, SET_FINALIZER,
};
use crate::world::World;

scenarios! {
    /// A paused MachineDeployment holds the HostedCluster.
    "capi-paused-deployment": Shared => paused_deployment,

    /// The Cluster was forced, which strands all below it.
    "capi-stranded": Dedicated => stranded,

}

/// One Machine, whose host the provider has already given back.
async fn without_hooks(world: &World<'_>) -> Result<AgentHosted> {
    let otter = AgentHosted::with_machines(world, 1).await?;
    world.api.annotate(&otter.hosted.machines[0].at, HOOK, None).await?;
    world.api.patch(&otter.agent_machines[0], json!({"metadata": {"finalizers": null}})).await?;
    Ok(otter)
}

async fn paused_deployment(world: &World<'_>) -> Result<()> {
    let hosted = without_hooks(world).await?.hosted;
    world.api.annotate(&hosted.deployment, PAUSED, Some("false")).await?;
    world.api.delete(&hosted.at).await?;
    world.stays_stuck(&hosted.deployment).await?;

    world.plugin.why(&hosted.pool).await?.only("capi/paused", &hosted.deployment)?;
    world
        .plugin
        .why(&hosted.at)
        .await?
        .only("capi/paused", &hosted.deployment)?
        .costs("disrupt")?;
    let run = world.plugin.frees(&hosted.at, "--allow=disrupt").await?;
    run.wrote(&[&[format!("machinedeployments/otter-workers -annotation {PAUSED}")]]).map(drop)
}

async fn stranded(world: &World<'_>) -> Result<()> {
    let otter = without_hooks(world).await?;
    let (hosted, api, plugin) = (&otter.hosted, &world.api, &world.plugin);
    api.patch(&hosted.cluster.at, json!({"metadata": {"finalizers": null}})).await?;
    api.delete(&hosted.cluster.at).await?;
    world.stays_stuck(&hosted.deployment).await?;
    let report = plugin.why(&hosted.deployment).await?;
    report
        .only("capi/stranded", &hosted.deployment)?
        .says("otter-m4x9z does not exist")?
        .says("bare Cluster")?;

    let groups = json!([{"apiGroups": ["cluster.x-k8s.io"], "resources": ["machinedeployments", "machinesets", "machines"], "verbs": ["*"]}]);
    plugin.withholds(&hosted.deployment, &world.user_with(groups).await?).await?;
    plugin.abandon(&hosted.deployment, "--allow=orphan").await?.exits(3)?.wrote_nothing()?;
    plugin.frees(&hosted.deployment, "--allow=orphan,disrupt").await?.wrote(&[
        &["machinesets/otter-workers delete".to_owned()],
        &["machines/worker-0 delete".to_owned()],
        &["agentmachines/worker-0 delete".to_owned()],
        &[format!("machines/worker-0 -finalizer {MACHINE_FINALIZER}")],
        &[format!("machinesets/otter-workers -finalizer {SET_FINALIZER}")],
        &[format!("machinedeployments/otter-workers -finalizer {DEPLOYMENT_FINALIZER}")],
    ])?;
    ensure!(api.list(&CLUSTER, &hosted.inside).await?.is_empty(), "a Cluster was made");
    plugin.left_behind("node-worker-0")
}
