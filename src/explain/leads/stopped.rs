//! A workload that is down and may update the object, where its controller was not found.

use super::{Held, Lead};
use crate::controller::{Controller, NAMELESS, suspects};
use crate::text;

pub fn suspect(Held { read, object, cause, .. }: Held) -> Option<Lead> {
    let stopped = suspects::stopped(read, object);
    // A program mostly writes its labels and annotations under its own name.
    let has_marked_it = |it: &&Controller| {
        let mut keys = object.meta.annotations.keys().chain(object.meta.labels.keys());
        keys.any(|key| {
            key.split_once('/').is_some_and(|(domain, _)| text::has_word(domain, &it.title))
                && (object.annotation(key).is_some() || object.label(key).is_some())
        })
    };
    let named =
        |it: &Controller| Some(format!("{}, which {}", it.workload.as_ref()?, it.predicate()));
    let is_nameless = cause.controller.as_ref().is_some_and(|it| it.name == NAMELESS);
    let likely = stopped.iter().find(has_marked_it);
    let fact =
        |it| Some(format!("{} may be its controller, since it may update it", named(it)? + ","));
    Some(Lead {
        headline: likely.and_then(named).map(|it| format!("Its controller is probably {it}")),
        facts: stopped
            .iter()
            .filter(|_| likely.is_none() && is_nameless)
            .filter_map(fact)
            .collect(),
        advice: likely.map(Controller::fix).into_iter().collect(),
        explains_the_error: true,
        ..Lead::default()
    })
}
