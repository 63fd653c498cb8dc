//! The kinds that scenarios use, and references to their objects.

use std::fmt;

use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
pub struct Kind {
    pub group: &'static str,
    pub version: &'static str,
    pub name: &'static str,
    pub plural: &'static str,
    pub short_names: &'static [&'static str],
    pub namespaced: bool,
}

const fn kind(
    group: &'static str,
    version: &'static str,
    name: &'static str,
    plural: &'static str,
) -> Kind {
    Kind { group, version, name, plural, short_names: &[], namespaced: true }
}

impl Kind {
    const fn cluster_scoped(self) -> Self {
        Self { namespaced: false, ..self }
    }

    const fn short(self, short_names: &'static [&'static str]) -> Self {
        Self { short_names, ..self }
    }

    pub fn at(&'static self, namespace: &str, name: &str) -> Ref {
        let namespace = if self.namespaced { namespace } else { "" };
        Ref { kind: self, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn named(&'static self, name: &str) -> Ref {
        self.at("", name)
    }

    /// `PLURAL.GROUP`, which is also a CRD's name.
    pub fn qualified(&self) -> String {
        format!("{}.{}", self.plural, self.group).trim_end_matches('.').to_owned()
    }
}

pub static NAMESPACE: Kind = kind("", "v1", "Namespace", "namespaces").cluster_scoped();
pub static POD: Kind = kind("", "v1", "Pod", "pods");
pub static CONFIG_MAP: Kind = kind("", "v1", "ConfigMap", "configmaps");
pub static EVENT: Kind = kind("", "v1", "Event", "events");
pub static DEPLOYMENT: Kind = kind("apps", "v1", "Deployment", "deployments");
pub static STATEFUL_SET: Kind = kind("apps", "v1", "StatefulSet", "statefulsets");
pub static REPLICA_SET: Kind = kind("apps", "v1", "ReplicaSet", "replicasets");
pub static LEASE: Kind = kind("coordination.k8s.io", "v1", "Lease", "leases");
pub static SECRET: Kind = kind("", "v1", "Secret", "secrets");
pub static SERVICE: Kind = kind("", "v1", "Service", "services");
pub static SERVICE_ACCOUNT: Kind = kind("", "v1", "ServiceAccount", "serviceaccounts");
pub static NODE: Kind = kind("", "v1", "Node", "nodes").cluster_scoped();
pub static PVC: Kind = kind("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");
pub static PV: Kind = kind("", "v1", "PersistentVolume", "persistentvolumes").cluster_scoped();
pub static ATTACHMENT: Kind =
    kind("storage.k8s.io", "v1", "VolumeAttachment", "volumeattachments").cluster_scoped();
pub static ATTRIBUTES_CLASS: Kind =
    kind("storage.k8s.io", "v1", "VolumeAttributesClass", "volumeattributesclasses")
        .cluster_scoped();
pub static SERVICE_CIDR: Kind =
    kind("networking.k8s.io", "v1", "ServiceCIDR", "servicecidrs").cluster_scoped();
pub static RESOURCE_CLAIM: Kind = kind("resource.k8s.io", "v1", "ResourceClaim", "resourceclaims");
const ADMISSION: &str = "admissionregistration.k8s.io";
pub static VALIDATING: Kind =
    kind(ADMISSION, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations")
        .cluster_scoped();
pub static MUTATING: Kind =
    kind(ADMISSION, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations")
        .cluster_scoped();
pub static POLICY: Kind =
    kind(ADMISSION, "v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies")
        .cluster_scoped();
pub static POLICY_BINDING: Kind =
    kind(ADMISSION, "v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings")
        .cluster_scoped();
const RBAC: &str = "rbac.authorization.k8s.io";
pub static CLUSTER_ROLE: Kind = kind(RBAC, "v1", "ClusterRole", "clusterroles").cluster_scoped();
pub static CLUSTER_ROLE_BINDING: Kind =
    kind(RBAC, "v1", "ClusterRoleBinding", "clusterrolebindings").cluster_scoped();
pub static ROLE_BINDING: Kind = kind(RBAC, "v1", "RoleBinding", "rolebindings");
pub static CRD: Kind =
    kind("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions")
        .cluster_scoped();
pub static API_SERVICE: Kind =
    kind("apiregistration.k8s.io", "v1", "APIService", "apiservices").cluster_scoped();

const HYPERSHIFT: &str = "hypershift.openshift.io";
pub static HOSTED_CLUSTER: Kind =
    kind(HYPERSHIFT, "v1beta1", "HostedCluster", "hostedclusters").short(&["hc", "hcs"]);
pub static CONTROL_PLANE: Kind =
    kind(HYPERSHIFT, "v1beta1", "HostedControlPlane", "hostedcontrolplanes")
        .short(&["hcp", "hcps"]);
pub static NODE_POOL: Kind =
    kind(HYPERSHIFT, "v1beta1", "NodePool", "nodepools").short(&["np", "nps"]);

pub const CAPI: &str = "cluster.x-k8s.io";
pub const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";
pub static CLUSTER: Kind = kind(CAPI, "v1beta2", "Cluster", "clusters").short(&["cl"]);
pub static MACHINE_DEPLOYMENT: Kind =
    kind(CAPI, "v1beta2", "MachineDeployment", "machinedeployments").short(&["md"]);
pub static MACHINE_SET: Kind = kind(CAPI, "v1beta2", "MachineSet", "machinesets").short(&["ms"]);
pub static MACHINE: Kind = kind(CAPI, "v1beta2", "Machine", "machines").short(&["ma"]);
pub static OPENSHIFT_MACHINE: Kind = kind("machine.openshift.io", "v1beta1", "Machine", "machines");

pub static MACHINE_POOL: Kind = kind(CAPI, "v1beta2", "MachinePool", "machinepools").short(&["mp"]);
pub static KUBEADM_CONTROL_PLANE: Kind =
    kind("controlplane.cluster.x-k8s.io", "v1beta2", "KubeadmControlPlane", "kubeadmcontrolplanes");

const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
pub static AZURE_CLUSTER: Kind = kind(INFRASTRUCTURE, "v1beta1", "AzureCluster", "azureclusters");
pub static AZURE_MACHINE: Kind = kind(INFRASTRUCTURE, "v1beta1", "AzureMachine", "azuremachines");
pub static AZURE_IDENTITY: Kind =
    kind(INFRASTRUCTURE, "v1beta1", "AzureClusterIdentity", "azureclusteridentities");
pub static AZURE_MACHINE_POOL: Kind =
    kind(INFRASTRUCTURE, "v1beta1", "AzureMachinePool", "azuremachinepools");
pub static AWS_CLUSTER: Kind = kind(INFRASTRUCTURE, "v1beta2", "AWSCluster", "awsclusters");
pub static AWS_MACHINE: Kind = kind(INFRASTRUCTURE, "v1beta2", "AWSMachine", "awsmachines");
pub static AZURE_PRIVATE_LINK: Kind =
    kind(HYPERSHIFT, "v1beta1", "AzurePrivateLinkService", "azureprivatelinkservices");
pub static AWS_ENDPOINT: Kind =
    kind(HYPERSHIFT, "v1beta1", "AWSEndpointService", "awsendpointservices");

const AGENT_PROVIDER: &str = "capi-provider.agent-install.openshift.io";
pub static AGENT_CLUSTER: Kind = kind(AGENT_PROVIDER, "v1beta1", "AgentCluster", "agentclusters");
pub static AGENT_MACHINE: Kind = kind(AGENT_PROVIDER, "v1beta1", "AgentMachine", "agentmachines");
pub static AGENT: Kind = kind("agent-install.openshift.io", "v1beta1", "Agent", "agents");

pub static BUDGET: Kind = kind("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets");
pub static CRON_JOB: Kind = kind("batch", "v1", "CronJob", "cronjobs");
pub static JOB: Kind = kind("batch", "v1", "Job", "jobs");
const HIVE: &str = "hive.openshift.io";
pub static CLUSTER_DEPLOYMENT: Kind =
    kind(HIVE, "v1", "ClusterDeployment", "clusterdeployments").short(&["cd"]);
pub static DEPROVISION: Kind = kind(HIVE, "v1", "ClusterDeprovision", "clusterdeprovisions");
pub static DNS_ZONE: Kind = kind(HIVE, "v1", "DNSZone", "dnszones");
pub static HIVE_CONFIG: Kind = kind(HIVE, "v1", "HiveConfig", "hiveconfigs").cluster_scoped();
pub static CLUSTER_POOL: Kind = kind(HIVE, "v1", "ClusterPool", "clusterpools");
pub static CLUSTER_CLAIM: Kind = kind(HIVE, "v1", "ClusterClaim", "clusterclaims");

const OCM_CLUSTER: &str = "cluster.open-cluster-management.io";
const OCM_ADD_ON: &str = "addon.open-cluster-management.io";
pub static MANAGED_CLUSTER: Kind =
    kind(OCM_CLUSTER, "v1", "ManagedCluster", "managedclusters").cluster_scoped();
pub static PLACEMENT: Kind = kind(OCM_CLUSTER, "v1beta1", "Placement", "placements");
pub static DECISION: Kind = kind(OCM_CLUSTER, "v1beta1", "PlacementDecision", "placementdecisions");
pub static WORK: Kind =
    kind("work.open-cluster-management.io", "v1", "ManifestWork", "manifestworks");
pub static APPLIED_WORK: Kind =
    kind(WORK.group, "v1", "AppliedManifestWork", "appliedmanifestworks").cluster_scoped();
pub static KLUSTERLET: Kind =
    kind("operator.open-cluster-management.io", "v1", "Klusterlet", "klusterlets").cluster_scoped();
pub static ADD_ON: Kind =
    kind(OCM_ADD_ON, "v1alpha1", "ManagedClusterAddOn", "managedclusteraddons");
pub static ADD_ON_DEFINITION: Kind =
    kind(OCM_ADD_ON, "v1alpha1", "ClusterManagementAddOn", "clustermanagementaddons")
        .cluster_scoped();
pub static HUB: Kind = kind("fleetconfig.open-cluster-management.io", "v1beta1", "Hub", "hubs");
pub static SPOKE: Kind =
    kind("fleetconfig.open-cluster-management.io", "v1beta1", "Spoke", "spokes");

/// An in-house operator's kind.
pub static WIDGET: Kind = kind("shop.example.com", "v1", "Widget", "widgets");
pub static ORDER: Kind = kind("shop.example.com", "v1", "ClusterOrder", "clusterorders");

// Only the scenarios that use these install them.
pub static APPLICATION: Kind = kind("argoproj.io", "v1alpha1", "Application", "applications");
pub static KAFKA_TOPIC: Kind = kind("kafka.strimzi.io", "v1beta2", "KafkaTopic", "kafkatopics");
pub static PUSH_SECRET: Kind = kind("external-secrets.io", "v1alpha1", "PushSecret", "pushsecrets");
pub static QUEUE: Kind = kind("sqs.services.k8s.aws", "v1alpha1", "Queue", "queues");
const SNAPSHOTS: &str = "snapshot.storage.k8s.io";
pub static SNAPSHOT: Kind = kind(SNAPSHOTS, "v1", "VolumeSnapshot", "volumesnapshots");
pub static SNAPSHOT_CONTENT: Kind =
    kind(SNAPSHOTS, "v1", "VolumeSnapshotContent", "volumesnapshotcontents").cluster_scoped();

pub static KUSTOMIZATION: Kind =
    kind("kustomize.toolkit.fluxcd.io", "v1", "Kustomization", "kustomizations");
pub static HELM_RELEASE: Kind = kind("helm.toolkit.fluxcd.io", "v2", "HelmRelease", "helmreleases");
pub static KAPP_APP: Kind = kind("kappctrl.k14s.io", "v1alpha1", "App", "apps");
pub static PACKAGE_INSTALL: Kind =
    kind("packaging.carvel.dev", "v1alpha1", "PackageInstall", "packageinstalls");
pub static BUCKET: Kind =
    kind("s3.aws.upbound.io", "v1beta1", "Bucket", "buckets").cluster_scoped();
pub static RESOURCE_GROUP: Kind =
    kind("resources.azure.com", "v1api20200601", "ResourceGroup", "resourcegroups");
pub static PUBSUB_TOPIC: Kind =
    kind("pubsub.cnrm.cloud.google.com", "v1beta1", "PubSubTopic", "pubsubtopics");
pub static SCALED_OBJECT: Kind = kind("keda.sh", "v1alpha1", "ScaledObject", "scaledobjects");
pub static CEPH_CLUSTER: Kind = kind("ceph.rook.io", "v1", "CephCluster", "cephclusters");

/// Those that need a CRD.
pub static CUSTOM: &[&Kind] = &[
    &HOSTED_CLUSTER,
    &CONTROL_PLANE,
    &NODE_POOL,
    &CLUSTER,
    &MACHINE_DEPLOYMENT,
    &MACHINE_SET,
    &MACHINE,
    &OPENSHIFT_MACHINE,
    &AGENT_CLUSTER,
    &AGENT_MACHINE,
    &AGENT,
    &MACHINE_POOL,
    &KUBEADM_CONTROL_PLANE,
    &AZURE_CLUSTER,
    &AZURE_MACHINE,
    &AZURE_IDENTITY,
    &AZURE_MACHINE_POOL,
    &AWS_CLUSTER,
    &AWS_MACHINE,
    &AZURE_PRIVATE_LINK,
    &AWS_ENDPOINT,
    &CLUSTER_DEPLOYMENT,
    &DEPROVISION,
    &DNS_ZONE,
    &HIVE_CONFIG,
    &CLUSTER_POOL,
    &CLUSTER_CLAIM,
    &MANAGED_CLUSTER,
    &PLACEMENT,
    &DECISION,
    &WORK,
    &APPLIED_WORK,
    &KLUSTERLET,
    &ADD_ON,
    &ADD_ON_DEFINITION,
    &HUB,
    &SPOKE,
    &WIDGET,
    &ORDER,
    &KUSTOMIZATION,
    &HELM_RELEASE,
    &KAPP_APP,
    &PACKAGE_INSTALL,
    &BUCKET,
    &RESOURCE_GROUP,
    &PUBSUB_TOPIC,
    &CEPH_CLUSTER,
    &SCALED_OBJECT,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Ref {
    pub kind: &'static Kind,
    pub namespace: String,
    pub name: String,
}

impl Ref {
    /// As the plugin's arguments.
    pub fn arguments(&self) -> Vec<String> {
        let mut words = vec![format!("{}/{}", self.kind.qualified(), self.name)];
        if self.kind.namespaced {
            words.extend(["-n".to_owned(), self.namespace.clone()]);
        }
        words
    }

    /// What a Cluster API reference in `from` names.
    pub fn follow(reference: &Value, from: &Self) -> Option<Self> {
        let kind = CUSTOM.iter().find(|kind| reference["kind"] == kind.name)?;
        Some(kind.at(&from.namespace, reference["name"].as_str()?))
    }

    /// As a Cluster API reference in that API version.
    pub fn as_reference(&self, capi_version: &str) -> Value {
        let Kind { group, version, name: kind, .. } = self.kind;
        match capi_version {
            "v1beta1" => json!({
                "apiVersion": format!("{group}/{version}"), "kind": kind, "name": self.name, "namespace": self.namespace,
            }),
            _ => json!({"apiGroup": group, "kind": kind, "name": self.name}),
        }
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.kind.name, self.name)
    }
}
