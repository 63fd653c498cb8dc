//! What each project's controllers wait for. Each file is one cause, or one kind's order of deletion.

mod catalog;
pub mod cluster_api;
mod hive;
mod hosting;
mod hypershift;
pub mod identity;
pub mod kubernetes;
mod ocm;
pub mod providers;
mod registry;
pub mod support;
pub mod unexplained;

pub use catalog::{Catalog, Entry, Removal};
pub use kubernetes::data::{is_ephemeral, stored_data};
pub use kubernetes::in_use::{claim_of_volume, pods_of_claim};
pub use registry::{Registry, documented};
