//! The steps that bring a rescued object back.

use std::path::Path;

use super::RescueReport;
use crate::diagnosis::Loss;
use crate::model::{ObjectId, kinds};
use crate::report::page::{BOLD, PLAIN};
use crate::report::{Page, losses};
use crate::rescue::User;

/// The volume stays reserved for a claim of the same name.
const FREE_VOLUME: &str = r#"{"spec":{"claimRef":{"uid":null,"resourceVersion":null}}}"#;

/// `exposed` are the losses that nothing protects yet.
pub fn write(page: &mut Page, report: &RescueReport, exposed: &[&Loss]) {
    let RescueReport { rescue, commands, .. } = report;
    let (stop, start) = users(report);
    let is_risky = |it: &User| matches!(it, User::StatefulSet { deletes_when_scaled: true, .. });
    let stopping = match rescue.users.iter().any(is_risky) {
        true => {
            "Stop the Pods that use it, when it suits you. The patch comes first, or scaling down deletes the other claims."
        }
        false => "Stop the Pods that use it. They keep working until you do, so choose the time.",
    };
    let steps = [
        (
            "Protect the data. Do not go on until this has worked: the next steps destroy it otherwise.",
            losses::keep(exposed.iter().copied(), commands),
        ),
        (stopping, stop),
        (
            "Delete the claim, which keeps the volume from going.",
            commands.for_each("delete", &rescue.claims_in_the_way, &["--wait=false"]),
        ),
        (
            "Let the deletion finish. If it is stuck, `kubectl deprovision why` says on what.",
            commands.for_each("wait", &rescue.awaited, &["--for=delete", "--timeout=10m"]),
        ),
        (
            "Free each kept volume for its new claim.",
            commands.for_each("patch", &rescue.volumes, &["--type=merge", "-p", FREE_VOLUME]),
        ),
        ("Make it again.", apply(report)),
        ("Start the Pods again.", start),
    ];
    page.blank();
    page.styled(BOLD, "To bring it back:");
    for ((text, lines), number) in steps.iter().filter(|(_, lines)| !lines.is_empty()).zip(1..) {
        page.hanging(&format!("{number:2}. "), 4, PLAIN, text);
        lines.iter().for_each(|line| page.bare_command(line));
    }
}

/// The commands that stop them, and those that start them.
fn users(report: &RescueReport) -> (Vec<String>, Vec<String>) {
    let (mut stop, mut start) = (Vec::new(), Vec::new());
    let on = |verb, id: &ObjectId, flags: &[&str]| report.commands.for_each(verb, [id], flags);
    for user in &report.rescue.users {
        match user {
            User::OwnedPod(id) | User::BarePod(id) => stop.extend(on("delete", id, &[])),
            User::StatefulSet { id, replicas, down_to, deletes_when_scaled } => {
                let when_scaled = |policy: &str| {
                    let patch = serde_json::json!({"spec": {"persistentVolumeClaimRetentionPolicy": {"whenScaled": policy}}});
                    deletes_when_scaled.then(|| {
                        on("patch", id, &["--type=merge", "-p", &patch.to_string()]).concat()
                    })
                };
                stop.extend(when_scaled("Retain"));
                stop.extend(on("scale", id, &[&format!("--replicas={down_to}")]));
                start.extend(on("scale", id, &[&format!("--replicas={replicas}")]));
                start.extend(when_scaled("Delete"));
            }
        }
    }
    (stop, start)
}

/// For `-f`, which kubectl reads as a line of CSV.
fn quoted(path: &Path) -> String {
    let path = path.display().to_string();
    let field =
        if path.contains([',', '"']) { format!("\"{}\"", path.replace('"', "\"\"")) } else { path };
    crate::text::command_line([field])
}

fn apply(report: &RescueReport) -> Vec<String> {
    let RescueReport { rescue, folder, commands, .. } = report;
    let kubectl = |verb: &str, files: Vec<String>| {
        format!("{} -f {}", commands.kubectl(&[verb.to_owned()]), files.join(" -f "))
    };
    let crds: Vec<_> =
        folder.files.iter().filter(|it| it.is_applied && it.id.kind == kinds::CRD).collect();
    let mut lines = Vec::new();
    for crd in &crds {
        // A CRD is often too large for the annotation that a plain apply adds.
        lines.push(kubectl("create", vec![quoted(&crd.path)]));
        lines.extend(commands.for_each("wait", [&crd.id], &["--for=condition=Established"]));
    }
    let (own, others) = folder.on_disk();
    if crds.is_empty() && others.is_empty() {
        return vec![kubectl("apply", vec![quoted(&folder.path)])];
    }
    let secrets = rescue.secrets.iter().map(|it| folder.for_secrets(it.namespace()));
    let files = own.into_iter().filter(|path| crds.iter().all(|it| it.path != *path));
    let files = std::collections::BTreeSet::from_iter(files.chain(secrets));
    lines.extend(
        (!files.is_empty()).then(|| kubectl("apply", files.iter().map(|it| quoted(it)).collect())),
    );
    lines
}
