//! Foreground and orphan deletion. Nothing on an owner names its dependents, so they are searched for.

use super::ownership::Ownership;
use super::{FOREGROUND, GARBAGE_COLLECTION, ORPHAN, admission, collector, cycle, unreleased};
use crate::diagnosis::{Cause, Hold, Leftover, Rule, RuleContext};
use crate::model::{Gap, Obj};
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Any,
    phase: Phase::Collector,
    rules: &[&ORPHANING, &cycle::RULE, &collector::RECREATED, &collector::STALLED],
    run,
};

static ORPHANING: Rule = Rule {
    id: "kubernetes/orphaning",
    title: "Its dependents still name it as their owner",
    explanation: "It was deleted with `--cascade=orphan`, so the garbage collector must first remove its \
        references from them. If the finalizer is forced, the dependents that were meant to stay are collected.",
    fixes: &["Remove whatever blocks updates to the dependents."],
    remedies: &[],
    reference: GARBAGE_COLLECTION,
};

const MAX_PROBED: usize = 4;

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, owner) = (cx.read, cx.object);
    let [foreground, orphan] = [FOREGROUND, ORPHAN].map(|name| cx.claim(&Hold::finalizer(name)));
    if !(foreground || orphan) || !owner.is_deleting() {
        return Ok(());
    }
    let hold = Hold::finalizer(if foreground { FOREGROUND } else { ORPHAN });
    let ownership = Ownership::within(read, owner.namespace());
    let dependents = ownership.dependents(owner, |it| orphan || it.block_owner_deletion);
    if dependents.is_empty() {
        read.rely_on_absence(Gap::not_in_dump(format!("the dependents of {}", owner.id)))?;
        if !cx.is_explained() {
            unreleased::report(cx, hold);
        }
    } else if foreground {
        let dependents = collector::report_recreated(cx, &hold, dependents);
        cx.waits_for(&text::count(dependents.len(), "dependent"), dependents.clone());
        if let Some(cycle) = ownership.cycle_through(&owner.id) {
            cycle::report(cx, cycle);
        }
        if !cx.has_cause() {
            collector::report_stalled(cx, hold, &dependents);
        }
    } else {
        orphaning(cx, hold, &dependents);
    }
    Ok(())
}

fn orphaning(cx: &mut RuleContext, hold: Hold, dependents: &[Obj]) {
    let (read, owner) = (cx.read, cx.object);
    let note = "It was meant to stay, and is garbage-collected.";
    cx.leaves_if_forced(
        &hold,
        dependents.iter().map(|dependent| Leftover::new("dependent", &dependent.id, note)),
    );
    for dependent in dependents.iter().take(MAX_PROBED).filter(|_| read.takes_dry_runs()) {
        let index = dependent
            .meta
            .owner_references
            .iter()
            .position(|it| it.points_at(owner))
            .unwrap_or_default();
        let pointer = format!("/metadata/ownerReferences/{index}");
        if let Some(cause) =
            read.optional(|read| admission::refused_removal(read, dependent, pointer))
        {
            cx.report(cause);
        }
    }
    let names: Vec<_> = dependents.iter().map(|dependent| dependent.id.to_string()).collect();
    let cause = Cause::new(&ORPHANING).fact(format!("Still owned: {}", text::some_of(&names, 5)));
    cx.report(
        cause
            .held_by(hold)
            .with_related(dependents.iter().map(|it| it.id.clone()))
            .documented_fix(),
    );
}
