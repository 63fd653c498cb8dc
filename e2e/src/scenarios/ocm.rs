//! Open Cluster Management and fleetconfig.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::api::condition;
use crate::fixtures::spoke::Fleet;
use crate::kinds::{CRD, MANAGED_CLUSTER, NAMESPACE, PLACEMENT, SPOKE, WORK};
use crate::standins::fleetconfig::{
    Build, FORCE_DELETE, HUB_CLEANUP, NAME_LABEL, PREFLIGHT, SPOKE_CLEANUP, TERMINATING,
    WORKLOAD_CLEANUP,
};
use crate::standins::ocm::{HELD_ON_SPOKE, HOOK_FINALIZER, WORK_FINALIZER, work_access};
use crate::world::World;

scenarios! {
    /// A controller that can drain is told to, and a Hub goes with its Spoke.
    "ocm-drain": Shared => drain,
    /// An older controller and CRD: the switch is pruned, so the taints are added in turn.
    "ocm-drain-older": Dedicated => drain_older,

    /// Spokes with no ManagedCluster: those that never joined, and one that did.
    "ocm-never-joined": Shared => never_joined,
    /// No agent has ever joined a ManagedCluster, whose add-on waits for a hook.
    "ocm-no-agent": Shared => no_agent,
    /// The spoke is unjoined, and its ManagedCluster is deleted at once.
    "ocm-unjoined": Shared => unjoined,
    /// The hub has refused the cluster and taken its access away, so no hook can run.
    "ocm-shut-out": Shared => shut_out,
    /// The spoke is lost before its agent has pivoted, so the hub fails to unjoin it.
    "ocm-not-pivoted": Shared => not_pivoted,
    /// A lost spoke's ManagedCluster is deleted by hand before its Spoke, and one run frees both.
    "ocm-cluster-first": Shared => cluster_first,
    /// A deleted cluster turns Unknown although its spoke is connected, and its slow hook is left to run.
    "ocm-connected": Shared => connected,
    /// An add-on that is released comes back, since its Placement tolerates a silent spoke.
    "ocm-put-back": Shared => put_back,
    /// A spoke that fell silent before its deletion is released.
    "ocm-unreachable": Shared => unreachable,
    /// The ManagedCluster was forced, and its namespace sticks.
    "ocm-forced-cluster": Shared => forced_cluster,
    /// force-delete is for an unreachable spoke alone.
    "ocm-force-delete": Shared => |world| force_delete(world, Build::Current),
    /// An older controller ignores it, and that is noticed.
    "ocm-force-delete-older": Shared => |world| force_delete(world, Build::Older),
}

async fn drain(world: &World<'_>) -> Result<()> {
    let fleet = Fleet::new(world, Build::Current).await?;
    fleet.enforce_taint_rules().await?;
    let placement = fleet.placed_work("billing", None).await?;
    fleet.placed_add_on().await?;
    world.api.delete(&fleet.hub).await?;
    world.stays_stuck(&fleet.spoke).await?;

    world
        .plugin
        .on("why", &fleet.hub, "")
        .await?
        .says("1 Spoke")?
        .says(&format!("ManagedCluster/{}", fleet.cluster.name))?;
    world
        .plugin
        .why(&fleet.hub)
        .await?
        .only("ocm/placed", &placement)?
        .says("monitoring keeps ManagedClusterAddOn")?
        .costs("disrupt")?;
    world
        .plugin
        .frees(&fleet.hub, "--allow=disrupt")
        .await?
        .wrote(&[&["spokes/edge +spec.cleanupConfig.forceClusterDrain"]])
        .map(drop)
}

async fn drain_older(world: &World<'_>) -> Result<()> {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let older = json!({"spec": {"type": "object", "properties": {"hubRef": open, "cleanupConfig": {"type": "object"}}}});
    let prune = json!([{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties", "value": older}]);
    world.api.patch(&CRD.named(&SPOKE.qualified()), prune).await?;
    let fleet = Fleet::new(world, Build::Older).await?;
    fleet.enforce_taint_rules().await?;
    fleet.placed_work("billing", None).await?;
    let (billing, add_on) = (WORK.at(&fleet.cluster.name, "billing"), fleet.placed_add_on().await?);
    world.api.annotate(&billing, HELD_ON_SPOKE, Some("")).await?;
    world.api.delete(&fleet.spoke).await?;
    world.stays_stuck(&fleet.spoke).await?;

    // While a workload is still there, the add-on that it may need stays.
    let taint = format!("managedclusters/{} +spec.taints", fleet.cluster.name);
    let run =
        world.plugin.abandon_until(&fleet.spoke, "--allow=disrupt", "(ocm/work-deleting)").await?;
    run.exits(3)?.says("trying the next remedy")?.wrote(&[&[&taint]])?;
    let taints = world.api.must_get(&fleet.cluster).await?.items("/spec/taints").to_vec();
    let theirs = json!({"key": "example.com/costly", "value": "yes", "effect": "PreferNoSelect", "timeAdded": "2026-01-01T00:00:00Z"});
    ensure!(
        taints.len() == 2 && taints[0] == theirs && taints[1]["key"] == WORKLOAD_CLEANUP,
        "{taints:#?}"
    );
    ensure!(
        !world.api.must_get(&add_on).await?.is_deleting(),
        "the add-on went before the workloads"
    );

    world.api.annotate(&billing, HELD_ON_SPOKE, None).await?;
    world.api.until_gone(&billing).await?;
    world
        .plugin
        .abandon(&fleet.spoke, "--allow=disrupt")
        .await?
        .exits(0)?
        .says(TERMINATING)?
        .wrote(&[&[&taint]])
        .map(drop)
}

async fn never_joined(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Older).await?, &world.plugin);
    let deleted = async |name: &str, finalizers: &[&str], joined: &str| {
        let spoke = fleet.add_spoke(name, finalizers, joined).await?;
        world.api.delete(&spoke).await?;
        world.stays_stuck(&spoke).await?;
        anyhow::Ok(spoke)
    };
    let releases = |name: &str, finalizer: &str| [format!("spokes/{name} -finalizer {finalizer}")];

    // A ManagedCluster of its name belongs to another Spoke.
    world
        .api
        .create(
            &MANAGED_CLUSTER.named(world.name),
            json!({"metadata": {"labels": {NAME_LABEL: "other"}}, "spec": {}}),
        )
        .await?;
    let failed = deleted(world.name, &[HUB_CLEANUP, PREFLIGHT], "False").await?;
    plugin.why(&failed).await?.only("ocm/never-joined", &failed)?.costs("none")?;
    plugin
        .frees(&failed, "")
        .await?
        .wrote(&[&releases(world.name, PREFLIGHT), &releases(world.name, HUB_CLEANUP)])?;

    let unified = deleted("unified", &[HUB_CLEANUP, SPOKE_CLEANUP], "False").await?;
    plugin
        .frees(&unified, "--allow=orphan")
        .await?
        .wrote(&[&releases("unified", SPOKE_CLEANUP), &releases("unified", HUB_CLEANUP)])?;

    let joined = deleted("joined", &[HUB_CLEANUP, PREFLIGHT], "True").await?;
    plugin.why(&joined).await?.only("ocm/cluster-missing", &joined)?.costs("manual")?;
    plugin.withholds(&joined, "").await
}

fn releases(world: &World, works: &[&str]) -> [Vec<String>; 2] {
    let hook = format!("managedclusteraddons/{} -finalizer {HOOK_FINALIZER}", world.name);
    [
        vec![hook],
        works
            .iter()
            .map(|name| format!("manifestworks/{name} -finalizer {WORK_FINALIZER}"))
            .collect(),
    ]
}

async fn no_agent(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::never_joined(world).await?, &world.plugin);
    let add_on = fleet.bare_add_on().await?.at;
    world.api.delete(&fleet.cluster).await?;
    world.stays_stuck(&add_on).await?;
    plugin.why(&fleet.cluster).await?.only("ocm/never-joined", &add_on)?.costs("none")?;
    let [hook, _] = releases(world, &[]);
    plugin.frees(&fleet.cluster, "").await?.wrote(&[&hook]).map(drop)
}

async fn unjoined(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    let billing = fleet.work("billing", json!({})).await?.at;
    fleet.lose_agent();
    world.api.delete(&fleet.cluster).await?;
    world.stays_stuck(&billing).await?;
    fleet.until_unknown().await?;
    plugin
        .why(&fleet.cluster)
        .await?
        .only("ocm/unreachable", &billing)?
        .says("no agent has acknowledged")?;
    let [_, works] = releases(world, &["billing"]);
    plugin.frees(&fleet.cluster, "--allow=orphan").await?.wrote(&[&works]).map(drop)
}

async fn shut_out(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    let add_on = fleet.bare_add_on().await?.at;
    world.api.patch(&fleet.cluster, json!({"spec": {"hubAcceptsClient": false}})).await?;
    world.api.until_gone(&work_access(&fleet.cluster.name)).await?;
    world.api.delete(&fleet.cluster).await?;
    world.stays_stuck(&add_on).await?;
    plugin
        .why(&fleet.cluster)
        .await?
        .only("ocm/unreachable", &add_on)?
        .says("has shut the agent")?;
    let [hook, _] = releases(world, &[]);
    plugin.frees(&fleet.cluster, "--allow=orphan").await?.wrote(&[&hook]).map(drop)
}

async fn not_pivoted(world: &World<'_>) -> Result<()> {
    let (fleet, api) = (Fleet::new(world, Build::Current).await?, &world.api);
    let pending = condition("PivotComplete", "False", "ReconcileSuccess", "");
    api.report(&api.must_get(&fleet.spoke).await?, pending).await?;
    fleet.disconnect().await?;
    api.delete(&fleet.spoke).await?;
    world.stays_stuck(&fleet.spoke).await?;
    world
        .plugin
        .why(&fleet.spoke)
        .await?
        .only("ocm/spoke-lost", &fleet.spoke)?
        .says("no such host")?;
    let write = [format!("spokes/edge +annotation {FORCE_DELETE}")];
    world.plugin.frees(&fleet.spoke, "--allow=disrupt").await?.wrote(&[&write]).map(drop)
}

async fn cluster_first(world: &World<'_>) -> Result<()> {
    let fleet = Fleet::new(world, Build::Current).await?;
    fleet.placed_add_on().await?;
    fleet.disconnect().await?;
    for target in [&fleet.cluster, &fleet.spoke] {
        world.api.delete(target).await?;
        world.stays_stuck(target).await?;
    }
    world.plugin.why_then_abandon(&fleet.spoke.arguments().join(" "), "abandon it").await?;
    world.api.until_gone(&fleet.cluster).await
}

async fn connected(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    let (billing, add_on) =
        (fleet.work("billing", json!({})).await?.at, fleet.placed_add_on().await?);
    for held in [&billing, &add_on] {
        world.api.annotate(held, HELD_ON_SPOKE, Some("")).await?;
    }
    world.api.delete(&billing).await?;
    world.stays_stuck(&billing).await?;
    // False means that the agent is there.
    fleet.report_available("False").await?;
    plugin.withholds(&billing, "").await?;

    world.api.delete(&fleet.cluster).await?;
    fleet.until_unknown().await?;
    plugin
        .why(&fleet.cluster)
        .await?
        .only("ocm/pre-delete-hook", &add_on)?
        .says("Job agent/cleanup")?;
    plugin.why(&billing).await?.only("ocm/work-deleting", &billing)?.says("Secret shop/billing")?;
    for held in [&fleet.cluster, &billing] {
        plugin.withholds(held, "").await?;
    }
    for held in [&billing, &add_on] {
        world.api.annotate(held, HELD_ON_SPOKE, None).await?;
    }
    world.api.until_gone(&fleet.cluster).await
}

async fn put_back(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    let (add_on, placement) =
        (fleet.placed_add_on().await?, PLACEMENT.at(world.name, "monitoring"));
    world.api.patch(&placement, json!({"spec": {"tolerations": [{"operator": "Exists"}]}})).await?;
    fleet.disconnect().await?;
    plugin.why(&add_on).await?.is("not-deleting")?.blames("ocm/put-back", &placement)?;
    world.api.delete(&add_on).await?;
    world.stays_stuck(&add_on).await?;
    plugin.frees(&add_on, "--allow=orphan").await?.says("is gone, but not for good")?;
    world.api.until(&add_on, "is back", |it| it.is_some()).await
}

async fn unreachable(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    fleet.work("billing", json!({})).await?;
    let add_on = fleet.placed_add_on().await?;
    fleet.disconnect().await?;
    world.api.delete(&fleet.cluster).await?;
    world.stays_stuck(&add_on).await?;
    plugin
        .why(&fleet.cluster)
        .await?
        .only("ocm/unreachable", &add_on)?
        .says("ManagedClusterLeaseUpdateStopped")?
        .costs("orphan")?;
    let [hook, works] = releases(world, &["billing", "addon-deploy"]);
    plugin
        .frees(&fleet.cluster, "--allow=orphan")
        .await?
        .says("Importing a cluster of the same name")?
        .wrote(&[&hook, &works])?;
    plugin.left_behind("Secret shop/billing")
}

async fn forced_cluster(world: &World<'_>) -> Result<()> {
    let fleet = Fleet::new(world, Build::Current).await?;
    let (namespace, add_on) = (NAMESPACE.named(&fleet.cluster.name), fleet.placed_add_on().await?);
    fleet.disconnect().await?;
    world.api.patch(&fleet.cluster, json!({"metadata": {"finalizers": null}})).await?;
    world.api.delete(&fleet.cluster).await?;
    world.api.delete(&namespace).await?;
    crate::fixtures::held::until_namespace_waits_for(world, &namespace, HOOK_FINALIZER).await?;

    // The RoleBinding has the works' finalizer too, but the hub releases it.
    world.plugin.why(&namespace).await?.only("ocm/unreachable", &add_on)?.says("does not exist")?;
    world
        .plugin
        .frees(&namespace, "--allow=orphan")
        .await?
        .wrote(&[&releases(world, &["addon-deploy"]).concat()])
        .map(drop)
}

async fn force_delete(world: &World<'_>, build: Build) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, build).await?, &world.plugin);
    fleet.work("billing", json!({})).await?;
    world.api.delete(&fleet.spoke).await?;
    world.stays_stuck(&fleet.spoke).await?;
    plugin.withholds(&fleet.spoke, "").await?;

    fleet.disconnect().await?;
    plugin
        .why(&fleet.spoke)
        .await?
        .blames("ocm/spoke-lost", &fleet.spoke)?
        .says("If the agent comes back")?
        .says("1 manual")?
        .costs("disrupt")?;
    plugin.abandon(&fleet.spoke, "--allow=orphan").await?.exits(3)?.wrote_nothing()?;
    let write = [format!("spokes/edge +annotation {FORCE_DELETE}")];
    match build {
        Build::Current => plugin.frees(&fleet.spoke, "--allow=disrupt").await?.wrote(&[&write])?,
        Build::Older => plugin
            .abandon(&fleet.spoke, "--allow=disrupt")
            .await?
            .exits(3)?
            .says("too old to know it")?
            .wrote(&[&write])?,
    };
    plugin.left_behind("Secret shop/billing")
}
