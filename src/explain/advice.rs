//! Holds each piece of advice against the state of the cluster, before it is printed.

use crate::diagnosis::{Advice, Cause};
use crate::messages::{Errors, Topic};
use crate::model::{Object, ObjectId};
use crate::read::Reader;
use crate::references;

pub fn check(read: &Reader, object: &Object, mut cause: Cause) -> Cause {
    for advice in &mut cause.advice {
        let Some(id) = advice.creates.clone() else { continue };
        if let Some(summary) = read.quietly(|read| instead_of_creating(read, object, &id)) {
            *advice = Advice::new(&summary, None);
        }
    }
    let error = cause.error.as_ref().map(|error| Errors::quoting(&error.message, ""));
    if error.and_then(|it| it.best()?.topic()) == Some(Topic::NotFound) {
        let doubt = "The error suggests that nothing is left to clean up. If that is wrong:";
        cause.if_forced = cause.if_forced.map(|outcome| format!("{doubt} {outcome}"));
    }
    cause
}

/// Returns what to do where the object cannot be created again, need not be, or had better not be.
fn instead_of_creating(read: &Reader, held: &Object, id: &ObjectId) -> Option<String> {
    let namespace = &id.namespace;
    if read.get(id).is_ok_and(|found| found.is_some_and(|it| !it.is_deleting())) {
        return Some(format!(
            "{id} exists. Check that the controller seeks it there, and annotate the {} so that it tries again.",
            held.id.kind
        ));
    }
    if read.is_terminating(namespace) {
        return Some(format!(
            "{id} cannot be created again while its namespace is terminating, so do this cleanup by hand. Next time, delete the {} first.",
            held.id.kind
        ));
    }
    if !namespace.is_empty() && read.namespace(namespace).is_ok_and(|found| found.is_none()) {
        return Some(format!(
            "Namespace {namespace} has gone too. Create it and {id} again; the controller then tries again."
        ));
    }
    (!id.kind.is_built_in() && !references::is_setting(&id.kind)).then(|| {
        format!(
            "The controller tries again once {id} is back, but a new one would build all that it stands for. If that is not wanted, do this cleanup by hand."
        )
    })
}
