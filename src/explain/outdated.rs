//! A controller may say that it waits for objects that have gone since, and never look again.

use super::mentioned;
use crate::diagnosis::{Explaining, Reports};
use crate::messages;
use crate::model::Kind;

/// Only a rule can show that none is left, since it knows which objects of the kind count.
pub fn wait(cx: &mut Explaining) {
    let (read, object) = (cx.read, cx.object);
    if !read.has_server() || cx.has_failed_reads || !read.is_overdue(object.deleting_since()) {
        return;
    }
    let awaited = |words: &str| -> Option<Kind> {
        let mut kinds = mentioned::kinds_in(read, object, words).into_iter().map(|it| &it.kind);
        kinds.find(|kind| cx.is_listed_by_a_rule(kind)).cloned()
    };
    let waiting = cx.inconclusive().filter(|cause| {
        let reports = cause.inconclusive.as_ref().map(|it| it.reports);
        cause.has_live_owner() && matches!(reports, Some(Reports::AWait | Reports::InUse))
    });
    let found = waiting.filter_map(|cause| cause.error.as_ref()).find_map(|error| {
        let is_repeated = error.last_seen.is_some() && !read.is_overdue(error.last_seen);
        Some((error.message.clone(), awaited(&error.message).filter(|_| !is_repeated)?))
    });
    let Some((words, kind)) = found else { return };
    cx.revise(|cause| {
        let controller = cause.controller.as_ref().map(|it| it.as_subject());
        let Some(subject) = controller.filter(|_| cause.error.as_ref().is_some_and(|it| it.message == words)) else {
            return Some(cause);
        };
        let summary = format!("{subject} last said that it waits for a {kind}, and none seems to be left");
        let wake = "Annotate it, so that the controller looks again. If that does not help, restart the controller.";
        Some(cause.retitled(&kind, summary).without_advice().fix_with(wake, messages::wake(object, read.now())).suspect().explained())
    });
}
