//! Objects that own each other, and are all deleting in the foreground, wait for ever.

use std::collections::{HashMap, VecDeque};

use super::{FOREGROUND, GARBAGE_COLLECTION};
use crate::diagnosis::{Cause, Cost, Edit, Premise, Remedy, Rule, RuleContext, Seen, Step};
use crate::model::{Obj, ObjectId};
use crate::read::{Read, Reader};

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

fn is_waiting(object: &Obj) -> bool {
    object.is_deleting() && object.has_finalizer(FOREGROUND)
}

/// For an object that waits for its dependents.
pub fn report(cx: &mut RuleContext) {
    let object = cx.object;
    cx.report_isolated(|read| {
        let cycle = cycle_through(read, object)?;
        // Every member picks the same link, so that one write is made.
        let Some((dependent, index)) = cycle.iter().min_by_key(|(member, _)| &member.id) else {
            return Ok(None);
        };
        let step = unblock(dependent, *index);
        let links = cycle.iter().map(|(member, index)| {
            let owner = &member.meta.owner_references[*index];
            format!("{} blocks its owner, {} {}", member.id, owner.kind, owner.name)
        });
        let cause = Cause::new(&RULE).origin(&dependent.id).facts(links).permanent();
        let closed = cycle.iter().filter_map(|(member, _)| member.deleting_since()).max();
        Ok(Some(cause.offer(
            &UNBLOCK,
            Ok(Seen(Premise::standing("they have waited for each other", closed))),
            "Clears blockOwnerDeletion on one reference.",
            vec![step],
        )))
    });
}

/// An object whose controller waits for its owner to go, while that owner waits for it in the foreground.
pub fn through_an_owner(cx: &mut RuleContext) {
    let object = cx.object;
    let blocked = |owner: &Obj| {
        let mut references = object.meta.owner_references.iter();
        let index = references.position(|it| it.block_owner_deletion && it.points_at(owner))?;
        is_waiting(owner).then(|| (owner.clone(), index))
    };
    // Between two objects that both wait in the foreground, `report` has found the cycle.
    let Some((owner, index)) =
        cx.awaited_now().find_map(blocked).filter(|_| !is_waiting(object) && !cx.has_cause())
    else {
        return;
    };
    let summary = format!("The {} and its owner wait for each other", object.id.kind);
    let cause = Cause::variant(&RULE, format!("{} of {}", object.id.kind, owner.id.kind), summary)
        .origin(&object.id)
        .fact(format!("{} waits for {} to go", object.id, owner.id))
        .fact(format!("{} is deleting in the foreground, so it waits for its dependents", owner.id))
        .with_related([owner.id.clone()]);
    let since = object.deleting_since().max(owner.deleting_since());
    let proof = Ok(Seen(Premise::standing("they have waited for each other", since)));
    cx.report(cause.permanent().offer(
        &UNBLOCK,
        proof,
        "Clears blockOwnerDeletion, so that the owner goes first.",
        vec![unblock(object, index)],
    ));
}

fn unblock(dependent: &Obj, index: usize) -> Step {
    let reference = format!("/metadata/ownerReferences/{index}");
    let edit = Edit::set(format!("{reference}/blockOwnerDeletion"), false);
    Step::change(dependent, "Unblock the owner of", &[&format!("{reference}/uid")], vec![edit])
}

/// The shortest way up through blocked owners and back, as each member and the index of its reference.
fn cycle_through(read: &Reader, start: &Obj) -> Read<Vec<(Obj, usize)>> {
    let mut came_from: HashMap<ObjectId, (Obj, usize)> = HashMap::new();
    let mut queue = VecDeque::from([start.clone()]);
    while let Some(dependent) = queue.pop_front() {
        for (index, reference) in dependent
            .meta
            .owner_references
            .iter()
            .enumerate()
            .filter(|(_, it)| it.block_owner_deletion)
        {
            let owner = read.get(&reference.kind().id(dependent.namespace(), &reference.name))?;
            let Some(owner) = owner.filter(|owner| reference.points_at(owner) && is_waiting(owner))
            else {
                continue;
            };
            if owner.id == start.id {
                let back = |(member, _): &(Obj, usize)| came_from.get(&member.id).cloned();
                return Ok(std::iter::successors(Some((dependent.clone(), index)), back).collect());
            }
            if !came_from.contains_key(&owner.id) {
                came_from.insert(owner.id.clone(), (dependent.clone(), index));
                queue.push_back(owner);
            }
        }
    }
    Ok(Vec::new())
}
