//! What stands behind a Service that the API server calls.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::judge::{Doubt, Findings, judge};
use super::observe::{Observation, Sought};
use super::state::{Going, Unseen};
use super::{Controller, Workload, pods, project};
use crate::diagnosis::{Advice, Assumption, Fate, Part, Thing};
use crate::model::{Obj, Object, ObjectId, WorkloadName};
use crate::read::{Read, Reader};

/// It is gone only if no workload or Pod could serve it, even were the Service put right.
pub fn of(read: &Reader, service: &ObjectId) -> Controller {
    assuming(read, service, &[])
}

/// The same, where the user may vouch that it will not come back. With no workload, it goes by its Service's name.
pub fn assuming(read: &Reader, service: &ObjectId, vouched: &[WorkloadName]) -> Controller {
    let title = &format!("the server behind {service}");
    read.optional(|read| match search(read, title, service) {
        Ok(mut findings) => {
            findings.project = Some(project::of_backend(service));
            findings.doubts.extend(read.has_failed().then_some(Doubt::Unread));
            judge(findings, vouched)
        }
        Err(_) => Controller::not_known(
            title,
            vec![format!("What stands behind {service} could not be read")],
        ),
    })
}

/// Says how to make the server behind a Service answer the API server again.
pub fn fix(backend: &Controller, service: &ObjectId) -> Advice {
    if backend.going.is_some() && !backend.exists() {
        let summary = format!(
            "If it is still needed, install {} in another namespace, and have the API server call it there.",
            backend.title
        );
        return Advice::new(&summary, None);
    }
    let assumes = backend.is_running().then(|| Assumption::CallsReach(service.clone()));
    Advice { assumes, ..backend.fix() }
}

/// Nothing in the cluster shows a server at a URL, so only a person can say that it is gone. It goes by `name`.
pub fn at_a_url(name: &ObjectId, vouched: &[WorkloadName]) -> Controller {
    let evidence = vec!["It is called by URL, so its server cannot be looked at".to_owned()];
    let seen = Rc::new(Observation::of_nothing(name, evidence, None));
    let mut findings = Findings::of_one("the server at its URL", seen);
    (findings.name, findings.unseen) = (Some(WorkloadName::of(name)), Unseen::Missing);
    findings.doubts.push(Doubt::MayRunOutside);
    judge(findings, vouched)
}

/// Returns the thing as a part of the project of a Service that is known to be missing, where no more is known.
pub fn part_without(service: &ObjectId, thing: Thing) -> Part {
    Part { thing, fate: Fate::Doubted, signs: project::of_backend(service) }
}

fn search(read: &Reader, title: &str, id: &ObjectId) -> Read<Findings<'static>> {
    let (service, workloads) = (read.get(id), Workload::all_in(read, &id.namespace));
    let (service, workloads) = (service?, workloads?);
    let selector: BTreeMap<String, String> = service
        .as_ref()
        .map_or(Ok(BTreeMap::new()), |service| read.view(service, "/spec/selector"))?;
    let nothing = |evidence, emptied_since| {
        let going = Option::is_some(&emptied_since).then_some(Going::WithItsNamespace);
        let seen = Observation { going, ..Observation::of_nothing(id, evidence, emptied_since) };
        let mut findings = Findings::of_one(title, Rc::new(seen));
        (findings.name, findings.unseen) = (Some(WorkloadName::of(id)), Unseen::Missing);
        findings
    };
    if service.is_some() && selector.is_empty() {
        let mut findings = nothing(vec![format!("{id} has no selector")], None);
        findings.doubts.push(Doubt::MayRunOutside);
        return Ok(findings);
    }
    // With the Service gone, only the name is left to go by.
    let is_named_alike = |name: &str| name.starts_with(&id.name) || id.name.starts_with(name);
    let is_its = |workload: &&Workload| match &service {
        Some(_) => selector.iter().all(|(key, value)| workload.pod_labels.get(key) == Some(value)),
        None => is_named_alike(workload.object.name()),
    };
    let missing = service.is_none().then(|| format!("{id} does not exist"));
    let seen = workloads
        .iter()
        .filter(is_its)
        .map(|workload| Observation::of(read, &Sought::workload(&workload.object.id)));
    let best = seen.min_by_key(|seen| (seen.state.is_none(), seen.state));
    if let Some(best) = best.filter(|best| service.is_some() || best.state.is_some()) {
        let evidence = missing.into_iter().chain(best.evidence.iter().cloned()).collect();
        return Ok(Findings::of_one(
            title,
            Rc::new(Observation { evidence, ..Observation::clone(&best) }),
        ));
    }

    // The Service is missing, or its selector may be wrong. So anything else there may be the backend.
    let home = read.if_saved(|read| read.namespace(&id.namespace))?;
    let emptied_since = home.and_then(|home| home.deleting_since());
    let pods = pods::alive_in(read, &id.namespace, |pod| !is_part_of_kubernetes(pod))?;
    // A Pod may stand by itself, or belong to a rarer kind of workload.
    let is_selected =
        |pod: &&Obj| selector.iter().all(|(key, value)| pod.label(key) == Some(value));
    if let Some(pod) = pods.iter().filter(|_| service.is_some()).find(is_selected) {
        return Ok(Findings::of_one(title, Observation::of(read, &Sought::workload(&pod.id))));
    }
    let others = workloads.iter().map(|workload| &workload.object);
    let others = others.filter(|it| emptied_since.is_none() && !is_part_of_kubernetes(it));
    let rival = others.min_by_key(|it| !is_named_alike(it.name())).or(pods.first());
    let fact = match rival {
        Some(_) => service.map(|_| format!("{id} selects no Pod")),
        None => Some(format!("No workload or Pod stands behind {id}")),
    };
    let evidence = missing.into_iter().chain(fact).collect();
    let mut findings = nothing(evidence, emptied_since);
    if let Some(rival) = rival {
        let why = "is in the same namespace, and may be meant to serve it".to_owned();
        findings.doubts.push(Doubt::Rival(rival.id.clone(), None, why));
        // Only the selector is wrong, so nothing has gone.
        if is_named_alike(rival.name()) {
            (findings.name, findings.unseen) = (None, Unseen::NotKnown);
        }
    }
    Ok(findings)
}

/// The control plane, cluster DNS and what runs on every Node serve no API or webhook.
fn is_part_of_kubernetes(object: &Object) -> bool {
    let owners = object.meta.owner_references.iter().map(|owner| owner.kind.as_str());
    let is_on_nodes =
        owners.chain([&*object.id.kind.name]).any(|kind| matches!(kind, "DaemonSet" | "Node"));
    object.namespace() == "kube-system"
        && (is_on_nodes || object.label("k8s-app") == Some("kube-dns"))
}
