//! Webhooks, policies and schemas that refuse the update or delete that would finish the job.

pub mod ahead;
mod culprit;
mod webhook;

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::namespace;
use crate::cluster::{Obj, ObjectId, Probe, Read, Reader, Reply};
use crate::diagnosis::{Cause, Edit, Exam, Hold};
use crate::rules::Check;

pub static CHECK: Check =
    Check { rules: &[&culprit::DOWN, &culprit::DENIED, &culprit::INVALID], run };

/// Siblings with the same labels match the same webhooks, so one speaks for all. This many are tried.
const MOST_LABEL_SETS: usize = 4;
const MOST_NAMED: usize = 20;

fn run(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    if namespace::is_being_emptied(exam) {
        refused_deletes(exam);
    }
    if !object.is_deleting()
        || read.is_dump()
        || exam.awaited_now().any(|child| child.is_deleting())
    {
        return Ok(());
    }
    let hold = Hold::all_on(object).into_iter().next();
    if hold.is_none() && (exam.is_explained() || !namespace::is_terminating(object)) {
        return Ok(());
    }
    let Some(spokesman) = spokesman(read, object) else { return Ok(()) };
    // A refusal may be about that one object, so it is not taken on trust for another.
    if read.aside(|| refused_release(read, &spokesman))?.is_some()
        && let Some(cause) = read.aside(|| refused_release(read, object))?
    {
        exam.overrule(cause, "admission would refuse it");
    }
    Ok(())
}

fn spokesman(read: &Reader, object: &Obj) -> Option<Obj> {
    type Chosen = RefCell<BTreeMap<BTreeMap<String, String>, Obj>>;
    let key = format!(
        "probed {:?} in {} for {:?}",
        object.id.kind,
        object.namespace(),
        Hold::all_on(object).first()
    );
    let chosen = read.shared(&key, |_| Chosen::default());
    let mut chosen = chosen.borrow_mut();
    if chosen.len() < MOST_LABEL_SETS {
        chosen.entry(object.meta.labels.clone()).or_insert_with(|| object.clone());
    }
    chosen.get(&object.meta.labels).cloned()
}

/// Tries, as a dry run, what its controller would do next.
fn refused_release(read: &Reader, object: &Obj) -> Read<Option<Cause>> {
    let hold = Hold::all_on(object).into_iter().next();
    let remove = match &hold {
        Some(Hold::Hook(key)) => Some(Edit::annotation(key)),
        _ => (!object.meta.finalizers.is_empty()).then(|| "/metadata/finalizers/0".to_owned()),
    };
    let before = Hold::all_on(object);
    let has_duplicate = object
        .meta
        .finalizers
        .iter()
        .skip(1)
        .any(|name| Some(name) == object.meta.finalizers.first());
    Ok(match (probe_update(read, object, remove.clone())?, hold) {
        (Reply::Refused(message), _) => culprit::of_update(read, &message),
        (Reply::Accepted(Some(after)), Some(hold))
            if remove.is_some() && !has_duplicate && Hold::all_on(&after).len() == before.len() =>
        {
            Hold::all_on(&after).contains(&hold).then(|| culprit::of_undoing(read, object, &hold))
        }
        _ => None,
    })
}

fn probe_update(read: &Reader, object: &Obj, remove: Option<String>) -> Read<Reply> {
    read.probe(&Probe::Update {
        object: object.id.clone(),
        version: object.version.clone(),
        remove,
    })
}

/// Why the field at this JSON Pointer cannot be removed from another object, if it cannot.
pub fn refused_removal(read: &Reader, object: &Obj, pointer: String) -> Read<Option<Cause>> {
    Ok(match probe_update(read, object, Some(pointer))? {
        Reply::Refused(message) => {
            culprit::of_update(read, &message).map(|cause| cause.blaming([object.id.clone()]))
        }
        Reply::Accepted(_) => None,
    })
}

/// A delete cannot be probed without risk, so the namespace controller's own report is used.
fn refused_deletes(exam: &mut Exam) {
    let read = exam.read;
    let complaint = namespace::complaint(exam.object, "NamespaceDeletionContentFailure");
    let standing: Vec<ObjectId> =
        namespace::undeleted(exam).iter().take(MOST_NAMED).map(|it| it.id.clone()).collect();
    if standing.is_empty() && !read.is_blind() {
        return;
    }
    let names: Vec<_> = standing.iter().map(|id| format!("{}/{}", id.kind, id.name)).collect();
    let fact =
        (!names.is_empty()).then(|| format!("Not deleted: {}", crate::text::some_of(&names, 5)));
    for cause in read.aside(|| culprit::of_deletes(read, &complaint)) {
        exam.report(cause.blaming(standing.clone()).facts(&fact));
    }
}
