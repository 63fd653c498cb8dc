//! Stands between the plugin and the API server, to delay their bytes and to count them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;

use crate::world::World;

pub struct Relay {
    /// This flag sends a program through it.
    pub flag: String,
    /// A round trip on a new connection takes this many milliseconds.
    pub delay: Arc<AtomicU64>,
    /// The server has sent this many bytes.
    pub received: Arc<AtomicU64>,
}

impl Relay {
    pub async fn start(world: &World<'_>) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let flag = format!("--server=https://{}", listener.local_addr()?);
        let upstream = world.cluster.access.server.trim_start_matches("https://").to_owned();
        let (delay, received): (Arc<AtomicU64>, Arc<AtomicU64>) = Default::default();
        world.spawn(relay(listener, upstream, delay.clone(), received.clone()));
        Ok(Self { flag, delay, received })
    }
}

/// It passes TLS through, so that handshake is delayed too. The first bytes also wait for TCP's.
async fn relay(
    listener: TcpListener,
    upstream: String,
    delay: Arc<AtomicU64>,
    received: Arc<AtomicU64>,
) {
    while let Ok((client, _)) = listener.accept().await {
        let Ok(server) = TcpStream::connect(&upstream).await else { continue };
        let _ = client.set_nodelay(true).and(server.set_nodelay(true));
        let ((from_client, to_client), (from_server, to_server)) =
            (client.into_split(), server.into_split());
        let half = Duration::from_millis(delay.load(Ordering::Relaxed) / 2);
        tokio::spawn(
            tokio::time::sleep(2 * half)
                .then(move |()| delayed(from_client, to_server, half, Arc::default())),
        );
        tokio::spawn(delayed(from_server, to_client, half, received.clone()));
    }
}

async fn delayed(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    by: Duration,
    bytes: Arc<AtomicU64>,
) {
    let (sender, mut under_way) = tokio::sync::mpsc::unbounded_channel();
    let reading = async move {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(size @ 1..) = from.read(&mut buffer).await {
            bytes.fetch_add(size as u64, Ordering::Relaxed);
            let _ = sender.send((Instant::now() + by, buffer[..size].to_vec()));
        }
    };
    let writing = async move {
        while let Some((due, bytes)) = under_way.recv().await {
            if !by.is_zero() {
                tokio::time::sleep_until(due).await;
            }
            let _ = to.write_all(&bytes).await;
        }
    };
    tokio::join!(reading, writing);
}
