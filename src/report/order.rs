//! The commands that delete a manifest in a safe order.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::page::{BOLD, PLAIN};
use super::{Commands, Page};
use crate::diagnosis::{Preflight, Stage, Turn};
use crate::model::{ObjectId, kinds};
use crate::text;

/// These commands share a purpose, and belong to one step.
pub struct Group {
    pub step: usize,
    pub purpose: String,
    pub commands: Vec<String>,
}

pub fn write(page: &mut Page, preflight: &Preflight, commands: &Commands) {
    let (groups, mut last) = (groups(preflight, commands), 0);
    if groups.is_empty() {
        return;
    }
    page.blank();
    page.styled(BOLD, "To delete it safely, take these steps in order:");
    for Group { step, purpose, commands } in groups {
        let is_first = std::mem::replace(&mut last, step) != step;
        page.hanging(
            &if is_first { format!("{step:2}. ") } else { String::new() },
            4,
            PLAIN,
            &purpose,
        );
        commands.iter().for_each(|command| page.bare_command(command));
    }
    if let Some(release) = &preflight.release {
        page.line(&for_helm(&preflight.order, release));
    }
}

pub fn groups(preflight: &Preflight, commands: &Commands) -> Vec<Group> {
    let destructive: HashSet<_> =
        preflight.losses.iter().flat_map(|it| it.taken_by.iter().chain(&it.kept_by)).collect();
    let mut all = Vec::new();
    for (stage, step) in preflight.order.iter().zip(1..) {
        let mut add = |purpose: &str, commands: Vec<String>| {
            all.extend((!commands.is_empty()).then(|| Group {
                step,
                purpose: purpose.to_owned(),
                commands,
            }));
        };
        let (purpose, of_outsiders) = purposes(stage.turn, step);
        // One group may wait for the next, so none is waited for until all are deleting.
        let groups = by_namespace(&stage.outsiders).count() + by_namespace(&stage.listed).count();
        let is_split = groups > 1 && stage.turn <= Turn::HeldBuiltIn;
        let flags = &["--ignore-not-found", "--wait=false"][..1 + usize::from(is_split)];
        for (ids, purpose) in [(&stage.outsiders, of_outsiders), (&stage.listed, purpose)] {
            let loss = if ids.iter().any(|it| destructive.contains(it)) {
                " This destroys the data."
            } else {
                ""
            };
            let deletes = by_namespace(ids).flat_map(|ids| commands.for_each("delete", ids, flags));
            add(&format!("{purpose}{loss}"), deletes.collect());
        }
        if is_split {
            let ids = stage.listed.iter().chain(&stage.outsiders);
            add(
                "Wait until they have gone.",
                commands.for_each("wait", ids, &["--for=delete", "--timeout=10m"]),
            );
        }
        let mut by_patch = BTreeMap::<_, Vec<_>>::new();
        stage.patches.iter().for_each(|(id, patch)| {
            by_patch.entry((id.kind == kinds::CRD, patch)).or_default().push(id)
        });
        for ((is_a_crd, patch), ids) in by_patch {
            let (purpose, sort) = match is_a_crd {
                true => (
                    "Turn off the conversion that would lose its server. No field is converted from then on.",
                    "--type=merge",
                ),
                false => (
                    "These stay, so take off the finalizer that nothing would remove. Its cleanup is not done.",
                    "--type=json",
                ),
            };
            add(purpose, commands.for_each("patch", ids, &[sort, "-p", patch]));
        }
    }
    all
}

/// Returns what the turn does to the objects in the manifest, and to the others.
fn purposes(turn: Turn, step: usize) -> (&'static str, &'static str) {
    let own = match turn {
        Turn::Held | Turn::HeldOwners | Turn::HeldBuiltIn => {
            "Delete these while their controller runs."
        }
        Turn::CustomResources => "Delete the custom resources.",
        Turn::Extensions => "Delete these while their server still answers.",
        Turn::Rest if step == 1 => "Delete these, in any order.",
        Turn::Rest | Turn::Stranded => "Delete the rest.",
        Turn::Last => "Delete these last, once nothing uses them.",
    };
    let others = match turn {
        Turn::Extensions => "These would stay, and lose their server. Delete them too.",
        Turn::Stranded => "Delete these once more, in case their operator has put them back.",
        _ => {
            "These are NOT in the manifest, so go on only if they are meant to go. This destroys them."
        }
    };
    (own, others)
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
fn for_helm(stages: &[Stage], (name, namespace): &(String, String)) -> String {
    let uninstall = text::command_line(["helm", "uninstall", name, "-n", namespace]);
    let is_for_helm =
        |(stage, _): &(&Stage, usize)| stage.turn > Turn::HeldBuiltIn && !stage.listed.is_empty();
    let replaced = Vec::from_iter(stages.iter().zip(1..).filter(is_for_helm));
    let steps = Vec::from_iter(replaced.iter().map(|(_, step)| step.to_string()));
    let has_others =
        replaced.iter().any(|(it, _)| !it.outsiders.is_empty() || !it.patches.is_empty());
    let place = match (steps.len(), has_others) {
        (0, _) | (_, true) => "after these steps".to_owned(),
        (1, _) => format!("in place of step {}", steps[0]),
        _ => format!("in place of steps {}", text::in_words(&steps, "and")),
    };
    format!("If this is the whole release, run `{uninstall}` {place}, or Helm goes on listing it.")
}
