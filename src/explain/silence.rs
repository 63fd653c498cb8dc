//! Why a controller that reports no error may never get to an object.

use std::collections::BTreeSet;

use super::words;
use crate::diagnosis::{Cause, ControllerState};
use crate::model::{Filter, Obj, Object, kinds};
use crate::read::{By, Reader};
use crate::references;
use crate::rules::kubernetes::{FOREGROUND, collector};
use crate::text;

/// Returns the same cause with a better headline and fix, if a reason is seen.
pub fn explain(read: &Reader, object: &Obj, cause: &Cause) -> Option<Cause> {
    if cause.error.as_ref().is_some_and(|it| !it.is_wait) {
        return waits_for_its_owner(read, object, cause.clone());
    }
    let reasons = [
        waits_for_what_is_gone,
        waits_for_its_owner,
        outlived_its_node,
        was_retired,
        went_before_its_owner,
    ];
    reasons.iter().find_map(|reason| reason(read, object, cause.clone()))
}

/// Something has written its status since the deletion, and may be the finalizer's controller.
fn is_attended(read: &Reader, object: &Object, cause: &Cause) -> bool {
    let Some(written) = object.status_written().filter(|it| Some(*it) > object.deleting_since())
    else {
        return false;
    };
    let manager = cause.hold.as_ref().and_then(|hold| object.manager_of(hold.key()));
    let is_recent = text::duration::between(written, read.now()).as_secs() < 600;
    !object.id.kind.is_built_in()
        && (is_recent || manager.is_some() && manager == object.status_writer())
}

/// It needs its owner to work or to be gone, and a foreground deletion leaves that neither.
fn waits_for_its_owner(read: &Reader, object: &Obj, cause: Cause) -> Option<Cause> {
    cause.controller.as_ref().filter(|it| it.state == ControllerState::Running)?;
    let named = references::under(object, "/spec");
    let is_needed = |owner: &Obj| match &cause.error {
        Some(said) => {
            words::tells_of(&said.message, owner, object.name())
                && words::speaks_of_waiting(&said.message)
                && (said.is_wait
                    || said.message.contains("delet") && said.message.contains("being"))
        }
        None => named
            .iter()
            .find(|it| it.may_mean(object, &owner.id))
            .inspect(|it| it.keep(object))
            .is_some(),
    };
    let mut blocked = object.meta.owner_references.iter().filter(|it| it.block_owner_deletion);
    let owner = blocked.find_map(|reference| {
        let owner = read.get(&reference.kind().id(object.namespace(), &reference.name)).ok()??;
        let waits =
            reference.points_at(&owner) && owner.has_finalizer(FOREGROUND) && owner.is_deleting();
        Some(owner).filter(|owner| waits && is_needed(owner))
    })?;
    let summary = format!("{} and its dependents probably wait for each other", owner.id);
    let silence = cause
        .error
        .is_none()
        .then_some("Their specs name it, and their controller runs and reports no error");
    let cause = cause
        .retitled(&owner.id, summary)
        .fact_first("It is deleting in the foreground, so it stays until they have gone")
        .facts(silence)
        .without_advice();
    Some(collector::in_the_background(cause, &owner).suspect())
}

fn outlived_its_node(read: &Reader, pod: &Obj, cause: Cause) -> Option<Cause> {
    let node =
        kinds::NODE.id("", pod.field("/spec/nodeName").filter(|_| pod.is(&kinds::POD))?.as_str()?);
    read.seems_absent(&node).ok().filter(|is_absent| *is_absent)?;
    let title = text::as_subject(&cause.controller.as_ref()?.name);
    let summary = format!("{title} still holds a Pod whose Node is gone");
    let fact =
        format!("{node} was not found, so nothing of the Pod runs, and its state cannot change");
    cause.has_live_owner().then(|| cause.retitled("node", summary).fact_first(fact).stalled())
}

/// After an upgrade, newer objects get another spelling or none, and nothing may look for the old one.
fn was_retired(read: &Reader, object: &Obj, mut cause: Cause) -> Option<Cause> {
    let old = cause.hold.as_ref().filter(|_| !is_attended(read, object, &cause))?.key().to_owned();
    let words = |name: &str| name.split(['.', '/']).map(str::to_owned).collect::<BTreeSet<_>>();
    let is_respelling = |new: &&String| {
        // Many unrelated ones end in a word such as `finalizer`.
        let ends = new.split_once('/').zip(old.split_once('/'));
        ends.is_some_and(|(new, old)| new.1 == old.1 && new.1.len() > 12)
            || words(new) == words(&old)
    };
    let mut siblings = object.id.kind.within(object.namespace()).metadata();
    // A sibling with no finalizer tells something only as a twin, and a dump would have to parse each.
    let may_have_a_twin =
        cause.has_live_owner() && object.meta.owner_references.iter().any(|owner| owner.controller);
    if !read.has_server() && !may_have_a_twin {
        siblings = siblings.filtered(Filter::Held);
    }
    let by_age = read.shared(&format!("not_deleting, by age: {siblings:?}"), |read| {
        let mut not_deleting = read.list(&siblings, |it| !it.is_deleting()).unwrap_or_default();
        not_deleting.sort_by_key(|it| it.meta.creation_timestamp);
        not_deleting
    });
    let newer = &by_age[by_age
        .partition_point(|it| it.meta.creation_timestamp <= object.meta.creation_timestamp)..];
    // One with no finalizer at all says nothing of the spelling, and a dump may not have listed it.
    let newest = newer.iter().rfind(|it| !it.meta.finalizers.is_empty());
    let respelt = newest
        .filter(|it| !it.has_finalizer(&old))
        .and_then(|it| Some((&it.id, it.meta.finalizers.iter().find(is_respelling)?)));
    // A twin was made by the same owner, and long enough ago to have been given the finalizer.
    let is_twin = |other: &&Obj| {
        let maker = |it: &Object| {
            Some(it.meta.owner_references.iter().find(|it| it.controller)?.uid.clone())
        };
        let age = other
            .meta
            .creation_timestamp
            .map(|it| text::duration::between(it, read.now()).as_secs());
        maker(object).is_some() && maker(other) == maker(object) && age > Some(600)
    };
    let is_dropped = cause.error.is_none()
        && cause.has_live_owner()
        && newer.iter().all(|it| !it.has_finalizer(&old));
    let (change, fact) = match respelt {
        Some((id, new)) => ("renamed", format!("{id} is newer, and has {new} in its place")),
        None => (
            "dropped",
            format!(
                "{} is newer, has the same owner, and lacks it",
                newer.iter().find(is_twin).filter(|_| is_dropped)?.id
            ),
        ),
    };
    cause.details.append(&mut cause.evidence);
    (cause.if_forced, cause.error) = (None, None);
    Some(
        cause
            .retitled(
                change,
                format!("Its finalizer was probably {change} in an upgrade, and is now ignored"),
            )
            .fact(fact)
            .fix_first("See the project's upgrade notes, and check that its cleanup is done.")
            .stalled(),
    )
}

/// Some controllers add a finalizer for each dependant, with its name in it, and may forget one.
fn waits_for_what_is_gone(read: &Reader, object: &Obj, cause: Cause) -> Option<Cause> {
    let (hold, said) = (cause.hold.as_ref()?.key(), &cause.error.as_ref()?.message);
    let is_in_hold = |name: &&str| {
        let stem = hold.strip_suffix(name);
        name.contains('-')
            && *name != object.name()
            && stem.is_some_and(|it| it.ends_with(['.', '/']))
    };
    // To quote the finalizer itself names no dependant.
    let said = said.replace(hold, "");
    let name = text::names_in(&said).find(is_in_hold)?;
    let all = object.id.kind.everywhere().metadata();
    let namesakes = read.list_tied(&all, &[(By::Name, name)], |_| true).ok()?;
    let summary =
        format!("It probably waits for {name}, and no {} of that name is left", object.id.kind);
    namesakes.is_empty().then_some(())?;
    let fix = format!(
        "Check that {name} is gone for good. Then only the finalizer with its name has to go."
    );
    Some(cause.retitled(summary.clone(), summary).without_advice().fix(fix).stalled())
}

/// An operator protects what it has made for its own object, and lets go only when that is deleted.
fn went_before_its_owner(read: &Reader, object: &Obj, cause: Cause) -> Option<Cause> {
    let hold =
        cause.hold.as_ref().filter(|_| cause.error.is_none() && cause.has_live_owner())?.key();
    let reference = object.meta.owner_references.iter().find(|it| it.controller)?;
    let is_owners =
        hold.contains(reference.kind().family()) || hold.contains(&reference.kind.to_lowercase());
    (!reference.kind().is_built_in()).then_some(())?;
    let owner = read.get(&reference.kind().id(object.namespace(), &reference.name)).ok()??;
    (reference.points_at(&owner)
        && !owner.is_deleting()
        && !read.is_terminating(object.namespace()))
    .then_some(())?;
    let fact = format!("{} owns it, and is not deleting", owner.id);
    // On a custom object, a finalizer of the owner's project is mostly for the object's own cleanup.
    if !(object.id.kind.is_built_in() && is_owners) {
        return Some(cause.fact(fact));
    }
    let summary = format!("Its finalizer probably stays for as long as its {} does", owner.id.kind);
    Some(
        cause
            .retitled(&owner.id.kind, summary)
            .fact_first(fact)
            .fix_first(format!("If all of it is meant to go, delete the {}.", owner.id.kind))
            .if_forced("Its owner then probably makes it again.")
            .stalled(),
    )
}
