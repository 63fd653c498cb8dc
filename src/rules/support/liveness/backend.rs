//! What stands behind a Service that the API server calls.

use std::collections::BTreeMap;

use super::{ControllerLocation, Liveness, State, Workload, assess, pods};
use crate::model::{Object, ObjectId};
use crate::read::{Read, Reader};

/// Gone only if no workload or Pod could serve it, even were the Service put right.
pub fn of(read: &Reader, title: &str, service: &ObjectId) -> Liveness {
    let unread = || vec![format!("What stands behind {service} could not be read")];
    read.optional(|read| {
        search(read, title, service).unwrap_or_else(|_| Liveness::not_known(title, unread()))
    })
}

fn search(read: &Reader, title: &str, id: &ObjectId) -> Read<Liveness> {
    let (service, workloads) = (read.get(id), Workload::all_in(read, &id.namespace));
    let (service, workloads) = (service?, workloads?);
    let selector: BTreeMap<String, String> =
        service.as_ref().map_or(Ok(BTreeMap::new()), |it| read.view(it, "/spec/selector"))?;
    if service.is_some() && selector.is_empty() {
        return Ok(Liveness::not_known(
            title,
            vec![format!("{id} selects no Pods, so its backend may be anywhere")],
        ));
    }
    // With the Service gone, only the name is left to go by.
    let is_its = |name: &str, labels: &BTreeMap<String, String>| match service {
        Some(_) => selector.iter().all(|(key, value)| labels.get(key) == Some(value)),
        None => name.starts_with(&id.name) || id.name.starts_with(name),
    };
    let missing = service.is_none().then(|| format!("{id} does not exist"));
    let locations =
        workloads.iter().filter(|(object, workload)| is_its(object.name(), &workload.pod_labels));
    let assessed = locations.map(|(it, _)| {
        assess(
            read,
            &ControllerLocation { title, workload: it.id.clone(), pod_labels: &[], lease: None },
        )
    });
    let best = assessed.min_by_key(|liveness| liveness.state);
    if let Some(best) = best.filter(|best| service.is_some() || !best.is_gone()) {
        let mut best = Liveness::clone(&best);
        best.evidence.splice(..0, missing);
        return Ok(best);
    }
    // Without the Service's selector, anything in the namespace may have been its backend.
    let may_serve = |pod: &Object| service.is_none() || is_its(pod.name(), &pod.meta.labels);
    let pods = pods::alive_in(read, &id.namespace, may_serve)?;
    let may_start = || service.is_none() && !read.is_terminating(&id.namespace);
    let workload = workloads.first().filter(|_| may_start()).map(|(workload, _)| workload);
    let (state, fact) = match workload.or(pods.first()) {
        Some(candidate) => (State::NotKnown, format!("{} may be meant to serve it", candidate.id)),
        None => (State::Gone, format!("No workload or Pod stands behind {id}")),
    };
    let evidence = missing.into_iter().chain([fact]).collect();
    Ok(Liveness { state, is_complete: true, ..Liveness::not_known(title, evidence) })
}
