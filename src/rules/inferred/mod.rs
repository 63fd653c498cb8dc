//! Follows a live controller to what it waits for, with no rule for its project.
//! An inferred wait is shown as such, and changes no plan.

mod cluster_label;
mod deleting;
mod links;
mod node;
mod other_finalizers;
mod silence;

use crate::diagnosis::{Cause, Reports, RuleContext};
use crate::model::{Obj, kinds};
use crate::read::{Optional, Read, Shown};
use crate::rules::kubernetes::cycle;
use crate::rules::support::{Check, Kinds, Phase, controller};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Any, phase: Phase::Inferred, rules: &[&node::UNDRAINED], run };

/// What an object probably waits for.
#[derive(Default)]
struct Awaited {
    deleting: Vec<Obj>,
    /// Users that nobody has deleted.
    standing: Vec<Obj>,
}

impl Optional for Awaited {
    const MAY_DECIDE: bool = false;

    fn after_failed_read(self) -> Self {
        self
    }
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if !object.is_deleting() {
        return Ok(());
    }
    cycle::through_an_owner(cx);
    other_finalizers::go_first(cx);
    let said: Vec<_> = cx.inconclusive().filter_map(|cause| cause.inconclusive.clone()).collect();
    if said.is_empty() || cx.has_waits() || cluster_label::explains(cx) {
        return Ok(());
    }
    read.settled()?;
    if object.is(&kinds::NODE) && node::explains(cx) {
        return Ok(());
    }
    let Awaited { deleting, standing } = read.unreported(|read| links::find(read, object, &said));
    let silent =
        |cause: &Cause| read.unreported(|read| Shown(silence::explain(read, object, cause))).0;
    if !deleting.is_empty() {
        wait_for(cx, deleting);
    } else if cx.inconclusive().any(|cause| {
        silent(cause).is_some_and(|it| standing.is_empty() || it.summary != cause.summary)
    }) {
        // The same words on another of its finalizers are about the same wait.
        let said = |cause: &Cause| Some(cause.error.as_ref()?.message.clone());
        let explained: Vec<_> = cx.inconclusive().filter_map(|it| said(&silent(it)?)).collect();
        let repeats = |cause: &Cause| said(cause).is_some_and(|it| explained.contains(&it));
        cx.revise(|cause| silent(&cause).or(Some(cause).filter(|it| !repeats(it))));
    } else if !standing.is_empty() {
        cx.revise(|cause| Some(controller::kept_for(read, cause, &standing, false)));
    }
    Ok(())
}

/// Its own cause stays only where these would not explain it.
fn wait_for(cx: &mut RuleContext, awaited: Vec<Obj>) {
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
