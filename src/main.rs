//! `kubectl deprovision`: explains a stuck deletion, and abandons it safely.

mod azure;
mod cli;
mod cluster;
mod diagnosis;
mod remedy;
mod report;
mod rules;
mod text;

/// The User-Agent and the field manager.
const PROGRAM: &str = "kubectl-deprovision";

/// The `apiVersion` of every document that the plugin prints, stores or reads.
const API_VERSION: &str = "kubectl-deprovision/v1";

fn main() -> std::process::ExitCode {
    cli::run()
}
