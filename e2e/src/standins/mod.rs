//! Stand-in controllers. They do what the real ones were read or seen to do, and know nothing of the plugin.

pub mod agent;
pub mod aws;
pub mod azure;
pub mod cluster_api;
mod endpoint;
pub mod fleetconfig;
pub mod hive;
pub mod hypershift;
pub mod klusterlet;
pub mod kopf;
pub mod kubelet;
pub mod lease;
mod memory;
pub mod moto;
pub mod ocm;
pub mod operator;
mod program;
mod workload;

pub use lease::Lease;
pub use program::{Program, Provider};
pub use workload::{Deployed, Workload};
