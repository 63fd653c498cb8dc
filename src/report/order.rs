//! The commands that delete a manifest in a safe order.

use super::Commands;
use crate::diagnosis::{Stage, Turn};

/// Each with its note.
pub fn commands(stages: &[Stage], commands: &Commands) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for (stage, number) in stages.iter().zip(1..) {
        let purpose = match stage.turn {
            Turn::Held | Turn::HeldOwners | Turn::HeldBuiltIn => "while their controller runs",
            Turn::CustomResources => "the other custom resources",
            Turn::Extensions => "while their backend answers",
            Turn::Rest => "the rest",
            Turn::Last => "with all that is left in them",
        };
        let delete = |ids, flags: &[&str]| commands.for_each("delete", ids, flags);
        // What is in one namespace may wait for what is in the next, so none is waited for until all are deleting.
        let is_split = delete(&stage.listed, &[]).len() + delete(&stage.outsiders, &[]).len() > 1
            && stage.turn <= Turn::HeldBuiltIn;
        let flags = &["--ignore-not-found", "--wait=false"][..1 + usize::from(is_split)];
        let mut add = |lines: Vec<String>, note: &str| {
            all.extend(lines.into_iter().map(|it| (it, format!("step {number}: {note}"))))
        };
        add(
            delete(&stage.outsiders, flags),
            "NOT in the manifest, so only if they are meant to go; destroys them",
        );
        add(delete(&stage.listed, flags), purpose);
        if is_split {
            let ids = stage.listed.iter().chain(&stage.outsiders);
            add(
                commands.for_each("wait", ids, &["--for=delete", "--timeout=10m"]),
                "until they have gone",
            );
        }
    }
    all
}

/// Helm deletes all at once, which is safe once nothing is left that needs a controller.
pub fn for_helm(stages: &[Stage], (name, namespace): &(String, String)) -> String {
    let uninstall = crate::text::command_line(["helm", "uninstall", name, "-n", namespace]);
    let steps = match stages.iter().filter(|it| it.turn <= Turn::HeldBuiltIn).count() {
        0 => "the steps below".to_owned(),
        held => format!("the steps after step {held}"),
    };
    format!("If this is the whole release, `{uninstall}` can take the place of {steps}.")
}
