//! What stands behind a Service that the API server calls.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::judge::{Doubt, Findings, judge};
use super::observe::{Observation, Sought};
use super::{Controller, Workload, pods};
use crate::model::{Object, ObjectId, WorkloadName};
use crate::read::{Read, Reader};

/// It is gone only if no workload or Pod could serve it, even were the Service put right.
pub fn of(read: &Reader, title: &str, service: &ObjectId) -> Controller {
    assuming(read, title, service, &[])
}

/// The same, where the user may vouch that its workload will not come back.
pub fn assuming(
    read: &Reader,
    title: &str,
    service: &ObjectId,
    vouched: &[WorkloadName],
) -> Controller {
    read.optional(|read| match search(read, title, service) {
        Ok(Some(mut findings)) => {
            findings.doubts.extend(read.has_failed().then_some(Doubt::Unread));
            judge(findings, vouched)
        }
        Ok(None) => Controller::not_known(
            title,
            vec![format!("{service} selects no Pods, so its backend may be anywhere")],
        ),
        Err(_) => Controller::not_known(
            title,
            vec![format!("What stands behind {service} could not be read")],
        ),
    })
}

/// Returns `None` for a Service that has no selector.
fn search(read: &Reader, title: &str, id: &ObjectId) -> Read<Option<Findings<'static>>> {
    let (service, workloads) = (read.get(id), Workload::all_in(read, &id.namespace));
    let (service, workloads) = (service?, workloads?);
    let selector: BTreeMap<String, String> = service
        .as_ref()
        .map_or(Ok(BTreeMap::new()), |service| read.view(service, "/spec/selector"))?;
    if service.is_some() && selector.is_empty() {
        return Ok(None);
    }
    // With the Service gone, only the name is left to go by.
    let is_its = |workload: &&Workload| match (&service, workload.object.name()) {
        (Some(_), _) => {
            selector.iter().all(|(key, value)| workload.pod_labels.get(key) == Some(value))
        }
        (None, name) => name.starts_with(&id.name) || id.name.starts_with(name),
    };
    let missing = service.is_none().then(|| format!("{id} does not exist"));
    let seen = workloads
        .iter()
        .filter(is_its)
        .map(|workload| Observation::of(read, &Sought::workload(&workload.object.id)));
    let best = seen.min_by_key(|seen| (seen.state.is_none(), seen.state));
    if let Some(best) = best.filter(|best| service.is_some() || best.state.is_some()) {
        let evidence = missing.into_iter().chain(best.evidence.iter().cloned()).collect();
        return Ok(Some(Findings::of_one(
            title,
            Rc::new(Observation { evidence, ..Observation::clone(&best) }),
        )));
    }

    // The Service is missing, or its selector may be wrong. So anything else there may be the backend.
    let home = read.if_saved(|read| read.namespace(&id.namespace))?;
    let emptied_since = home.and_then(|home| home.deleting_since());
    let pods = pods::alive_in(read, &id.namespace, |pod| !is_part_of_kubernetes(pod))?;
    let mut others = workloads.iter().map(|workload| &workload.object);
    let workload =
        others.find(|workload| emptied_since.is_none() && !is_part_of_kubernetes(workload));
    let rival = workload.or(pods.first());
    let fact = match rival {
        Some(_) => service.map(|_| format!("{id} selects no Pod")),
        None => Some(format!("No workload or Pod stands behind {id}")),
    };
    let evidence = missing.into_iter().chain(fact).collect();
    let mut findings =
        Findings::of_one(title, Rc::new(Observation::of_nothing(id, evidence, emptied_since)));
    findings.doubts.extend(
        rival.map(|rival| {
            Doubt::Rival(rival.id.clone(), None, "may be meant to serve it".to_owned())
        }),
    );
    Ok(Some(findings))
}

/// The control plane, cluster DNS and what runs on every Node serve no API or webhook.
fn is_part_of_kubernetes(object: &Object) -> bool {
    let owners = object.meta.owner_references.iter().map(|owner| owner.kind.as_str());
    let is_on_nodes =
        owners.chain([&*object.id.kind.name]).any(|kind| matches!(kind, "DaemonSet" | "Node"));
    object.namespace() == "kube-system"
        && (is_on_nodes || object.label("k8s-app") == Some("kube-dns"))
}
