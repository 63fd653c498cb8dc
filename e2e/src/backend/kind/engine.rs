//! Docker or podman, whichever kind will use.

use std::net::Ipv4Addr;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use tokio::process::Command;

/// kind's own way to choose.
pub const VARIABLE: &str = "KIND_EXPERIMENTAL_PROVIDER";

#[derive(Clone, Copy)]
pub enum Engine {
    Docker,
    Podman,
}

impl Engine {
    pub async fn find() -> Result<Self> {
        let named = std::env::var(VARIABLE).unwrap_or_default();
        let mut refusals = Vec::new();
        for engine in [Self::Docker, Self::Podman] {
            if named.is_empty() || named == engine.name() {
                match engine.run(&["info"]).await {
                    Ok(_) => return Ok(engine),
                    Err(error) => refusals.push(format!("{error:#}")),
                }
            }
        }
        ensure!(!refusals.is_empty(), "{VARIABLE} must be docker or podman");
        bail!("kind needs Docker or podman:\n{}", refusals.join("\n"))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Docker => "docker",
            Self::Podman => "podman",
        }
    }

    pub fn command(self) -> Command {
        let mut command = Command::new(self.name());
        command.stdin(Stdio::null());
        command
    }

    /// A container's `IPAddress` or `Gateway`.
    pub async fn on_kind_network(self, container: &str, field: &str) -> Result<Ipv4Addr> {
        let format = format!("{{{{.NetworkSettings.Networks.kind.{field}}}}}");
        let address = self.run(&["inspect", "--format", &format, container]).await?;
        address.parse().with_context(|| format!("{container} has no {field} on kind's network"))
    }

    pub async fn run(self, arguments: &[&str]) -> Result<String> {
        output_of(self.command().args(arguments)).await
    }
}

/// What it printed, or an error that ends with its complaint.
pub async fn output_of(command: &mut Command) -> Result<String> {
    let shown = format!("{:?}", command.as_std());
    let output = command.kill_on_drop(true).output().await;
    let output = output.with_context(|| format!("cannot run {shown}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{shown} failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
