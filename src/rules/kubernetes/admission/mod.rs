//! Webhooks, policies and schemas that refuse the update or delete that would finish the job.

mod doubts;
pub mod dump;
mod expression;
mod held;
mod matching;
mod policy;
pub mod preflight;
mod refusal;
mod removal;
mod representative;
pub mod webhook;

pub use held::held_up_by;
use refusal::Reach;
use removal::Blocked;
use webhook::{MUTATING, VALIDATING, Webhook};

use super::namespace;
use crate::diagnosis::{self, Cause, Edit, Hold, ReportedError, RuleContext, Withheld};
use crate::model::{Obj, Object, ObjectId, Probe, Reply};
use crate::read::{Optional, Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Any,
    phase: Phase::Admission,
    rules: &[&refusal::DOWN, &refusal::DENIED, &refusal::INVALID],
    run,
};

const MAX_NAMED: usize = 20;

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if namespace::is_being_emptied(cx) {
        refused_deletes(cx);
    }
    if !read.takes_dry_runs() {
        return Ok(());
    }
    if !object.is_deleting() || cx.awaited_now().any(|child| child.is_deleting()) {
        // No dry run can show what its release will meet, but a plan must have the webhooks that went with its controller.
        if cx.lacks_a_controller() && !cx.is_preflight() {
            let blocked = Blocked { is_delete: false, objects: std::slice::from_ref(object) };
            cx.report_all_isolated(|read| read.unreported(|read| refusal::ahead_of(read, blocked)));
        }
        return Ok(());
    }
    if cx.holds.is_empty() && (cx.is_explained() || !namespace::is_terminating(object)) {
        return Ok(());
    }
    let (hold, Some(representative)) = (cx.holds.first(), representative::of(cx)) else {
        return Ok(());
    };
    // A refusal may be about that one object, so it is not taken on trust for another.
    let reported = cx.reported_errors();
    let answer = match read.optional(|read| try_release(read, &representative, hold, &reported)) {
        Admission::Refuses(..) => read.optional(|read| try_release(read, object, hold, &reported)),
        answer => answer,
    };
    match answer {
        Admission::Admits => cx.note_admission(diagnosis::Admission::Admits),
        Admission::Untested => cx.mark_admission_untested(),
        Admission::Refuses(cause, Reach::OnlyTheUser) => {
            cx.note_admission(diagnosis::Admission::Refuses);
            cx.report_obstacle(*cause, Withheld::AdmissionRefuses)
        }
        Admission::Refuses(cause, Reach::Everyone) => {
            let blocked = Blocked { is_delete: false, objects: std::slice::from_ref(object) };
            cx.report_all_isolated(|read| {
                refusal::next_in_line(read, std::slice::from_ref(&cause), blocked)
            });
            cx.overrule(*cause, Withheld::AdmissionRefuses);
        }
    }
    Ok(())
}

/// Returns each webhook that fails closed and has no backend, with its configuration.
pub fn without_backend(
    read: &Reader,
    is_asked_about: impl Fn(&Object) -> bool,
) -> Vec<(Obj, Cause)> {
    let all = webhook::all(read, &[&VALIDATING, &MUTATING], Webhook::fails_closed);
    let of_one = |found @ (id, webhook): &(ObjectId, Webhook)| {
        let configuration = read.get(id).ok()?.filter(|it| is_asked_about(it))?;
        let service = webhook.service(read).filter(|_| !webhook.is_down_on_purpose(id))?;
        let cause = read.optional(|read| {
            let backend = removal::backend_of(read, &service, &[])?;
            let alone = std::slice::from_ref(found);
            let cause = refusal::of_outage(read, &webhook.name, "requests", alone);
            Some(removal::offer_for(read, cause, id, webhook, &backend))
        });
        Some((configuration, cause?))
    };
    all.unwrap_or_default().iter().filter_map(of_one).collect()
}

enum Admission {
    Admits,
    Untested,
    Refuses(Box<Cause>, Reach),
}

impl Optional for Admission {
    fn after_failed_read(self) -> Self {
        match self {
            Self::Admits | Self::Untested => Self::Untested,
            Self::Refuses(cause, reach) => {
                Self::Refuses(Box::new(cause.after_failed_read()), reach)
            }
        }
    }
}

/// Tries, as a dry run, what its controller would do next.
fn try_release(
    read: &Reader,
    object: &Obj,
    hold: Option<&Hold>,
    reported: &[ReportedError],
) -> Admission {
    let finalizers = &object.meta.finalizers;
    let remove = match hold {
        Some(Hold::Hook(key)) => Some(Edit::annotation(key)),
        _ => first_finalizer(object),
    };
    let is_back = |after: &Object, hold: &Hold| match hold {
        Hold::Hook(key) => after.meta.annotations.contains_key(key),
        Hold::Finalizer(name) => {
            after.has_finalizer(name) && after.meta.finalizers.len() == finalizers.len()
        }
    };
    let refusal = match (probe_update(read, object, remove), hold) {
        (Err(_), _) => return Admission::Untested,
        (Ok(Reply::Refused(message)), _) => {
            let reach = refusal::reach(read, &message, reported);
            refusal::of_update(read, object, &message, reach).map(|cause| (cause, reach))
        }
        (Ok(Reply::Accepted(Some(after))), Some(hold)) if is_back(&after, hold) => {
            Some((refusal::of_undoing(read, object, hold), Reach::OnlyTheUser))
        }
        (Ok(Reply::Accepted(_)), _) => None,
    };
    refusal.map_or(Admission::Admits, |(cause, reach)| Admission::Refuses(Box::new(cause), reach))
}

/// Returns the JSON Pointer to it, if the object has one.
fn first_finalizer(object: &Object) -> Option<String> {
    (!object.meta.finalizers.is_empty()).then(|| "/metadata/finalizers/0".to_owned())
}

fn probe_update(read: &Reader, object: &Obj, remove: Option<String>) -> Read<Reply> {
    read.has_facts()?;
    read.probe(&Probe::Update {
        object: object.id.clone(),
        version: object.version.clone(),
        remove,
    })
}

/// Why the field at this JSON Pointer cannot be removed from another object, if it cannot.
pub fn refused_removal(read: &Reader, object: &Obj, pointer: String) -> Option<Cause> {
    match probe_update(read, object, Some(pointer)).ok()? {
        Reply::Refused(message) => {
            refusal::of_update(read, object, &message, refusal::reach(read, &message, &[]))
                .map(|cause| cause.with_related([object.id.clone()]))
        }
        Reply::Accepted(_) => None,
    }
}

/// Once a deletion has begun, the namespace controller's own report shows which deletes are refused.
fn refused_deletes(cx: &mut RuleContext) {
    let read = cx.read;
    let last_error = namespace::reported_error(cx.object, "NamespaceDeletionContentFailure");
    let undeleted = namespace::undeleted(cx);
    let blocked = Blocked { is_delete: true, objects: &undeleted };
    let not_deleting: Vec<ObjectId> =
        undeleted.iter().take(MAX_NAMED).map(|it| it.id.clone()).collect();
    if not_deleting.is_empty() && !read.is_incomplete() {
        return;
    }
    let names: Vec<_> = not_deleting.iter().map(|id| format!("{}/{}", id.kind, id.name)).collect();
    let fact =
        (!names.is_empty()).then(|| format!("Not deleted: {}", crate::text::some_of(&names, 5)));
    // With no object in sight, only a failed read keeps this from being over. Such a read may also
    // hide the objects that a webhook covers, and its remedy must not give way to a bare command.
    let is_in_doubt = |cause: &Cause| {
        not_deleting.is_empty()
            || cause.offers.is_empty() && (read.has_failed() || !read.sees_every_type())
    };
    cx.report_all_isolated(|read| {
        let named = refusal::of_deletes(read, &last_error, blocked);
        let next = refusal::next_in_line(read, &named, blocked);
        named
            .into_iter()
            .chain(next)
            .map(|it| it.with_related(not_deleting.clone()).facts(&fact))
            .map(|cause| if is_in_doubt(&cause) { cause.after_failed_read() } else { cause })
            .collect()
    });
}
