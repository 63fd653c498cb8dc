//! A provider's finalizers on its machines, clusters and pools.

use super::INFRASTRUCTURE_GROUP;
use crate::diagnosis::{Hold, Leftover};
use crate::model::{Obj, Object};
use crate::read::{Read, Reader};

/// By kind: the provider's finalizer, and the cloud resources that it guards.
const GUARDED: [(&str, &str, &str); 15] = [
    (
        "AzureMachine",
        "azuremachine.infrastructure.cluster.x-k8s.io",
        "The VM, its disks and its NICs",
    ),
    (
        "AzureCluster",
        "azurecluster.infrastructure.cluster.x-k8s.io",
        "The networks, load balancers and resource group that the provider made",
    ),
    ("AzureMachinePool", "machinepool.cluster.x-k8s.io", "The scale set and its instances"),
    (
        "AzureMachinePoolMachine",
        "azuremachinepoolmachine.infrastructure.cluster.x-k8s.io",
        "The instance and its disks",
    ),
    (
        "AzureManagedControlPlane",
        "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io",
        "The AKS cluster and its nodes",
    ),
    (
        "AzureASOManagedControlPlane",
        "azureasomanagedcontrolplane.infrastructure.cluster.x-k8s.io",
        "The AKS cluster and its nodes",
    ),
    (
        "AzureManagedMachinePool",
        "azurecluster.infrastructure.cluster.x-k8s.io",
        "The AKS node pool and its nodes",
    ),
    (
        "AWSMachine",
        "awsmachine.infrastructure.cluster.x-k8s.io",
        "The EC2 instance and its load-balancer registrations",
    ),
    (
        "AWSCluster",
        "awscluster.infrastructure.cluster.x-k8s.io",
        "The load balancers, security groups, bucket and VPC that the provider made",
    ),
    (
        "AWSMachinePool",
        "awsmachinepool.infrastructure.cluster.x-k8s.io",
        "The auto-scaling group and its instances",
    ),
    (
        "AWSManagedMachinePool",
        "awsmanagedmachinepools.infrastructure.cluster.x-k8s.io",
        "The EKS node group and its instances",
    ),
    (
        "AWSManagedControlPlane",
        "awsmanagedcontrolplane.controlplane.cluster.x-k8s.io",
        "The EKS cluster and its control plane",
    ),
    (
        "AWSFargateProfile",
        "awsfargateprofile.infrastructure.cluster.x-k8s.io",
        "The Fargate profile and its IAM role",
    ),
    (
        "ROSAControlPlane",
        "rosacontrolplane.controlplane.cluster.x-k8s.io",
        "The ROSA cluster and its nodes",
    ),
    (
        "ROSAMachinePool",
        "rosamachinepools.infrastructure.cluster.x-k8s.io",
        "The ROSA node pool and its nodes",
    ),
];

fn known(object: &Object) -> Option<(&'static str, &'static str)> {
    let kind = &object.id.kind;
    let entry = GUARDED
        .iter()
        .find(|(name, ..)| *name == kind.name && kind.group.ends_with(".cluster.x-k8s.io"));
    entry.map(|(_, finalizer, guarded)| (*finalizer, *guarded))
}

/// The provider's own, and no one else's. Other providers name theirs after the kind.
pub fn finalizers_on(object: &Object) -> Vec<Hold> {
    let by_convention = format!("{}.{INFRASTRUCTURE_GROUP}", object.id.kind.name.to_lowercase());
    let name = known(object).map_or(by_convention.as_str(), |(finalizer, _)| finalizer);
    object.has_finalizer(name).then(|| Hold::finalizer(name)).into_iter().collect()
}

pub fn is_known(object: &Object) -> bool {
    known(object).is_some()
}

/// In general terms, for when the objects do not name each resource.
pub fn leftovers(read: &Reader, object: &Obj) -> Read<Vec<Leftover>> {
    let guarded =
        known(object).map_or("The resources that the provider made for it", |(_, guarded)| guarded);
    let provider_id: Option<String> = read.view(object, "/spec/providerID")?;
    let id = provider_id.unwrap_or_else(|| object.id.to_string());
    Ok(vec![Leftover::new(
        Leftover::INFRASTRUCTURE,
        id,
        &format!("{guarded} stay, and are still billed."),
    )])
}
