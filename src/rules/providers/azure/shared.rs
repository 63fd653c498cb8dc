//! What an AzureMachine's finalizer also deletes among the resources that its cluster shares.
//! Each is given as the part of its ID that follows `providers/Microsoft.`.

use super::AZURE_MACHINE;
use crate::model::Object;
use crate::read::{Read, Reader};
use crate::rules::cluster_api::{CLUSTER_LABEL, CONTROL_PLANE_LABEL};

/// Gives the machine's availability set, unless a machine that stays is in it too.
pub fn availability_set(read: &Reader, machine: &Object, cluster: &Object) -> Read<Option<String>> {
    let Some(name) = set_name(machine) else { return Ok(None) };
    let is_set = |object: &Object, pointer| {
        object.field(pointer).is_some_and(|value| {
            !value.is_null() && value.as_object().is_none_or(|fields| !fields.is_empty())
        })
    };
    // The provider makes no set where there are zones, nor for a Spot VM.
    if is_set(cluster, "/status/failureDomains")
        || is_set(machine, "/spec/failureDomain")
        || machine.field("/spec/spotVMOptions").is_some_and(|options| options.is_object())
    {
        return Ok(None);
    }
    let stays = |other: &Object| {
        other.id != machine.id && !other.is_deleting() && set_name(other).as_ref() == Some(&name)
    };
    let neighbours = AZURE_MACHINE.within(machine.namespace()).metadata();
    let is_the_last = read.if_saved(|read| Ok(read.list(&neighbours, stays)?.is_empty()))?;
    Ok(is_the_last.then(|| format!("Compute/availabilitySets/{name}")))
}

fn set_name(machine: &Object) -> Option<String> {
    let group = (machine.label(CONTROL_PLANE_LABEL).and(Some("control-plane")))
        .or(machine.label("cluster.x-k8s.io/deployment-name"))
        .or(machine.label("cluster.x-k8s.io/set-name"))?;
    Some(format!("{}_{group}-as", machine.label(CLUSTER_LABEL)?))
}

pub fn nat_rule(
    read: &Reader,
    machine: &Object,
    cluster: &Object,
    vm: &str,
) -> Read<Option<String>> {
    if machine.label(CONTROL_PLANE_LABEL).is_none() {
        return Ok(None);
    }
    let balancer: Option<String> = read.view(cluster, "/spec/networkSpec/apiServerLB/name")?;
    Ok(balancer.map(|balancer| format!("Network/loadBalancers/{balancer}/inboundNatRules/{vm}")))
}
