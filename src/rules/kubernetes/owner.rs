//! Foreground and orphan deletion. Nothing on an owner names its dependents, so they are searched for.

use super::{admission, unreleased};
use crate::cluster::{Gap, Obj, Object, Read};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule};
use crate::rules::Check;
use crate::text;

pub static CHECK: Check = Check { rules: &[&ORPHANING], run };

pub const GARBAGE_COLLECTION: &str =
    "https://kubernetes.io/docs/concepts/architecture/garbage-collection/";

static ORPHANING: Rule = Rule {
    id: "kubernetes/orphaning",
    title: "Its dependents still name it as their owner",
    explanation: "It was deleted with `--cascade=orphan`, so the garbage collector must first remove its \
        references from them. If the finalizer is forced, the dependents that were meant to stay are collected.",
    remedies: &[(Cost::Manual, "Lift whatever blocks updates to the dependents.")],
    reference: GARBAGE_COLLECTION,
};

pub const FOREGROUND: &str = "foregroundDeletion";
const ORPHAN: &str = "orphan";
const MOST_PROBED: usize = 4;

pub fn awaits_the_collector(object: &Object) -> bool {
    object.has_finalizer(FOREGROUND) || object.has_finalizer(ORPHAN)
}

fn run(exam: &mut Exam) -> Read<()> {
    let (read, owner) = (exam.read, exam.object);
    let [foreground, orphan] = [FOREGROUND, ORPHAN].map(|name| exam.claim(&Hold::finalizer(name)));
    if !(foreground || orphan) || !owner.is_deleting() {
        return Ok(());
    }
    let hold = Hold::finalizer(if foreground { FOREGROUND } else { ORPHAN });
    let counts = |it: &&Obj| {
        it.meta
            .owner_references
            .iter()
            .any(|it| it.points_at(owner) && (orphan || it.block_owner_deletion))
    };
    let dependents: Vec<Obj> =
        read.contents(owner.namespace()).iter().filter(counts).cloned().collect();
    if dependents.is_empty() {
        if read.is_dump() {
            return Err(read.miss(Gap::not_in_dump(format!("the dependents of {}", owner.id))));
        }
        if !exam.is_explained() {
            unreleased::report(exam, hold);
        }
    } else if foreground {
        exam.waits_for(&text::count(dependents.len(), "dependent"), dependents);
    } else {
        orphaning(exam, hold, &dependents);
    }
    Ok(())
}

fn orphaning(exam: &mut Exam, hold: Hold, dependents: &[Obj]) {
    let (read, owner) = (exam.read, exam.object);
    let note = "It was meant to stay, and is garbage-collected.";
    exam.at_stake(
        &hold,
        dependents.iter().map(|dependent| Leftover::new("dependent", &dependent.id, note)),
    );
    for dependent in dependents.iter().take(MOST_PROBED).filter(|_| !read.is_dump()) {
        let index = dependent
            .meta
            .owner_references
            .iter()
            .position(|it| it.points_at(owner))
            .unwrap_or_default();
        let pointer = format!("/metadata/ownerReferences/{index}");
        if let Ok(Some(cause)) = read.aside(|| admission::refused_removal(read, dependent, pointer))
        {
            exam.report(cause);
        }
    }
    let names: Vec<_> = dependents.iter().map(|dependent| dependent.id.to_string()).collect();
    let cause = Cause::new(&ORPHANING, ORPHANING.title)
        .fact(format!("Still owned: {}", text::some_of(&names, 5)));
    exam.report(
        cause
            .held_by(hold)
            .blaming(dependents.iter().map(|it| it.id.clone()))
            .repair(ORPHANING.remedies[0].1),
    );
}
