//! Cloud machines load their Machine, Cluster and infrastructure cluster before they look at deletion.

use super::aws::AWS_MACHINE;
use super::azure::{self, AZURE_MACHINE};
use crate::model::{Object, ObjectId};
use crate::read::{Read, Reader};
use crate::rules::cluster_api::{ClusterSpec, infrastructure, owning_machine, stranded};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AZURE_MACHINE, &AWS_MACHINE]),
    phase: Phase::Stranded,
    rules: &[],
    run: |cx| {
        stranded::explain(
            cx,
            infrastructure::finalizers_on(cx.object),
            missing_parent,
            azure::leftovers,
        )
    },
};

fn missing_parent(read: &Reader, machine: &Object, cluster: &Object) -> Read<Option<ObjectId>> {
    if let Some((owner, None)) = owning_machine(read, machine)? {
        return Ok(Some(owner));
    }
    let Some(id) = read.spec::<ClusterSpec>(cluster)?.infrastructure_ref.id(read, cluster)? else {
        return Ok(None);
    };
    Ok(read.is_absent(&id)?.then_some(id))
}
