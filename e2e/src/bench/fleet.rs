//! A fleet in which every eighth context is silent, under a limit of 256 open files.

use std::net::TcpListener;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::measure;
use crate::backend::{Backend, Needs};
use crate::crds::Crds;
use crate::fixtures::held;
use crate::world::World;

const SIZES: [usize; 2] = [30, 300];
const SCAN: &str =
    r#"ulimit -n 256; exec "$0" why -A --stuck-after=0s -o prometheus "$@" >"$HOME/metrics""#;

/// The contexts that answer all lead to one server, so they are named, which keeps them from being merged.
pub async fn run(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    let cluster = backend.start(crds, Needs::DedicatedSmall).await?;
    let world = &World::new("bench", &cluster, binary.to_owned()).await?;
    held::stuck(world, "settings").await?;
    let admin = std::fs::read_to_string(cluster.folder().join("admin.kubeconfig"))?;
    let mut kubeconfig: serde_json::Value = serde_json::from_str(&admin)?;
    // The kernel accepts each connection, and nobody reads it.
    let silent = TcpListener::bind("127.0.0.1:0")?;
    let mut quiet = kubeconfig["clusters"][0].clone();
    quiet["name"] = "silent".into();
    quiet["cluster"]["server"] = format!("https://{}", silent.local_addr()?).into();
    kubeconfig["clusters"].as_array_mut().context("there are no clusters")?.push(quiet);

    println!("| Contexts | Silent | Read | Time | CPU | Peak memory |\n|---|---|---|---|---|---|");
    for (size, has_silent) in SIZES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let is_silent = |index: &usize| has_silent && index.is_multiple_of(8);
        let names = Vec::from_iter((0..size).map(|index| format!("cluster-{index}")));
        let contexts = names.iter().enumerate().map(|(index, name)| {
            let cluster = if is_silent(&index) { "silent" } else { "e2e" };
            json!({"name": name, "context": {"cluster": cluster, "user": "e2e"}})
        });
        kubeconfig["contexts"] = contexts.collect();
        let file = world.plugin.file("fleet", &kubeconfig.to_string())?;
        let mut scan = measure::command(world, Path::new("sh"), "-c");
        scan.arg(SCAN).arg(binary).args(["--kubeconfig", &file, "--contexts", &names.join(",")]);
        let measure::Usage { time, cpu, memory } = measure::once(&scan)?;
        let metrics = std::fs::read_to_string(world.plugin.home().join("metrics"))?;
        let is_complete = |it: &&str| it.contains("scan_complete{") && it.ends_with(" 1");
        let (read, silent) = (metrics.lines().filter(is_complete), (0..size).filter(is_silent));
        let (read, silent) = (read.count(), silent.count());
        println!("| {size} | {silent} | {read} | {time:.1} s | {cpu:.1} s | {memory:.0} MiB |");
    }
    Ok(())
}
