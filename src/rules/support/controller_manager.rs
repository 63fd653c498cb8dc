//! kube-controller-manager, where it runs as a Pod that can be seen. Managed clusters hide it.

use crate::diagnosis::Cause;
use crate::model::{Filter, Object, kinds};
use crate::read::Reader;
use crate::rules::support::errors::Errors;
use crate::rules::support::liveness::{Liveness, State};

const NAME: &str = "kube-controller-manager";
/// As kubeadm and as OpenShift run it: the namespace, and the label that has its name.
const PLACES: [(&str, &str); 2] =
    [("kube-system", "component"), ("openshift-kube-controller-manager", "app")];

/// Adds what is said about the object, in that log too. The reads must be optional.
pub fn explain(read: &Reader, object: &Object, cause: Cause) -> Cause {
    let listed = PLACES.iter().flat_map(|(namespace, label)| {
        let its_own = kinds::POD.within(namespace).filtered(Filter::Label(label, NAME.to_owned()));
        read.list(&its_own, |_| true).unwrap_or_default()
    });
    let manager = Liveness::of_pods(NAME, listed.collect());
    if manager.state == State::Starting {
        let cause = cause.retitled("down", format!("{NAME} has no ready Pod"));
        return cause.fix_with(format!("Fix {NAME}."), manager.pods[0].id.kubectl("describe"));
    }
    let errors = Errors::whatever_its_state(read, object, Some(&manager));
    match errors.failure() {
        Some(_) => {
            match errors.lead(read, object, cause.without_advice(), NAME).forceable_if(false) {
                cause if cause.advice.is_empty() => {
                    cause.fix("Fix what that names; Kubernetes keeps trying.")
                }
                cause => cause,
            }
        }
        None => errors.explain_without_fix(read, object, cause),
    }
}
