//! Guesses at what lies behind a cause that says only that a controller has not finished.
//!
//! A guess is shown as one, and changes no plan. Nothing that decides, plans or writes imports this module.

mod aws_holders;
mod cluster_label;
mod deleting;
mod links;
mod node;
mod other_finalizers;
mod silence;

use crate::diagnosis::{Cause, Explaining, Reports};
use crate::model::{Obj, kinds};
use crate::read::Read;
use crate::rules::support::controller;
use crate::rules::{Catalog, Registry};
use crate::text;

/// Returns the rules, with these explanations added to what they find.
pub fn registry(catalog: Catalog) -> Registry {
    Registry::new(catalog, |cx| {
        _ = follow_waits(cx);
        let (read, object) = (cx.read, cx.object);
        cx.reword(|cause| aws_holders::add(read, object, cause));
    })
}

/// An object probably waits for these.
#[derive(Default)]
struct Awaited {
    deleting: Vec<Obj>,
    /// These objects use it, and nobody has deleted them.
    not_deleting: Vec<Obj>,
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
    }
    // A better explanation may lie behind a failed read, so no weaker one is sought.
    if object.is(&kinds::NODE) && node::explains(cx) || read.has_failed() {
        return Ok(());
    }
    let Awaited { deleting, not_deleting } = read.quietly(|read| links::find(read, object, &said));
    let silent = |cause: &Cause| read.quietly(|read| silence::explain(read, object, cause));
    let has_a_reason = |cause: &Cause| {
        silent(cause).is_some_and(|found| not_deleting.is_empty() || found.id() != cause.id())
    };
    if !deleting.is_empty() {
        wait_for(cx, deleting);
    } else if cx.inconclusive().any(has_a_reason) {
        // The same words on another of its finalizers are about the same wait.
        let said = |cause: &Cause| Some(cause.error.as_ref()?.message.clone());
        let explained: Vec<_> =
            cx.inconclusive().filter_map(|cause| said(&silent(cause)?)).collect();
        let repeats = |cause: &Cause| said(cause).is_some_and(|words| explained.contains(&words));
        cx.revise(|cause| silent(&cause).or(Some(cause).filter(|cause| !repeats(cause))));
    } else if !not_deleting.is_empty() {
        cx.revise(|cause| Some(controller::kept_for(read, cause, &not_deleting, false)));
    }
    Ok(())
}

/// Its own cause stays only where these would not explain it.
fn wait_for(cx: &mut Explaining, awaited: Vec<Obj>) {
    let object = cx.object;
    cx.revise(|cause: Cause| {
        let error = cause.error.as_ref().map_or("", |it| &it.message);
        let is_about_them = awaited.iter().any(|it| links::tells_of(error, it, object.name()));
        match cause.inconclusive.as_ref()?.reports {
            _ if is_about_them => None,
            Reports::AFailure => Some(cause),
            Reports::InUse => Some(cause.warn_before_delete().upcoming_if(true)),
            Reports::AWait | Reports::Nothing => None,
        }
    });
    let kind = &awaited[0].id.kind;
    let noun = if awaited.iter().all(|it| it.is(kind)) { &kind.name } else { "object" };
    cx.probably_waits_for(&text::count(awaited.len(), noun), awaited.clone());
}
