//! Chooses among the objects that a held one may wait for, and the reasons that may keep its controller silent.

use super::awaited::{keep_for, wait_for};
use super::link::{Link, Linked};
use super::{cluster_label, links, node, other_finalizers, outdated, silence, users, words};
use crate::diagnosis::{Cause, Explaining};
use crate::model::kinds;
use crate::read::Read;
use crate::text;

pub fn follow(cx: &mut Explaining) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    other_finalizers::go_first(cx);
    let said = cx.inconclusive().filter_map(|cause| cause.inconclusive.clone());
    let said: Vec<_> = said.filter(|said| !said.are_waits_known).collect();
    if said.is_empty() || cx.has_waits() || cluster_label::explains(cx) {
        return Ok(());
    }
    read.settled()?;
    if said.iter().any(|cause| !cause.is_missing) && !object.id.kind.is_built_in() {
        read.record_undiscovered_relatives(&object.id.kind);
        let statements = said.iter().flat_map(|it| &it.statements);
        let words = Vec::from_iter(statements.flat_map(|text| words::words_of(text)));
        read.record_undiscovered(|_, plural| {
            words.iter().any(|it| it == plural || text::plural(it) == plural)
        });
    }
    // A better explanation may lie behind a failed read, so no weaker one is sought.
    let is_attended = cx.inconclusive().any(Cause::has_live_owner);
    if object.is(&kinds::NODE) && is_attended && node::explains(cx) || read.has_failed() {
        return Ok(());
    }
    let mut linked = read.quietly(|read| links::find(read, object, &said));
    read.settled()?;
    linked.retain(|it| it.link == Link::Owned || !cx.is_listed_by_a_rule(&it.object.id.kind));
    if !is_attended {
        // The same absence holds these, and says more than their order does.
        let families = users::families(object);
        linked.retain(|it| users::families(&it.object).is_disjoint(&families));
    }
    if linked.is_empty() {
        outdated::wait(cx);
    }
    let (deleting, staying): (Vec<_>, Vec<_>) =
        linked.into_iter().partition(|it| it.object.is_deleting());
    let strongest = |all: &[Linked]| all.iter().map(|it| it.link).max();
    let holds_it = strongest(&staying).filter(|link| *link >= Link::HoldsInStatus);
    let silent = |cause: &Cause| read.quietly(|read| silence::explain(read, object, cause));
    let has_a_reason = |cause: &Cause| {
        silent(cause).is_some_and(|found| staying.is_empty() || found.id() != cause.id())
    };
    if let Some(link) = strongest(&deleting).filter(|link| Some(*link) >= holds_it) {
        wait_for(cx, deleting.into_iter().map(|it| it.object).collect(), link);
    } else if cx.inconclusive().any(has_a_reason) {
        // The same words on another of its finalizers are about the same wait.
        let said = |cause: &Cause| Some(cause.error.as_ref()?.message.clone());
        let explained: Vec<_> =
            cx.inconclusive().filter_map(|cause| said(&silent(cause)?)).collect();
        let repeats = |cause: &Cause| said(cause).is_some_and(|words| explained.contains(&words));
        cx.revise(|cause| match silent(&cause) {
            Some(found) if found.id() != cause.id() => Some(found.explained()),
            found => found.or(Some(cause).filter(|cause| !repeats(cause))),
        });
    } else if let Some(link) = strongest(&staying) {
        keep_for(cx, staying, link);
    }
    Ok(())
}
