//! The operators that worlds are made of, as their own projects install them.

pub struct Project {
    pub name: &'static str,
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub finalizer: &'static str,
    pub namespace: &'static str,
    pub workload: &'static str,
    pub image: &'static str,
    /// The project puts this on its workload, whatever that is called.
    pub label: Option<(&'static str, &'static str)>,
    pub field_manager: &'static str,
    pub lease: &'static str,
    /// It is set where the project keeps its Lease apart from its workload.
    pub lease_namespace: Option<&'static str>,
    /// These workloads of the same project may update the kind too, and never release it.
    pub siblings: &'static [&'static str],
    /// These are the type and the reason of the condition that reports a failed cleanup.
    pub failure: (&'static str, &'static str),
    pub event: &'static str,
    /// This field makes the controller let go without cleaning up.
    pub switch: Option<&'static str>,
    /// The plugin's manual promises to remove the finalizer once the controller has gone.
    pub is_freed_when_gone: bool,
    /// The plugin's manual promises a remedy once the cleanup is denied for good.
    pub is_freed_when_denied: bool,
}

impl std::fmt::Debug for Project {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

impl Project {
    pub fn group(&self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Crossplane's kinds have no namespace, and its package manager installs each provider.
    pub fn is_packaged(&self) -> bool {
        self.name == CROSSPLANE.name
    }

    pub fn has_shards(&self) -> bool {
        self.name == FLUX.name
    }
}

const KEDA: Project = Project {
    name: "KEDA",
    api_version: "keda.sh/v1alpha1",
    kind: "ScaledObject",
    plural: "scaledobjects",
    finalizer: "finalizer.keda.sh",
    namespace: "keda",
    workload: "keda-operator",
    image: "kedacore/keda",
    label: None,
    field_manager: "keda",
    lease: "operator.keda.sh",
    lease_namespace: None,
    siblings: &[],
    failure: ("Ready", "CleanupFailed"),
    event: "CleanupFailed",
    switch: None,
    is_freed_when_gone: true,
    is_freed_when_denied: false,
};

const FLUX: Project = Project {
    name: "Flux",
    api_version: "kustomize.toolkit.fluxcd.io/v1",
    kind: "Kustomization",
    plural: "kustomizations",
    finalizer: "finalizers.fluxcd.io",
    namespace: "flux-system",
    workload: "kustomize-controller",
    image: "fluxcd/kustomize-controller",
    field_manager: "gotk-kustomize-controller",
    lease: "kustomize-controller-leader-election",
    siblings: &["source-controller", "helm-controller"],
    failure: ("Ready", "PruneFailed"),
    event: "PruneFailed",
    switch: Some("/spec/deletionPolicy"),
    is_freed_when_denied: true,
    ..KEDA
};

const CROSSPLANE: Project = Project {
    name: "Crossplane",
    api_version: "ec2.aws.upbound.io/v1beta1",
    kind: "Subnet",
    plural: "subnets",
    finalizer: "finalizer.managedresource.crossplane.io",
    namespace: "crossplane-system",
    workload: "provider-aws-ec2-1f2",
    image: "upbound/provider-aws-ec2",
    field_manager: "provider",
    lease: "crossplane-leader-election-provider-aws-ec2",
    siblings: &["crossplane"],
    failure: ("LastAsyncOperation", "AsyncDeleteFailure"),
    event: "CannotDeleteExternalResource",
    is_freed_when_gone: false,
    ..FLUX
};

pub static ALL: [&Project; 8] = [
    &KEDA,
    &FLUX,
    &CROSSPLANE,
    &Project {
        name: "External Secrets",
        api_version: "external-secrets.io/v1",
        kind: "ExternalSecret",
        plural: "externalsecrets",
        finalizer: "externalsecrets.external-secrets.io/externalsecret-cleanup",
        namespace: "external-secrets",
        workload: "external-secrets",
        image: "external-secrets/external-secrets",
        field_manager: "external-secrets",
        lease: "external-secrets-controller",
        ..KEDA
    },
    &Project {
        name: "cert-manager",
        api_version: "acme.cert-manager.io/v1",
        kind: "Challenge",
        plural: "challenges",
        finalizer: "acme.cert-manager.io/finalizer",
        namespace: "cert-manager",
        workload: "cert-manager",
        image: "jetstack/cert-manager-controller",
        field_manager: "cert-manager-challenges",
        lease: "cert-manager-controller",
        lease_namespace: Some("kube-system"),
        ..KEDA
    },
    &Project {
        name: "CAPA",
        api_version: "infrastructure.cluster.x-k8s.io/v1beta1",
        kind: "AWSMachine",
        plural: "awsmachines",
        finalizer: "awsmachine.infrastructure.cluster.x-k8s.io",
        namespace: "capa-system",
        workload: "capa-controller-manager",
        image: "cluster-api-aws/cluster-api-aws-controller",
        label: Some(("cluster.x-k8s.io/provider", "infrastructure-aws")),
        field_manager: "cluster-api-provider-aws-controller",
        lease: "controller-leader-elect-capa",
        siblings: &["capi-controller-manager"],
        failure: ("InstanceReady", "DeletingFailed"),
        event: "FailedTerminate",
        is_freed_when_denied: true,
        ..KEDA
    },
    &Project {
        name: "the AWS Load Balancer Controller",
        api_version: "networking.k8s.io/v1",
        kind: "Ingress",
        plural: "ingresses",
        finalizer: "ingress.k8s.aws/resources",
        namespace: "ingress",
        workload: "aws-load-balancer-controller",
        image: "eks/aws-load-balancer-controller",
        field_manager: "controller",
        lease: "aws-load-balancer-controller-leader",
        event: "FailedDeployModel",
        ..KEDA
    },
    &Project {
        name: "an in-house operator",
        api_version: "example.com/v1",
        kind: "Widget",
        plural: "widgets",
        finalizer: "example.com/cleanup",
        namespace: "shop-system",
        workload: "shop-controller-manager",
        image: "acme/shop",
        field_manager: "manager",
        lease: "5f3a91c2.example.com",
        is_freed_when_gone: false,
        ..KEDA
    },
];
