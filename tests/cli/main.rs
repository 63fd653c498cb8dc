//! The built binary against dumps and mock servers. Needs only Rust.

mod azure;
mod captures;
mod completion;
mod connection;
mod dumps;
mod output;
mod rule_files;
mod server;
mod support;
mod usage;
