//! The engine against a cluster in memory. docs/architecture.md shows a fixture.

mod cluster;
mod executor;
mod fixture;
mod harness;
mod imports;
mod promises;
mod properties;
mod random_cluster;
mod receipts;
mod rules;
mod runs;
mod server;
mod sketch;
mod time_passing;
