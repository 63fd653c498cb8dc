//! Cleans up after a cluster, even if the harness is killed.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

/// Collects process IDs until its input closes, which it does however the harness ends.
const SCRIPT: &str = r#"folder=$1 chore=$2; shift 2
pids=$(cat); kill -9 $pids; eval "$chore"; sleep 0.2; rm -rf "$folder""#;

pub struct Janitor {
    pub folder: PathBuf,
    shell: Child,
    children: Vec<Started>,
}

struct Started {
    program: PathBuf,
    arguments: String,
    child: Child,
}

impl Janitor {
    pub fn new() -> Result<Self> {
        Self::that_also_runs("", &[])
    }

    /// `chore` is shell code, run at the end in the folder with these arguments.
    pub fn that_also_runs(chore: &str, arguments: &[&str]) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("deprovision-e2e-").tempdir()?.keep();
        let mut shell = Command::new("sh");
        // In a group of its own, so that Ctrl-C does not reach it.
        shell
            .args(["-c", SCRIPT, "janitor"])
            .arg(&folder)
            .arg(chore)
            .args(arguments)
            .process_group(0);
        shell
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self { folder, shell: shell.spawn()?, children: Vec::new() })
    }

    /// Starts a program in the folder, with its output in `NAME.log`.
    pub fn start(&mut self, program: &Path, arguments: &str) -> Result<()> {
        let log = std::fs::File::create(self.log_of(program))?;
        let child = Command::new(program)
            .args(arguments.split_whitespace())
            .current_dir(&self.folder)
            .env_clear()
            // These are Go programs, which then spend less time on collecting garbage.
            .env("GOGC", "400")
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        writeln!(self.shell.stdin.as_mut().context("the janitor has no input")?, "{}", child.id())?;
        self.children.push(Started {
            program: program.to_owned(),
            arguments: arguments.to_owned(),
            child,
        });
        Ok(())
    }

    /// Returns what `start` needs. It is not reaped yet, so that no other process can take its ID.
    pub fn kill(&mut self, name: &str) -> Result<(PathBuf, String)> {
        let started = self.children.iter_mut().rfind(|it| it.program.ends_with(name));
        let started = started.with_context(|| format!("{name} is not a local process"))?;
        started.child.kill()?;
        // It holds its port until it has ended.
        started.child.wait()?;
        Ok((started.program.clone(), started.arguments.clone()))
    }

    /// As a program's stdin, this delays the cleanup until that program has ended.
    pub fn hold(&self) -> Result<Stdio> {
        let input = self.shell.stdin.as_ref().context("the janitor has no input")?;
        Ok(input.as_fd().try_clone_to_owned()?.into())
    }

    pub fn has_lost_a_program(&mut self) -> bool {
        self.children.iter_mut().any(|it| !matches!(it.child.try_wait(), Ok(None)))
    }

    pub fn has_restarted_a_program(&self) -> bool {
        let programs: BTreeSet<_> = self.children.iter().map(|it| &it.program).collect();
        programs.len() < self.children.len()
    }

    pub fn log_of(&self, program: &Path) -> PathBuf {
        self.folder.join(program.file_name().unwrap_or_default()).with_extension("log")
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.shell.wait();
        for started in &mut self.children {
            let _ = started.child.wait();
        }
    }
}
