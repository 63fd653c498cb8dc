//! One fault, moved through every stage of a teardown. Stage N is just before the faulty party's write N, counted from 0.

use std::sync::Arc;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::api::{Object, eventually};
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::azure::AzureHosted;
use crate::fixtures::spoke::Fleet;
use crate::gate::{Gate, Held};
use crate::kinds::{AZURE_MACHINE, Ref, SECRET, WORK};
use crate::standins::azure::provider;
use crate::standins::fleetconfig::Build;
use crate::standins::klusterlet::WORK_AGENT;
use crate::world::World;

scenarios! {
    /// The spoke is lost before each write of its work agent, and one abandon frees the ManagedCluster.
    "stages-lost-spoke": Shared => |world| at_every_stage(world, 9, lost_spoke),
    /// The provider begins to crash in a loop before each of its writes, and one patient abandon frees the cluster.
    "stages-crashing-provider": Shared => |world| at_every_stage(world, 5, crashing_provider),
    /// The provider is uninstalled before each of its writes.
    "stages-uninstalled-provider": Shared => |world| at_every_stage(world, 5, uninstalled_provider),
    /// The provider's Secret goes before each of its writes and is restored, and the printed command wakes it.
    "stages-repair": Shared => |world| at_every_stage(world, 4, repair),
}

const PROVIDER: Held = Held::By("capi-provider");
const AT_ONCE: usize = 5;

/// `play` says whether the teardown came to that stage. One stage too many is tried, which shows that none is left out.
async fn at_every_stage(
    world: &World<'_>,
    stages: usize,
    play: impl AsyncFn(&World<'_>, usize) -> Result<bool>,
) -> Result<()> {
    let play = &play;
    let parts = stream::iter(0..=stages).map(async |stage| {
        world.beside(&stage.to_string(), async |part| play(part, stage).await).await
    });
    let reached: Vec<_> = parts.buffered(AT_ONCE).try_collect().await?;
    ensure!(
        reached[..stages].iter().all(|it| *it) && !reached[stages],
        "these stages were reached: {reached:?}"
    );
    Ok(())
}

/// Deletes the target, and returns the gate once it holds that stage's write. It is `None` if the teardown ends first.
async fn delete_up_to(
    world: &World<'_>,
    target: &Ref,
    held: Held,
    stage: usize,
) -> Result<Option<Arc<Gate>>> {
    let gate = world.api.hold(held);
    gate.allow(stage);
    world.api.delete(target).await?;
    let has_stopped =
        async || Ok(gate.has_a_write_waiting() || world.api.get(target).await?.is_none());
    eventually(&format!("the teardown is at stage {stage}"), has_stopped).await?;
    Ok(gate.has_a_write_waiting().then_some(gate))
}

async fn lost_spoke(world: &World<'_>, stage: usize) -> Result<bool> {
    let (fleet, plugin) = (Fleet::new(world, Build::Current).await?, &world.plugin);
    fleet.work("billing", json!({})).await?;
    fleet.placed_add_on().await?;
    let Some(gate) = delete_up_to(world, &fleet.cluster, Held::By(WORK_AGENT), stage).await? else {
        return Ok(false);
    };
    fleet.lose_agent();
    gate.close();
    fleet.until_unknown().await?;
    world.stays_stuck(&fleet.cluster).await?;

    // An agent that has answered every request looks like a slow one, so only a person can say that it is lost.
    let is_answered = |work: &Object| match work.is_deleting() {
        true => !work.condition("/status/conditions", "Deleting").is_null(),
        false => !work.items("/metadata/finalizers").is_empty(),
    };
    let works = world.api.list(&WORK, &fleet.cluster.name).await?;
    if works.iter().all(is_answered) {
        plugin.withholds(&fleet.cluster, "").await?;
    }
    let run = plugin.why_then_abandon(&fleet.cluster.arguments().join(" "), "").await?;
    let is_vouched_for = run.arguments.contains("--assume-gone");
    ensure!(!is_vouched_for || works.iter().any(is_answered), "it was not proved lost:\n{run}");
    world.api.until_gone(&fleet.cluster).await.map(|()| true)
}

/// Returns a hosted cluster whose provider has made its last write, and can still be seen to run.
async fn hosted_at(world: &World<'_>, stage: usize) -> Result<Option<AgentHosted>> {
    let otter = AgentHosted::with_machines(world, 1).await?;
    otter.let_hosts_reboot(world);
    let gate = delete_up_to(world, &otter.hosted.at, PROVIDER, stage).await?;
    Ok(gate.map(|gate| gate.close()).map(|()| otter))
}

/// Every object that is deleting gives the HostedCluster's cause, by name and in a scan.
async fn all_agree(world: &World<'_>, otter: &AgentHosted) -> Result<()> {
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    let rule = plugin.why(&hosted.at).await?.is("stuck")?.causes[0].rule.clone();
    let scan = format!("why -n {} --stuck-after=0s -o json", hosted.inside);
    plugin.run(&scan).await?.report()?.has_rules(&[&rule])?;
    for member in
        [&hosted.pool, &hosted.machines[0].at, &otter.agent_machines[0], &otter.agent_cluster]
    {
        if world.api.get(member).await?.is_some_and(|it| it.is_deleting()) {
            let run = plugin.on("why", member, "--stuck-after=0s -o json").await?;
            run.report()?.is("stuck")?.has_rules(&[&rule])?;
        }
    }
    Ok(())
}

async fn crashing_provider(world: &World<'_>, stage: usize) -> Result<bool> {
    const FATAL: &str = "flag provided but not defined";
    let Some(otter) = hosted_at(world, stage).await? else { return Ok(false) };
    let (target, provider) = (&otter.hosted.at, &otter.provider);
    provider.crash(FATAL).await?;
    world.stays_stuck(target).await?;
    world.plugin.why(target).await?.has_rules(&["controller/down"])?.causes[0].says(FATAL)?;
    all_agree(world, &otter).await?;

    // Several restarts fall within the wait.
    provider.crash_in_a_loop(world, FATAL).await?;
    let flags = format!(
        "--when-stuck --stuck-after=8s --timeout=150s --assume-gone={}/{} --allow=orphan --yes",
        provider.at.namespace, provider.at.name
    );
    world.plugin.on("abandon", target, &flags).await?.exits(0)?;
    otter.returned_its_hosts(world).await.map(|()| true)
}

async fn uninstalled_provider(world: &World<'_>, stage: usize) -> Result<bool> {
    let Some(otter) = hosted_at(world, stage).await? else { return Ok(false) };
    otter.provider.uninstall().await?;
    world.stays_stuck(&otter.hosted.at).await?;
    all_agree(world, &otter).await?;
    world.plugin.abandon(&otter.hosted.at, "--allow=orphan --timeout=150s").await?.exits(0)?;
    otter.returned_its_hosts(world).await.map(|()| true)
}

async fn repair(world: &World<'_>, stage: usize) -> Result<bool> {
    let (otter, api, plugin) = (AzureHosted::self_managed(world).await?, &world.api, &world.plugin);
    let heron = otter.add_cluster(world, "heron").await?;
    let machine = AZURE_MACHINE.at(&heron.namespace, "heron-0");
    let Some(gate) = delete_up_to(world, &heron, PROVIDER, stage).await? else { return Ok(false) };
    let secret = SECRET.at(&heron.namespace, &provider::credentials("heron"));
    api.delete(&secret).await?;
    gate.open();
    // Each try doubles the back-off, and an annotation causes one. So this takes the place of minutes of waiting.
    eventually("the provider is in a long back-off, or has finished", async || {
        api.annotate(&machine, "e2e.example.com/try", Some(&jiff::Timestamp::now().to_string()))
            .await?;
        let failures = otter.provider.read_log().await?.matches("Unable to fetch").count();
        Ok(failures > 16 || api.get(&machine).await?.is_none())
    })
    .await?;
    if api.get(&machine).await?.is_none() {
        return api.until_gone(&heron).await.map(|()| true);
    }
    world.stays_stuck(&heron).await?;
    plugin.why(&heron).await?.only("azure/deletion-failed", &machine)?.says("Secret is missing")?;

    // The server stamps in whole seconds, and the repair must be later than the last error.
    crate::api::until_aged(&crate::api::ago(0), 2).await?;
    api.create(&secret, json!({})).await?;
    plugin.why(&heron).await?.only("controller/repaired", &machine)?.costs("manual")?;
    plugin.withholds(&heron, "").await?;
    plugin.paste(&plugin.on("why", &heron, "").await?, |line| line.contains("annotate")).await?;
    api.wake();
    api.until_gone(&heron).await?;
    let existing = otter.azure.state().await?.existing;
    ensure!(!existing.iter().any(|id| id.contains("heron-0")), "the repair leaked resources");
    Ok(true)
}
