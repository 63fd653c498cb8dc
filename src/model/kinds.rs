//! The built-in kinds that more than one module names.

use super::{Kind, ObjectId};

pub static NAMESPACE: Kind = Kind::of("", "Namespace");
pub static CONFIG_MAP: Kind = Kind::of("", "ConfigMap");
pub static POD: Kind = Kind::of("", "Pod");
pub static SECRET: Kind = Kind::of("", "Secret");
pub static EVENT: Kind = Kind::of("", "Event");
pub static DEPLOYMENT: Kind = Kind::of("apps", "Deployment");
pub static LEASE: Kind = Kind::of("coordination.k8s.io", "Lease");
pub static CRD: Kind = Kind::of("apiextensions.k8s.io", "CustomResourceDefinition");
pub static NODE: Kind = Kind::of("", "Node");
pub static RESOURCE_QUOTA: Kind = Kind::of("", "ResourceQuota");
pub static SERVICE: Kind = Kind::of("", "Service");
pub static SERVICE_ACCOUNT: Kind = Kind::of("", "ServiceAccount");
pub static PVC: Kind = Kind::of("", "PersistentVolumeClaim");
pub static PV: Kind = Kind::of("", "PersistentVolume");
pub static STATEFUL_SET: Kind = Kind::of("apps", "StatefulSet");
pub static DAEMON_SET: Kind = Kind::of("apps", "DaemonSet");
pub static JOB: Kind = Kind::of("batch", "Job");
pub static API_SERVICE: Kind = Kind::of("apiregistration.k8s.io", "APIService");

pub static VOLUME_ATTACHMENT: Kind = Kind::of("storage.k8s.io", "VolumeAttachment");
pub static RESOURCE_CLAIM: Kind = Kind::of("resource.k8s.io", "ResourceClaim");
pub static SNAPSHOT: Kind = Kind::of("snapshot.storage.k8s.io", "VolumeSnapshot");
pub static SNAPSHOT_CONTENT: Kind = Kind::of("snapshot.storage.k8s.io", "VolumeSnapshotContent");
pub static VALIDATING: Kind =
    Kind::of("admissionregistration.k8s.io", "ValidatingWebhookConfiguration");
pub static MUTATING: Kind =
    Kind::of("admissionregistration.k8s.io", "MutatingWebhookConfiguration");

pub static SELF_REVIEW: Kind = Kind::of("authentication.k8s.io", "SelfSubjectReview");

pub static WORKLOADS: [&Kind; 3] = [&DEPLOYMENT, &STATEFUL_SET, &DAEMON_SET];

/// One of the three namespaces whose deletion the API server always refuses.
pub fn cannot_be_deleted(id: &ObjectId) -> bool {
    id.kind == NAMESPACE && ["default", "kube-system", "kube-public"].contains(&&*id.name)
}
