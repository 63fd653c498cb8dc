//! Healthy teardowns beside a stuck neighbour. `why` is asked after every single write of any controller.

use anyhow::{Result, ensure};
use serde_json::json;

use super::hive;
use crate::api::{PASS, ago};
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::azure::AzureHosted;
use crate::fixtures::spoke::Fleet;
use crate::gate::{Gate, Held};
use crate::kinds::Ref;
use crate::standins::azure::mock::Treatment;
use crate::standins::fleetconfig::Build;
use crate::standins::kubelet;
use crate::world::World;

scenarios! {
    /// A hosted cluster goes, and another in its namespace has lost its provider.
    "teardown-hosted": Shared => hosted,
    /// A Cluster goes, while its provider fills the log with the errors of another in its namespace.
    "teardown-azure": Shared => azure,
    /// A ClusterDeployment goes, and the uninstaller of another in its namespace is denied.
    "teardown-hive": Shared => hive,
    /// A ManagedCluster goes with a hook and works, and another one's spoke is lost.
    "teardown-managed-cluster": Shared => |world| hub(world, false),
    /// The same for a fleetconfig Spoke.
    "teardown-spoke": Shared => |world| hub(world, true),
}

const ALARMS: [&str; 5] = ["stuck", "Restore", "gone first", "abandon", "fail"];

/// `theirs` are words that only an answer about the neighbour has.
async fn is_quiet(world: &World<'_>, target: &Ref, theirs: &[&str]) -> Result<()> {
    let run = world.plugin.on("why", target, "").await?.exits(0)?;
    let alarm = ALARMS.iter().chain(theirs).find(|words| run.stdout.contains(**words));
    ensure!(alarm.is_none(), "a healthy teardown's answer has {alarm:?}:\n{run}");
    Ok(())
}

/// Lets one write through after each answer, until the target has gone. Returns the number of writes.
async fn stays_quiet(
    world: &World<'_>,
    gate: &Gate,
    target: &Ref,
    theirs: &[&str],
) -> Result<usize> {
    let mut writes = 0;
    while world.api.get(target).await?.is_some() {
        is_quiet(world, target, theirs).await?;
        let is_waiting = gate.has_a_write_waiting();
        gate.allow(is_waiting.into());
        writes += usize::from(is_waiting);
        tokio::time::sleep(if is_waiting { PASS / 4 } else { PASS }).await;
    }
    gate.open();
    Ok(writes)
}

async fn goes_quietly(world: &World<'_>, held: Held, target: &Ref, theirs: &[&str]) -> Result<()> {
    let gate = world.api.hold(held);
    world.api.delete(target).await?;
    let writes = stays_quiet(world, &gate, target, theirs).await?;
    ensure!(writes > 8, "only {writes} writes were held, so stages were missed");
    Ok(())
}

async fn hosted(world: &World<'_>) -> Result<()> {
    let stork = AgentHosted::named(world, "stork", 1).await?;
    stork.provider.uninstall().await?;
    stork.delete_to_the_hook(world).await?;
    let otter = AgentHosted::with_machines(world, 1).await?;
    otter.let_hosts_reboot(world);
    goes_quietly(world, Held::To(""), &otter.hosted.at, &["stork"]).await?;
    otter.returned_its_hosts(world).await?;
    world.plugin.why(&stork.hosted.at).await?.has_rules(&["capi/orphaned-hook"]).map(drop)
}

async fn azure(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::self_managed(world).await?;
    let heron = otter.add_cluster(world, "heron").await?;
    otter.fail(world, Treatment::Denied, &otter.machines, "AuthorizationFailed").await?;
    goes_quietly(world, Held::To("heron"), &heron, &["worker-", "Authorization", "permission"])
        .await?;
    world.plugin.why(&otter.hosted.at).await?.has_rules(&["azure/deletion-failed"]).map(drop)
}

async fn hive(world: &World<'_>) -> Result<()> {
    hive::install(world, crate::standins::hive::Build::Released).await?;
    let node = kubelet::start_with_logs(world, |uri| match uri.contains("stork") {
        true => hive::denials(),
        false => {
            let subnet = "arn:aws:ec2:us-east-1:1:subnet/subnet-1";
            format!("time=\"{}\" level=debug msg=DependencyViolation arn=\"{subnet}\"\n", ago(1))
        }
    })
    .await?;
    let stork = hive::deleted(world, "stork", |_| ()).await?;
    hive::start_uninstaller(world, &stork, &node).await?;

    let (heron, theirs) =
        (hive::cluster(world, "heron", |_| ()).await?.at, ["stork", "Unauthorized"]);
    let gate = world.api.hold(Held::To(""));
    world.api.delete(&heron).await?;
    let uninstaller = async {
        hive::start_uninstaller(world, &heron, &node).await?;
        is_quiet(world, &heron, &theirs).await?;
        hive::finish_uninstall(world, &heron).await
    };
    let (writes, ()) = tokio::try_join!(stays_quiet(world, &gate, &heron, &theirs), uninstaller)?;
    ensure!(writes >= 4, "only {writes} writes were held, so stages were missed");
    world.plugin.why(&stork).await?.has_rules(&["hive/destroyer-failing"]).map(drop)
}

async fn hub(world: &World<'_>, by_fleetconfig: bool) -> Result<()> {
    world
        .beside("stork", async |neighbour| {
            let stork = Fleet::new(neighbour, Build::Current).await?;
            stork.work("orders", json!({})).await?;
            stork.lose_agent();
            neighbour.api.delete(&stork.cluster).await?;
            neighbour.stays_stuck(&stork.cluster).await?;

            let fleet = Fleet::new(world, Build::Current).await?;
            fleet.placed_add_on().await?;
            if !by_fleetconfig {
                fleet.work("billing", json!({})).await?;
            }
            let target = if by_fleetconfig { &fleet.spoke } else { &fleet.cluster };
            goes_quietly(world, Held::To(""), target, &["stork", "orders"]).await
        })
        .await
}
