//! Works out which controller owns a finalizer, from the traces that controllers leave.

mod names;
mod rbac;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{ControllerLocation, Liveness, Naming, State, Workload, assess, lease, pods};
use crate::diagnosis::Outlook;
use crate::model::{Filter, ListQuery, Obj, Object, ObjectId, kinds};
use crate::read::{Optional, Reader};
use crate::text;
use names::Names;
pub use names::resemble;
use rbac::Grantee;

/// A signal of this weight would make a likely match by itself.
const STRONG: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Guess,
    Likely,
    /// Enough for a write to rest on.
    Certain,
}

/// What a catalog knows of the controller. All are patterns.
#[derive(Default)]
pub struct Hints<'a> {
    pub title: Option<&'a str>,
    pub workloads: &'a [String],
    pub leases: &'a [String],
}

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
    /// A guess makes nothing permanent.
    pub fn outlook(&self) -> Outlook {
        if self.confidence == Confidence::Guess {
            Outlook::Undetermined
        } else {
            self.liveness.outlook()
        }
    }
}

#[derive(Default)]
struct Candidate {
    weight: u32,
    signals: Vec<String>,
    lease: Option<String>,
    /// A signal that only this controller could have left: its own Lease, or its own account's rights.
    conclusive: bool,
    /// The Lease or account that it is named after, where no such workload was seen.
    guessed_from: Option<ObjectId>,
}

#[derive(Default)]
struct Candidates(BTreeMap<ObjectId, Candidate>);

impl Hints<'_> {
    fn is_usual(&self, workload: &str) -> bool {
        self.workloads.iter().any(|pattern| text::matches(pattern, workload))
    }
}

impl Candidates {
    fn add(&mut self, workload: ObjectId, weight: u32, signal: String) -> &mut Candidate {
        let candidate = self.0.entry(workload).or_default();
        if !candidate.signals.contains(&signal) {
            candidate.weight += weight;
            candidate.signals.push(signal);
        }
        candidate
    }
}

pub fn find(read: &Reader, object: &Object, finalizer: &str, hints: &Hints) -> Rc<Finding> {
    let manager = object.manager_of(finalizer);
    let key = format!(
        "owner of {finalizer} by {manager:?} with {:?} on {:?} in {}",
        (hints.leases, hints.workloads),
        object.id.kind,
        object.namespace()
    );
    read.shared(&key, |read| {
        let names = Names::new(object, finalizer, manager);
        read.optional(|read| {
            let candidates = gather(read, object, &names, hints);
            let found =
                judge(read, candidates, &names, hints, read.is_incomplete() || read.is_dump());
            let outsider =
                rbac::grants(read, object).into_iter().find_map(|grant| match grant.grantee {
                    Grantee::User(name) => {
                        Some(format!("It may run outside the cluster: user {name} {}", grant.right))
                    }
                    Grantee::Account(_) => None,
                });
            match outsider.filter(|_| found.liveness.is_gone()) {
                Some(doubt) => Finding {
                    liveness: found.liveness.doubted(doubt),
                    confidence: Confidence::Guess,
                },
                None => found,
            }
        })
    })
}

/// Across the cluster, or in the object's own namespace where that is all that the user may see.
fn visible(read: &Reader, query: ListQuery, namespace: &str) -> Vec<Obj> {
    let nearby = || {
        read.settled().and_then(|()| {
            read.list(&ListQuery { namespace: namespace.to_owned(), ..query.clone() }, |_| true)
        })
    };
    read.list(&query, |_| true).or_else(|_| nearby()).unwrap_or_default()
}

fn gather(read: &Reader, object: &Object, names: &Names, hints: &Hints) -> Candidates {
    let mut candidates = Candidates::default();
    let workloads = kinds::WORKLOADS
        .map(|kind| visible(read, kind.everywhere().metadata(), object.namespace()))
        .concat();
    let not_nodes = kinds::LEASE
        .everywhere()
        .filtered(Filter::FieldIsNot("metadata.namespace", "kube-node-lease"));
    let leases = visible(read, not_nodes, object.namespace());
    for workload in &workloads {
        if hints.is_usual(workload.name()) {
            candidates.add(workload.id.clone(), STRONG + 1, "it has the usual name".to_owned());
        }
        for (weight, signal) in names.signals_in_workload(workload) {
            candidates.add(workload.id.clone(), weight, signal);
        }
    }
    let mut telling: Vec<_> = (leases.iter())
        .filter_map(|lease| {
            let is_usual = hints.leases.iter().any(|pattern| text::matches(pattern, lease.name()));
            let weight = is_usual.then_some(STRONG + 1).or_else(|| names.weight_of_lease(lease))?;
            Some((weight, is_usual, holder_of(read, lease, &workloads), lease))
        })
        .collect();
    telling.sort_by_key(|(weight, _, holder, lease)| {
        Reverse((*weight, holder.namespace == lease.namespace()))
    });
    for (weight, is_usual, holder, lease) in telling {
        // Only its best Lease counts: every hosted control plane leaves a copy of the same one.
        if candidates.0.get(&holder).is_none_or(|candidate| candidate.lease.is_none()) {
            let candidate = candidates.add(holder, weight, format!("it took {}", lease.id));
            candidate.lease = Some(lease.name().to_owned());
            candidate.guessed_from = Some(lease.id.clone());
            candidate.conclusive |= is_usual;
        }
    }
    for grant in rbac::grants(read, object) {
        let Grantee::Account(account) = &grant.grantee else { continue };
        let signal = format!("{account} {}", grant.right);
        let Ok(mut users) = Workload::all_in(read, &account.namespace) else { continue };
        users.retain(|(_, workload)| workload.service_account == account.name);
        for (user, _) in &users {
            candidates.add(user.id.clone(), grant.weight, signal.clone());
        }
        if users.is_empty() && grant.weight > 1 && rbac::is_unused(read, account) {
            // An account that still exists may be used from outside the cluster.
            let is_deleted = matches!(read.get(account), Ok(None));
            let known = candidates.0.keys().find(|id| {
                id.namespace == account.namespace && !workloads.iter().any(|it| it.id == **id)
            });
            let id = known
                .cloned()
                .unwrap_or_else(|| kinds::DEPLOYMENT.id(&account.namespace, &account.name));
            let state = if is_deleted { "no longer exists" } else { "nothing uses it" };
            let candidate = candidates.add(id, grant.weight, format!("{signal}, and {state}"));
            // Anyone's account may have had such rights, so it must also have the controller's name.
            candidate.conclusive |=
                is_deleted && grant.weight >= STRONG && hints.is_usual(&account.name);
            candidate.guessed_from.get_or_insert(account.clone());
        }
    }
    candidates
}

/// A Lease may be kept in another namespace than its holder.
fn holder_of(read: &Reader, lease: &Object, workloads: &[Obj]) -> ObjectId {
    let pod = lease::holding_pod(read, lease).unwrap_or_else(|| lease.name().to_owned());
    let holders = workloads.iter().filter(|workload| pods::is_named_after(&pod, workload.name()));
    match holders.max_by_key(|it| (it.namespace() == lease.namespace(), it.name().len())) {
        Some(holder) => holder.id.clone(),
        None => kinds::DEPLOYMENT.id(lease.namespace(), pods::workload_of(&pod)),
    }
}

fn judge(
    read: &Reader,
    candidates: Candidates,
    names: &Names,
    hints: &Hints,
    incomplete: bool,
) -> Finding {
    const MAX_CANDIDATES: usize = 6;
    let title = hints.title.unwrap_or("its controller");
    let mut candidates: Vec<_> = candidates.0.into_iter().collect();
    candidates.sort_by_key(|(_, candidate)| Reverse(candidate.weight));
    let incomplete = incomplete || candidates.len() > MAX_CANDIDATES;
    let assessed: Vec<_> = (candidates.into_iter().take(MAX_CANDIDATES))
        .map(|(workload, candidate)| {
            let naming = match candidate.guessed_from.clone() {
                None => Naming::Fixed,
                Some(_) if hints.is_usual(&workload.name) => Naming::Usual,
                Some(from) => Naming::Guessed { from },
            };
            let liveness = assess(
                read,
                &ControllerLocation {
                    title,
                    workload,
                    naming,
                    pod_labels: &[],
                    lease: candidate.lease.as_deref(),
                },
            );
            (candidate, liveness)
        })
        .collect();
    // What is left of an old install says nothing while a likely one is there.
    let rank = |(candidate, liveness): &&(Candidate, Rc<Liveness>)| {
        (
            candidate.weight >= STRONG && !liveness.is_gone(),
            candidate.weight,
            Reverse(liveness.state),
            liveness.last_alive,
        )
    };
    let Some((candidate, liveness)) = assessed.iter().max_by_key(rank) else {
        let liveness = Liveness::not_known(title, vec![names.nothing_found(incomplete)]);
        return Finding { liveness, confidence: Confidence::Guess };
    };
    let unrivalled = !incomplete && assessed.iter().all(|(_, other)| other.is_gone());
    let (confidence, opening) = match candidate.weight {
        ..STRONG => (Confidence::Guess, "A guess"),
        _ if liveness.is_gone() && incomplete => (Confidence::Guess, "A guess"),
        _ if candidate.conclusive && (unrivalled || !liveness.is_gone()) => {
            (Confidence::Certain, "Certain")
        }
        _ => (Confidence::Likely, "Likely"),
    };
    let mut liveness = Liveness::clone(liveness);
    let place = match (&liveness.workload, &candidate.guessed_from) {
        (None, Some(trace)) => format!("in namespace {}", trace.namespace),
        _ => liveness.origin().to_string(),
    };
    let verb = if liveness.is_gone() { "was" } else { "is" };
    let signals = candidate.signals.join("; ");
    liveness.evidence.insert(0, format!("{opening}: {title} {verb} {place}, since {signals}"));
    // It may have moved, and left a trace in each place.
    liveness.last_alive = assessed.iter().filter_map(|(_, other)| other.last_alive).max();
    if confidence == Confidence::Guess && liveness.is_gone() {
        liveness.state = State::NotKnown;
    }
    Finding { liveness, confidence }
}
