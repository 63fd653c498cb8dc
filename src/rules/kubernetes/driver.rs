//! A kubelet cannot finish with a Pod until the drivers of its devices and volumes have let go of it.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::diagnosis::{Cause, Rule};
use crate::model::{Kind, Object, ObjectId, kinds};
use crate::read::{Read, Reader};

pub static RULE: Rule = Rule {
    id: "pod/driver-missing",
    title: "A driver that the Pod uses does not run on its Node",
    explanation: "The kubelet asks a device driver to unprepare the Pod's ResourceClaims, and a CSI driver \
        to unmount its volumes. A running device driver publishes a ResourceSlice, and a running CSI \
        driver is listed in the CSINode.",
    fixes: &["Run the driver on that Node again; the Pod then goes by itself."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/",
};

static RESOURCE_SLICE: Kind = Kind::of("resource.k8s.io", "ResourceSlice");
static CSI_NODE: Kind = Kind::of("storage.k8s.io", "CSINode");

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Named {
    name: String,
    driver: String,
    resource_claim_name: Option<String>,
    persistent_volume_claim: Option<Claim>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Claim {
    claim_name: String,
}

pub fn missing(read: &Reader, pod: &Object, node: &ObjectId) -> Option<Cause> {
    let device = for_a_device(read, pod, node).ok().flatten();
    let (user, driver, sign) = device.or_else(|| for_a_volume(read, pod, node).ok().flatten())?;

    let cause =
        Cause::variant(&RULE, &driver, format!("Driver {driver} does not seem to run on {node}"));
    let cause = cause
        .fact(format!("{} uses {user}, which only that driver can release", pod.id))
        .fact(sign);
    Some(
        cause
            .with_related([user])
            .fix_with(RULE.fix(), ["get", "daemonsets", "-A"].map(str::to_owned).into()),
    )
}

/// What needs the driver, the driver, and the sign that it is missing.
type Missing = Option<(ObjectId, String, String)>;

fn for_a_device(read: &Reader, pod: &Object, node: &ObjectId) -> Read<Missing> {
    let (direct, generated): (Vec<Named>, Vec<Named>) =
        (read.view(pod, "/spec/resourceClaims")?, read.view(pod, "/status/resourceClaimStatuses")?);
    for name in direct.into_iter().chain(generated).filter_map(|it| it.resource_claim_name) {
        let Some(claim) = read.get(&kinds::RESOURCE_CLAIM.id(pod.namespace(), &name))? else {
            continue;
        };
        let devices: Vec<Named> = read.view(&claim, "/status/allocation/devices/results")?;
        // A slice that names no Node is for devices on the network.
        let is_here =
            |slice: &Object| slice.field("/spec/nodeName").is_none_or(|it| *it == *node.name);
        let slices = read.list(&RESOURCE_SLICE.everywhere(), is_here)?;
        let running: BTreeSet<_> =
            slices.iter().filter_map(|it| it.field("/spec/driver")?.as_str()).collect();
        if let Some(device) = devices.into_iter().find(|it| !running.contains(it.driver.as_str())) {
            return Ok(Some((
                claim.id.clone(),
                device.driver,
                "No ResourceSlice of that driver was found for the Node".to_owned(),
            )));
        }
    }
    Ok(None)
}

fn for_a_volume(read: &Reader, pod: &Object, node: &ObjectId) -> Read<Missing> {
    let volumes: Vec<Named> = read.view(pod, "/spec/volumes")?;
    for Claim { claim_name } in volumes.into_iter().filter_map(|it| it.persistent_volume_claim) {
        let Some(claim) = read.get(&kinds::PVC.id(pod.namespace(), &claim_name))? else { continue };
        let volume = kinds::PV.id("", &read.view::<String>(&claim, "/spec/volumeName")?);
        let (volume, registered) = (read.get(&volume), read.get(&CSI_NODE.id("", &node.name)));
        let (Some(volume), Some(registered)) = (volume?, registered?) else { continue };
        let driver: String = read.view(&volume, "/spec/csi/driver")?;
        let running: Vec<Named> = read.view(&registered, "/spec/drivers")?;
        if !driver.is_empty() && running.iter().all(|it| it.name != driver) {
            return Ok(Some((
                claim.id.clone(),
                driver,
                format!("{} does not list that driver", registered.id),
            )));
        }
    }
    Ok(None)
}
