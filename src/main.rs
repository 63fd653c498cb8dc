//! `kubectl deprovision`: explains a stuck deletion, and abandons it safely.

mod abandon;
mod cli;
mod client;
mod cloud;
mod controller;
mod diagnosis;
mod evidence;
mod explain;
mod files;
mod messages;
mod model;
mod net;
mod read;
mod references;
mod report;
mod rescue;
mod restore;
mod rules;
mod source;
#[cfg(test)]
mod stand_ins;
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
mod static_glibc;
#[cfg(test)]
mod tests;
mod text;
mod wait;

/// The User-Agent and the field manager.
const PROGRAM: &str = "kubectl-deprovision";

/// The `apiVersion` of every document that the plugin prints, stores or reads.
const API_VERSION: &str = "kubectl-deprovision/v1";

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    static_glibc::use_built_in_name_services();
    cli::run()
}
