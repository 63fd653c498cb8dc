//! Pods, which stick with no finalizer at all.

use anyhow::Result;
use serde_json::json;

use crate::api::condition;
use crate::fixtures::held;
use crate::kinds::{NODE, POD, WIDGET};
use crate::standins::kubelet;
use crate::world::{World, warn};

scenarios! {
    /// A Pod in grace holds its namespace, which is not stuck at any age.
    "pod-grace": Shared => grace,
    /// Past its grace, on a Node that is ready, then not ready, then gone.
    "pod-past-grace": Shared => past_grace,
}

async fn grace(world: &World<'_>) -> Result<()> {
    let node = kubelet::start(world, String::new()).await?;
    let pod =
        held::create(world, &POD.at(world.name, "db"), held::pod(Some(&node.name), 600)).await?.at;
    held::create(world, &WIDGET.at(world.name, "later"), json!({})).await?;
    world.api.delete(&world.namespace()).await?;
    world.stays_stuck(&pod).await?;
    world
        .plugin
        .why(&world.namespace())
        .await?
        .is("progressing")?
        .has_rules(&["pod/grace"])?
        .blames("pod/grace", &pod)?;
    world.plugin.withholds(&world.namespace(), "").await
}

async fn past_grace(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let node = kubelet::start(world, String::new()).await?;
    let pod = api.create(&POD.at(world.name, "db"), held::pod(Some(&node.name), 1)).await?;
    api.delete(&pod.at).await?;
    warn(api, &pod, "FailedKillPod", "the sandbox will not stop").await?;
    // A Pod's deletionTimestamp is the end of its grace.
    api.until_deleting_for(&pod.at, 2).await?;
    world.stays_stuck(&pod.at).await?;
    plugin
        .why(&pod.at)
        .await?
        .only("pod/not-stopped", &pod.at)?
        .says("the sandbox will not stop")?;

    api.set_status(&node, json!({"conditions": [condition("Ready", "Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.")]})).await?;
    plugin
        .why_with(&pod.at, "")
        .await?
        .only("pod/node-not-ready", &node)?
        .says("out-of-service")?
        .says("--force")?
        .costs("manual")?;
    plugin.withholds(&pod.at, "").await?;

    api.delete(&NODE.named(&node.name)).await?;
    plugin.why(&pod.at).await?.only("pod/node-gone", &pod.at).map(drop)
}
