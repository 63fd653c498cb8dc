//! The engine against a cluster in memory. docs/architecture.md shows a fixture.

mod cluster;
mod examples;
mod executor;
mod fixture;
mod gate;
mod harness;
mod imports;
#[cfg(unix)]
mod manual;
mod many_targets;
mod offers;
mod one_question;
mod promises;
mod properties;
mod random_cluster;
mod receipts;
mod rescue;
mod restore;
mod reviewed;
mod rules;
mod runs;
mod server;
mod simulation;
mod sketch;
mod sweep;
mod switches;
mod time_passing;
mod undo;
mod uninstalls;
mod watching;
mod webhooks;
