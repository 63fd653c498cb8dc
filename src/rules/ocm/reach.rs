//! Whether a spoke's agent still talks to the hub.

use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;

use super::agent::{self, Agent};
use super::{MANAGED_CLUSTER, WORK_SOURCE};
use crate::diagnosis::{Cause, Cost, Further, Origin, Premise, Proof, Remedy, Rule};
use crate::evidence;
use crate::model::kinds;
use crate::read::{Read, Reader, Unread};
use crate::text::duration::{between, brief};

pub static UNREACHABLE: Rule = Rule {
    id: "ocm/unreachable",
    title: "The spoke's agent does not answer",
    explanation: "Only the agent on the spoke releases a ManifestWork or runs an add-on's pre-delete hook, and \
        the hub waits for ever. Silence is all that is known: the spoke may still run its workloads. A deleted \
        cluster's agent may no longer renew its Lease, so only a silence that began earlier counts. An agent that comes back removes what a \
                  released work had applied, after an hour by default. Without its ManagedCluster it cannot, until a \
                  cluster of the same name is imported.",
    fixes: &["Reconnect the spoke."],
    remedies: &[&RELEASE.doc],
    reference: WORK_SOURCE,
};

pub static RELEASE: Remedy<Lost> = Remedy::new(
    Cost::Orphan,
    "Release its deleting ManifestWorks and pre-delete hooks. The receipt lists what they had applied.",
);

pub const IF_IMPORTED: &str = "Importing a cluster of the same name again would delete it.";
const IF_IT_RETURNS: &str = "If the agent comes back, it deletes it after an hour by default.";
/// A work agent that wrote within this time is taken to be there.
const LATELY: Duration = Duration::from_secs(3600);

const LEASE: &str = "managed-cluster-lease";
/// The hub gives an agent this many of its lease durations.
const MISSED_RENEWALS: u32 = 5;
const USUAL_LEASE_SECONDS: u32 = 60;

/// Proof that the hub has given the agent up, and that nothing shows it at work since.
#[derive(Clone, Copy)]
pub struct Lost(Option<Timestamp>);

impl Proof for Lost {
    fn premise(self) -> Premise {
        Premise::absence("the agent has been silent", self.0)
    }
}

pub struct Reach {
    pub lost: Option<Lost>,
    /// It is silent, but the deletion would explain that.
    pub is_in_doubt: bool,
    /// What may yet delete whatever a released work had applied.
    pub hazard: &'static str,
    pub evidence: Vec<String>,
    /// What the spoke itself shows to be wrong with its agent.
    pub trouble: Option<Cause>,
    /// The spoke was not read.
    further: Option<Further>,
}

pub fn of(read: &Reader, cluster: &str) -> Read<Rc<Reach>> {
    (*read.shared(&format!("reach of {cluster}"), |read| assess(read, cluster).map(Rc::new)))
        .clone()
}

fn assess(read: &Reader, name: &str) -> Read<Reach> {
    let (id, lease) = (MANAGED_CLUSTER.id("", name), kinds::LEASE.id(name, LEASE));
    let (cluster, renewal) = (read.get(&id), read.get(&lease));
    // A dump can still show a likely cause; its gaps withhold the remedy.
    let is_unsaved = matches!(cluster, Err(Unread::NotSaved));
    let or_none = |found| if matches!(found, Err(Unread::NotSaved)) { Ok(None) } else { found };
    let (cluster, renewal) = (or_none(cluster)?, or_none(renewal)?);
    let seconds =
        cluster.as_ref().map_or(Ok(0), |it| read.view::<u32>(it, "/spec/leaseDurationSeconds"))?;
    let interval =
        Duration::from_secs(if seconds == 0 { USUAL_LEASE_SECONDS } else { seconds }.into());
    let timeout = interval * MISSED_RENEWALS;
    let renewed = renewal.map_or(Ok(None), |it| {
        read.view::<Option<Timestamp>>(&it, "/spec/renewTime").map(|own| own.max(it.spec_written()))
    })?;
    let silence = renewed.map(|renewed| between(renewed, read.earliest()));
    let is_fresh = silence.is_some_and(|silence| silence <= timeout);

    let available =
        cluster.as_ref().and_then(|it| it.condition("ManagedClusterConditionAvailable"));
    let report = match (&cluster, &available) {
        (Some(cluster), Some(available)) => evidence::describe(cluster, available),
        (Some(_), None) => format!("{id} does not say whether it is available"),
        (None, _) if is_unsaved => {
            format!("{id} is not in the dump; if it was forced, its agent has no access")
        }
        (None, _) => format!("{id} does not exist, so its agent has no access"),
    };
    // False means that the agent is there, and reports its own cluster unhealthy.
    let unknown = available.filter(|it| it.status == "Unknown");
    let is_silent = (cluster.is_none() || unknown.is_some()) && !is_fresh;
    let given_up = unknown.and_then(|it| it.last_transition_time);
    // By then, a live agent would have renewed again.
    let missed =
        renewed.and_then(|it| it.checked_add(interval * 2).ok()).into_iter().chain(given_up).min();
    let stays = cluster.as_ref().is_some_and(|it| !it.is_deleting());
    let deleted = cluster.and_then(|it| it.deleting_since());
    let is_explained =
        is_silent && deleted.is_some_and(|deleted| missed.is_none_or(|it| it > deleted));
    let at_work = if is_silent { work_since(read, name, missed, deleted)? } else { None };
    let seems_lost = is_silent && !is_explained && at_work.is_none();
    let agent = agent::of(read, name)?;
    let is_lost = seems_lost && !agent.as_ref().is_some_and(Agent::shows_life);
    let trouble = agent.as_ref().and_then(|it| it.cause(seems_lost));
    let is_well = agent.as_ref().is_some_and(Agent::shows_life) && trouble.is_none();
    let explanation = is_explained.then(|| "That silence proves nothing: the hub stops a deleting cluster's agent from renewing its Lease".to_owned());
    let renewal = silence.map(|silence| format!("{lease} was last renewed {} ago", brief(silence)));
    Ok(Reach {
        lost: is_lost.then_some(Lost(renewed.max(given_up))),
        is_in_doubt: is_silent
            && !is_lost
            && !is_well
            && at_work.as_ref().is_none_or(|(age, _)| *age > LATELY),
        hazard: if stays { IF_IT_RETURNS } else { IF_IMPORTED },
        evidence: at_work
            .map(|(_, sign)| sign)
            .into_iter()
            .chain([report])
            .chain(explanation)
            .chain(renewal)
            .chain(agent.iter().filter(|_| is_lost).flat_map(Agent::evidence))
            .collect(),
        trouble,
        further: agent.is_none().then(|| Further::Cluster(name.to_owned())),
    })
}

/// A sign that the work agent, which is another program than the one with the Lease, outlived the silence.
fn work_since(
    read: &Reader,
    cluster: &str,
    silence: Option<Timestamp>,
    deleted: Option<Timestamp>,
) -> Read<Option<(Duration, String)>> {
    let works = read.list(&super::WORK.within(cluster), |_| true)?;
    let signs = works.iter().filter_map(|work| {
        let acknowledged = work.condition("Deleting").filter(|it| it.is_true());
        // Only the agent adds its finalizer, and it can do that only once the work exists.
        let is_new = work.meta.creation_timestamp > silence.max(deleted) && deleted.is_some();
        let taken_up = work
            .meta
            .creation_timestamp
            .filter(|_| is_new && work.has_finalizer(super::WORK_FINALIZER));
        let written = work
            .status_written()
            .max(acknowledged.and_then(|it| it.last_transition_time))
            .max(taken_up)?;
        let age = between(written, read.now());
        let sign = format!("The spoke's work agent wrote to {} {} ago", work.id, brief(age));
        (written > silence.or(work.deleting_since())?).then_some((age, sign))
    });
    Ok(signs.min())
}

impl Reach {
    /// For a cause that lies on the spoke.
    pub fn pointing_there(&self, cause: Cause) -> Cause {
        self.further.iter().cloned().fold(cause, Cause::seen_better_with)
    }

    pub fn cause(&self, cluster: &str) -> Cause {
        Cause::variant(&UNREACHABLE, "", format!("The agent of {cluster} does not answer"))
            .origin(Origin::Agent(cluster.to_owned()))
            .facts(&self.evidence)
            .permanent()
            .fix("Reconnect the spoke; its agent then finishes by itself.")
    }
}
