//! Cluster API's controllers: a hosted cluster's own copies, or the management cluster's.

use crate::controller::{Controller, Place, Spec};
use crate::model::Object;
use crate::read::Reader;
use crate::rules::hosting::{self, COMPONENT_LABEL};

const PROVIDER_LABEL: &str = "cluster.x-k8s.io/provider";

/// Each of Cluster API's programs may update the kinds of the others, and so may HyperShift's operator.
const ANY: Spec = Spec {
    finalizers: &["*cluster.x-k8s.io", "cluster.x-k8s.io/*"],
    siblings: &["cap?-controller-manager", "capi-*", "azureserviceoperator-*", "operator"],
    ..Spec::UNKNOWN
};

pub struct Copies {
    installed: Spec<'static>,
    /// HyperShift runs it under this name and with these labels.
    hosted: Option<(&'static [&'static str], Labels)>,
}

type Labels = &'static [(&'static str, &'static str)];

pub static CORE: Copies = Copies {
    installed: Spec {
        title: Some("the Cluster API controller"),
        place: Place::Usually("capi-system"),
        workloads: &["capi-controller-manager"],
        labels: &[(PROVIDER_LABEL, "cluster-api")],
        leases: &["controller-leader-election-capi"],
        ..ANY
    },
    hosted: Some((&["cluster-api"], &[("name", "cluster-api"), (COMPONENT_LABEL, "cluster-api")])),
};

pub static KUBEADM_CONTROL_PLANE: Copies = Copies {
    installed: Spec {
        title: Some("the kubeadm control-plane controller"),
        finalizers: &["kubeadm.controlplane.cluster.x-k8s.io"],
        place: Place::Usually("capi-kubeadm-control-plane-system"),
        workloads: &["capi-kubeadm-control-plane-controller-manager"],
        labels: &[(PROVIDER_LABEL, "control-plane-kubeadm")],
        leases: &["kubeadm-control-plane-manager-leader-election-capi"],
        ..ANY
    },
    hosted: None,
};

pub static AGENT: Copies = provider(Spec {
    title: Some("the agent provider"),
    finalizers: &["agent*.agent-install.openshift.io/deprovision"],
    place: Place::Usually("cluster-api-provider-agent"),
    workloads: &["cluster-api-provider-agent-controller-manager"],
    leases: &["7605f49b.agent-install.openshift.io"],
    ..ANY
});

pub static AZURE: Copies = provider(Spec {
    title: Some("the Azure provider"),
    place: Place::Usually("capz-system"),
    workloads: &["capz-controller-manager"],
    labels: &[(PROVIDER_LABEL, "infrastructure-azure")],
    leases: &["controller-leader-election-capz"],
    ..ANY
});

pub static AWS: Copies = provider(Spec {
    title: Some("the AWS provider"),
    place: Place::Usually("capa-system"),
    workloads: &["capa-controller-manager"],
    labels: &[(PROVIDER_LABEL, "infrastructure-aws")],
    leases: &["controller-leader-elect-capa"],
    ..ANY
});

pub static OTHER_PROVIDER: Copies =
    provider(Spec { title: Some("the infrastructure provider"), ..ANY });

/// HyperShift gives every platform's provider the same Deployment.
const fn provider(installed: Spec<'static>) -> Copies {
    let labels = &[("app", "capi-provider-controller-manager"), (COMPONENT_LABEL, "capi-provider")];
    Copies { installed, hosted: Some((&["capi-provider"], labels)) }
}

impl Copies {
    /// Returns the state of the copy that would reconcile this object.
    pub fn serving(&self, read: &Reader, object: &Object) -> Controller {
        read.optional(|read| match (hosting::is_hosted(read, object), self.hosted) {
            (Ok(true), Some((workloads, labels))) => {
                let hosted = Spec { workloads, labels, ..self.installed }
                    .at(Place::Only(object.namespace()));
                hosting::managing_machines(read, object, hosted)
            }
            (Ok(_), _) => self.installed.find(read, object),
            (Err(_), _) => {
                let fact =
                    format!("Which copy of it serves {} could not be told", object.namespace());
                Controller::not_known(self.installed.title.unwrap_or_default(), vec![fact])
            }
        })
    }
}
