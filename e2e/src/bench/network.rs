//! How many round trips follow each other, which is what a distant cluster costs.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;

use super::measure;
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

    let (listener, delay) = (TcpListener::bind("127.0.0.1:0").await?, Arc::new(AtomicU64::new(0)));
    let server = format!("--server=https://{}", listener.local_addr()?);
    let upstream = cluster.access.server.trim_start_matches("https://").to_owned();
    world.spawn(relay(listener, upstream, delay.clone()));
    let round_trips = async |program: &Path, arguments: String, is_cold: bool, code| {
        let mut seconds = [f64::MAX; 2];
        for run in 0..=2 * RUNS {
            delay.store(ROUND_TRIP_MILLIS * (run as u64 % 2), Ordering::Relaxed);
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

/// It passes TLS through, so that handshake is delayed too. The first bytes also wait for TCP's.
async fn relay(listener: TcpListener, upstream: String, delay: Arc<AtomicU64>) {
    while let Ok((client, _)) = listener.accept().await {
        let Ok(server) = TcpStream::connect(&upstream).await else { continue };
        let _ = client.set_nodelay(true).and(server.set_nodelay(true));
        let ((from_client, to_client), (from_server, to_server)) =
            (client.into_split(), server.into_split());
        let half = Duration::from_millis(delay.load(Ordering::Relaxed) / 2);
        tokio::spawn(
            tokio::time::sleep(2 * half).then(move |()| delayed(from_client, to_server, half)),
        );
        tokio::spawn(delayed(from_server, to_client, half));
    }
}

async fn delayed(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, by: Duration) {
    let (sender, mut under_way) = tokio::sync::mpsc::unbounded_channel();
    let reading = async move {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(size @ 1..) = from.read(&mut buffer).await {
            let _ = sender.send((Instant::now() + by, buffer[..size].to_vec()));
        }
    };
    let writing = async move {
        while let Some((due, bytes)) = under_way.recv().await {
            tokio::time::sleep_until(due).await;
            let _ = to.write_all(&bytes).await;
        }
    };
    tokio::join!(reading, writing);
}
