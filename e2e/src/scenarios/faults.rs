//! The main scenarios, through a proxy that fails their requests.

use anyhow::{Result, ensure};
use serde_json::json;

use super::hive;
use crate::faults::{Table, WriteFault};
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::azure::AzureHosted;
use crate::fixtures::held;
use crate::fixtures::spoke::Fleet;
use crate::kinds::{CONFIG_MAP, Ref};
use crate::standins::azure::mock::Treatment;
use crate::standins::fleetconfig;
use crate::world::World;

scenarios! {
    /// No fault makes a stopped provider pass for a gone one, or bends the remedy for one that is.
    "faults-agent": Shared => agent,
    /// No fault makes failing Azure machines free to abandon.
    "faults-azure": Shared => azure,
    /// A terminating namespace, with every list of its sweep.
    "faults-namespace": Shared => namespace,
    /// A healthy Hive deprovision, then a failing one.
    "faults-hive": Shared => hive_deprovision,
    /// A spoke that has to be drained.
    "faults-ocm": Shared => spoke,
    /// SIGINT as each write lands, and a rerun.
    "faults-sigint": Shared => |world| signalled(world, "INT"),
    /// SIGKILL as each write lands, and a rerun.
    "faults-sigkill": Shared => |world| signalled(world, "KILL"),
}

const EVERY_COST: &str = "--allow=orphan,disrupt";
/// For two Machines: two Agents, two hooks, two AgentMachines and the AgentCluster.
const AGENT_WRITES: usize = 7;

async fn stays_withheld(world: &World<'_>, target: &Ref) -> Result<()> {
    let planned = Table::new(world, target, EVERY_COST).await?.fail_each_read().await?;
    ensure!(planned == 0, "{planned} steps are planned without a fault");
    Ok(())
}

async fn is_freed(world: &World<'_>, target: &Ref, flags: &str, writes: usize) -> Result<()> {
    let mut table = Table::new(world, target, flags).await?;
    ensure!(table.fail_each_read().await? > 0, "nothing is planned without a fault");
    let landed = table.fail_each_write(WriteFault::BadReply).await?;
    ensure!(landed >= writes, "only {landed} writes landed");
    Ok(())
}

async fn agent(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    otter.provider.scale_to_zero().await?;
    otter.delete_to_the_hook(world).await?;
    stays_withheld(world, &otter.hosted.at).await?;
    otter.provider.uninstall().await?;
    is_freed(world, &otter.hosted.at, EVERY_COST, AGENT_WRITES).await?;
    otter.returned_its_hosts(world).await
}

async fn azure(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::self_managed(world).await?;
    otter.fail(world, Treatment::Locked, &otter.machines, "ScopeLocked").await?;
    is_freed(world, &otter.hosted.at, &format!("{EVERY_COST} {}", otter.credentials), 2).await?;
    world.plugin.left_behind("worker-1_OSDisk")
}

async fn namespace(world: &World<'_>) -> Result<()> {
    for name in ["first", "second"] {
        held::create(world, &CONFIG_MAP.at(world.name, name), json!({})).await?;
    }
    let namespace = world.namespace();
    world.api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, held::FINALIZER).await?;
    is_freed(world, &namespace, &held::named(), 2).await
}

async fn hive_deprovision(world: &World<'_>) -> Result<()> {
    hive::install(world, crate::standins::hive::Build::Released).await?;
    let lynx = hive::cluster(world, "lynx", |_| ()).await?.at;
    world.api.delete(&lynx).await?;
    hive::deprovision_of(world, &lynx).await?;
    stays_withheld(world, &lynx).await?;
    hive::fail_uninstall(world, &lynx).await?;
    is_freed(world, &lynx, EVERY_COST, 1).await
}

async fn spoke(world: &World<'_>) -> Result<()> {
    let fleet = Fleet::new(world, fleetconfig::Build::Current).await?;
    fleet.placed_work("billing", None).await?;
    world.api.delete(&fleet.spoke).await?;
    world.stays_stuck(&fleet.spoke).await?;
    is_freed(world, &fleet.spoke, EVERY_COST, 1).await
}

async fn signalled(world: &World<'_>, signal: &'static str) -> Result<()> {
    let otter = AgentHosted::deadlocked(world).await?;
    let mut table = Table::new(world, &otter.hosted.at, EVERY_COST).await?;
    let landed = table.fail_each_write(WriteFault::Signal(signal)).await?;
    ensure!(landed >= AGENT_WRITES, "only {landed} writes landed");
    otter.returned_its_hosts(world).await?;
    world.plugin.left_behind("host-1")
}
