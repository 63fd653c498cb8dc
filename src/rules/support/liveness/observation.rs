//! The state of a controller at one place, from its workload, its Pods and its Lease.

use std::rc::Rc;

use super::lease::{self, LeaseStatus};
use super::{ControllerLocation, Liveness, Naming, State, Workload, pods, rivals};
use crate::diagnosis::Origin;
use crate::model::{Obj, ObjectId, kinds};
use crate::read::{Read, Reader};

/// What cannot be read leaves it not known, never gone.
pub fn assess(read: &Reader, location: &ControllerLocation) -> Rc<Liveness> {
    read.shared(&format!("{location:?}"), |read| {
        let observe = |read: &Reader| Observation::gather(read, location).judge(read, location);
        // Once a dump shows it running, what else that lacks does not matter.
        let running = read.is_dump().then(|| read.unreported(observe)).filter(Liveness::is_running);
        running.unwrap_or_else(|| read.optional(observe))
    })
}

struct Observation {
    /// Of the workload: the expected one, or the one that holds the Lease.
    id: ObjectId,
    workload: Read<Option<Workload>>,
    /// Without those that have ended.
    pods: Read<Vec<Obj>>,
    renewal: Read<Option<LeaseStatus>>,
    terminating: bool,
    /// When its workload was deleted, if that can get no Pod any more.
    spent_since: Option<jiff::Timestamp>,
}

impl Observation {
    fn gather(read: &Reader, location: &ControllerLocation) -> Self {
        let (mut id, namespace) = (location.workload.clone(), &location.workload.namespace);
        let renewal = lease::at(read, location);
        let holder = renewal.as_ref().ok().and_then(|it| it.as_ref()?.holder.as_deref());
        let mut workload =
            read.get(&id).and_then(|it| it.map(|it| Workload::of(read, &it)).transpose());
        let is_missing = matches!(workload, Ok(None)) || (workload.is_err() && read.is_dump());
        match holder.filter(|_| is_missing).map(|holder| rivals::behind(read, namespace, holder)) {
            Some(Ok(Some((object, found)))) => {
                (id, workload) = (object.id.clone(), Ok(Some(found)))
            }
            Some(Err(unread)) => workload = Err(unread),
            _ => {}
        }
        let pods = pods::alive_in(read, namespace, |pod| {
            holder == Some(pod.name())
                || match &workload {
                    Ok(Some(workload)) if workload.has_selector() => workload.selects(pod),
                    _ => {
                        pods::is_named_after(pod.name(), &id.name)
                            || location
                                .pod_labels
                                .iter()
                                .any(|(key, value)| pod.label(key) == Some(value))
                    }
                }
        });
        let found = workload.as_ref().ok().and_then(Option::as_ref);
        let spent = found.filter(|it| it.makes_no_pod(read, namespace).unwrap_or(false));
        let spent_since = spent.and_then(|it| it.deleting_since);
        Self {
            terminating: read.is_terminating(namespace),
            spent_since,
            id,
            renewal,
            workload,
            pods,
        }
    }

    fn judge(self, read: &Reader, location: &ControllerLocation) -> Liveness {
        let (state, fact) = match self.state(read, location) {
            (State::Gone, fact) => self
                .doubt(read, location)
                .map_or((State::Gone, fact), |it| (State::NotKnown, Some(it))),
            other => other,
        };
        let (namespace, exists) = (&self.id.namespace, matches!(self.workload, Ok(Some(_))));
        let guessed_from = location.naming.guessed_from().filter(|_| !exists);
        let renewal = self.renewal.ok().flatten();
        let mut pods = self.pods.unwrap_or_default();
        // Only the leader's log has anything to say.
        pods.sort_by_key(|pod| {
            renewal.as_ref().and_then(|it| it.holder.as_deref()) != Some(pod.name())
        });
        let has_workloads = || {
            read.list(&kinds::DEPLOYMENT.within(namespace).metadata(), |_| true)
                .is_ok_and(|it| !it.is_empty())
        };
        let is_missing =
            read.is_dump() && state == State::Silent && (self.terminating || has_workloads());
        let going = (self.terminating && state != State::Gone && !is_missing)
            .then(|| format!("It is being deleted with namespace {namespace}"));
        let deleted = self.terminating.then(|| read.namespace(namespace).ok()??.deleting_since());
        let is_dated = state == State::Gone && renewal.is_some() && read.settled().is_ok();
        let last_pod = is_dated.then(|| pods::last_trace(read, &self.id).ok()?).flatten();
        Liveness {
            title: location.title.to_owned(),
            state,
            origin: Origin::from(guessed_from.unwrap_or(&self.id)),
            workload: guessed_from.is_none().then(|| self.id.clone()),
            name: Some(crate::model::WorkloadName::of(&self.id)),
            assumption: None,
            was_seen: renewal.is_some() || !pods.is_empty() || exists,
            last_alive: renewal
                .as_ref()
                .and_then(|it| it.renewed)
                .max(deleted.flatten())
                .max(last_pod)
                .max(self.spent_since),
            workload_deleting: self.spent_since.is_some(),
            evidence: fact
                .into_iter()
                .chain(renewal.map(|renewal| renewal.fact))
                .chain(going)
                .collect(),
            namespace_terminating: self.terminating,
            confidence: None,
            signals: None,
            has_running_rival: false,
            is_missing,
            is_complete: true,
            pods,
        }
    }

    /// A name that is only usual, or only a guess, is the controller's if the Lease's holder agrees.
    fn doubt(&self, read: &Reader, location: &ControllerLocation) -> Option<String> {
        let renewal = self.renewal.as_ref().ok()?.as_ref()?;
        let agrees =
            renewal.holder.as_deref().is_some_and(|it| pods::is_named_after(it, &self.id.name));
        let is_identified = match location.naming {
            Naming::Fixed => true,
            Naming::Usual => agrees,
            Naming::Guessed { .. } => false,
        };
        if is_identified || matches!(self.workload, Ok(Some(_))) {
            return None;
        }
        match rivals::of_lease(read, &self.id.namespace, renewal) {
            Ok(rival) => rival.map(|it| {
                format!("Its Lease does not tell which workload it is, and {it} may be it")
            }),
            Err(_) => {
                Some(format!("What else runs in namespace {} could not be read", self.id.namespace))
            }
        }
    }

    fn state(&self, read: &Reader, location: &ControllerLocation) -> (State, Option<String>) {
        let (id, pods) = (&self.id, self.pods.as_deref().unwrap_or_default());
        let renewal = self.renewal.as_ref().ok().and_then(Option::as_ref);
        let workload = self.workload.as_ref().ok().and_then(Option::as_ref);
        let unseen = |finding: &str| match location.naming {
            Naming::Guessed { .. } => {
                format!("Its workload in namespace {} {finding}", id.namespace)
            }
            _ => format!("{id} {finding} (that is its usual name)"),
        };
        if let Some(pod) = pods.iter().find(|pod| pods::is_ready(pod)) {
            return (State::Running, Some(format!("{} is ready", pod.id)));
        }
        if let Some(failure) = pods.iter().find_map(|pod| pods::container_failure(read, pod)) {
            return (State::Crashing, Some(failure));
        }
        if renewal.is_some_and(|renewal| renewal.fresh) {
            return (State::Running, None);
        }
        // Without the Lease, nothing is certain: a fresh one would override both proofs.
        if self.pods.is_ok() && pods.is_empty() && self.renewal.is_ok() {
            if matches!(self.workload, Ok(None)) {
                return (State::Gone, Some(unseen("does not exist")));
            }
            if self.terminating {
                let fact =
                    format!("{id} has no Pods, and its terminating namespace admits no new one");
                return (State::Gone, Some(fact));
            }
            if self.spent_since.is_some() {
                return (State::Gone, Some(format!("{id} is deleting, and can get no Pod")));
            }
        }
        match (workload, pods.first()) {
            (Some(it), _) if it.wanted == 0 => {
                (State::ScaledToZero, Some(format!("{id} has 0 replicas")))
            }
            (_, Some(pod)) => (State::Starting, Some(pods::not_ready(pod))),
            (Some(_), None) if self.spent_since.is_some() => (
                State::Starting,
                Some(format!("{id} is deleting, and has no Pod that can be seen")),
            ),
            (Some(it), None) if it.ready > 0 => {
                (State::Running, Some(format!("{id} has a ready replica")))
            }
            (Some(it), None) => match &it.failure {
                Some(failure) => {
                    (State::Crashing, Some(format!("{id} cannot create Pods: {failure}")))
                }
                None => (State::Starting, Some(format!("{id} has no ready replica"))),
            },
            (None, None) if renewal.is_some() => (State::Silent, None),
            (None, None) if matches!(self.workload, Ok(None)) => (
                State::NotKnown,
                Some(unseen("does not exist") + ", but its Pods or Lease could not be read"),
            ),
            (None, None) if read.is_dump() => (State::NotKnown, Some(unseen("is not in the dump"))),
            (None, None) => (State::NotKnown, Some(unseen("could not be read"))),
        }
    }
}
