//! What stands behind a Service that the API server calls.

use std::collections::BTreeMap;

use super::{Liveness, Site, State, Workload, assess, pods};
use crate::cluster::{ObjectId, Read, Reader};

/// Gone only if no workload or Pod could serve it, even were the Service put right.
pub fn of(read: &Reader, title: &str, service: &ObjectId) -> Liveness {
    read.aside(|| search(read, title, service)).unwrap_or_else(|_| {
        Liveness::not_known(title, vec![format!("What stands behind {service} could not be read")])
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
    let sites =
        workloads.iter().filter(|(object, workload)| is_its(object.name(), &workload.pod_labels));
    let assessed = sites.map(|(it, _)| {
        assess(read, &Site { title, workload: it.id.clone(), pod_labels: &[], lease: None })
    });
    if let Some(best) = assessed.min_by_key(|liveness| liveness.state) {
        let mut best = Liveness::clone(&best);
        best.evidence.splice(..0, missing);
        return Ok(best);
    }
    let bare_pods =
        pods::alive_in(read, &id.namespace, |pod| is_its(pod.name(), &pod.meta.labels))?;
    let (state, fact) = match bare_pods.first() {
        Some(pod) => (State::NotKnown, format!("{} may serve it", pod.id)),
        None => (State::Gone, format!("No workload or Pod stands behind {id}")),
    };
    Ok(Liveness {
        state,
        ..Liveness::not_known(title, missing.into_iter().chain([fact]).collect())
    })
}
