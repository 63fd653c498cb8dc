//! Holds each piece of advice against the state of the cluster, before it is printed.

use crate::diagnosis::{Advice, Assumption, Cause};
use crate::messages::{self, Errors, Topic};
use crate::model::{Object, ObjectId};
use crate::read::Reader;
use crate::references;

pub fn check(read: &Reader, object: &Object, mut cause: Cause) -> Cause {
    let error = cause.error.as_ref().map(|error| &error.message);
    let quoted = Vec::from_iter(error.into_iter().chain(&cause.evidence));
    for advice in &mut cause.advice {
        let instead = match &advice.assumes {
            Some(Assumption::CanCreate(id)) => read
                .quietly(|read| instead_of_creating(read, object, id))
                .map(|summary| Advice::new(&summary, None)),
            Some(Assumption::CallsReach(service)) => instead_of_its_log(service, &quoted),
            None => None,
        };
        *advice = instead.unwrap_or(advice.clone());
    }
    if error.and_then(|error| topic_of(error)) == Some(Topic::NotFound) {
        let doubt = "The error suggests that nothing is left to clean up. If that is wrong:";
        cause.if_forced = cause.if_forced.map(|outcome| format!("{doubt} {outcome}"));
    }
    cause
}

fn topic_of(words: &str) -> Option<Topic> {
    Errors::quoting(words, "").best()?.topic()
}

/// A call that never arrives leaves nothing in the server's log.
fn instead_of_its_log(service: &ObjectId, quoted: &[&String]) -> Option<Advice> {
    // The end of an error has its cause, and its start says only which call failed.
    let mut causes =
        quoted.iter().filter_map(|words| Some((words, topic_of(&messages::gist(words))?)));
    let (words, _) =
        causes.find(|(_, topic)| matches!(topic, Topic::TimedOut | Topic::Unreachable))?;
    Some(match words.contains("x509") {
        true => Advice::new(
            &format!(
                "The Pods behind {service} run, but the API server does not trust their certificate. Renew that, or correct the caBundle by which it is called."
            ),
            None,
        ),
        false => Advice::new(
            &format!(
                "The Pods behind {service} are ready, so the API server probably cannot reach them. Check the Service's ports, and each firewall or NetworkPolicy on the way."
            ),
            Some(
                ["describe", "services,networkpolicies", "-n", &service.namespace]
                    .map(str::to_owned)
                    .into(),
            ),
        ),
    })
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
            "Restore {id}, and the controller tries again. If a new one would build something that is not wanted, do this cleanup by hand instead."
        )
    })
}
