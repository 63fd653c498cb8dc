//! Guesses at what lies behind a cause that says only that a controller has not finished.
//!
//! A guess is shown as one, and changes no plan. Nothing that decides, plans or writes imports this module.

mod advice;
mod aws_holders;
mod cluster_label;
mod deleting;
mod leads;
mod link;
mod links;
mod mentioned;
mod node;
mod node_agent;
mod other_finalizers;
mod outdated;
mod refusal;
mod silence;
mod trouble;
mod users;
mod words;

use crate::diagnosis::{Cause, Explaining, Reports};
use crate::messages;
use crate::model::{Obj, kinds};
use crate::read::Read;
use crate::rules::support::controller;
use crate::rules::{Catalog, Registry};
use crate::text;
use link::{Link, Linked};

/// Returns the rules, with these explanations added to what they find.
pub fn registry(catalog: Catalog) -> Registry {
    Registry::new(catalog, |cx| {
        refusal::explains_the_delay(cx);
        if follow_waits(cx).is_ok() {
            leads::follow(cx);
        }
        let (read, object) = (cx.read, cx.object);
        cx.reword(|cause| {
            let cause = node_agent::add(read, object, aws_holders::add(read, object, cause));
            advice::check(read, object, cause)
        });
    })
}

fn follow_waits(cx: &mut Explaining) -> Read<()> {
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
        let users = staying.into_iter().filter(|it| it.link == link).map(|it| it.object);
        let users = Vec::from_iter(users);
        cx.revise(|mut cause| {
            if let Some(said) = cause.inconclusive.as_mut().filter(|it| it.may_be_unrelated)
                && holds_it.is_some()
            {
                said.reports = Reports::AWait;
            }
            let said = cause.inconclusive.as_ref().filter(|it| it.reports == Reports::AWait);
            let is_at_work = link == Link::Named
                && said.is_some_and(|it| {
                    !it.statements.iter().any(|it| messages::speaks_of_deleting(it))
                });
            // A wait that names an object, and does not speak of deleting, may be for any work on it.
            Some(match is_at_work {
                true => cause.with_related(users.iter().map(|it| it.id.clone())),
                false => controller::kept_for(cause, &users, false),
            })
        });
    }
    Ok(())
}

/// Its own cause stays only where these would not explain it. `link` is the strongest to any of them.
fn wait_for(cx: &mut Explaining, awaited: Vec<Obj>, link: Link) {
    let object = cx.object;
    cx.revise(|cause: Cause| {
        let error = cause.error.as_ref().map_or("", |it| &it.message);
        let is_about_them = awaited.iter().any(|it| words::tells_of(error, it, object.name()));
        let is_about_their_kind = awaited.iter().any(|it| words::has_kind(error, &it.id.kind));
        match cause.inconclusive.as_ref()?.reports {
            _ if is_about_them => None,
            Reports::AFailure if is_about_their_kind && link == Link::OfNamedKind => None,
            Reports::AFailure => Some(cause),
            Reports::InUse if is_about_their_kind => None,
            Reports::InUse => Some(cause.warn_before_delete().upcoming_if(true)),
            Reports::AWait | Reports::Nothing => None,
        }
    });
    let kind = &awaited[0].id.kind;
    let noun = if awaited.iter().all(|it| it.is(kind)) { &kind.name } else { "object" };
    cx.probably_waits_for(&text::count(awaited.len(), noun), awaited.clone(), link.is_firm());
}
