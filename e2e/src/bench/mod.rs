//! The benchmark. Each part prints one table, with its baselines from the same run.

mod chains;
mod crowd;
mod dumps;
mod fleet;
mod loopback;
mod measure;
mod network;
mod seed;
mod waiting;

use std::path::Path;

use anyhow::Result;

use crate::backend::Backend;
use crate::crds::Crds;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum BenchPart {
    /// Large clusters, beside kubectl and curl
    Loopback,
    /// Round trips, through a proxy that delays
    Network,
    /// Memory, beside many Pods and Events
    Crowd,
    /// Requests while nothing changes
    Waiting,
    /// Many contexts, of which some are silent
    Fleet,
    /// Must-gathers and large Lists
    Dumps,
    /// Long chains of owners
    Chains,
}

impl BenchPart {
    pub(crate) async fn run(self, backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
        match self {
            Self::Loopback => loopback::run(backend, crds, binary).await,
            Self::Network => network::run(backend, crds, binary).await,
            Self::Crowd => crowd::run(backend, crds, binary).await,
            Self::Waiting => waiting::run(backend, crds, binary).await,
            Self::Fleet => fleet::run(backend, crds, binary).await,
            Self::Dumps => dumps::run(binary),
            Self::Chains => chains::run(binary),
        }
    }
}
