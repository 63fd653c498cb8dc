//! Holds the stand-ins' writes back, so that a scenario can stop a teardown at each of its stages.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use tokio::sync::Semaphore;

/// These writes only show that a controller is alive, or tell of another write.
const NEVER_HELD: [&str; 4] = ["/deployments", "/leases", "/pods", "/events"];

/// This says whose writes are held.
#[derive(Clone, Copy)]
pub enum Held {
    /// These are the writes of the stand-in with this field manager.
    By(&'static str),
    /// These are the writes of any stand-in whose path has this text.
    To(&'static str),
}

pub struct Gate {
    held: Held,
    permits: Semaphore,
    arrivals: AtomicUsize,
    allowed: AtomicUsize,
}

impl Gate {
    pub fn new(held: Held) -> Arc<Self> {
        let (arrivals, allowed) = Default::default();
        Arc::new(Self { held, permits: Semaphore::new(0), arrivals, allowed })
    }

    /// Returns once a stand-in may make this write.
    pub async fn pass(&self, manager: &str, path: &str) -> Result<()> {
        let is_held = match self.held {
            Held::By(held) => manager == held,
            Held::To(text) => path.contains(text),
        };
        if is_held && !NEVER_HELD.iter().any(|resource| path.contains(resource)) {
            self.arrivals.fetch_add(1, Ordering::SeqCst);
            self.permits.acquire().await?.forget();
        }
        Ok(())
    }

    pub fn has_a_write_waiting(&self) -> bool {
        self.arrivals.load(Ordering::SeqCst) > self.allowed.load(Ordering::SeqCst)
    }

    pub fn allow(&self, writes: usize) {
        self.allowed.fetch_add(writes, Ordering::SeqCst);
        self.permits.add_permits(writes);
    }

    pub fn open(&self) {
        self.allow(1 << 20);
    }

    /// Fails every write that is held, now and later, as the death of its process would.
    pub fn close(&self) {
        self.permits.close();
    }
}
