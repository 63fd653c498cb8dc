//! What stands behind a Service that the API server calls.

use std::collections::BTreeMap;

use super::{ControllerLocation, Liveness, Naming, State, Workload, assess, pods};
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
            &ControllerLocation {
                title,
                workload: it.id.clone(),
                naming: Naming::Fixed,
                pod_labels: &[],
                lease: None,
            },
        )
    });
    let best = assessed.min_by_key(|liveness| liveness.state);
    if let Some(best) = best.filter(|best| service.is_some() || !best.is_gone()) {
        let mut best = Liveness::clone(&best);
        best.evidence.splice(..0, missing);
        return Ok(best);
    }
    // The Service is missing, or its selector may be wrong. So anything else there may be the backend.
    let is_terminating = read.is_terminating(&id.namespace);
    let pods = pods::alive_in(read, &id.namespace, |pod| !is_part_of_kubernetes(pod))?;
    let mut others = workloads.iter().map(|(workload, _)| workload);
    let workload = others.find(|it| !is_terminating && !is_part_of_kubernetes(it));
    let (state, fact) = match workload.or(pods.first()) {
        Some(candidate) => (State::NotKnown, format!("{} may be meant to serve it", candidate.id)),
        None => (State::Gone, format!("No workload or Pod stands behind {id}")),
    };
    let selects_nothing =
        (service.is_some() && state != State::Gone).then(|| format!("{id} selects no Pod"));
    let evidence = missing.into_iter().chain(selects_nothing).chain([fact]).collect();
    let last_alive =
        is_terminating.then(|| read.namespace(&id.namespace).ok()??.deleting_since()).flatten();
    Ok(Liveness { state, last_alive, is_complete: true, ..Liveness::not_known(title, evidence) })
}

/// The control plane, cluster DNS and what runs on every Node. They serve no API or webhook.
fn is_part_of_kubernetes(object: &Object) -> bool {
    let owners = object.meta.owner_references.iter().map(|owner| owner.kind.as_str());
    let is_on_nodes =
        owners.chain([&*object.id.kind.name]).any(|it| matches!(it, "DaemonSet" | "Node"));
    object.namespace() == "kube-system"
        && (is_on_nodes || object.label("k8s-app") == Some("kube-dns"))
}
