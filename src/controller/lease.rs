//! Leader-election Leases as a sign of life.

use jiff::Timestamp;
use serde::Deserialize;

use super::pods;
use crate::model::{Gap, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::text::duration::{between, brief};

/// Many controllers keep their Lease in this namespace, and run elsewhere.
pub const SHARED_NAMESPACE: &str = "kube-system";

/// This is client-go's default, for a Lease that names none.
const USUAL_SECONDS: u64 = 15;

#[derive(Clone)]
pub struct LeaseStatus {
    pub fresh: bool,
    /// The server has seen no renewal of late, but the holder's own stamp has yet to run out.
    pub is_ahead: bool,
    pub fact: String,
    pub renewed: Option<Timestamp>,
    /// This is usually a Pod's name. On the host's network it is the Node's.
    pub holder: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: Option<String>,
    renew_time: Option<Timestamp>,
    lease_duration_seconds: Option<u64>,
}

/// Returns the liveliest Lease that is the one `named`, or that one of the workload's Pods took.
pub fn of(read: &Reader, workload: &ObjectId, named: &[ObjectId]) -> Read<Option<LeaseStatus>> {
    let namespace = &named.first().unwrap_or(workload).namespace;
    // Workloads of one name in several namespaces may all keep their Leases in the shared one.
    let is_shared = namespace == SHARED_NAMESPACE && !named.is_empty();
    let is_its = |lease: &Object| {
        named.contains(&lease.id)
            || !is_shared
                && holding_pod(read, lease).is_some_and(|pod| pods::belongs_to(&pod, workload))
    };
    let leases = read.list(&kinds::LEASE.within(namespace), is_its)?;
    if leases.is_empty() {
        read.rely_on_absence(
            Gap::not_in_dump(format!("the Lease of {workload}")).of_type(&kinds::LEASE),
        )?;
    }
    let statuses: Read<Vec<_>> = leases.iter().map(|lease| status(read, lease)).collect();
    Ok(statuses?.into_iter().max_by_key(|status| (status.fresh, status.renewed)))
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
    let seconds = spec.lease_duration_seconds.unwrap_or(USUAL_SECONDS);
    let is_recent = |time: Timestamp| held && between(time, read.earliest()).as_secs() <= seconds;
    // `renewTime` is by the holder's clock, so the server's stamp counts where there is one.
    let stamped = lease.spec_written().or(spec.renew_time);
    let fresh = stamped.is_some_and(is_recent);
    let fact = match stamped.filter(|_| held) {
        None => format!("{} has no holder", lease.id),
        Some(time) if fresh => {
            format!("{} is fresh: renewed {} ago", lease.id, brief(between(time, read.earliest())))
        }
        Some(time) => format!(
            "{} has lapsed: last renewed {} ago",
            lease.id,
            brief(between(time, read.now()))
        ),
    };
    Ok(LeaseStatus {
        fresh,
        is_ahead: !fresh && spec.renew_time.is_some_and(is_recent),
        fact,
        renewed: stamped.max(spec.renew_time),
        holder: holding_pod(read, lease),
    })
}
