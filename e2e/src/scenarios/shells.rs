//! Printed commands, as the shells that people paste them into read them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::backend::programs;
use crate::world::World;

scenarios! {
    /// bash, zsh and PowerShell hand kubectl the same words, for every command in the rules' snapshots.
    "shells-agree": Shared => agree,
}

/// It stands in for kubectl. Both ends of a pipe run at once, so each call is written as one line.
const RECORDER: &str =
    "#!/bin/sh\nline=$(printf '[%s]' \"$@\")\nprintf '%s\\n' \"$line\" >> \"$CALLS\"\n";

fn printed_commands() -> Result<BTreeSet<String>> {
    let mut commands = BTreeSet::new();
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/rules"))? {
        for file in fs::read_dir(folder?.path()).into_iter().flatten() {
            let text = fs::read_to_string(file?.path())?;
            let lines = text.lines().filter(|line| line.starts_with("    kubectl "));
            commands.extend(lines.map(|line| format!("{line}\n")));
        }
    }
    Ok(commands)
}

async fn agree(world: &World<'_>) -> Result<()> {
    let (plugin, commands) = (&world.plugin, printed_commands()?);
    let installed = tokio::task::spawn_blocking(programs::shells).await??;
    let script = plugin.file("pasted.ps1", &String::from_iter(commands.iter().cloned()))?;
    let recorder = plugin.home().join(plugin.file("bin/kubectl", RECORDER)?);
    fs::set_permissions(&recorder, fs::Permissions::from_mode(0o755))?;
    let path = std::env::join_paths([
        &recorder.with_file_name(""),
        &installed,
        Path::new("/usr/bin"),
        Path::new("/bin"),
    ])?;
    let mut heard = Vec::new();
    // An interactive zsh takes no comments, so it reads the commands as if they were typed.
    for (shell, flags) in
        [("bash", "--norc"), ("zsh", "-fis"), ("pwsh", "-NoProfile -File pasted.ps1")]
    {
        let calls = plugin.home().join(format!("{shell}.calls"));
        let mut command = plugin.command(Path::new("/usr/bin/env"));
        command
            .args(["setsid", "--wait", shell])
            .args(flags.split(' '))
            .env("PATH", &path)
            .env("CALLS", &calls);
        let output = command.stdin(fs::File::open(plugin.home().join(&script))?).output().await?;
        let calls = BTreeSet::from_iter(
            fs::read_to_string(calls).unwrap_or_default().lines().map(str::to_owned),
        );
        ensure!(
            calls.len() > 100,
            "{shell} ran too few: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        heard.push((shell, calls));
    }
    for (shell, calls) in &heard[1..] {
        let differing = Vec::from_iter(calls.symmetric_difference(&heard[0].1));
        ensure!(differing.is_empty(), "bash and {shell} disagree: {differing:#?}");
    }
    Ok(())
}
