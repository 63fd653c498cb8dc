//! Webhooks that would block a deletion. A delete is never probed, so their configuration is read.

use super::webhook::{self, BACKEND, MUTATING, VALIDATING, Webhook};
use super::{probe_update, refusal, representative};
use crate::diagnosis::RuleContext;
use crate::model::{Obj, Reply};
use crate::read::Read;
use crate::rules::kubernetes::namespace;
use crate::rules::support::liveness::backend;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check { kinds: Kinds::Any, phase: Phase::Admission, rules: &[], run };

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if !cx.is_preflight() || object.is_deleting() {
        return Ok(());
    }
    let is_refused = refused_update(cx);
    let contents = namespace::would_be_emptied(cx).then(|| read.contents(object.name()));
    let closed = read.shared("webhooks that fail closed", |read| {
        webhook::all(read, &[&VALIDATING, &MUTATING], Webhook::fails_closed)
    });
    for found @ (_, webhook) in closed.iter().flatten() {
        let sees_delete = |it: &Obj| webhook.covers(read, "DELETE", it);
        let sees_update = !cx.holds.is_empty() && webhook.covers(read, "UPDATE", object);
        let sees_contents = contents.iter().flat_map(|all| all.iter()).any(sees_delete);
        let requests = match sees_contents || sees_delete(object) {
            true => "deletes",
            false if sees_update && !is_refused => "updates",
            false => continue,
        };
        let Some(service) = webhook.service(read) else { continue };
        if backend::of(read, BACKEND, &service).is_down() {
            let cause =
                refusal::of_outage(read, &webhook.name, requests, std::slice::from_ref(found));
            cx.report(cause.warn_before_delete());
        }
    }
    Ok(())
}

/// An empty dry-run patch also finds a dead webhook that is called by URL.
fn refused_update(cx: &mut RuleContext) -> bool {
    let read = cx.read;
    let is_held = !read.is_dump() && !cx.holds.is_empty();
    let reply = is_held.then(|| representative(cx)).flatten();
    let Some(Ok(Reply::Refused(message))) = reply.map(|it| probe_update(read, &it, None)) else {
        return false;
    };
    if let Some(cause) = refusal::of_update(read, cx.object, &message) {
        cx.report(cause.warn_before_delete());
    }
    true
}
