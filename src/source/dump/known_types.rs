//! Type names for a dump, which has no discovery.

use crate::model::{Discovery, Kind, Obj, ResourceType, kinds};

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

pub fn of<'a>(objects: impl Iterator<Item = &'a Obj> + Clone) -> Discovery {
    let mut types = Discovery::default();
    for crd in objects.clone().filter(|object| object.is(&kinds::CRD)) {
        if let Some(Ok(Definition { group, scope, names })) =
            crd.peek("/spec").map(serde::Deserialize::deserialize)
        {
            let guessed =
                ResourceType::guessed(Kind::new(&group, &names.kind), scope == "Namespaced");
            types.add(ResourceType {
                plural: names.plural,
                short_names: names.short_names,
                ..guessed
            });
        }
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
    for object in objects {
        let known = types.get(&object.id.kind).cloned();
        let resource = known.unwrap_or_else(|| {
            ResourceType::guessed(object.id.kind.clone(), !object.namespace().is_empty())
        });
        types.add(ResourceType { versions: vec![object.version.clone()], ..resource });
    }
    types
}

#[derive(Default, serde::Deserialize)]
struct Definition {
    group: String,
    scope: String,
    names: Names,
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    kind: String,
    plural: String,
    #[serde(default)]
    short_names: Vec<String>,
}
