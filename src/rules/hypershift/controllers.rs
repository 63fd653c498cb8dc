//! HyperShift's operator, and the controllers that it runs in each control-plane namespace.

use std::rc::Rc;

use crate::read::Reader;
use crate::rules::hosting::Component;
use crate::rules::support::liveness::{self, Installed, Liveness};

static OPERATOR: Installed = Installed {
    title: "the HyperShift operator",
    namespace: "hypershift",
    deployment: "operator",
    label: None,
    lease: Some("hypershift-operator-leader-elect"),
    always_so_named: false,
};

pub static CONTROL_PLANE_OPERATOR: Component = Component {
    title: "the control-plane operator",
    deployment: "control-plane-operator",
    pod_label: ("name", "control-plane-operator"),
    lease: Some("control-plane-operator-leader-elect"),
};

pub fn operator(read: &Reader) -> Rc<Liveness> {
    liveness::find(read, &OPERATOR)
}
