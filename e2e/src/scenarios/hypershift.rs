//! HyperShift's own ways of stopping, on any platform.

use anyhow::Result;
use serde_json::json;

use crate::api::{ago, condition};
use crate::fixtures::hosted::{Hosted, Platform};
use crate::fixtures::{held, must_gather};
use crate::standins::Workload;
use crate::standins::hypershift::{CLEANUP, FINALIZER, GRACE_PERIOD};
use crate::world::World;

scenarios! {
    /// Karpenter cannot finish once the guest API server is gone.
    "hypershift-karpenter": Shared => karpenter,
    /// Guest cleanup is not stuck, until its operator dies. A must-gather then says the same.
    "hypershift-guest-cleanup": Shared => guest_cleanup,
    /// A malformed grace period stops everything; a sound one is not stuck; then the CLI's finalizer is left.
    "hypershift-grace-and-cli": Shared => grace_and_cli,

}

async fn karpenter(world: &World<'_>) -> Result<()> {
    const KARPENTER: &str = "hypershift.openshift.io/karpenter-finalizer";
    let (hosted, api, plugin) =
        (Hosted::new(world, Platform::none()).await?, &world.api, &world.plugin);
    let idle = async |name| {
        Workload { name, labels: json!({"app": name}), lease: None }
            .deploy(world, &hosted.inside, async |_| Ok(()))
            .await
    };
    let (guest, _) = (idle("kube-apiserver").await?, idle("karpenter-operator").await?);
    api.until(&guest.at, "is available", |it| {
        it.is_some_and(|it| it.condition("/status/conditions", "Available")["status"] == "True")
    })
    .await?;
    api.patch(&hosted.control_plane, json!({"metadata": {"finalizers": [FINALIZER, KARPENTER]}}))
        .await?;
    api.delete(&hosted.at).await?;
    world.stays_stuck(&hosted.control_plane).await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("controller/running", &hosted.control_plane)?
        .says("Karpenter operator")?;
    plugin.withholds(&hosted.at, "").await?;
    must_gather::agrees_on(world, &hosted.at).await?;

    guest.uninstall().await?;
    plugin.why(&hosted.at).await?.only("hypershift/karpenter-no-guest", &hosted.control_plane)?;
    plugin
        .frees(&hosted.at, "--allow=orphan")
        .await?
        .wrote(&[&[format!("hostedcontrolplanes/otter -finalizer {KARPENTER}")]])?;
    plugin.left_behind("otter-m4x9z")
}

async fn guest_cleanup(world: &World<'_>) -> Result<()> {
    let (hosted, api, plugin) =
        (Hosted::new(world, Platform::none()).await?, &world.api, &world.plugin);
    let mut remaining = condition(
        "CloudResourcesDestroyed",
        "False",
        "RemainingCloudResources",
        "Remaining resources: loadbalancers",
    );
    remaining["lastTransitionTime"] = ago(60).into();
    api.annotate(&hosted.control_plane, CLEANUP, Some("true")).await?;
    api.delete(&hosted.at).await?;
    world.stays_stuck(&hosted.control_plane).await?;
    api.until(&hosted.control_plane, "has a condition", |it| {
        it.is_some_and(|it| !it.items("/status/conditions").is_empty())
    })
    .await?;
    plugin
        .why(&hosted.at)
        .await?
        .is("progressing")?
        .blames("hypershift/guest-cleanup", &hosted.control_plane)?
        .says("CVOScaledDown")?;

    api.set_status(&hosted.control_plane, json!({"conditions": [remaining]})).await?;
    plugin
        .why(&hosted.at)
        .await?
        .is("progressing")?
        .blames("hypershift/guest-cleanup", &hosted.control_plane)?
        .says("loadbalancers")?;
    plugin.withholds(&hosted.at, "").await?;

    hosted.control_plane_operator.crash("").await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("controller/down", &hosted.control_plane)?
        .says("control-plane operator is crashing")?;
    must_gather::agrees_on(world, &hosted.at).await?;
    plugin.withholds(&hosted.at, "").await?;
    hosted.control_plane_operator.uninstall().await?;
    held::outlast_last_write(world, hosted.control_plane.kind, &hosted.inside).await?;
    plugin
        .frees(&hosted.at, "--allow=orphan")
        .await?
        .wrote(&[&[format!("hostedcontrolplanes/otter -finalizer {FINALIZER}")]])
        .map(drop)
}

async fn grace_and_cli(world: &World<'_>) -> Result<()> {
    const CLI: &str = "openshift.io/destroy-cluster";
    let (hosted, api, plugin) =
        (Hosted::new(world, Platform::none()).await?, &world.api, &world.plugin);
    api.patch(&hosted.at, json!({"metadata": {"finalizers": [FINALIZER, CLI], "annotations": {GRACE_PERIOD: "soon"}}})).await?;
    api.delete(&hosted.at).await?;
    world.stays_stuck(&hosted.at).await?;
    plugin
        .why_with(&hosted.at, "")
        .await?
        .only("hypershift/grace-period", &hosted.at)?
        .says("not a duration")?;

    api.annotate(&hosted.at, GRACE_PERIOD, Some("1h")).await?;
    api.until(&hosted.at, "is destroyed", |it| {
        it.is_some_and(|it| !it.condition("/status/conditions", "HostedClusterDestroyed").is_null())
    })
    .await?;
    plugin.why(&hosted.at).await?.is("progressing")?.has_rules(&["hypershift/grace-period"])?;
    plugin.withholds(&hosted.at, "").await?;

    api.annotate(&hosted.at, GRACE_PERIOD, None).await?;
    api.until(&hosted.at, "has one finalizer", |it| {
        it.is_some_and(|it| it.items("/metadata/finalizers").len() == 1)
    })
    .await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("hypershift/destroy-cli", &hosted.at)?
        .says("hypershift destroy cluster")?
        .costs("manual")?;
    plugin.withholds(&hosted.at, "").await?;
    plugin.frees(&hosted.at, &format!("--finalizer={CLI}")).await.map(drop)
}
