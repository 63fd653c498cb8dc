//! Leader-election Leases as a sign of life.

use jiff::Timestamp;
use serde::Deserialize;

use super::{ControllerLocation, pods};
use crate::model::{Gap, Object, kinds};
use crate::read::{Read, Reader};
use crate::text::duration::{between, brief};

/// client-go's default, for a Lease that names none.
const USUAL_SECONDS: u64 = 15;

pub struct LeaseStatus {
    pub fresh: bool,
    pub fact: String,
    pub renewed: Option<Timestamp>,
    /// Usually a Pod's name. On the host's network it is the Node's.
    pub holder: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: Option<String>,
    renew_time: Option<Timestamp>,
    lease_duration_seconds: Option<u64>,
}

/// The liveliest Lease that has the usual name for it, or that one of its Pods took.
pub fn at(read: &Reader, location: &ControllerLocation) -> Read<Option<LeaseStatus>> {
    let taken_by_its_pod = |lease: &Object| {
        holding_pod(read, lease)
            .is_some_and(|pod| pods::is_named_after(&pod, &location.workload.name))
    };
    let elsewhere = location.lease.and_then(|it| it.split_once('/'));
    let namespace =
        elsewhere.map_or(location.workload.namespace.as_str(), |(namespace, _)| namespace);
    let name = elsewhere.map(|(_, name)| name).or(location.lease);
    let is_its = |lease: &Object| name == Some(lease.name()) || taken_by_its_pod(lease);
    let leases = read.list(&kinds::LEASE.within(namespace), is_its)?;
    if leases.is_empty() && read.is_dump() {
        return Err(read.record_gap(
            Gap::not_in_dump(format!("the Lease of {}", location.title)).of_type(&kinds::LEASE),
        ));
    }
    let statuses: Read<Vec<_>> = leases.iter().map(|lease| status(read, lease)).collect();
    Ok(statuses?.into_iter().max_by_key(|renewal| (renewal.fresh, renewal.renewed)))
}

/// Holders are usually named `POD_UUID`. Some put other words after the Pod's name.
pub fn holding_pod(read: &Reader, lease: &Object) -> Option<String> {
    let holder = read.spec::<Spec>(lease).ok()?.holder_identity?;
    let whole = holder.split('_').next().filter(|pod| !pod.is_empty())?;
    let mut starts = whole.match_indices('-').map(|(end, _)| &whole[..end]);
    let pod =
        if pods::is_generated(whole) { None } else { starts.find(|it| pods::is_generated(it)) };
    Some(pod.unwrap_or(whole).to_owned())
}

pub fn status(read: &Reader, lease: &Object) -> Read<LeaseStatus> {
    let spec: Spec = read.spec(lease)?;
    let held = spec.holder_identity.is_none_or(|holder| !holder.is_empty());
    // `renewTime` is by the holder's clock, which may be slow.
    let (holder, last) = (holding_pod(read, lease), spec.renew_time.max(lease.spec_written()));
    let Some(renewed) = last.filter(|_| held) else {
        let fact = format!("{} has no holder", lease.id);
        return Ok(LeaseStatus { fresh: false, fact, renewed: last, holder });
    };
    let seconds = spec.lease_duration_seconds.unwrap_or(USUAL_SECONDS);
    let fresh = between(renewed, read.earliest()).as_secs() <= seconds;
    let silence = between(renewed, if fresh { read.earliest() } else { read.now() });
    let state = if fresh { "is fresh: renewed" } else { "has lapsed: last renewed" };
    Ok(LeaseStatus {
        fresh,
        fact: format!("{} {state} {} ago", lease.id, brief(silence)),
        renewed: last,
        holder,
    })
}
