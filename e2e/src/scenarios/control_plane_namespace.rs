//! The control-plane namespace was deleted early, and took every controller's Pods with it.

use anyhow::Result;
use serde_json::json;

use crate::fixtures::agent::AgentHosted;
use crate::fixtures::agent::writes::{release_cluster, release_machine, unbind, unhook};
use crate::standins::cluster_api::{
    CLUSTER_FINALIZER, DEPLOYMENT_FINALIZER, MACHINE_FINALIZER, SET_FINALIZER,
};
use crate::standins::hypershift::{COMPONENT_FINALIZER, FINALIZER};
use crate::world::World;

scenarios! {
    /// The Deployments went with the namespace.
    "hosted-namespace-first": Shared => |world| with_the_hosted_cluster(world, false),
    /// The Deployments are held by their finalizer, but have no Pods.
    "hosted-deployments-held": Shared => |world| with_the_hosted_cluster(world, true),
    /// The HostedCluster was never deleted, so nothing will release the Deployments.
    "hosted-namespace-alone": Shared => without_the_hosted_cluster,
}

async fn delete_namespace(world: &World<'_>, hold_deployments: bool) -> Result<AgentHosted> {
    let otter = AgentHosted::new(world).await?;
    let hosted = &otter.hosted;
    for controller in [&hosted.core, &otter.provider].into_iter().filter(|_| hold_deployments) {
        world
            .api
            .patch(&controller.at, json!({"metadata": {"finalizers": [COMPONENT_FINALIZER]}}))
            .await?;
    }
    world.api.delete(&hosted.namespace()).await?;
    for controller in [&hosted.core, &otter.provider, &hosted.control_plane_operator] {
        controller.until_stopped().await?;
    }
    for object in [
        &otter.agent_cluster,
        &otter.agent_machines[1],
        &hosted.machines[1].at,
        &hosted.control_plane,
    ] {
        world.api.until_deleting(object).await?;
    }
    let leases =
        async || Ok(world.api.list(&crate::kinds::LEASE, &hosted.inside).await?.is_empty());
    crate::api::eventually("the Leases are gone", leases).await?;
    Ok(otter)
}

fn leaves_first() -> Vec<Vec<String>> {
    let release = |object: &str, finalizer: &str| format!("{object} -finalizer {finalizer}");
    vec![
        [0, 1].map(unbind).into(),
        [0, 1].map(unhook).into(),
        [0, 1].map(release_machine).into(),
        ["machines/worker-0", "machines/worker-1"]
            .map(|machine| release(machine, MACHINE_FINALIZER))
            .into(),
        vec![release("machinesets/otter-workers", SET_FINALIZER)],
        vec![release("machinedeployments/otter-workers", DEPLOYMENT_FINALIZER)],
        vec![release("hostedcontrolplanes/otter", FINALIZER)],
        vec![release_cluster()],
        vec![release("clusters/otter-m4x9z", CLUSTER_FINALIZER)],
    ]
}

async fn with_the_hosted_cluster(world: &World<'_>, hold_deployments: bool) -> Result<()> {
    let otter = delete_namespace(world, hold_deployments).await?;
    let hosted = &otter.hosted;
    world.api.delete(&hosted.at).await?;
    world.stays_stuck(&hosted.at).await?;

    let report = world.plugin.why(&hosted.at).await?;
    let cause = report
        .has_rules(&["capi/orphaned-hook", "controller/gone"])?
        .blames("controller/gone", &hosted.cluster.at)?;
    cause
        .says(if hold_deployments {
            "cluster-api has no Pods"
        } else {
            "cluster-api, does not exist"
        })?
        .costs("orphan")?;
    anyhow::ensure!(!hosted.operator.pods().await?.is_empty(), "the operator should have survived");
    // The live operator releases the Deployments and the HostedCluster itself.
    let waves = leaves_first();
    world
        .plugin
        .frees(&hosted.at, "--allow=orphan")
        .await?
        .wrote(&waves.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    otter.returned_its_hosts(world).await
}

async fn without_the_hosted_cluster(world: &World<'_>) -> Result<()> {
    let otter = delete_namespace(world, true).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    world.stays_stuck(&hosted.namespace()).await?;
    // While the Cluster is there, the Deployments are a symptom.
    let rebuilt = "hypershift/namespace-rebuilt";
    plugin.why(&hosted.namespace()).await?.has_rules(&[
        "capi/orphaned-hook",
        "controller/gone",
        rebuilt,
    ])?;
    plugin.abandon(&hosted.core.at, "").await?.exits(3)?.wrote_nothing()?;

    let waves = leaves_first();
    plugin
        .frees(&hosted.cluster.at, "--allow=orphan")
        .await?
        .wrote(&waves.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    let report = plugin.why(&hosted.namespace()).await?;
    report
        .has_rules(&["hypershift/component-finalizer", rebuilt])?
        .blames("hypershift/component-finalizer", &hosted.core.at)?
        .says("is not deleting")?
        .costs("none")?;
    let releases = ["cluster-api", "capi-provider"]
        .map(|name| format!("deployments/{name} -finalizer {COMPONENT_FINALIZER}"));
    plugin
        .frees(&hosted.namespace(), "")
        .await?
        .says("is gone, but not for good")?
        .wrote(&[&releases])?;
    Ok(())
}
