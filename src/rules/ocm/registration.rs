//! What the hub itself knows of a spoke: whether it joined, whether it is accepted, and its Lease.

use std::time::Duration;

use jiff::Timestamp;

use super::{MANAGED_CLUSTER, ROLE_BINDING};
use crate::evidence;
use crate::model::{Obj, kinds};
use crate::read::{Read, Reader, Unread};
use crate::text::duration::{between, brief};

const LEASE: &str = "managed-cluster-lease";
/// The hub gives an agent this many of its lease durations.
const MISSED_RENEWALS: u32 = 5;
const USUAL_LEASE_SECONDS: u32 = 60;

pub struct Registration {
    pub cluster: Option<Obj>,
    /// No agent has ever reported on the cluster.
    pub has_never_joined: bool,
    /// `spec.hubAcceptsClient` is false.
    pub is_refused: bool,
    /// The hub has taken the work agent's access away too, which it does once a refused cluster has no work.
    pub is_without_access: bool,
    /// The Lease has lapsed, and the hub has given the agent up.
    pub is_silent: bool,
    /// The hub stopped the Lease itself before it lapsed, so the silence proves nothing.
    pub is_silenced: bool,
    pub renewed: Option<Timestamp>,
    pub given_up: Option<Timestamp>,
    /// By this time, a live agent would have renewed the Lease again.
    pub missed: Option<Timestamp>,
    /// This line gives the cluster's own condition.
    pub report: String,
    pub renewal: Option<String>,
}

impl Registration {
    pub fn of(read: &Reader, name: &str) -> Read<Self> {
        let (id, lease) = (MANAGED_CLUSTER.id("", name), kinds::LEASE.id(name, LEASE));
        let (cluster, renewal) = (read.get(&id), read.get(&lease));
        // A dump can still show a likely cause; its gaps withhold the remedy.
        let is_unsaved = matches!(cluster, Err(Unread::NotSaved));
        let or_none = |found| if matches!(found, Err(Unread::NotSaved)) { Ok(None) } else { found };
        let (cluster, renewal) = (or_none(cluster)?, or_none(renewal)?);
        let seconds = cluster
            .as_ref()
            .map_or(Ok(0), |it| read.view::<u32>(it, "/spec/leaseDurationSeconds"))?;
        let interval =
            Duration::from_secs(if seconds == 0 { USUAL_LEASE_SECONDS } else { seconds }.into());
        let renewed = renewal.map_or(Ok(None), |it| {
            read.view::<Option<Timestamp>>(&it, "/spec/renewTime")
                .map(|own| own.max(it.spec_written()))
        })?;
        let silence = renewed.map(|renewed| between(renewed, read.earliest()));
        let is_fresh = silence.is_some_and(|silence| silence <= interval * MISSED_RENEWALS);

        let condition = |name| cluster.as_ref()?.condition(name);
        let available = condition("ManagedClusterConditionAvailable");
        let report = match (&cluster, &available) {
            (Some(cluster), Some(available)) => evidence::describe(cluster, available),
            (Some(_), None) => format!("{id} does not say whether it is available"),
            (None, _) if is_unsaved => {
                format!("{id} is not in the dump; if it was forced, its agent has no access")
            }
            (None, _) => format!("{id} does not exist, so its agent has no access"),
        };
        // False means that the agent is there, and reports its own cluster unhealthy.
        let has_reported = available.as_ref().is_some_and(|it| it.status != "Unknown");
        let unknown = available.filter(|_| !has_reported);
        let is_silent = (cluster.is_none() || unknown.is_some()) && !is_fresh;
        let given_up = unknown.and_then(|it| it.last_transition_time);
        let missed = renewed
            .and_then(|it| it.checked_add(interval * 2).ok())
            .into_iter()
            .chain(given_up)
            .min();

        let accepts = cluster.as_ref().and_then(|it| it.field_if_saved("/spec/hubAcceptsClient"));
        let is_refused = accepts.is_some_and(|accepts| accepts == false);
        // The hub deletes this binding as it refuses a cluster, and holds it for as long as a work is left.
        let access =
            ROLE_BINDING.id(name, &format!("open-cluster-management:managedcluster:{name}:work"));
        let access = is_refused
            .then(|| read.if_saved(|read| read.get(&access).map(Some)))
            .transpose()?
            .flatten();
        let refused = is_refused.then(|| {
            let binding = access.as_ref().and_then(Option::as_ref);
            binding.and_then(|it| it.deleting_since()).unwrap_or(Timestamp::MIN)
        });
        let stopped =
            refused.into_iter().chain(cluster.as_ref().and_then(|it| it.deleting_since())).min();
        Ok(Self {
            has_never_joined: cluster.is_some()
                && !has_reported
                && condition("ManagedClusterJoined").is_none(),
            is_without_access: matches!(access, Some(None)),
            is_silenced: is_silent
                && stopped.is_some_and(|stopped| missed.is_none_or(|it| it > stopped)),
            renewal: silence
                .map(|silence| format!("{lease} was last renewed {} ago", brief(silence))),
            cluster,
            is_refused,
            is_silent,
            renewed,
            given_up,
            missed,
            report,
        })
    }

    /// Says why the Lease is no sign, where the hub has stopped it.
    pub fn explanation(&self) -> Option<String> {
        let whose = if self.is_refused {
            "a cluster with hubAcceptsClient: false"
        } else {
            "a deleting cluster"
        };
        self.is_silenced
            .then(|| format!("The hub stops the Lease of {whose}, so that silence proves nothing"))
    }
}
