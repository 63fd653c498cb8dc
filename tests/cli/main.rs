//! The built binary against dumps and mock servers. Needs only Rust.

mod aws;
mod azure;
mod bundles;
mod captures;
mod clusters;
mod completion;
mod connection;
mod controller_lookup;
mod dumps;
#[cfg(unix)]
mod fleet;
mod large_dumps;
#[cfg(target_os = "linux")]
mod limits;
mod logs;
mod lone_objects;
mod manifests;
mod must_gather;
mod output;
mod partial_dumps;
mod pastes;
mod recordings;
mod rule_files;
mod server;
mod support;
mod survey;
mod usage;
mod whole_dumps;
