//! Works out which controller owns a finalizer, from the traces that controllers leave.

mod candidates;
mod names;
mod package;
mod rbac;
pub mod rights;

use std::cmp::Reverse;
use std::rc::Rc;

pub use candidates::Hints;
use candidates::{Candidate, Candidates};
pub use names::resemble;
use names::{Names, STRONG};
use rbac::Grantee;
pub use rbac::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING};

use super::assumed::unseen_name;
use super::{ControllerLocation, Liveness, NAMELESS, Naming, State, assess};
pub use crate::diagnosis::Confidence;
use crate::diagnosis::Outlook;
use crate::model::{Gap, Object, ObjectId, kinds};
use crate::read::{Optional, Reader};

const MAX_CANDIDATES: usize = 6;

#[derive(Clone)]
pub struct Finding {
    pub liveness: Liveness,
    pub confidence: Confidence,
}

impl Optional for Finding {
    fn after_failed_read(self) -> Self {
        Self { liveness: self.liveness.after_failed_read(), ..self }
    }
}

impl Finding {
    pub fn guess(liveness: Liveness) -> Self {
        Self { liveness, confidence: Confidence::Guess }
    }

    /// A guess makes nothing permanent.
    pub fn outlook(&self) -> Outlook {
        if self.confidence == Confidence::Guess {
            Outlook::Undetermined
        } else {
            self.liveness.outlook()
        }
    }
}

pub fn find(read: &Reader, object: &Object, finalizer: &str, hints: &Hints) -> Rc<Finding> {
    let names = Names::new(object, finalizer);
    let key = format!(
        "owner of {finalizer} by {names:?} with {hints:?} on {:?} in {}",
        object.id.kind,
        object.namespace()
    );
    read.shared(&key, |read| {
        read.optional(|read| {
            let found = judge(read, Candidates::gather(read, object, &names, hints), &names, hints);
            let outsider =
                rbac::grants(read, object).into_iter().find_map(|grant| match grant.grantee {
                    Grantee::User(name) => {
                        Some(format!("It may run outside the cluster: user {name} {}", grant.right))
                    }
                    Grantee::Account(_) => None,
                });
            match outsider.filter(|_| found.liveness.is_gone() || found.liveness.is_missing) {
                Some(doubt) => Finding::guess(found.liveness.may_run_elsewhere(doubt)),
                None => found,
            }
        })
    })
}

fn observe(
    read: &Reader,
    workload: &ObjectId,
    candidate: &Candidate,
    title: &str,
    hints: &Hints,
) -> Rc<Liveness> {
    let naming = match candidate.guessed_from.clone() {
        None => Naming::Fixed,
        Some(_) if hints.is_usual(&workload.name) => Naming::Usual,
        Some(from) => Naming::Guessed { from },
    };
    let lease = candidate.lease.as_ref().map(|lease| match lease.namespace == workload.namespace {
        true => lease.name.clone(),
        false => format!("{}/{}", lease.namespace, lease.name),
    });
    assess(
        read,
        &ControllerLocation {
            title,
            workload: workload.clone(),
            naming,
            pod_labels: &[],
            lease: lease.as_deref(),
        },
    )
}

fn judge(read: &Reader, candidates: Candidates, names: &Names, hints: &Hints) -> Finding {
    let Candidates { fitting, siblings, has_outsiders, sees_the_cluster, package } = candidates;
    let title = hints.title.or(names.manager()).unwrap_or(NAMELESS);
    let incomplete = read.is_incomplete() || read.is_dump() || fitting.len() > MAX_CANDIDATES;
    let assessed: Vec<_> = fitting
        .iter()
        .take(MAX_CANDIDATES)
        .map(|(id, it)| (it, observe(read, id, it, title, hints)))
        .collect();
    // What is left of an old install says nothing while a likely one is there.
    let rank = |(candidate, liveness): &&(&Candidate, Rc<Liveness>)| {
        let is_likely = candidate.weight >= STRONG;
        let is_an_operator = liveness.workload.as_ref().is_some_and(|it| {
            ["operator", "controller", "manager"].iter().any(|word| it.name.contains(word))
        });
        // Among siblings that nothing tells apart, the one that is down is the suspect.
        let is_suspect = candidate.shares_its_rights && liveness.exists() && liveness.is_down();
        (
            is_likely && !liveness.is_gone(),
            candidate.is_usual,
            candidate.weight,
            is_suspect,
            is_an_operator && !liveness.is_gone(),
            Reverse(liveness.state),
            liveness.last_alive,
        )
    };
    let sibling = siblings
        .first()
        .map(|id| format!("{id} has rights to the type too, but is not named like it"));
    let Some((candidate, best)) = assessed.iter().max_by_key(rank) else {
        let fact = match package {
            Some(package) => {
                format!("Its CRD belongs to {package}, and no workload of that was seen")
            }
            None => names.nothing_found(incomplete),
        };
        if read.is_dump() && !sees_the_cluster {
            for kind in [&kinds::DEPLOYMENT, &kinds::STATEFUL_SET, &kinds::POD, &kinds::LEASE] {
                read.record_gap(Gap::not_in_dump("its controller").of_type(kind));
            }
        }
        let unseen = Liveness::not_known(title, [fact].into_iter().chain(sibling).collect());
        let name = unseen_name(read, |it| {
            hints.is_usual(&it.name) || hints.workloads.is_empty() && names.fit_whole(it)
        });
        return Finding::guess(Liveness {
            is_missing: sees_the_cluster,
            name,
            is_complete: true,
            ..unseen
        });
    };
    let unrivalled =
        !incomplete && !has_outsiders && assessed.iter().all(|(_, other)| other.is_gone());
    let confidence = match candidate.weight {
        ..STRONG => Confidence::Guess,
        _ if best.is_gone() && incomplete => Confidence::Guess,
        _ if candidate.conclusive && (unrivalled || !best.is_gone()) => Confidence::Certain,
        _ => Confidence::Likely,
    };
    let mut liveness = Liveness::clone(best);
    let place = match (&liveness.workload, &candidate.guessed_from) {
        (None, Some(trace)) => format!("in namespace {}", trace.namespace),
        _ => liveness.origin().to_string(),
    };
    let verb = if liveness.exists() { "is" } else { "was" };
    liveness.signals =
        Some(format!("{title} {verb} {place}, since {}", candidate.signals.join("; ")));
    liveness.confidence = Some(confidence);
    if let Some(trace) = &candidate.guessed_from {
        let fits = |it: &crate::model::WorkloadName| {
            it.namespace == trace.namespace && (hints.is_usual(&it.name) || names.fit(it))
        };
        liveness.name = unseen_name(read, fits).or(liveness.name);
    }
    // Vouching that a workload is gone does not make it this finalizer's controller.
    let is_owner =
        confidence > Confidence::Guess && (hints.title.is_some() || !names.is_third_party);
    liveness.name =
        liveness.name.filter(|it| is_owner || hints.is_usual(&it.name) || names.fit(it));
    if let Some(workload) = liveness.workload.as_ref().filter(|_| hints.title.is_none()) {
        liveness.title =
            if confidence > Confidence::Guess { &workload.name } else { NAMELESS }.to_owned();
    }
    // It may have moved, and left a trace in each place.
    liveness.last_alive = assessed.iter().filter_map(|(_, other)| other.last_alive).max();
    let equals = assessed.iter().filter(|(other, it)| {
        other.weight == candidate.weight && it.is_running() && !Rc::ptr_eq(it, best)
    });
    for (_, other) in equals.filter(|_| confidence == Confidence::Guess) {
        liveness.evidence.push(format!("{} fits as well, and is running", other.origin()));
        liveness.has_running_rival = true;
        // The log of whichever is the right one will name the object.
        liveness.pods.extend(other.pods.iter().filter(|_| best.is_running()).cloned());
    }
    if let Some(doubt) = sibling.filter(|_| liveness.is_gone()) {
        return Finding::guess(Liveness { is_missing: true, ..liveness.may_run_elsewhere(doubt) });
    }
    if confidence == Confidence::Guess && liveness.is_gone() {
        liveness.state = State::NotKnown;
    }
    liveness.is_missing |=
        sees_the_cluster && candidate.guessed_from.is_some() && !liveness.exists();
    Finding { liveness, confidence }
}
