//! kube-controller-manager, where it runs as a Pod that can be seen. Managed clusters hide it.

use crate::controller::{Controller, pods};
use crate::diagnosis::Cause;
use crate::messages::Errors;
use crate::model::{Filter, Object, kinds};
use crate::read::Reader;

const NAME: &str = "kube-controller-manager";
/// kubeadm and OpenShift run it in these namespaces, with its name in these labels.
const PLACES: [(&str, &str); 2] =
    [("kube-system", "component"), ("openshift-kube-controller-manager", "app")];

/// Adds what is said about the object, in that log too. The reads must be optional.
pub fn explain(read: &Reader, object: &Object, cause: Cause) -> Cause {
    let listed = PLACES.iter().flat_map(|(namespace, label)| {
        let its_own = kinds::POD.within(namespace).filtered(Filter::Label(label, NAME.to_owned()));
        read.list(&its_own, |_| true).unwrap_or_default()
    });
    let mut manager = Controller::not_known(NAME, Vec::new());
    manager.pods = listed.collect();
    let has_started = manager.pods.iter().all(|pod| pod.condition("Ready").is_some());
    if let Some(pod) = manager
        .pods
        .first()
        .filter(|_| has_started && !manager.pods.iter().any(|pod| pods::is_ready(pod)))
    {
        let cause = cause.retitled("down", format!("{NAME} has no ready Pod"));
        return cause.fix_with(format!("Fix {NAME}."), pod.id.kubectl("describe"));
    }
    let errors = Errors::whatever_its_state(read, object, Some(&manager));
    if errors.failure().is_none() {
        return errors.explain_without_fix(read, object, cause);
    }
    errors
        .lead(read, object, cause.without_advice(), NAME)
        .or_fix("Fix what the error names; Kubernetes keeps trying.")
}
