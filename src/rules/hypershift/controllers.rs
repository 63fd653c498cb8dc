//! HyperShift's operator, and the controllers that it runs in each control-plane namespace.

use crate::controller::{Controller, Place, Spec};
use crate::model::Object;
use crate::read::Reader;
use crate::rules::hosting::COMPONENT_LABEL;

pub static OPERATOR: Spec = Spec {
    title: Some("the HyperShift operator"),
    finalizers: &[
        super::FINALIZER,
        "hypershift.openshift.io/component-finalizer",
        "*/hypershift-operator-finalizer",
    ],
    place: Place::Usually("hypershift"),
    workloads: &["operator"],
    leases: &["hypershift-operator-leader-elect"],
    siblings: &["control-plane-operator", "cluster-api", "capi-provider"],
    ..Spec::UNKNOWN
};

pub fn control_plane_operator(read: &Reader, object: &Object) -> Controller {
    let spec = Spec {
        title: Some("the control-plane operator"),
        finalizers: &[super::FINALIZER, "*/control-plane-operator-finalizer"],
        place: Place::Only(object.namespace()),
        workloads: &["control-plane-operator"],
        labels: &[("name", "control-plane-operator"), (COMPONENT_LABEL, "control-plane-operator")],
        leases: &["control-plane-operator-leader-elect"],
        ..Spec::UNKNOWN
    };
    spec.find(read, object)
}
