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
        let holder = read.spec::<Spec>(lease).ok().and_then(|spec| spec.holder_identity);
        let pod = holder.as_deref().and_then(|holder| holder.split('_').next());
        pod.is_some_and(|pod| pods::is_named_after(pod, &site.workload.name))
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
