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
mod logs;
mod manifests;
mod must_gather;
mod output;
mod partial_dumps;
mod recordings;
mod rule_files;
mod server;
mod support;
mod survey;
mod usage;
mod whole_dumps;
