//! Finds a controller that serves the whole cluster, wherever it was installed.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{ControllerLocation, Liveness, Naming, State, assess};
use crate::model::{Filter, ObjectId, kinds};
use crate::read::{Read, Reader};

/// Marks a hosted control plane, whose copies of a controller serve nothing else.
pub const HOSTED_NAMESPACE_LABEL: &str = "hypershift.openshift.io/hosted-control-plane";

/// A controller as its project installs it. Distributions move and rename them.
pub struct Installed {
    pub title: &'static str,
    pub namespace: &'static str,
    pub deployment: &'static str,
    /// A label on its Deployment that nothing else has.
    pub label: Option<(&'static str, &'static str)>,
    pub lease: Option<&'static str>,
    /// Its operator always runs it in the cluster under this name, so finding no trace is proof.
    pub always_so_named: bool,
}

/// Not finding it proves nothing, since it may run elsewhere: it is gone only where it left a trace.
pub fn find(read: &Reader, controller: &Installed) -> Rc<Liveness> {
    find_in(read, controller, controller.namespace)
}

/// The same, where a setting says which namespace it should be in. It may not have moved there yet.
pub fn find_in(read: &Reader, controller: &Installed, namespace: &str) -> Rc<Liveness> {
    let key = format!("search for {} from {namespace}", controller.title);
    read.shared(&key, |read| {
        read.optional(|read| search(read, controller, namespace)).assuming(read)
    })
}

fn search(read: &Reader, controller: &Installed, namespace: &str) -> Liveness {
    let Installed { title, deployment, lease, .. } = *controller;
    let at = |workload| {
        let naming = if controller.always_so_named { Naming::Fixed } else { Naming::Usual };
        assess(
            read,
            &ControllerLocation {
                title,
                workload,
                naming,
                pod_labels: controller.label.as_slice(),
                lease,
            },
        )
    };
    let usual = kinds::DEPLOYMENT.id(namespace, deployment);
    let there = at(usual.clone());
    if there.is_running() || read.settled().is_err() {
        return Liveness::clone(&there);
    }
    let (others, complete) = match other_places(read, controller) {
        Ok(others) => (others, true),
        Err(_) => (BTreeSet::new(), false),
    };
    if controller.always_so_named && complete && others.is_empty() {
        return Liveness::clone(&there);
    }
    let observations = others.into_iter().map(at).chain([there]).filter(|it| it.was_seen);
    match observations.min_by_key(|it| (it.state, std::cmp::Reverse(it.last_alive))) {
        Some(best) if best.is_gone() && !complete => {
            Liveness { state: State::Silent, ..Liveness::clone(&best) }
        }
        Some(best) => Liveness::clone(&best),
        None => {
            let fact = format!(
                "Neither its usual workload, {usual}, nor a trace of it elsewhere was seen"
            );
            let elsewhere = super::assumed::unseen_name(read, |it| it.name == deployment);
            let name = elsewhere.or(Some(crate::model::WorkloadName::of(&usual)));
            Liveness { name, is_complete: true, ..Liveness::not_known(title, vec![fact]) }
        }
    }
}

fn other_places(read: &Reader, controller: &Installed) -> Read<BTreeSet<ObjectId>> {
    let labelled = controller.label.map(|(key, value)| {
        let query = kinds::DEPLOYMENT.everywhere().filtered(Filter::Label(key, value.to_owned()));
        read.list(&query.metadata(), |_| true)
    });
    let leases = controller.lease.map(|name| {
        let query =
            kinds::LEASE.everywhere().filtered(Filter::Field("metadata.name", name.to_owned()));
        read.list(&query.metadata(), |_| true)
    });
    // Any project may have a Deployment that is called just `operator`.
    let named = controller.deployment.contains('-').then(|| {
        let by_name = Filter::Field("metadata.name", controller.deployment.to_owned());
        read.list(&kinds::DEPLOYMENT.everywhere().filtered(by_name).metadata(), |_| true)
    });
    let labelled = [labelled.transpose()?, named.transpose()?].into_iter().flatten().flatten();
    let mut places: BTreeSet<_> = labelled.map(|found| found.id.clone()).collect();
    for lease in leases.transpose()?.unwrap_or_default() {
        let hosted = read
            .namespace(lease.namespace())?
            .is_some_and(|namespace| namespace.label(HOSTED_NAMESPACE_LABEL) == Some("true"));
        if !hosted && !places.iter().any(|place| place.namespace == lease.namespace()) {
            places.insert(kinds::DEPLOYMENT.id(lease.namespace(), controller.deployment));
        }
    }
    Ok(places)
}
