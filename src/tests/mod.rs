//! The engine against a cluster in memory. docs/architecture.md shows a fixture.

mod cluster;
mod executor;
mod fixture;
mod harness;
mod imports;
mod promises;
mod properties;
mod random_cluster;
mod rules;
mod server;
mod sketch;
