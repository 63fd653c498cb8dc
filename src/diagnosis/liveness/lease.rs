//! Leader-election Leases as a sign of life.

use jiff::Timestamp;
use serde::Deserialize;

use super::{Site, pods};
use crate::cluster::{Gap, Object, Read, Reader, kinds};
use crate::text::duration::{between, brief};

/// client-go's default, for a Lease that names none.
const USUAL_SECONDS: u64 = 15;

pub struct Pulse {
    pub fresh: bool,
    pub fact: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: Option<String>,
    renew_time: Option<Timestamp>,
    lease_duration_seconds: Option<u64>,
}

/// The liveliest Lease that has the site's name for it, or that one of its Pods took.
pub fn at(read: &Reader, site: &Site) -> Read<Option<Pulse>> {
    let taken_by_its_pod = |lease: &Object| {
        holding_pod(read, lease).is_some_and(|pod| pods::is_named_after(&pod, &site.workload.name))
    };
    let namespace = &site.workload.namespace;
    let is_its = |lease: &Object| site.lease == Some(lease.name()) || taken_by_its_pod(lease);
    let leases = read.seen(&kinds::LEASE.within(namespace), is_its)?;
    if leases.is_empty() && read.is_dump() {
        return Err(read.miss(Gap::not_in_dump(format!("the Lease of {}", site.title))));
    }
    let pulses: Read<Vec<_>> = leases.iter().map(|lease| pulse(read, lease)).collect();
    Ok(pulses?.into_iter().max_by_key(|pulse| pulse.fresh))
}

/// Holders are usually named `POD_UUID`.
pub fn holding_pod(read: &Reader, lease: &Object) -> Option<String> {
    let holder = read.spec::<Spec>(lease).ok()?.holder_identity?;
    holder.split('_').next().filter(|pod| !pod.is_empty()).map(str::to_owned)
}

pub fn pulse(read: &Reader, lease: &Object) -> Read<Pulse> {
    let spec: Spec = read.spec(lease)?;
    let held = spec.holder_identity.is_none_or(|holder| !holder.is_empty());
    let Some(renewed) = spec.renew_time.filter(|_| held) else {
        return Ok(Pulse { fresh: false, fact: format!("{} has no holder", lease.id) });
    };
    let silence = between(renewed, read.now());
    let fresh = silence.as_secs() <= spec.lease_duration_seconds.unwrap_or(USUAL_SECONDS);
    let state = if fresh { "is fresh: renewed" } else { "has lapsed: last renewed" };
    Ok(Pulse { fresh, fact: format!("{} {state} {} ago", lease.id, brief(silence)) })
}
