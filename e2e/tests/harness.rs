//! The harness as people use it: a scenario left standing, the demo, and what a failure leaves.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use deprovision_e2e::Programs;
use tempfile::TempDir;

/// The harness, with its temporary files in `scratch` and its results beside them.
fn harness(scratch: &TempDir, arguments: &str) -> Result<Command> {
    Programs::find()?;
    let temporary = scratch.path().join("tmp");
    std::fs::create_dir(&temporary)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_deprovision-e2e"));
    command.args(arguments.split(' ')).env("TMPDIR", temporary);
    command.env("E2E_RESULTS", scratch.path().join("results"));
    Ok(command)
}

fn left_no_files(scratch: &TempDir) -> Result<()> {
    let left: Vec<_> = std::fs::read_dir(scratch.path().join("tmp"))?.collect();
    ensure!(left.is_empty(), "left behind: {left:?}");
    Ok(())
}

#[test]
#[ignore = "needs a control plane; run `make test-all`"]
fn a_standing_scenario_is_stuck_until_ctrl_c_removes_its_cluster() -> Result<()> {
    let scratch = TempDir::new()?;
    let mut stand = harness(&scratch, "stand namespace-contents")?;
    let mut standing = stand.stdout(Stdio::piped()).spawn()?;
    let printed = BufReader::new(standing.stdout.take().context("no output")?).lines();
    let script = printed.take(2).collect::<Result<Vec<_>, _>>()?.join("\n");
    let tried = Command::new("sh").args(["-c", &script]).env_clear().output();
    let server = server_in(&script);
    Command::new("sh").args(["-c", &format!("kill -INT {}", standing.id())]).status()?;
    ensure!(standing.wait()?.success());

    let tried = tried?;
    ensure!(tried.status.code() == Some(3), "{script}\n{tried:?}");
    ensure!(String::from_utf8(tried.stdout)?.contains("vanished.invalid/cleanup"));
    ensure!(std::net::TcpStream::connect(server?).is_err(), "the API server still listens");
    left_no_files(&scratch)
}

/// The address in the kubeconfig that a script exports.
fn server_in(script: &str) -> Result<String> {
    let words = shlex::split(script).unwrap_or_default();
    let path = words.iter().find_map(|word| word.strip_prefix("KUBECONFIG="));
    let kubeconfig: serde_json::Value =
        serde_json::from_slice(&std::fs::read(path.context("no kubeconfig was printed")?)?)?;
    let server = kubeconfig["clusters"][0]["cluster"]["server"].as_str().context("no server")?;
    Ok(server.trim_start_matches("https://").to_owned())
}

#[test]
#[ignore = "needs a control plane; run `make test-all`"]
fn a_failed_scenario_keeps_its_evidence_and_nothing_else() -> Result<()> {
    let scratch = TempDir::new()?;
    let mut run = harness(&scratch, "run namespace-contents")?;
    // A plugin that only repeats its arguments.
    let failed = run.env("E2E_PLUGIN", "/bin/echo").output()?;
    ensure!(!failed.status.success(), "{failed:?}");

    let results = scratch.path().join("results");
    for (file, words) in [
        ("junit.xml", "<failure"),
        ("namespace-contents.failed/error.txt", "no report"),
        ("namespace-contents.failed/plugin.txt", "why namespaces/namespace-contents"),
        ("namespace-contents.failed/dump.json", "vanished.invalid/cleanup"),
        ("namespace-contents.failed/kube-controller-manager.log", "namespace"),
    ] {
        let text = std::fs::read_to_string(results.join(file)).context(file)?;
        ensure!(text.contains(words), "{file} lacks {words:?}");
    }
    left_no_files(&scratch)
}

#[test]
#[ignore = "needs a control plane; run `make test-all`"]
fn the_demo_explains_a_hosted_cluster_and_frees_it() -> Result<()> {
    let scratch = TempDir::new()?;
    let mut demo = harness(&scratch, "demo")?;
    let shown = demo.output()?;
    ensure!(shown.status.success(), "{shown:?}");
    let text = String::from_utf8(shown.stdout)?;
    ensure!(text.contains("capi/orphaned-hook") && text.contains("is gone"), "{text}");
    left_no_files(&scratch)
}
