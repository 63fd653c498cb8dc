//! Stuck deletions, reproduced on a real API server and put to the built plugin.

mod api;
mod backend;
mod bench;
mod crds;
mod faults;
mod fixtures;
mod https;
mod kinds;
mod plugin;
mod runner;
mod scenarios;
mod standins;
mod world;

pub use backend::Target;
pub use backend::programs::Programs;
pub use runner::{Suite, say};
pub use scenarios::{Scenario, all as scenarios};
pub use standins::Program;
