//! Chains that go on in a second real cluster.

use anyhow::Result;
use serde_json::json;

use crate::api::{condition, eventually};
use crate::fixtures::spoke::Fleet;
use crate::fixtures::{held, second_cluster};
use crate::kinds::{APPLIED_WORK, CONFIG_MAP, DEPLOYMENT, KLUSTERLET, LEASE, NAMESPACE, POD};
use crate::standins::fleetconfig::Build;
use crate::standins::lease::Lease;
use crate::standins::ocm::{HELD_ON_SPOKE, WORK_FINALIZER};
use crate::world::World;

scenarios! {
    /// A work is followed to what holds it on the spoke, and a live agent there keeps a silent spoke's work from being released.
    "remote-spoke": Shared => spoke,
    /// The agent acknowledged the deletion and was then unjoined, which only the spoke itself can show.
    "remote-unjoined": Shared => unjoined,
}

const HOLD: &str = "db.example.com/final-backup";

async fn unjoined(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    let spoke = second_cluster::start(world, "edge", &[&KLUSTERLET, &APPLIED_WORK]).await?;
    let remote = format!("--remote={}=edge", fleet.cluster.name);
    let addresses = json!({"managedClusterClientConfigs": [{"url": spoke.access.server}]});
    world.api.patch(&fleet.cluster, json!({"spec": addresses})).await?;
    let work = fleet.work("orders", json!({"annotations": {HELD_ON_SPOKE: ""}})).await?.at;
    world.api.delete(&fleet.cluster).await?;
    world.stays_stuck(&work).await?;
    fleet.disconnect().await?;
    plugin.withholds(&fleet.cluster, "").await?;

    let flags = format!("--stuck-after=0s {remote}");
    plugin
        .why_with(&fleet.cluster, &flags)
        .await?
        .only("ocm/unreachable", &work)?
        .says("was uninstalled")?;
    let released = [format!("manifestworks/orders -finalizer {WORK_FINALIZER}")];
    plugin.frees(&fleet.cluster, &format!("--allow=orphan {remote}")).await?.wrote(&[&released])?;
    second_cluster::was_only_read(&spoke)?;
    spoke.stop().await;
    Ok(())
}

async fn spoke(world: &World<'_>) -> Result<()> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    let spoke = second_cluster::start(world, "edge", &[&KLUSTERLET, &APPLIED_WORK]).await?;
    let (there, name) = (&spoke.api, &fleet.cluster.name);
    let remote = format!("--remote={name}=edge");
    let work = fleet.work("orders", json!({"annotations": {HELD_ON_SPOKE: ""}})).await?.at;
    world.api.delete(&work).await?;
    world.stays_stuck(&work).await?;
    plugin.on("why", &work, "").await?.says(&format!("--remote={name}=CONTEXT"))?;

    let klusterlet = there
        .create(&KLUSTERLET.named("klusterlet"), json!({"spec": {"clusterName": "another"}}))
        .await?;
    plugin.on("why", &work, &remote).await?.exits(1)?.says("its Klusterlet is that of another")?;
    there.patch(&klusterlet.at, json!({"spec": {"clusterName": name}})).await?;
    plugin
        .abandon(&work, &format!("{remote} --allow=orphan"))
        .await?
        .exits(1)?
        .says("nothing proves")?
        .wrote_nothing()?;

    let (agents, labels) = ("open-cluster-management-agent", json!({"app": "agent"}));
    there.create(&NAMESPACE.named(agents), json!({})).await?;
    let template = json!({"metadata": {"labels": labels}, "spec": held::pod(None, 0)["spec"]});
    let agent = json!({"spec": {"selector": {"matchLabels": labels}, "template": template}});
    let agent = there.create(&DEPLOYMENT.at(agents, "klusterlet-work-agent"), agent).await?.at;
    eventually("the agent has a Pod", async || Ok(!there.list(&POD, agents).await?.is_empty()))
        .await?;
    let pod = there.list(&POD, agents).await?.remove(0);
    there
        .set_status(
            &pod.at,
            json!({"phase": "Running", "conditions": [condition("Ready", "True", "", "")]}),
        )
        .await?;
    let lease = Lease { name: "work-agent-lock".to_owned(), seconds: 3600 };
    lease.renew(&there.managed_by("work"), agents, &pod.at.name, pod.uid()).await?;
    let settings = there
        .managed_by("db-operator")
        .create(&CONFIG_MAP.at("default", "settings"), json!({"metadata": {"finalizers": [HOLD]}}))
        .await?;
    let applied = json!({
        "metadata": {"finalizers": ["cluster.open-cluster-management.io/applied-manifest-work-cleanup"]},
        "spec": {"manifestWorkName": "orders", "hubHash": "d40a", "agentID": klusterlet.uid()},
        "status": {"appliedResources": [{"resource": "configmaps", "version": "v1", "namespace": "default", "name": "settings", "uid": settings.uid()}]},
    });
    let applied =
        there.managed_by("work").create(&APPLIED_WORK.named("d40a-orders"), applied).await?;
    there.patch(&settings.at, json!({"metadata": {"ownerReferences": applied.as_owner()}})).await?;
    there.delete(&applied.at).await?;
    there.delete(&settings.at).await?;
    let flags = format!("--stuck-after=0s {remote}");
    plugin
        .why_with(&work, &flags)
        .await?
        .only("controller/not-found", &settings.at)?
        .says("--context edge")?;
    plugin.withholds(&work, &remote).await?;
    plugin
        .abandon(&work, &format!("{remote} --finalizer={HOLD}"))
        .await?
        .exits(1)?
        .says("abandon writes to one cluster")?;

    // The hub gives the agent up. Only the spoke shows that it still runs.
    let late = fleet.work("late", json!({})).await?.at;
    held::outlast_last_write(world, late.kind, name).await?;
    fleet.disconnect().await?;
    let cut_off = condition(
        "HubConnectionDegraded",
        "True",
        "HubKubeConfigError",
        "dial tcp 127.0.0.1:1: connection refused",
    );
    there.set_status(&klusterlet.at, json!({"conditions": [cut_off]})).await?;
    world.api.delete(&late).await?;
    world.stays_stuck(&late).await?;
    plugin.why(&late).await?.only("ocm/unreachable", &late)?.costs("orphan")?;
    plugin
        .why_with(&late, &flags)
        .await?
        .only("ocm/agent-down", &late)?
        .says("does not reach the hub")?
        .costs("manual")?;
    plugin.withholds(&late, &remote).await?;
    there.delete(&LEASE.at(agents, &lease.name)).await?;
    there.delete_with(&agent, json!({"propagationPolicy": "Foreground"})).await?;
    there.until_gone(&agent).await?;
    second_cluster::was_only_read(&spoke)?;
    let released = [format!("manifestworks/late -finalizer {WORK_FINALIZER}")];
    plugin.frees(&late, &format!("--allow=orphan {remote}")).await?.wrote(&[&released])?;
    second_cluster::was_only_read(&spoke)?;

    second_cluster::add_context(world, "dead", json!({"server": "https://127.0.0.1:1"}), "none")?;
    let remote = format!("--remote={name}=dead");
    plugin.why_with(&work, &remote).await?.has_gap("cannot reach")?;
    plugin.abandon(&work, &format!("{remote} --allow=orphan")).await?.exits(1)?.wrote_nothing()?;
    spoke.stop().await;
    Ok(())
}
