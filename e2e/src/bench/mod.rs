//! The benchmark. Each part prints one table, with its baselines from the same run.

mod crowd;
mod dumps;
mod fleet;
mod growth;
mod loopback;
mod measure;
mod network;
mod relay;
mod seed;
mod shapes;
mod waiting;

use std::path::Path;

use anyhow::Result;

use crate::backend::Backend;
use crate::crds::Crds;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum BenchPart {
    /// Large clusters, beside kubectl and curl
    Loopback,
    /// A HostedCluster with many Machines, beside kubectl
    Hosted,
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
    /// Dumps of many shapes, at a usual size and at ten times that
    Shapes,
    /// The same for `abandon` and `why` on a cluster
    Growth,
}

impl BenchPart {
    pub(crate) async fn run(self, backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
        match self {
            Self::Loopback => loopback::run(backend, crds, binary).await,
            Self::Hosted => loopback::hosted(backend, crds, binary).await,
            Self::Network => network::run(backend, crds, binary).await,
            Self::Crowd => crowd::run(backend, crds, binary).await,
            Self::Waiting => waiting::run(backend, crds, binary).await,
            Self::Fleet => fleet::run(backend, crds, binary).await,
            Self::Dumps => dumps::run(binary),
            Self::Shapes => growth::of_dumps(binary),
            Self::Growth => growth::on_a_cluster(backend, crds, binary).await,
        }
    }
}
