//! Each piece of work beside its baseline, on a large cluster and on a tenth of it.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{measure, seed};
use crate::backend::{Backend, Needs, programs};
use crate::crds::Crds;
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::{held, shop};
use crate::kinds::Ref;
use crate::say;
use crate::world::World;

const HEADING: &str = "| Work | Size | Time | Baseline | Ratio | Requests | Peak memory |\n|---|---|---|---|---|---|---|";
const OBJECTS: [usize; 2] = [3_000, 30_000];
const MACHINES: [usize; 2] = [50, 500];
const NAMESPACES: [usize; 2] = [30, 300];
/// For the controllers and caches to catch up with the seeding.
const SETTLING: Duration = Duration::from_secs(30);
const CHAIN: &str = "hostedclusters,nodepools,hostedcontrolplanes,clusters.cluster.x-k8s.io,machinedeployments,\
    machinesets,machines.cluster.x-k8s.io,agentclusters,agentmachines,agents";

pub async fn run(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    println!("{HEADING}");
    for objects in OBJECTS {
        say(&format!("Seeding {objects} objects"));
        let cluster = backend.start(crds, Needs::Dedicated).await?;
        let world = World::new("bench", &cluster, binary.to_owned()).await?;
        plain_kubernetes(&world, objects).await?;
    }
    for namespaces in NAMESPACES {
        say(&format!("Seeding {namespaces} namespaces"));
        let cluster = backend.start(crds, Needs::DedicatedSmall).await?;
        many_namespaces(&World::new("bench", &cluster, binary.to_owned()).await?, namespaces)
            .await?;
    }
    Ok(())
}

pub async fn hosted(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    println!("{HEADING}");
    for machines in MACHINES {
        let cluster = backend.start(crds, Needs::Dedicated).await?;
        hosted_cluster(&World::new("bench", &cluster, binary.to_owned()).await?, machines).await?;
    }
    Ok(())
}

async fn plain_kubernetes(world: &World<'_>, objects: usize) -> Result<()> {
    let seeded = seed::seed(world, objects).await?;
    tokio::time::sleep(SETTLING).await;
    let (size, words) = (format!("{objects} objects"), |at: &Ref| at.arguments().join(" "));
    let get =
        measure::command(world, &programs::kubectl()?, &format!("get {}", words(&seeded.widget)));
    compare(world, "One held object", &size, &words(&seeded.widget), get).await?;
    for (work, arguments, namespace) in [
        ("A namespace", words(&seeded.terminating), seeded.terminating.name.as_str()),
        ("A foreground owner", words(&seeded.owner), &seeded.owner.namespace),
        ("`why -A`", "-A".to_owned(), ""),
    ] {
        let lists = measure::bare_lists(world, &seed::list_paths(world, namespace).await?)?;
        compare(world, work, &size, &arguments, lists).await?;
    }
    Ok(())
}

async fn hosted_cluster(world: &World<'_>, machines: usize) -> Result<()> {
    let otter = AgentHosted::with_machines(world, machines).await?;
    otter.provider.uninstall().await?;
    otter.delete_to_the_hook(world).await?;
    let (size, target) = (format!("{machines} Machines"), &otter.hosted.at);
    let get = measure::command(world, &programs::kubectl()?, &format!("get {CHAIN} -A"));
    compare(world, "A HostedCluster", &size, &target.arguments().join(" "), get).await?;

    abandon(world, &size, &target.arguments().join(" ")).await
}

async fn many_namespaces(world: &World<'_>, number: usize) -> Result<()> {
    shop::stuck_namespaces(world, number).await?;
    held::outlast_last_write(world, &crate::kinds::WIDGET, "").await?;
    let mut requests = Vec::new();
    for question in ["ns", "-A"] {
        requests.push(
            world
                .plugin
                .run(&format!("why {question} --stuck-after=0s"))
                .await?
                .exits(3)?
                .requests
                .len(),
        );
    }
    println!(
        "| `why ns` | {number} namespaces | | {} requests | | {} | |",
        requests[1], requests[0]
    );
    let rules = shop::rules(world, shop::FINALIZER, world.name)?;
    abandon(world, &format!("{number} namespaces"), &format!("namespaces --all {rules}")).await
}

async fn abandon(world: &World<'_>, size: &str, arguments: &str) -> Result<()> {
    let (started, arguments) =
        (Instant::now(), format!("abandon {arguments} --stuck-after=0s --yes --allow=orphan"));
    let run = world.plugin.run(&arguments).await?.exits(0)?;
    let (took, requests, writes) =
        (started.elapsed().as_secs(), run.requests.len(), run.writes().len());
    println!("| `abandon`, {writes} steps | {size} | {took} s | | | {requests} | |");
    Ok(())
}

async fn compare(
    world: &World<'_>,
    work: &str,
    size: &str,
    arguments: &str,
    baseline: Command,
) -> Result<()> {
    let arguments = format!("why {arguments}");
    let requests = world.plugin.run(&arguments).await?.exits(3)?.requests.len();
    let plugin = measure::command(world, &world.plugin.binary, &arguments);
    let memory = measure::once(&plugin)?.memory;
    let [ours, theirs] =
        measure::side_by_side(plugin, baseline)?.map(|took| took.as_secs_f64() * 1e3);
    let ratio = ours / theirs;
    println!(
        "| {work} | {size} | {ours:.0} ms | {theirs:.0} ms | {ratio:.2} | {requests} | {memory:.0} MiB |"
    );
    Ok(())
}
