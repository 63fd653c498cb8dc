//! Workloads that the held object owns. Kubernetes deletes them only after it, so to wait for them is to wait for ever.

use super::{Held, Lead};
use crate::diagnosis::Advice;
use crate::model::{Object, kinds};
use crate::text;

pub fn running(Held { read, object, subject, .. }: Held) -> Option<Lead> {
    let owned = [&kinds::POD].into_iter().chain(kinds::WORKLOADS).flat_map(|kind| {
        let is_left = |it: &Object| it.is_owned_by(object) && !it.is_deleting();
        let all = kind.within(object.namespace()).metadata();
        read.list(&all, is_left).unwrap_or_default()
    });
    let owned = Vec::from_iter(owned.filter(|_| !object.id.kind.is_built_in()));
    let names = text::some_of(&Vec::from_iter(owned.iter().map(|it| it.id.to_string())), 2);
    let look = owned.first()?.id.kubectl("get");
    let fix = "Restart the controller, in case it has missed the deletion. If that does not help, delete those dependents.";
    Some(Lead {
        headline: Some(format!(
            "{subject} is silent, and may be waiting for {names}, which the object owns"
        )),
        facts: vec![
            "Kubernetes deletes an object's dependents only after the object has gone".to_owned(),
        ],
        advice: vec![Advice::new(fix, Some(look))],
        ..Lead::default()
    })
}
