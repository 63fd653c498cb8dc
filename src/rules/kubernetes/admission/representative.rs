//! Chooses the object whose dry run speaks for others like it, so that thousands of held objects need only a few.

use std::cell::RefCell;

use crate::diagnosis::RuleContext;
use crate::model::Obj;
use crate::read::{Reader, Shown, Unread};

/// Siblings with the same labels match the same webhooks. This many sets of labels are tried in a namespace.
const MAX_LABEL_SETS: usize = 4;
/// A policy may single a namespace out by its name, so this many are tried although their labels are the same.
const MAX_ALIKE_NAMESPACES: usize = 8;
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub fn of(cx: &RuleContext) -> Option<Obj> {
    let (read, object) = (cx.read, cx.object);
    let class = format!("{:?} held by {:?}", object.id.kind, cx.holds.first());
    let is_alike = |other: &Obj| other.meta.labels == object.meta.labels;
    let sibling = choose(
        read,
        &format!("{class} in {}", object.namespace()),
        object,
        MAX_LABEL_SETS,
        is_alike,
    )?;

    let is_itself = |other: &Obj| other.id == sibling.id;
    let class = format!("{class} with {:?}", object.meta.labels);
    if let Some(chosen) = choose(read, &class, &sibling, MAX_ALIKE_NAMESPACES, is_itself) {
        return Some(chosen);
    }
    match read.unreported(|read| Shown(read.namespace(object.namespace()))).0 {
        Ok(Some(namespace)) => {
            let mut labels = namespace.all_labels().clone();
            labels.remove(NAME_LABEL);
            choose(read, &format!("{class} under {labels:?}"), &sibling, 1, |_| true)
        }
        Err(Unread::Pending) => None,
        _ => Some(sibling),
    }
}

/// Returns the first of this class that can stand for the object. The object becomes one of those while there is room.
fn choose(
    read: &Reader,
    class: &str,
    object: &Obj,
    room: usize,
    can_stand: impl Fn(&Obj) -> bool,
) -> Option<Obj> {
    let chosen = read.shared(class, |_| RefCell::<Vec<Obj>>::default());
    let mut chosen = chosen.borrow_mut();
    if chosen.len() < room && !chosen.iter().any(&can_stand) {
        chosen.push(object.clone());
    }
    chosen.iter().find(|other| can_stand(other)).cloned()
}
