//! Puts the objects that a held one probably waits for into its answer.

use super::link::{Link, Linked};
use super::words;
use crate::diagnosis::{Cause, Explaining, Reports};
use crate::messages;
use crate::model::Obj;
use crate::rules::support::controller;
use crate::text;

/// Its own cause stays only where these would not explain it. `link` is the strongest to any of them.
pub fn wait_for(cx: &mut Explaining, awaited: Vec<Obj>, link: Link) {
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

/// It waits for objects that nobody has deleted. Only those with the strongest link, which is `link`, are named.
pub fn keep_for(cx: &mut Explaining, staying: Vec<Linked>, link: Link) {
    let users =
        Vec::from_iter(staying.into_iter().filter(|it| it.link == link).map(|it| it.object));
    cx.revise(|mut cause| {
        if let Some(said) = cause.inconclusive.as_mut().filter(|it| it.may_be_unrelated)
            && link >= Link::HoldsInStatus
        {
            said.reports = Reports::AWait;
        }
        let said = cause.inconclusive.as_ref().filter(|it| it.reports == Reports::AWait);
        // A wait that names an object, and does not speak of deleting, may be for any work on it.
        let is_for_other_work = link == Link::Named
            && said
                .is_some_and(|it| !it.statements.iter().any(|it| messages::speaks_of_deleting(it)));
        Some(match is_for_other_work {
            true => cause.with_related(users.iter().map(|it| it.id.clone())),
            false => controller::kept_for(cause, &users, false),
        })
    });
}
