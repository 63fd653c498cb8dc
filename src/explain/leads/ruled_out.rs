//! What was looked at in vain, and the one command that is likeliest to show more.

use std::time::Duration;

use super::{Held, webhooks};
use crate::diagnosis::{Admission, Advice, Cause, ReportedError};
use crate::evidence::{self, Event};
use crate::messages::{self, Overheard};
use crate::references;
use crate::text::{self, duration};

/// A controller at work may pause for this long between two steps, whatever `--stuck-after` says.
const SHORTEST_SILENCE: Duration = Duration::from_secs(15);

pub fn add(held: Held, cause: Cause, has_a_lead: bool) -> Cause {
    let Held { read, object, said, subject, admission, .. } = held;
    let (log, since) = (Overheard::in_logs(read, &said.pods, object), object.deleting_since());
    let needed = if read.has_server() { references::needed(read, object) } else { <_>::default() };
    let unread = needed.iter().filter(|id| read.get(id).is_err()).count();
    let is_all_read = read.has_server()
        && unread == 0
        && read.sees_every_type()
        && !read.has_failed()
        && !held.has_failed_reads;
    let reported = cause.error.as_ref().and_then(|error| error.last_seen);
    let written = cause.hold.as_ref().and_then(|hold| Some(object.write_for(hold.key())?.time));
    let notice = last_notice(held);
    let posted = notice.as_ref().and_then(|event| event.last_seen);
    let last_sign =
        [since, reported, written, posted, log.silent_since].into_iter().flatten().max();
    let silence = last_sign.map(|time| duration::between(time, read.now()));
    let step = announced_step(held);
    let has_stopped = is_all_read
        && admission != Admission::Refuses
        && log.silent_since.is_some()
        && step.is_none()
        && silence >= Some(read.stuck_after().max(SHORTEST_SILENCE));
    let line = log.last_line.as_ref();
    let last_words =
        line.filter(|it| cause.error.as_ref().is_none_or(|error| error.message != it.text));
    let last_words =
        last_words.map(|it| format!("Its controller last logged this about it: {}", it.text));
    let notice = notice.map(|event| format!("The last Event about it says: {}", event.message));
    let mut cause = cause.facts(step).facts(notice).facts(last_words);
    if has_stopped {
        cause = cause.stalled();
    }
    // What it last reported is a lead too, unless that is a bare phase or is dated before the deletion.
    let is_hearsay = |error: &ReportedError| {
        !error.message.contains(' ') || error.last_seen.is_some_and(|time| Some(time) < since)
    };
    if has_a_lead || !cause.error.as_ref().is_none_or(is_hearsay) {
        return cause;
    }
    let elsewhere =
        ["a missing or broken object in its spec", "a workload of its own", "a user", "a Job"];
    let ruled_out = (admission == Admission::Admits && webhooks::untested(held).is_empty())
        .then_some("a webhook")
        .into_iter();
    let ruled_out = Vec::from_iter(ruled_out.chain(elsewhere.into_iter().filter(|_| is_all_read)));
    let fact = format!("Nothing points to {}", text::in_words(&ruled_out, "or"));
    cause = cause.facts((!ruled_out.is_empty()).then_some(fact));
    let look = match line.and_then(|line| line.pod()).zip(since) {
        _ if has_stopped => {
            let summary = format!(
                "{subject} is running, but shows no work on it, and has probably forgotten its finalizer"
            );
            cause = cause.retitled("forgotten", summary);
            Advice::new(
                "Restart the controller, so that it looks again. If the finalizer stays, look for a state that its cleanup skips.",
                Some(object.id.kubectl_with("get", &["-o", "yaml"])),
            )
        }
        Some((pod, since)) => Advice::new(
            "Read what its controller has done since the deletion began.",
            Some(pod.kubectl_with("logs", &["--all-containers", &format!("--since-time={since}")])),
        ),
        None => return cause,
    };
    cause.advice.retain(|advice| !advice.is_generic);
    cause.advise(look)
}

/// Returns the last Normal Event since its deletion began, which shows work on it whatever it says.
fn last_notice(Held { read, object, .. }: Held) -> Option<Event> {
    let notices = evidence::notices(read, object).ok()?.into_iter();
    // Kubernetes tells of its own kinds' life all the time.
    let is_about_the_deletion = |event: &Event| {
        event.last_seen >= object.deleting_since()
            && (!object.id.kind.is_built_in() || messages::speaks_of_deleting(&event.message))
    };
    notices.into_iter().find(is_about_the_deletion)
}

/// A condition that was set since then, and has a message, tells of a step that may take any time.
fn announced_step(Held { object, .. }: Held) -> Option<String> {
    let conditions = if object.id.kind.is_built_in() { Vec::new() } else { object.conditions() };
    let step = conditions.iter().find(|it| {
        it.last_transition_time >= object.deleting_since()
            && it.message.contains(' ')
            && !evidence::is_healthy(it)
    })?;
    Some(evidence::describe(object, step))
}
