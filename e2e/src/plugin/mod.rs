//! Runs the built plugin as a user would, and holds every run to the safety promises.

mod audit;
mod output;
mod promises;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::oneshot;

pub use output::{Report, Run};

use crate::backend::Cluster;
use crate::kinds::Ref;

const RUN_LIMIT: Duration = Duration::from_secs(200);

pub struct Plugin<'a> {
    scenario: &'static str,
    cluster: &'a Cluster,
    pub binary: PathBuf,
    home: TempDir,
    environment: RefCell<Vec<(String, String)>>,
    runs: Cell<usize>,
    halt: Cell<Option<oneshot::Sender<String>>>,
    /// Every command and what it printed.
    pub transcript: RefCell<String>,
    /// The rules that were reported, and as `RULE COST` the remedies that were carried out.
    pub covered: RefCell<BTreeSet<String>>,
}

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

impl<'a> Plugin<'a> {
    pub fn new(scenario: &'static str, cluster: &'a Cluster, binary: PathBuf) -> Result<Self> {
        let plugin = Self {
            scenario,
            cluster,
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
        self.environment.borrow().iter().filter(|(name, _)| name != "HOME").cloned().collect()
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
        let mut command = self.command(&self.binary);
        command.args(arguments.split_whitespace()).stdin(Stdio::null());
        self.observe(arguments, async { Ok(command.output().await?) }).await
    }

    /// Checks the promises over whatever `running` makes the plugin do.
    pub async fn observe(
        &self,
        arguments: &str,
        running: impl Future<Output = Result<std::process::Output>>,
    ) -> Result<Run> {
        self.runs.set(self.runs.get() + 1);
        let mark = audit::Mark::set(&self.cluster.audit_log);
        let output = tokio::time::timeout(RUN_LIMIT, running)
            .await
            .with_context(|| format!("`{arguments}` hangs"))??;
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

    /// Also runs the text form, for the transcript and so that the promises cover it.
    pub async fn why_with(&self, target: &Ref, flags: &str) -> Result<Report> {
        self.on("why", target, flags).await?;
        let report = self.on("why", target, &format!("{flags} -o json")).await?.report()?;
        self.covered.borrow_mut().extend(report.causes.iter().map(|cause| cause.rule.clone()));
        Ok(report)
    }

    /// With consent to act at once.
    pub async fn abandon(&self, target: &Ref, flags: &str) -> Result<Run> {
        self.on("abandon", target, &format!("--stuck-after=0s --yes {flags}")).await
    }

    /// Shows that nothing is written without age, consent and a real run; then abandons.
    pub async fn frees(&self, target: &Ref, consent: &str) -> Result<Run> {
        self.on("abandon", target, &format!("--yes {consent}")).await?.exits(3)?.wrote_nothing()?;
        self.on("abandon", target, &format!("--stuck-after=0s {consent}"))
            .await?
            .exits(3)?
            .wrote_nothing()?;
        for (cost, other) in [("orphan", "disrupt"), ("disrupt", "orphan")] {
            if consent.split(' ').any(|flag| flag == format!("--allow={cost}")) {
                let wrong = consent.replace(
                    &format!("--allow={cost}"),
                    &format!("--allow={other} --dry-run=client"),
                );
                self.abandon(target, &wrong).await?.exits(3)?;
            }
        }
        for mode in ["client", "server"] {
            self.abandon(target, &format!("{consent} --dry-run={mode}")).await?.exits(0)?;
        }
        let run = self.abandon(target, &format!("{consent} --timeout=150s")).await?.exits(0)?;
        ensure!(
            self.cluster.api.get(target).await?.is_none(),
            "abandon exited 0, but {target} is still there"
        );
        Ok(run)
    }

    /// Shows that no consent short of naming a hold leads to a write.
    pub async fn withholds(&self, target: &Ref, flags: &str) -> Result<()> {
        let flags = format!("--allow=orphan,disrupt --timeout=1s {flags}");
        self.abandon(target, &flags).await?.exits(3)?.wrote_nothing().map(drop)
    }

    /// The receipt that the runs so far have written by default.
    pub fn receipt(&self) -> Result<serde_json::Value> {
        let path = promises::receipts(self.home()).pop().context("there is no receipt")?;
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }

    /// Shows that the receipt lists a leftover whose ID holds this text.
    pub fn left_behind(&self, id: &str) -> Result<()> {
        let leftovers = self.receipt()?["leftovers"].take();
        let listed = leftovers
            .as_array()
            .into_iter()
            .flatten()
            .any(|it| it["id"].as_str().is_some_and(|it| it.contains(id)));
        ensure!(listed, "the receipt does not list {id}: {leftovers}");
        Ok(())
    }
}
