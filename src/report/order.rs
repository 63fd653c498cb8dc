//! The commands that delete a manifest in a safe order.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Commands;
use crate::diagnosis::{Preflight, Stage, Turn};
use crate::model::ObjectId;

const OUTSIDERS: &str = "NOT in the manifest, so only if they are meant to go; destroys them";

/// Each with its note.
pub fn commands(preflight: &Preflight, commands: &Commands) -> Vec<(String, String)> {
    let destructive: HashSet<_> = preflight.losses.iter().flat_map(|it| &it.taken_by).collect();
    let mut all = Vec::new();
    for (stage, number) in preflight.order.iter().zip(1..) {
        let purpose = match stage.turn {
            Turn::Held | Turn::HeldOwners | Turn::HeldBuiltIn => "while their controller runs",
            Turn::CustomResources => "the custom resources",
            Turn::Extensions => "while their backend answers",
            Turn::Rest if number == 1 => "these need no order",
            Turn::Rest => "the rest",
            Turn::Last => "once nothing uses them",
        };
        let outsiders = by_namespace(&stage.outsiders).map(|ids| (ids, OUTSIDERS));
        let groups: Vec<_> =
            outsiders.chain(by_namespace(&stage.listed).map(|ids| (ids, purpose))).collect();
        // One group may wait for the next, so none is waited for until all are deleting.
        let is_split = groups.len() > 1 && stage.turn <= Turn::HeldBuiltIn;
        let flags = &["--ignore-not-found", "--wait=false"][..1 + usize::from(is_split)];
        let mut add = |lines: Vec<String>, note: &str| {
            all.extend(lines.into_iter().map(|it| (it, format!("step {number}: {note}"))))
        };
        for (ids, note) in groups {
            let loss = match ids.iter().any(|it| destructive.contains(it)) {
                true if note == OUTSIDERS => " and their data",
                true => "; destroys the data",
                false => "",
            };
            add(commands.for_each("delete", ids, flags), &format!("{note}{loss}"));
        }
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

/// Those outside any namespace come last, since a workload may need them until it stops.
fn by_namespace(ids: &BTreeSet<ObjectId>) -> impl Iterator<Item = Vec<&ObjectId>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    ids.iter().for_each(|it| {
        groups.entry((it.namespace.is_empty(), &it.namespace)).or_default().push(it)
    });
    groups.into_values()
}

/// Helm deletes all at once, which is safe once nothing is left that needs a controller.
pub fn for_helm(stages: &[Stage], (name, namespace): &(String, String)) -> String {
    let uninstall = crate::text::command_line(["helm", "uninstall", name, "-n", namespace]);
    let steps = match stages.iter().filter(|it| it.turn <= Turn::HeldBuiltIn).count() {
        0 => "the steps below".to_owned(),
        held => format!("the steps after step {held}"),
    };
    format!(
        "If this is the whole release, run `{uninstall}` in place of {steps}, or Helm goes on listing it."
    )
}
