//! Cluster API's controllers: a hosted cluster's own copies, or the management cluster's.

use std::rc::Rc;

use crate::model::Object;
use crate::read::Reader;
use crate::rules::hosting::{self, Component};
use crate::rules::support::liveness::{self, Installed, Liveness};

const PROVIDER_LABEL: &str = "cluster.x-k8s.io/provider";

pub struct Controller {
    hosted: Option<Component>,
    installed: Option<Installed>,
}

pub static CORE: Controller = Controller {
    hosted: Some(Component {
        title: "the Cluster API controller",
        deployment: "cluster-api",
        pod_label: ("name", "cluster-api"),
        lease: Some("controller-leader-election-capi"),
    }),
    installed: Some(Installed {
        title: "the Cluster API controller",
        namespace: "capi-system",
        deployment: "capi-controller-manager",
        label: Some((PROVIDER_LABEL, "cluster-api")),
        lease: Some("controller-leader-election-capi"),
        always_so_named: false,
    }),
};

pub static KUBEADM_CONTROL_PLANE: Controller = Controller {
    hosted: None,
    installed: Some(Installed {
        title: "the kubeadm control-plane controller",
        namespace: "capi-kubeadm-control-plane-system",
        deployment: "capi-kubeadm-control-plane-controller-manager",
        label: Some((PROVIDER_LABEL, "control-plane-kubeadm")),
        lease: Some("kubeadm-control-plane-manager-leader-election-capi"),
        always_so_named: false,
    }),
};

pub static AGENT: Controller = provider(Installed {
    title: "the agent provider",
    namespace: "cluster-api-provider-agent",
    deployment: "cluster-api-provider-agent-controller-manager",
    label: None,
    lease: Some("7605f49b.agent-install.openshift.io"),
    always_so_named: false,
});

pub static AZURE: Controller = provider(Installed {
    title: "the Azure provider",
    namespace: "capz-system",
    deployment: "capz-controller-manager",
    label: Some((PROVIDER_LABEL, "infrastructure-azure")),
    lease: Some("controller-leader-election-capz"),
    always_so_named: false,
});

pub static AWS: Controller = provider(Installed {
    title: "the AWS provider",
    namespace: "capa-system",
    deployment: "capa-controller-manager",
    label: Some((PROVIDER_LABEL, "infrastructure-aws")),
    lease: Some("controller-leader-elect-capa"),
    always_so_named: false,
});

/// HyperShift gives every platform's provider the same Deployment.
pub static OTHER_PROVIDER: Controller = Controller {
    hosted: Some(hosted_provider("the infrastructure provider", None)),
    installed: None,
};

const fn hosted_provider(title: &'static str, lease: Option<&'static str>) -> Component {
    Component {
        title,
        deployment: "capi-provider",
        pod_label: ("app", "capi-provider-controller-manager"),
        lease,
    }
}

const fn provider(installed: Installed) -> Controller {
    Controller {
        hosted: Some(hosted_provider(installed.title, installed.lease)),
        installed: Some(installed),
    }
}

impl Controller {
    /// The state of the copy that would reconcile this object.
    pub fn serving(&self, read: &Reader, object: &Object) -> Rc<Liveness> {
        read.optional(|read| self.find(read, object))
    }

    fn find(&self, read: &Reader, object: &Object) -> Rc<Liveness> {
        match (hosting::is_hosted(read, object), &self.hosted, &self.installed) {
            (Ok(true), Some(hosted), _) => hosted.managing_machines_in(read, object.namespace()),
            (Ok(_), _, Some(installed)) => liveness::find(read, installed),
            (_, hosted, installed) => {
                let title =
                    hosted.as_ref().map(|it| it.title).or(installed.as_ref().map(|it| it.title));
                let fact =
                    format!("Which copy of it serves {} could not be told", object.namespace());
                Rc::new(Liveness::not_known(title.unwrap_or_default(), vec![fact]))
            }
        }
    }
}
