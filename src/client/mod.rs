//! The connection to an API server: kubectl's flags, the kubeconfig, requests and discovery.

pub mod api;
mod connect;
mod credentials;
pub mod discovery;
mod failure;
mod flags;
pub mod kubeconfig;
mod kubeconfig_files;
mod pod;
mod tls;
mod transport;

pub use api::Api;
pub use credentials::wait_for_renewals;
pub use failure::Failure;
pub use flags::ConnectionFlags;

/// The bound on reads that are sent together.
pub const MAX_IN_FLIGHT: usize = 32;
