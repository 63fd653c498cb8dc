//! Whether the work grows with the number of objects, or with its square.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::measure::{self, Usage};
use super::relay::Relay;
use super::shapes::Shape;
use crate::backend::{Backend, Needs};
use crate::crds::Crds;
use crate::fixtures::{held, shop};
use crate::kinds::{NAMESPACE, WIDGET};
use crate::world::World;

const WIDGETS: usize = 500;
const RUNS: usize = 5;

pub fn of_dumps(plugin: &Path) -> Result<()> {
    println!("| Shape | Sizes | CPU | Ratio | Peak memory |\n|---|---|---|---|---|");
    for shape in Shape::all()? {
        let measure = |size| {
            let folder = tempfile::tempdir()?;
            shape.write_dump(size, folder.path())?;
            let mut why = Command::new(plugin);
            why.args(shape.arguments(size).split(' ')).arg("-f").arg(folder.path());
            let runs = (0..RUNS).map(|_| measure::usage(&why, &[0, 3]));
            let mut runs = runs.collect::<Result<Vec<_>>>()?;
            runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
            anyhow::Ok(runs.swap_remove(RUNS / 2))
        };
        let (usual, large) = (measure(shape.size)?, measure(shape.size * 10)?);
        println!("| {} | {} |", shape.name, compare(shape.size, &usual, &large));
    }
    Ok(())
}

fn compare(size: usize, usual: &Usage, large: &Usage) -> String {
    let cpu = format!("{:.3} s, {:.2} s | {:.1}", usual.cpu, large.cpu, large.cpu / usual.cpu);
    format!("{size}, {} | {cpu} | {:.0} MiB, {:.0} MiB", size * 10, usual.memory, large.memory)
}

/// This is one run against a cluster.
struct Run {
    usage: Usage,
    mebibytes: f64,
    requests: usize,
    writes: usize,
}

pub async fn on_a_cluster(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    println!(
        "| Work | Sizes | CPU | Ratio | Peak memory | Read | Ratio | Requests | Writes | Time |\n|---|---|---|---|---|---|---|---|---|---|"
    );
    let row = async |name: &str, size: usize, work: &Work| {
        let mut runs = Vec::new();
        for size in [size, size * 10] {
            let cluster = backend.start(crds, Needs::DedicatedSmall).await?;
            let world = &World::new("shop", &cluster, binary.to_owned()).await?;
            runs.push(run(world, &work.prepare(world, size).await?).await?);
        }
        let both =
            |figure: fn(&Run) -> String| format!("{}, {}", figure(&runs[0]), figure(&runs[1]));
        println!(
            "| {name} | {} | {} | {:.1} | {} | {} | {} |",
            compare(size, &runs[0].usage, &runs[1].usage),
            both(|it| format!("{:.1} MiB", it.mebibytes)),
            runs[1].mebibytes / runs[0].mebibytes,
            both(|it| it.requests.to_string()),
            both(|it| it.writes.to_string()),
            both(|it| format!("{:.1} s", it.usage.time)),
        );
        anyhow::Ok(())
    };
    row("`abandon` in one namespace", WIDGETS, &Work::OneNamespace).await?;
    row("`abandon`, one object in each namespace", WIDGETS, &Work::ManyNamespaces).await?;
    for shape in Shape::all()?.iter().filter(|it| it.is_also_on_a_cluster) {
        row(&shape.name, shape.size, &Work::Why(shape)).await?;
    }
    Ok(())
}

enum Work<'a> {
    OneNamespace,
    ManyNamespaces,
    Why(&'a Shape),
}

impl Work<'_> {
    /// Fills the cluster, and returns the plugin's arguments.
    async fn prepare(&self, world: &World<'_>, size: usize) -> Result<String> {
        let is_spread = match self {
            Self::Why(shape) => {
                return shape.create(size, world).await.map(|()| shape.arguments(size));
            }
            work => matches!(work, Self::ManyNamespaces),
        };
        let home = world.another_namespace("system", json!({})).await?;
        shop::operator(world, &home).await?.uninstall().await?;
        let create = async |number: usize| {
            let namespace =
                if is_spread { format!("team-{number}") } else { world.name.to_owned() };
            if is_spread {
                world.api.create(&NAMESPACE.named(&namespace), json!({})).await?;
            }
            let at = WIDGET.at(&namespace, &format!("widget-{number}"));
            world.api.delete(&shop::widget(world, at, json!({})).await?).await
        };
        stream::iter(0..size).map(create).buffer_unordered(16).try_collect::<()>().await?;
        if !is_spread {
            world.api.delete(&world.namespace()).await?;
            held::until_namespace_waits_for(world, &world.namespace(), shop::FINALIZER).await?;
        }
        let target = if is_spread { "widgets --all -A" } else { "namespace/shop" };
        let rules = shop::rules(world, shop::FINALIZER, &home)?;
        Ok(format!("abandon {target} --yes --allow=orphan {rules}"))
    }
}

async fn run(world: &World<'_>, arguments: &str) -> Result<Run> {
    let relay = Relay::start(world).await?;
    let mut timed = world.plugin.command(Path::new("time"));
    timed.arg(measure::FORMAT).arg(&world.plugin.binary).args(arguments.split(' '));
    timed.args(["--stuck-after=0s", &relay.flag]).stdin(Stdio::null());
    let run = world.plugin.observe(arguments, async { Ok(timed.output().await?) }).await?;
    let run = run.exits(if arguments.starts_with("why") { 3 } else { 0 })?;
    Ok(Run {
        usage: Usage::parse(&run.stderr)?,
        mebibytes: relay.received.load(Ordering::Relaxed) as f64 / f64::from(1 << 20),
        requests: run.requests.len(),
        writes: run.writes().len(),
    })
}
