//! Finds the controller that a catalog entry names, and doubts an entry that may be mistaken.

use super::format::Controller;
use super::waits;
use crate::model::{Kind, Obj, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::liveness::controller_lookup::{self, Confidence, Finding, Hints};
use crate::rules::support::liveness::{
    self, ControllerLocation, Liveness, Naming, State, Workload,
};

pub fn controller(
    read: &Reader,
    object: &Obj,
    finalizer: &str,
    controller: &Controller,
) -> Finding {
    let Controller { name, workloads, leases, .. } = controller;
    let hints = Hints {
        title: name.as_deref(),
        workloads,
        leases,
        is_local: controller.local,
        comes_with_crd: controller.from_crd_owner,
    };
    let title = hints.title.unwrap_or(liveness::NAMELESS);
    let search =
        |read: &Reader| Finding::clone(&controller_lookup::find(read, object, finalizer, &hints));
    let found = match (&controller.namespace, workloads.first()) {
        (Some(namespace), Some(workload)) => {
            let Ok(namespace) = waits::fill(read, object, namespace) else {
                return Finding::guess(Liveness::not_known(title, Vec::new()));
            };
            let named = kinds::DEPLOYMENT.id(&namespace, workload);
            read.optional(|read| {
                at(read, title, &named, leases.first().map(String::as_str), search)
            })
        }
        _ => search(read),
    };
    if controller.external && matches!(found.liveness.state, State::Gone | State::NotKnown) {
        return Finding::guess(
            found.liveness.may_run_elsewhere("It may run outside this cluster".to_owned()),
        );
    }
    found
}

fn at(
    read: &Reader,
    title: &str,
    named: &ObjectId,
    lease: Option<&str>,
    search: impl Fn(&Reader) -> Finding,
) -> Finding {
    let as_a = |kind: &Kind| {
        let workload = kind.id(&named.namespace, &named.name);
        liveness::assess(
            read,
            &ControllerLocation { title, workload, naming: Naming::Usual, pod_labels: &[], lease },
        )
    };
    let [first, second, third] = kinds::WORKLOADS.map(as_a);
    let liveliest = [second, third]
        .into_iter()
        .fold(first, |best, it| if it.state < best.state { it } else { best });
    let found = Finding { liveness: Liveness::clone(&liveliest), confidence: Confidence::Certain };
    if !liveliest.is_gone() || read.settled().is_err() {
        return found;
    }
    // It may have been installed again elsewhere, or the file may misname it.
    let searched = search(read).liveness;
    let elsewhere = searched.exists().then(|| searched.origin().to_string());
    let rival = elsewhere.or_else(|| similar(read, named, liveliest.was_seen).ok().flatten());
    let (namespace, name) = (&named.namespace, &named.name);
    match rival {
        Some(rival) => Finding::guess(liveliest.doubted(format!(
            "Warning: the rule file names the workload {namespace}/{name}, which is not there, while {rival} fits; correct the file if that is the controller"
        ))),
        None => found,
    }
}

/// A workload beside it that the file may mean, unless a Lease shows that the named one did exist.
fn similar(read: &Reader, named: &ObjectId, was_seen: bool) -> Read<Option<String>> {
    let mut beside =
        Workload::all_in(read, &named.namespace)?.into_iter().map(|(object, _)| object);
    let found = beside.find(|it| !was_seen && controller_lookup::resemble(it.name(), &named.name));
    Ok(found.map(|workload| workload.id.to_string()))
}
