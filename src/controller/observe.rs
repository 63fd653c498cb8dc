//! What one workload, its Pods and its Lease show.

use std::rc::Rc;

use jiff::Timestamp;

use super::lease::{self, LeaseStatus, SHARED_NAMESPACE};
use super::scope::Scope;
use super::state::Going;
use super::workload::CRON_JOB;
use super::{State, Workload, pods};
use crate::model::{Obj, ObjectId, kinds};
use crate::read::{Read, Reader};

/// This says where to look.
#[derive(Debug)]
pub struct Sought<'a> {
    pub workload: ObjectId,
    /// Its name is only worked out from this Lease or account, so it is never shown.
    pub trace: Option<&'a ObjectId>,
    /// Any one of these marks its Pods, for when the workload is not there to ask.
    pub pod_labels: &'a [(&'a str, &'a str)],
    pub leases: Vec<ObjectId>,
}

impl Sought<'_> {
    pub fn workload(id: &ObjectId) -> Self {
        Self { workload: id.clone(), trace: None, pod_labels: &[], leases: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Observation {
    /// This is the workload that was sought, or the one that holds the Lease in its place.
    pub id: ObjectId,
    /// It is set where no workload was found, and the name in `id` is a guess.
    pub trace: Option<ObjectId>,
    /// This may be shown as where it runs, or usually does. It is a Pod where no workload stands behind that.
    pub workload: Option<ObjectId>,
    /// It is `None` where nothing is there, and nothing could start a Pod.
    pub state: Option<State>,
    pub going: Option<Going>,
    pub lease: Option<LeaseStatus>,
    /// The leader comes first, since only its log has anything to say.
    pub pods: Vec<Obj>,
    /// Each of its Pods is in a crash loop, though it may run at this moment.
    pub is_in_a_crash_loop: bool,
    pub scope: Scope,
    pub evidence: Vec<String>,
    /// Its workload exists, or it has a Pod or a Lease.
    pub was_seen: bool,
    /// This is the last time at which it is known to have been there.
    pub last_alive: Option<Timestamp>,
    /// Its namespace exists, whose Events would show a Pod that has just been stopped.
    pub has_witness: bool,
}

struct Reads {
    workload: Read<Option<Workload>>,
    pods: Read<Vec<Obj>>,
    lease: Read<Option<LeaseStatus>>,
    going: Option<Going>,
}

impl Observation {
    pub fn of(read: &Reader, sought: &Sought) -> Rc<Self> {
        read.shared(&format!("{sought:?}"), |read| {
            // Once a dump shows it running, what else that lacks does not matter.
            let observe = |read: &Reader| Self::make(read, sought);
            let running = read.if_saved(|read| Ok(Some(observe(read)))).ok().flatten();
            running
                .filter(|seen| seen.is_running() || read.has_server())
                .unwrap_or_else(|| observe(read))
        })
    }

    /// This is for a Service that nothing stands behind.
    pub fn of_nothing(id: &ObjectId, evidence: Vec<String>, last_alive: Option<Timestamp>) -> Self {
        let (state, going, lease, pods, scope) = Default::default();
        let (id, trace) = (id.clone(), Some(id.clone()));
        Self {
            id,
            trace,
            workload: None,
            state,
            going,
            lease,
            pods,
            scope,
            evidence,
            is_in_a_crash_loop: false,
            was_seen: false,
            last_alive,
            has_witness: true,
        }
    }

    pub fn is_running(&self) -> bool {
        self.state == Some(State::Running)
    }

    /// A holder may also be a Node's name, or that of a machine outside the cluster.
    pub fn is_named_by_its_lease(&self) -> bool {
        let holder = self.lease.as_ref().and_then(|lease| lease.holder.as_deref());
        holder.is_some_and(|pod| {
            pods::is_generated(pod) || self.trace.is_none() && pods::belongs_to(pod, &self.id)
        })
    }

    /// Tells whether something is there, working or not.
    pub fn exists(&self) -> bool {
        self.state.is_some_and(|state| state < State::Silent)
    }

    fn make(read: &Reader, sought: &Sought) -> Self {
        let namespace = &sought.workload.namespace;
        let lease = lease::of(read, &sought.workload, &sought.leases);
        let holder = lease.as_ref().ok().and_then(|lease| lease.as_ref()?.holder.clone());
        let named = read
            .get(&sought.workload)
            .and_then(|found| found.map(|found| Workload::of(read, &found)).transpose());
        let workload = match (&named, &holder) {
            (Ok(None) | Err(_), Some(holder)) => behind(read, namespace, holder)
                .and_then(|found| found.map_or(named.clone(), |found| Ok(Some(found)))),
            _ => named,
        };
        let found = workload.as_ref().ok().and_then(Option::as_ref);
        let id = found.map_or(&sought.workload, |found| &found.object.id).clone();
        let pods = pods::alive_in(read, namespace, |pod| {
            let has_label = |(key, value): &(&str, &str)| pod.label(key) == Some(value);
            holder.as_deref() == Some(pod.name())
                || found.map_or_else(
                    || {
                        pods::is_named_after(pod.name(), &id.name)
                            || sought.pod_labels.iter().any(has_label)
                    },
                    |found| found.runs(pod),
                )
        });
        let spent = found.filter(|found| found.makes_no_pod(read).unwrap_or(false));
        let spent_since = spent.and_then(|spent| spent.object.deleting_since());
        let home = read.if_saved(|read| read.namespace(namespace)).unwrap_or_default();
        let emptied_since = home.as_ref().and_then(|home| home.deleting_since());
        let going =
            emptied_since.map(|_| Going::WithItsNamespace).or(spent.map(|_| Going::ByItself));
        let (trace, exists) = (sought.trace.filter(|_| found.is_none()).cloned(), found.is_some());
        let scope = found.map(Scope::of).unwrap_or_default();

        let is_missing = matches!(workload, Ok(None));
        let reads = Reads { workload, pods, lease, going };
        let (state, fact) = reads.state(read, &id, trace.is_some());
        let is_in_a_crash_loop = reads.is_in_a_crash_loop(read);
        let (lease, mut pods) = (reads.lease.ok().flatten(), reads.pods.unwrap_or_default());
        pods.sort_by_key(|pod| holder.as_deref() != Some(pod.name()));
        let workload = match is_missing && state.is_some() {
            true => pods.first().map(|pod| pod.id.clone()),
            false => trace.is_none().then(|| id.clone()),
        };
        let last_pod = |read: &Reader| pods::last_trace(read, &id.namespace, &id.name);
        if trace.is_some() && read.settled().is_err() {
            read.prefetch(last_pod);
        }
        let is_absent = state.is_none() && read.settled().is_ok();
        let last_pod = is_absent.then(|| read.if_saved(last_pod).ok()?).flatten();
        let last_alive =
            [lease.as_ref().and_then(|lease| lease.renewed), emptied_since, spent_since, last_pod];
        let last_alive = last_alive.into_iter().flatten().max();
        // A namespace that was made again has lost the Events from before that.
        let made = home.as_ref().and_then(|home| home.meta.creation_timestamp);
        let is_going = emptied_since.is_some() && state.is_some_and(|state| state < State::Silent);
        let going_fact =
            is_going.then(|| format!("It is being deleted with namespace {namespace}"));
        Self {
            evidence: fact
                .into_iter()
                .chain(lease.iter().map(|lease| lease.fact.clone()))
                .chain(going_fact)
                .collect(),
            is_in_a_crash_loop,
            was_seen: exists || lease.is_some() || !pods.is_empty(),
            last_alive: last_alive.and(last_alive.max(made)),
            has_witness: home.is_some() && (namespace != SHARED_NAMESPACE || last_pod.is_some()),
            id,
            trace,
            workload,
            state,
            going,
            lease,
            pods,
            scope,
        }
    }
}

/// Returns the workload that a Lease's holder belongs to, whatever it is called.
fn behind(read: &Reader, namespace: &str, holder: &str) -> Read<Option<Workload>> {
    let all = Workload::all_in(read, namespace);
    let pod = read.list(&kinds::POD.within(namespace), |pod| pod.name() == holder)?.pop();
    let is_its = |workload: &Workload| {
        pods::is_named_after(holder, workload.object.name())
            || pod.as_ref().is_some_and(|pod| workload.runs(pod))
    };
    Ok(all?.into_iter().filter(is_its).max_by_key(|workload| workload.object.name().len()))
}

impl Reads {
    fn is_in_a_crash_loop(&self, read: &Reader) -> bool {
        let pods = self.pods.as_deref().unwrap_or_default();
        !pods.is_empty() && pods.iter().all(|pod| pods::is_between_crashes(pod, read.now()))
    }

    fn state(
        &self,
        read: &Reader,
        id: &ObjectId,
        is_nameless: bool,
    ) -> (Option<State>, Option<String>) {
        let pods = self.pods.as_deref().unwrap_or_default();
        let lease = self.lease.as_ref().ok().and_then(Option::as_ref);
        let workload = self.workload.as_ref().ok().and_then(Option::as_ref);
        let unseen = |finding: &str| match is_nameless {
            true if id.namespace == SHARED_NAMESPACE => {
                format!("The workload that held its Lease {finding}")
            }
            true => format!("Its workload in namespace {} {finding}", id.namespace),
            false => format!("Its usual workload, {id}, {finding}"),
        };
        let is = |state, fact: String| (Some(state), Some(fact));
        let is_well = |pod: &&Obj| {
            pods::is_ready(pod)
                && !(pods::is_between_crashes(pod, read.now())
                    && pods::container_failure(read, pod).is_some())
        };
        if let Some(pod) = pods.iter().find(is_well) {
            return is(State::Running, format!("{} is ready", pod.id));
        }
        if let Some(failure) = pods.iter().find_map(|pod| pods::container_failure(read, pod)) {
            return is(State::Crashing, failure);
        }
        if lease.is_some_and(|lease| lease.fresh) {
            return (Some(State::Running), None);
        }
        // A Lease that could not be read may be fresh, so nothing is absent without it.
        if self.pods.is_ok() && pods.is_empty() && self.lease.is_ok() {
            let absence = match (&self.workload, self.going) {
                (Ok(None), _) => Some(unseen("does not exist")),
                (_, Some(Going::WithItsNamespace)) => Some(format!(
                    "{id} has no Pods, and its terminating namespace admits no new one"
                )),
                (_, Some(Going::ByItself)) => Some(format!("{id} is deleting, and can get no Pod")),
                (_, None) => None,
            };
            if absence.is_some() {
                return (None, absence);
            }
        }
        match (workload, pods.first()) {
            (Some(found), _) if found.wanted == 0 => {
                is(State::ScaledToZero, format!("{id} has 0 replicas"))
            }
            (_, Some(pod)) => is(State::Starting, pods::not_ready(pod)),
            (Some(_), None) if id.kind == CRON_JOB => {
                is(State::NotKnown, format!("{id} runs only from time to time"))
            }
            (Some(_), None) if self.going == Some(Going::ByItself) => {
                is(State::Starting, format!("{id} is deleting, and has no Pod that can be seen"))
            }
            (Some(found), None) if found.ready > 0 => {
                is(State::Running, format!("{id} has a ready replica"))
            }
            (Some(found), None) => match &found.failure {
                Some(failure) => is(State::Crashing, format!("{id} cannot create Pods: {failure}")),
                None => is(State::Starting, format!("{id} has no ready replica")),
            },
            (None, None) if lease.is_some() => (Some(State::Silent), None),
            (None, None) => is(
                State::NotKnown,
                match self.workload {
                    Ok(_) => unseen("does not exist") + ", but its Pods or Lease could not be read",
                    Err(unread) => unseen(unread.predicate()),
                },
            ),
        }
    }
}
