//! Runs the built plugin as a user would, and holds every run to the safety promises.

mod audit;
mod build;
mod output;
mod promises;
mod remedies;
mod terminal;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::LocalBoxFuture;
use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::oneshot;

pub use build::build;
pub use output::{Report, Run};

use crate::api::{Api, PASS};
use crate::backend::Cluster;
use crate::kinds::Ref;

const RUN_LIMIT: Duration = Duration::from_secs(200);

/// Words to wait for on stderr, and what to do then.
pub type Cue<'a> = (&'a str, LocalBoxFuture<'a, Result<()>>);

pub struct Plugin<'a> {
    scenario: &'static str,
    cluster: &'a Cluster,
    api: Api,
    pub binary: PathBuf,
    home: TempDir,
    environment: RefCell<Vec<(String, String)>>,
    runs: Cell<usize>,
    halt: Cell<Option<oneshot::Sender<String>>>,
    /// Every command and what it printed.
    pub transcript: RefCell<String>,
    /// The remedies that were carried out, as `RULE COST`.
    pub covered: RefCell<BTreeSet<String>>,
}

impl<'a> Plugin<'a> {
    pub fn new(
        scenario: &'static str,
        cluster: &'a Cluster,
        api: Api,
        binary: PathBuf,
    ) -> Result<Self> {
        let plugin = Self {
            scenario,
            cluster,
            api,
            binary,
            home: tempfile::tempdir()?,
            environment: RefCell::default(),
            runs: Cell::new(0),
            halt: Cell::new(None),
            transcript: RefCell::default(),
            covered: RefCell::default(),
        };
        // Impersonation tells this scenario's requests from the others' in the audit log.
        let user =
            json!({"token": cluster.access.token, "as": scenario, "as-groups": ["system:masters"]});
        let kubeconfig = plugin.file("kubeconfig", &cluster.access.kubeconfig(user).to_string())?;
        plugin.set("KUBECONFIG", &kubeconfig);
        plugin.set("COLUMNS", "80");
        plugin.set("HOME", &plugin.home().to_string_lossy());
        Ok(plugin)
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn runs(&self) -> usize {
        self.runs.get()
    }

    /// Writes a file in its home folder, and returns the path.
    pub fn file(&self, name: &str, content: &str) -> Result<String> {
        let path = self.home().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(self.home()))?;
        std::fs::write(&path, content)?;
        Ok(path.to_string_lossy().into_owned())
    }

    /// Sets a variable for the runs that follow. They inherit none.
    pub fn set(&self, name: &str, value: &str) {
        self.environment.borrow_mut().push((name.to_owned(), value.to_owned()));
    }

    /// What a person must export to run it as the scenario does.
    pub fn variables(&self) -> Vec<(String, String)> {
        self.environment
            .borrow()
            .iter()
            .filter(|(name, _)| name != "HOME" && name != "COLUMNS")
            .cloned()
            .collect()
    }

    /// The next run that exits as stuck never returns to the scenario, and sends its arguments here.
    pub fn halt_when_stuck(&self) -> oneshot::Receiver<String> {
        let (sender, receiver) = oneshot::channel();
        self.halt.set(Some(sender));
        receiver
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.environment.borrow().clone())
            .current_dir(self.home())
            .kill_on_drop(true);
        command
    }

    /// Runs it with these arguments, split at spaces, and no terminal.
    pub async fn run(&self, arguments: &str) -> Result<Run> {
        self.observe(arguments, async { Ok(self.spawn(arguments)?.wait_with_output().await?) })
            .await
    }

    /// Checks the promises over whatever `running` makes the plugin do.
    pub async fn observe(
        &self,
        arguments: &str,
        running: impl Future<Output = Result<std::process::Output>>,
    ) -> Result<Run> {
        self.runs.set(self.runs.get() + 1);
        let mark = audit::Mark::set(&self.cluster.audit_log);
        let mut running = std::pin::pin!(tokio::time::timeout(RUN_LIMIT, running));
        let output = loop {
            let ended = tokio::time::timeout(PASS, &mut running).await;
            // The stand-ins do not hear of the plugin's writes.
            if promises::may_write(arguments) {
                self.api.wake();
            }
            if let Ok(output) = ended {
                break output.with_context(|| format!("`{arguments}` hangs"))??;
            }
        };
        let run = Run::new(arguments, &output, mark.requests_by(self.scenario)?);
        self.transcript.borrow_mut().push_str(&run.to_string());
        self.covered
            .borrow_mut()
            .extend(promises::check(&run, self.home()).with_context(|| run.to_string())?);
        if run.code == Some(3)
            && let Some(halt) = self.halt.take()
        {
            let _ = halt.send(arguments.to_owned());
            std::future::pending::<()>().await;
        }
        Ok(run)
    }

    pub async fn on(&self, verb: &str, target: &Ref, flags: &str) -> Result<Run> {
        self.run(&format!("{verb} {} {flags}", target.arguments().join(" "))).await
    }

    pub async fn why(&self, target: &Ref) -> Result<Report> {
        self.why_with(target, "--stuck-after=0s").await
    }

    pub async fn why_with(&self, target: &Ref, flags: &str) -> Result<Report> {
        self.ask(&format!("{} {flags}", target.arguments().join(" "))).await
    }

    /// `why` as text, for the transcript; as JSON; and from what it saved, which must say the same.
    pub async fn ask(&self, arguments: &str) -> Result<Report> {
        self.run(&format!("why {arguments}")).await?;
        let live = self.run(&format!("why {arguments} -o json --save=saved.json")).await?;
        let report = live.report()?;
        let saved = std::fs::read_to_string(self.home().join("saved.json"))?;
        ensure!(!saved.contains(crate::PLANTED), "it saved a secret: {saved}");
        let replayed = self.replay("-o json").await?;
        ensure!(
            replayed == live.stdout,
            "what `why {arguments}` saved reads differently:\n{replayed}\nThe cluster gave:\n{}",
            live.stdout
        );

        Ok(report)
    }

    /// What `why` prints from the last recording, for someone with no kubeconfig.
    pub async fn replay(&self, flags: &str) -> Result<String> {
        let mut command = self.command(&self.binary);
        command.env_clear().args(["why", "-f", "saved.json"]).args(flags.split_whitespace());
        let output = command.output().await?;
        Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
    }

    /// Runs the real kubectl as the administrator, and returns what it printed.
    pub async fn kubectl(&self, arguments: &str) -> Result<String> {
        self.as_administrator(&crate::backend::programs::kubectl()?, arguments.split_whitespace())
            .await
    }

    pub async fn as_administrator<'w>(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item = &'w str>,
    ) -> Result<String> {
        let (access, arguments) = (&self.cluster.access, Vec::from_iter(arguments));
        let kubeconfig =
            self.file("admin", &access.kubeconfig(json!({"token": access.token})).to_string())?;
        let beside = crate::backend::programs::kubectl()?.with_file_name("");
        let path =
            std::env::join_paths([beside.as_path(), Path::new("/usr/bin"), Path::new("/bin")])?;
        let output = self
            .command(program)
            .env("KUBECONFIG", kubeconfig)
            .env("PATH", path)
            .args(&arguments)
            .output()
            .await?;
        ensure!(
            output.status.success(),
            "{} {arguments:?}: {}",
            program.display(),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Pastes into a shell, in order, each kubectl command that a run printed and that passes `pick`.
    pub async fn paste(&self, run: &Run, pick: impl Fn(&str) -> bool) -> Result<()> {
        let is_a_command =
            |line: &&str| line.starts_with("    kubectl ") && !line.contains("kubectl deprovision");
        let lines: Vec<_> = run.stdout.lines().filter(is_a_command).filter(|it| pick(it)).collect();
        ensure!(!lines.is_empty(), "there is nothing to paste in:\n{run}");
        for line in lines {
            self.transcript.borrow_mut().push_str(&format!("$ {}\n", line.trim()));
            let pasted = tokio::time::timeout(
                RUN_LIMIT,
                self.as_administrator(Path::new("/bin/sh"), ["-c", line]),
            );
            pasted
                .await
                .with_context(|| format!("`{line}` hangs"))?
                .with_context(|| run.to_string())?;
        }
        Ok(())
    }

    /// Starts it without waiting. `observe` its `wait_with_output`.
    pub fn spawn(&self, arguments: &str) -> Result<Child> {
        let mut command = self.command(&self.binary);
        command.args(arguments.split_whitespace()).stdin(Stdio::null());
        Ok(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?)
    }

    /// Runs it, and plays each cue in turn.
    pub async fn run_through(&self, arguments: &str, cues: Vec<Cue<'_>>) -> Result<Run> {
        let running = async {
            let mut child = self.spawn(arguments)?;
            let mut errors = BufReader::new(child.stderr.take().context("no stderr")?);
            let mut stderr = String::new();
            for (words, then) in cues {
                let start = stderr.len();
                while !stderr[start..].contains(words) {
                    ensure!(
                        errors.read_line(&mut stderr).await? > 0,
                        "it never said {words:?}: {stderr}"
                    );
                }
                then.await?;
            }
            let (output, _) =
                tokio::try_join!(child.wait_with_output(), errors.read_to_string(&mut stderr))?;
            Ok(std::process::Output { stderr: stderr.into(), ..output })
        };
        self.observe(arguments, running).await
    }
}

/// Sends SIGINT once the child has said these words on stderr, and returns all that it printed.
pub async fn interrupt_at(mut child: Child, words: &str) -> Result<std::process::Output> {
    let id = child.id().context("it has ended already")?;
    let mut errors = BufReader::new(child.stderr.take().context("no stderr")?);
    let listen = async {
        let mut stderr = String::new();
        while !stderr.contains(words) {
            ensure!(errors.read_line(&mut stderr).await? > 0, "it never said {words:?}: {stderr}");
        }
        Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().await?;
        errors.read_to_string(&mut stderr).await?;
        Ok(stderr)
    };
    let (output, stderr) = tokio::try_join!(async { Ok(child.wait_with_output().await?) }, listen)?;
    Ok(std::process::Output { stderr: stderr.into(), ..output })
}
