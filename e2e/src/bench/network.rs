//! How many round trips follow each other, which is what a distant cluster costs.

use std::path::Path;
use std::sync::atomic::Ordering;

use anyhow::Result;
use serde_json::json;

use super::measure;
use super::relay::Relay;
use crate::backend::{Backend, Needs, programs};
use crate::crds::Crds;
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::shop;
use crate::kinds::WIDGET;
use crate::world::World;

const ROUND_TRIP_MILLIS: u64 = 300;
const RUNS: usize = 3;

pub async fn run(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    let cluster = backend.start(crds, Needs::Dedicated).await?;
    let world = &World::new("bench", &cluster, binary.to_owned()).await?;
    let widget = shop::widget(world, WIDGET.at(world.name, "blue"), json!({})).await?;
    let namespace = shop::stuck_namespaces(world, 1).await?.remove(0);
    world.api.delete(&widget).await?;
    let otter = AgentHosted::new(world).await?;
    otter.provider.uninstall().await?;
    otter.delete_to_the_hook(world).await?;

    let relay = Relay::start(world).await?;
    let server = &relay.flag;
    let round_trips = async |program: &Path, arguments: String, is_cold: bool, code| {
        let mut seconds = [f64::MAX; 2];
        for run in 0..=2 * RUNS {
            relay.delay.store(ROUND_TRIP_MILLIS * (run as u64 % 2), Ordering::Relaxed);
            let fresh = tempfile::tempdir()?;
            let mut command = measure::command(world, program, &format!("{arguments} {server}"));
            command.envs(is_cold.then(|| ("HOME", fresh.path())));
            let took =
                tokio::task::spawn_blocking(move || measure::time(&mut command, code)).await??;
            seconds[run % 2] = seconds[run % 2].min(took.as_secs_f64());
        }
        anyhow::Ok((seconds[1] - seconds[0]) * 1e3 / ROUND_TRIP_MILLIS as f64)
    };
    println!("| Work | Round trips | `kubectl get`, warm | Cold |\n|---|---|---|---|");
    let kubectl = programs::kubectl()?;
    for (work, at) in [
        ("One held object", &widget),
        ("A namespace", &namespace),
        ("A HostedCluster", &otter.hosted.at),
    ] {
        let words = at.arguments().join(" ");
        let ours = round_trips(binary, format!("why {words} --stuck-after=0s"), false, 3).await?;
        let warm = round_trips(&kubectl, format!("get {words}"), false, 0).await?;
        let cold = round_trips(&kubectl, format!("get {words}"), true, 0).await?;
        println!("| {work} | {ours:.0} | {warm:.0} | {cold:.0} |");
    }
    Ok(())
}
