//! The built binary against dumps and mock servers. Needs only Rust.

mod captures;
mod connection;
mod dumps;
mod output;
mod server;
mod support;
mod usage;
