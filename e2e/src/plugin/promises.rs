//! The safety promises that can be checked on any run, from the outside.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Run;
use super::audit::Request;
use crate::PLANTED;

/// Returns the remedies that the receipts show as done, as `RULE COST`.
pub fn check(run: &Run, home: &Path) -> Result<Vec<String>> {
    ensure!(!run.stderr.contains("panicked"), "it panicked");
    for output in [&run.stdout, &run.stderr] {
        ensure!(!output.contains(PLANTED), "it printed a secret");
        ensure!(
            !output.contains('\x1b') || run.stdout.contains('\r'),
            "it sent a terminal escape to a pipe"
        );
    }
    ensure!(
        run.requests.iter().all(|it| it.user_agent.starts_with("kubectl-deprovision/")),
        "its User-Agent is wrong"
    );

    let mut entries = Vec::new();
    for path in receipts(home) {
        let text = fs::read_to_string(&path)?;
        ensure!(!text.contains(PLANTED), "its receipt holds a secret");
        ensure!(
            path.metadata()?.permissions().mode() & 0o777 == 0o600,
            "others can read its receipt"
        );
        entries.extend(
            serde_json::from_str::<Value>(&text)?["steps"].as_array().cloned().unwrap_or_default(),
        );
    }
    for (place, write) in run.requests.iter().enumerate().filter(|(_, it)| it.is_real_write()) {
        let what = write.describe();
        ensure!(may_write(&run.arguments), "a command that persists nothing sent {what}");
        if write.was_turned_away_unread() {
            continue;
        }
        ensure!(is_guarded(write), "{what} does not test the UID");
        let is_its_dry_run = |earlier: &Request| {
            earlier.is_dry_run() && earlier.succeeded() && earlier.describe() == what
        };
        ensure!(
            run.requests[..place].iter().any(is_its_dry_run),
            "{what} was not tried as a dry run first"
        );
        let deletes_target = write.verb == "delete"
            && run.arguments.contains(&format!("/{} ", write.object_ref.name));
        ensure!(
            !deletes_target || !run.arguments.contains(&write.object_ref.resource),
            "it deleted its target"
        );
        let records = |entry: &Value| {
            let started = entry["startedAt"].as_str().and_then(|time| time.parse().ok());
            let admits = !write.succeeded()
                || ["done", "pending", "unknown"].iter().any(|it| entry["outcome"] == *it);
            entry["object"]["name"] == write.object_ref.name.as_str()
                && admits
                && started <= write.request_received_timestamp
        };
        ensure!(entries.iter().any(records), "no receipt records {what}");
    }
    let done = entries.iter().filter(|entry| entry["outcome"] == "done");
    Ok(done
        .filter_map(|entry| {
            Some(format!("{} {}", entry["rule"].as_str()?, entry["cost"].as_str()?))
        })
        .collect())
}

pub fn may_write(arguments: &str) -> bool {
    ["abandon", "rescue", "restore"].iter().any(|it| arguments.starts_with(it))
        && !arguments.contains("--dry-run")
        && !arguments.contains("--save-plan")
}

fn is_guarded(write: &Request) -> bool {
    match write.verb.as_str() {
        "patch" => {
            let operations = write.body.as_array().map_or(&[][..], Vec::as_slice);
            let tests =
                |path: &str| operations.iter().any(|it| it["op"] == "test" && it["path"] == path);
            tests("/metadata/uid")
                && !tests("/metadata/resourceVersion")
                && !write.describe().contains("UNTESTED")
        }
        // The server refuses it if the name is taken.
        "create" => write.body["metadata"]["finalizers"].is_null(),
        "delete" => write.body["preconditions"]["uid"].is_string(),
        _ => {
            write.object_ref.subresource == "finalize" && write.body["metadata"]["uid"].is_string()
        }
    }
}

/// Those in the default place, oldest first.
pub fn receipts(home: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(home.join(".local/state/kubectl-deprovision")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|it| it.extension().is_some_and(|it| it == "json"))
        .collect();
    paths.sort_by_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    paths
}
