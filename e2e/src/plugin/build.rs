//! Builds the plugin that is to be tested.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

/// Builds the plugin, unless `E2E_PLUGIN` names a binary.
pub fn build() -> Result<PathBuf> {
    if let Some(named) = std::env::var_os("E2E_PLUGIN") {
        return Ok(std::path::absolute(named)?);
    }
    let output = std::process::Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args([
            "build",
            "--quiet",
            "--workspace",
            "--bin",
            "kubectl-deprovision",
            "--message-format=json-render-diagnostics",
        ])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the plugin does not build");
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let built =
        messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from));
    built.context("cargo built no executable")
}
