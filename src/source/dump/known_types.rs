//! Type names for a dump, which has no discovery.

use super::definition::Definition;
use super::store::{Store, Stored};
use crate::model::{Discovery, Kind, ResourceType, kinds};

/// By group: kinds with their short names. A `*` marks a cluster-scoped kind.
const WELL_KNOWN: &[(&str, &[&str])] = &[
    (
        "",
        &[
            "*Namespace ns",
            "*Node no",
            "*PersistentVolume pv",
            "ConfigMap cm",
            "Endpoints ep",
            "Event ev",
            "LimitRange limits",
            "PersistentVolumeClaim pvc",
            "Pod po",
            "ReplicationController rc",
            "ResourceQuota quota",
            "Secret",
            "Service svc",
            "ServiceAccount sa",
        ],
    ),
    ("apiextensions.k8s.io", &["*CustomResourceDefinition crd crds"]),
    ("apiregistration.k8s.io", &["*APIService"]),
    ("apps", &["DaemonSet ds", "Deployment deploy", "ReplicaSet rs", "StatefulSet sts"]),
    ("autoscaling", &["HorizontalPodAutoscaler hpa"]),
    ("batch", &["CronJob cj", "Job"]),
    ("certificates.k8s.io", &["*CertificateSigningRequest csr"]),
    (
        "networking.k8s.io",
        &["*IPAddress ip", "*ServiceCIDR", "Ingress ing", "NetworkPolicy netpol"],
    ),
    ("policy", &["PodDisruptionBudget pdb"]),
    ("scheduling.k8s.io", &["*PriorityClass pc"]),
    ("storage.k8s.io", &["*StorageClass sc", "*VolumeAttachment", "*VolumeAttributesClass vac"]),
    (
        "cluster.x-k8s.io",
        &["Cluster cl", "Machine ma", "MachineDeployment md", "MachinePool mp", "MachineSet ms"],
    ),
    ("hive.openshift.io", &["ClusterDeployment cd", "ClusterDeprovision cdr"]),
    (
        "addon.open-cluster-management.io",
        &["*ClusterManagementAddOn cma cmas", "ManagedClusterAddOn mca mcas"],
    ),
    ("cluster.open-cluster-management.io", &["*ManagedCluster mcl mcls"]),
    ("work.open-cluster-management.io", &["ManifestWork", "ManifestWorkReplicaSet mwrs"]),
    ("controlplane.cluster.x-k8s.io", &["KubeadmControlPlane kcp"]),
    (
        "hypershift.openshift.io",
        &["HostedCluster hc hcs", "HostedControlPlane hcp hcps", "NodePool np nps"],
    ),
];

pub fn of(objects: &Store) -> Discovery {
    let mut types = Discovery::default();
    for Definition { group, scope, names } in
        objects.within(&kinds::CRD, "").filter_map(Stored::definition)
    {
        let guessed = ResourceType::guessed(Kind::new(&group, &names.kind), scope == "Namespaced");
        types.add(ResourceType { plural: names.plural, short_names: names.short_names, ..guessed });
    }
    for (group, entries) in WELL_KNOWN {
        for entry in *entries {
            let mut words = entry.trim_start_matches('*').split(' ');
            let kind = Kind::new(group, words.next().unwrap_or_default());
            let short_names = words.map(str::to_owned).collect();
            types.add(ResourceType {
                short_names,
                ..ResourceType::guessed(kind, !entry.starts_with('*'))
            });
        }
    }
    let mut samples: Vec<_> = objects.all().map(|it| (it.id(), it.version())).collect();
    samples.dedup_by_key(|(id, version)| (&id.kind, *version));
    for (id, version) in samples {
        let known = types.get(&id.kind).cloned();
        let resource = known
            .unwrap_or_else(|| ResourceType::guessed(id.kind.clone(), !id.namespace.is_empty()));
        types.add(ResourceType { versions: vec![version.to_owned()], ..resource });
    }
    types
}
