//! HyperShift's operator, and the controllers that it runs in each control-plane namespace.

use std::rc::Rc;

use super::spec_carrier;
use crate::cluster::{Read, Reader, kinds};
use crate::diagnosis::liveness::{self, Installed, Liveness, Site};

const COMPONENT_LABEL: &str = "hypershift.openshift.io/control-plane-component";
const NO_MACHINE_MANAGEMENT: &str = "hypershift.openshift.io/disable-machine-management";

static OPERATOR: Installed = Installed {
    title: "the HyperShift operator",
    namespace: "hypershift",
    deployment: "operator",
    label: None,
    lease: Some("hypershift-operator-leader-elect"),
    always_so_named: false,
};

/// A Deployment in a control-plane namespace. It watches that namespace alone.
pub struct Component {
    pub title: &'static str,
    pub deployment: &'static str,
    pub pod_label: (&'static str, &'static str),
    pub lease: Option<&'static str>,
}

pub static CONTROL_PLANE_OPERATOR: Component = Component {
    title: "the control-plane operator",
    deployment: "control-plane-operator",
    pod_label: ("name", "control-plane-operator"),
    lease: Some("control-plane-operator-leader-elect"),
};

pub fn operator(read: &Reader) -> Rc<Liveness> {
    liveness::find(read, &OPERATOR)
}

impl Component {
    pub fn in_namespace(&self, read: &Reader, namespace: &str) -> Rc<Liveness> {
        let site = Site {
            title: self.title,
            workload: kinds::DEPLOYMENT.id(namespace, self.deployment),
            pod_labels: &[self.pod_label, (COMPONENT_LABEL, self.deployment)],
            lease: self.lease,
        };
        liveness::assess(read, &site)
    }

    /// For Cluster API and its provider, which HyperShift can be told not to run.
    pub fn managing_machines_in(&self, read: &Reader, namespace: &str) -> Rc<Liveness> {
        let found = self.in_namespace(read, namespace);
        if !found.is_gone() {
            return found;
        }
        let key = format!("machine management in {namespace}");
        let doubt = match *read
            .aside(|| read.shared(&key, |read| manages_machines(read, namespace)))
        {
            Ok(true) => return found,
            Ok(false) => format!(
                "The hosted cluster is annotated {NO_MACHINE_MANAGEMENT}, so it runs elsewhere"
            ),
            Err(_) => "Whether HyperShift was meant to run it here could not be read".to_owned(),
        };
        Rc::new(Liveness::not_known(
            self.title,
            found.evidence.iter().cloned().chain([doubt]).collect(),
        ))
    }
}

fn manages_machines(read: &Reader, namespace: &str) -> Read<bool> {
    Ok(spec_carrier(read, namespace)?
        .is_none_or(|it| it.annotation(NO_MACHINE_MANAGEMENT).is_none()))
}
