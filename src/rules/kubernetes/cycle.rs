//! Objects that own each other, and are all deleting in the foreground, wait for ever.

use super::GARBAGE_COLLECTION;
use super::ownership::{Cycle, is_waiting};
use crate::diagnosis::{Cause, Cost, Edit, Premise, Remedy, Rule, RuleContext, Seen, Step};
use crate::model::Obj;
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Any, phase: Phase::Cycle, rules: &[], run: through_an_owner };

pub static RULE: Rule = Rule {
    id: "kubernetes/ownership-cycle",
    title: "They own each other, so each waits for the other",
    explanation: "Every object in the cycle is deleting in the foreground and blocks its owner. The \
        garbage collector breaks such a cycle only while one of them is not \
        deleting yet. A dependent whose controller waits for its owner makes the same cycle.",
    fixes: &[],
    remedies: &[&UNBLOCK.doc],
    reference: GARBAGE_COLLECTION,
};

static UNBLOCK: Remedy<Seen> = Remedy::new(
    Cost::None,
    "Set `blockOwnerDeletion: false` on one reference. All then go as they were meant to.",
);

const MAX_LINKS_SHOWN: usize = 8;

pub fn report(cx: &mut RuleContext, cycle: &Cycle) {
    cx.report_isolated(|read| {
        // Every member gets the same cause, so that one write is made.
        let key = format!("the cycle of {} from {:?}", cycle.len(), (&cycle[0].0.id, cycle[0].1));
        Read::clone(&read.shared(&key, |read| cause(read, cycle)))
    });
}

fn cause(read: &Reader, cycle: &Cycle) -> Read<Option<Cause>> {
    let (listed, index) = &cycle[0];
    let is_unchanged = |it: &Obj| {
        let [then, now] = [listed, it].map(|it| it.meta.owner_references.get(*index));
        then.zip(now).is_some_and(|(then, now)| then.uid == now.uid && now.block_owner_deletion)
    };
    let Some(dependent) = read.whole(listed)?.filter(is_unchanged) else { return Ok(None) };
    let links = cycle.iter().take(MAX_LINKS_SHOWN).map(|(member, index)| {
        let owner = &member.meta.owner_references[*index];
        format!("{} blocks its owner, {} {}", member.id, owner.kind, owner.name)
    });
    let size =
        (cycle.len() > MAX_LINKS_SHOWN).then(|| format!("The cycle has {} objects", cycle.len()));
    let cause =
        Cause::new(&RULE).origin(&dependent.id).facts(size.into_iter().chain(links)).permanent();
    let closed = cycle.iter().filter_map(|(member, _)| member.deleting_since()).max();
    Ok(Some(cause.offer(
        &UNBLOCK,
        Seen::by(read, Premise::state("they have waited for each other", closed)),
        "Clears blockOwnerDeletion on one reference.",
        vec![unblock(&dependent, *index)],
    )))
}

/// An object whose controller waits for its owner to go, while that owner waits for it in the foreground.
fn through_an_owner(cx: &mut RuleContext) -> Read<()> {
    let object = cx.object;
    let blocked = |owner: &Obj| {
        let mut references = object.meta.owner_references.iter();
        let index = references.position(|it| it.block_owner_deletion && it.points_at(owner))?;
        is_waiting(owner).then(|| (owner.clone(), index))
    };
    // Between two objects that both wait in the foreground, `report` has found the cycle.
    let Some((owner, index)) = cx
        .awaited_now()
        .find_map(blocked)
        .filter(|_| object.is_deleting() && !is_waiting(object) && !cx.has_cause())
    else {
        return Ok(());
    };
    let summary = format!("The {} and its owner wait for each other", object.id.kind);
    let cause = Cause::variant(&RULE, format!("{} of {}", object.id.kind, owner.id.kind), summary)
        .origin(&object.id)
        .fact(format!("{} waits for {} to go", object.id, owner.id))
        .fact(format!("{} is deleting in the foreground, so it waits for its dependents", owner.id))
        .with_related([owner.id.clone()]);
    let since = object.deleting_since().max(owner.deleting_since());
    let proof = Seen::by(cx.read, Premise::state("they have waited for each other", since));
    cx.report(cause.permanent().offer(
        &UNBLOCK,
        proof,
        "Clears blockOwnerDeletion, so that the owner goes first.",
        vec![unblock(object, index)],
    ));
    Ok(())
}

fn unblock(dependent: &Obj, index: usize) -> Step {
    let reference = format!("/metadata/ownerReferences/{index}");
    let edit = Edit::set(format!("{reference}/blockOwnerDeletion"), false);
    Step::change(dependent, "Unblock the owner of", &[&format!("{reference}/uid")], vec![edit])
}
