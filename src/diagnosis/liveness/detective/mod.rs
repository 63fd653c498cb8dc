//! Works out which controller owns a finalizer, from the traces that controllers leave.

mod names;
mod rbac;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Liveness, Site, State, Workload, assess, lease, pods};
use crate::cluster::{Filter, ListQuery, Obj, Object, ObjectId, Reader, kinds};
use crate::diagnosis::Outlook;
use crate::text;
use names::Names;

/// A clue of this weight would make a likely match by itself.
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

pub struct Finding {
    pub liveness: Liveness,
    pub confidence: Confidence,
}

impl Finding {
    /// A guess makes nothing hopeless.
    pub fn outlook(&self) -> Outlook {
        if self.confidence == Confidence::Guess { Outlook::Open } else { self.liveness.outlook() }
    }
}

#[derive(Default)]
struct Suspect {
    weight: u32,
    clues: Vec<String>,
    lease: Option<String>,
    /// A clue that only this controller could have left: its own Lease, or rights for an account that is gone.
    unmistakable: bool,
}

#[derive(Default)]
struct Suspects(BTreeMap<ObjectId, Suspect>);

impl Suspects {
    fn add(&mut self, workload: ObjectId, weight: u32, clue: String) -> &mut Suspect {
        let suspect = self.0.entry(workload).or_default();
        if !suspect.clues.contains(&clue) {
            suspect.weight += weight;
            suspect.clues.push(clue);
        }
        suspect
    }
}

pub fn investigate(read: &Reader, object: &Object, finalizer: &str, hints: &Hints) -> Rc<Finding> {
    let manager = object.manager_of(finalizer);
    let key = format!(
        "owner of {finalizer} by {manager:?} with {:?} on {:?} in {}",
        hints.leases,
        object.id.kind,
        object.namespace()
    );
    read.shared(&key, |read| {
        let names = Names::new(object, finalizer, manager);
        let (suspects, blind) = read.apart(|| gather(read, object, &names, hints));
        judge(read, suspects, &names, hints, blind || read.is_dump())
    })
}

/// Across the cluster, or in the object's own namespace where that is all that the user may see.
fn visible(read: &Reader, query: ListQuery, namespace: &str) -> Vec<Obj> {
    let nearby = || {
        read.settled().and_then(|()| {
            read.seen(&ListQuery { namespace: namespace.to_owned(), ..query.clone() }, |_| true)
        })
    };
    read.seen(&query, |_| true).or_else(|_| nearby()).unwrap_or_default()
}

fn gather(read: &Reader, object: &Object, names: &Names, hints: &Hints) -> Suspects {
    let mut suspects = Suspects::default();
    let workloads = kinds::WORKLOADS
        .map(|kind| visible(read, kind.everywhere().metadata(), object.namespace()))
        .concat();
    let not_nodes = kinds::LEASE
        .everywhere()
        .filtered(Filter::FieldIsNot("metadata.namespace", "kube-node-lease"));
    let leases = visible(read, not_nodes, object.namespace());
    for workload in &workloads {
        if hints.workloads.iter().any(|pattern| text::matches(pattern, workload.name())) {
            suspects.add(workload.id.clone(), STRONG + 1, "it has the usual name".to_owned());
        }
        for (weight, clue) in names.clues_in_workload(workload) {
            suspects.add(workload.id.clone(), weight, clue);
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
        if suspects.0.get(&holder).is_none_or(|suspect| suspect.lease.is_none()) {
            let suspect = suspects.add(holder, weight, format!("it took {}", lease.id));
            suspect.lease = Some(lease.name().to_owned());
            suspect.unmistakable |= is_usual;
        }
    }
    for grant in rbac::grants(read, object) {
        let (account, clue) = (&grant.account, format!("{} {}", grant.account, grant.right));
        let Ok(mut users) = Workload::all_in(read, &account.namespace) else { continue };
        users.retain(|(_, workload)| workload.service_account == account.name);
        for (user, _) in &users {
            suspects.add(user.id.clone(), grant.weight, clue.clone());
        }
        if users.is_empty() && grant.weight > 1 && rbac::is_unused(read, account) {
            // An account that still exists may be used from outside the cluster.
            let is_deleted = matches!(read.get(account), Ok(None));
            let known = suspects.0.keys().find(|id| {
                id.namespace == account.namespace && !workloads.iter().any(|it| it.id == **id)
            });
            let id = known
                .cloned()
                .unwrap_or_else(|| kinds::DEPLOYMENT.id(&account.namespace, &account.name));
            let state = if is_deleted { "no longer exists" } else { "nothing uses it" };
            let suspect = suspects.add(id, grant.weight, format!("{clue}, and {state}"));
            suspect.unmistakable |= is_deleted && grant.weight >= STRONG;
        }
    }
    suspects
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
    suspects: Suspects,
    names: &Names,
    hints: &Hints,
    incomplete: bool,
) -> Finding {
    const MOST_SUSPECTS: usize = 6;
    let title = hints.title.unwrap_or("its controller");
    let mut suspects: Vec<_> = suspects.0.into_iter().collect();
    suspects.sort_by_key(|(_, suspect)| Reverse(suspect.weight));
    let incomplete = incomplete || suspects.len() > MOST_SUSPECTS;
    let assessed: Vec<_> = (suspects.into_iter().take(MOST_SUSPECTS))
        .map(|(workload, suspect)| {
            let liveness = assess(
                read,
                &Site { title, workload, pod_labels: &[], lease: suspect.lease.as_deref() },
            );
            (suspect, liveness)
        })
        .collect();
    // What is left of an old install says nothing while a likely one is there.
    let rank = |(suspect, liveness): &&(Suspect, Rc<Liveness>)| {
        (suspect.weight >= STRONG && !liveness.is_gone(), suspect.weight, Reverse(liveness.state))
    };
    let Some((suspect, liveness)) = assessed.iter().max_by_key(rank) else {
        let liveness = Liveness::not_known(title, vec![names.nothing_found(incomplete)]);
        return Finding { liveness, confidence: Confidence::Guess };
    };
    let unrivalled = !incomplete && assessed.iter().all(|(_, other)| other.is_gone());
    let (confidence, opening) = match suspect.weight {
        ..STRONG => (Confidence::Guess, "A guess"),
        _ if liveness.is_gone() && incomplete => (Confidence::Guess, "A guess"),
        _ if suspect.unmistakable && (unrivalled || !liveness.is_gone()) => {
            (Confidence::Certain, "Certain")
        }
        _ => (Confidence::Likely, "Likely"),
    };
    let mut liveness = Liveness::clone(liveness);
    liveness.evidence.insert(
        0,
        format!("{opening}: {title} is {}, since {}", liveness.origin(), suspect.clues.join("; ")),
    );
    if confidence == Confidence::Guess && liveness.is_gone() {
        liveness.state = State::NotKnown;
    }
    Finding { liveness, confidence }
}
