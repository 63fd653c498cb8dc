//! Workloads that the held object owns. Kubernetes deletes them only after it, so to wait for them is to wait for ever.

use super::{Held, Lead};
use crate::diagnosis::Advice;
use crate::model::kinds;
use crate::text;

pub fn running(Held { read, object, subject, .. }: Held) -> Option<Lead> {
    if object.id.kind.is_built_in() {
        return None;
    }
    let owned = [&kinds::POD].into_iter().chain(kinds::WORKLOADS).flat_map(|kind| {
        read.list_owned(&kind.within(object.namespace()).metadata(), object).unwrap_or_default()
    });
    let owned = Vec::from_iter(owned.filter(|it| !it.is_deleting()));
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
