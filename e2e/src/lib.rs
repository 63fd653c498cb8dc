//! Stuck deletions, reproduced on a real API server and put to the built plugin.

mod api;
mod backend;
mod bench;
mod crds;
mod faults;
mod fixtures;
mod gate;
mod https;
mod kinds;
mod listing;
mod plugin;
mod runner;
mod scenario;
mod scenarios;
mod standins;
mod world;

pub use backend::Target;
pub use backend::programs::Programs;
pub use bench::BenchPart;
pub use runner::Suite;
pub use scenario::Scenario;
pub use scenarios::all as scenarios;
pub use standins::Program;

/// Planted wherever a credential might be. It must reach no output.
const PLANTED: &str = "hunter2-planted";

/// Straight to stderr, which the test harness does not capture.
pub fn say(line: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn in_repository(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
