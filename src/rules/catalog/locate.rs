//! Finds the controller that a catalog entry describes.

use super::format;
use super::waits;
use crate::controller::{Controller, Place, Spec};
use crate::model::Obj;
use crate::read::Reader;

pub fn controller(
    read: &Reader,
    object: &Obj,
    finalizer: &str,
    written: &format::Controller,
) -> Controller {
    let namespace = written.namespace.as_ref().map(|template| waits::fill(read, object, template));
    let place = match &namespace {
        Some(Ok(namespace)) => Place::Stated(namespace),
        _ if written.from_crd_owner => Place::WithItsCrd,
        _ if written.local => Place::ObjectsNamespace,
        _ => Place::Anywhere,
    };
    let [workloads, leases, siblings] = [&written.workloads, &written.leases, &written.siblings]
        .map(|names| Vec::from_iter(names.iter().map(String::as_str)));
    let spec = Spec {
        title: written.name.as_deref(),
        workloads: &workloads,
        leases: &leases,
        siblings: &siblings,
        is_external: written.external,
        place,
        ..Spec::UNKNOWN
    };
    spec.find_for(read, object, Some(finalizer))
}
