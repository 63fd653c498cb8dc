//! Webhooks that would block a deletion. A delete is never probed, so their configuration is read.

use super::webhook::{self, BACKEND, MUTATING, VALIDATING, Webhook};
use super::{culprit, probe_update, spokesman};
use crate::cluster::{Obj, Read, Reply};
use crate::diagnosis::liveness::backend;
use crate::diagnosis::{Exam, Hold};
use crate::rules::kubernetes::namespace;
use crate::rules::{Check, order};

pub static CHECK: Check = Check { rules: &[], run };

fn run(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    if !exam.looks_ahead() || object.is_deleting() {
        return Ok(());
    }
    let is_refused = refused_update(exam);
    let contents = namespace::would_be_emptied(exam).then(|| read.contents(object.name()));
    let closed = read.shared("webhooks that fail closed", |read| {
        read.aside(|| webhook::all(read, &[&VALIDATING, &MUTATING], Webhook::fails_closed))
    });
    for found @ (configuration, webhook) in closed.iter().flatten() {
        let sees_delete = |it: &Obj| webhook.covers(read, "DELETE", it);
        let sees_update =
            !Hold::all_on(object).is_empty() && webhook.covers(read, "UPDATE", object);
        let sees_contents = contents.iter().flat_map(|all| all.iter()).any(sees_delete);
        let requests = match sees_contents || sees_delete(object) {
            true => "deletes",
            false if sees_update && !is_refused => "updates",
            false => continue,
        };
        let Some(service) = webhook.service(read) else { continue };
        if backend::of(read, BACKEND, &service).is_down() {
            let cause =
                culprit::of_outage(read, &webhook.name, requests, std::slice::from_ref(found));
            exam.report(cause.foreboding());
        } else if exam.would_delete(&service.namespace) && (sees_update || sees_contents) {
            exam.report(order::backend_goes_first(configuration, &service));
        }
    }
    Ok(())
}

/// An empty dry-run patch also finds a dead webhook that is called by URL.
fn refused_update(exam: &mut Exam) -> bool {
    let (read, object) = (exam.read, exam.object);
    let is_held = !read.is_dump() && !Hold::all_on(object).is_empty();
    let reply = is_held.then(|| spokesman(read, object)).flatten();
    let Some(Ok(Reply::Refused(message))) =
        reply.map(|it| read.aside(|| probe_update(read, &it, None)))
    else {
        return false;
    };
    if let Some(cause) = read.aside(|| culprit::of_update(read, &message)) {
        exam.report(cause.foreboding());
    }
    true
}
