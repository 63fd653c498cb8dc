//! Every workload that could be the controller, with the signs that point to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::names::{Names, STRONG};
use super::package;
use super::rbac::{self, Grantee};
use crate::model::{Filter, Kind, ListQuery, Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::support::liveness::{Workload, lease, pods};
use crate::text;

/// What a catalog knows of the controller.
#[derive(Debug, Default)]
pub struct Hints<'a> {
    pub title: Option<&'a str>,
    /// Patterns, as are the Leases.
    pub workloads: &'a [String],
    pub leases: &'a [String],
    /// Each namespace has its own copy.
    pub is_local: bool,
    /// It is installed by whatever owns the object's CRD.
    pub comes_with_crd: bool,
}

impl Hints<'_> {
    pub(super) fn is_usual(&self, workload: &str) -> bool {
        self.workloads.iter().any(|pattern| text::matches(pattern, workload))
    }
}

#[derive(Default)]
pub struct Candidate {
    pub weight: u32,
    pub signals: Vec<String>,
    pub lease: Option<ObjectId>,
    /// A signal that only this controller could have left: its own Lease, or its own account's rights.
    pub conclusive: bool,
    /// The catalog names it, or its Lease.
    pub is_usual: bool,
    /// Something other than its rights points to it.
    is_identified: bool,
    has_rights: bool,
    /// It is not identified, and another account has the same rights.
    pub shares_its_rights: bool,
    /// The Lease or account that it is named after, where no such workload was seen.
    pub guessed_from: Option<ObjectId>,
}

pub struct Candidates {
    /// The weightiest first.
    pub fitting: Vec<(ObjectId, Candidate)>,
    /// Workloads that have its rights, and are by every other sign another controller.
    pub siblings: Vec<ObjectId>,
    /// Some workload was set aside on its name alone, which is too little for a write to rest on.
    pub has_outsiders: bool,
    /// Workloads were seen beyond the object's own namespace, so not finding one says something.
    pub sees_the_cluster: bool,
    /// What owns the CRD, where that decides.
    pub package: Option<ObjectId>,
}

#[derive(Default)]
struct Search {
    found: BTreeMap<ObjectId, Candidate>,
    workloads: Vec<Obj>,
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

impl Candidates {
    pub fn gather(read: &Reader, object: &Object, names: &Names, hints: &Hints) -> Self {
        let workloads = kinds::WORKLOADS
            .map(|kind| visible(read, kind.everywhere().metadata(), object.namespace()))
            .concat();
        let sees_the_cluster = match read.is_dump() {
            true => {
                workloads.iter().any(|it| it.namespace() != object.namespace())
                    && !lacks_other_traces(read)
            }
            false => !read.is_incomplete(),
        };
        let mut search = Search { workloads, ..Search::default() };
        let packages = if hints.comes_with_crd { package::of(read, object) } else { Vec::new() };
        if let Some(package) = packages.first() {
            search.by_package(&packages);
            let fitting = search.found.into_iter().collect();
            return Self {
                fitting,
                siblings: Vec::new(),
                has_outsiders: false,
                sees_the_cluster,
                package: Some(package.clone()),
            };
        }
        search.by_lease(read, object, names, hints);
        let accounts = search.by_rights(read, object, hints);
        search.by_name(object, names, hints);

        let is_shared = accounts.len() > 1;
        let is_known_by_name = !hints.workloads.is_empty();
        // An account of the usual name among them shows that the others are someone else's.
        let has_own_account = is_shared && accounts.iter().any(|it| hints.is_usual(&it.name));
        let (mut fitting, mut siblings, mut has_outsiders) = (Vec::new(), Vec::new(), false);
        for (id, mut candidate) in search.found {
            if !candidate.is_identified
                && is_known_by_name
                && (is_shared || names.manager().is_some())
            {
                let is_a_doubt = candidate.guessed_from.is_none() && !has_own_account;
                has_outsiders |= is_a_doubt || candidate.lease.is_some() && !has_own_account;
                siblings.extend((is_a_doubt && candidate.has_rights).then_some(id));
                continue;
            }
            candidate.shares_its_rights = !candidate.is_identified && is_shared;
            fitting.push((id, candidate));
        }
        fitting.sort_by_key(|(id, it)| {
            Reverse((it.is_identified, it.weight, id.namespace == object.namespace()))
        });
        // Of those that share their rights, one is likely only if more points to it than to the rest.
        let weights =
            fitting.iter().filter(|(_, it)| it.shares_its_rights).map(|(_, it)| it.weight);
        let has_identified = fitting.iter().any(|(_, it)| it.is_identified);
        let bar = if has_identified { u32::MAX } else { weights.clone().nth(1).unwrap_or(0) };
        for (_, candidate) in
            fitting.iter_mut().filter(|(_, it)| it.shares_its_rights && it.weight <= bar)
        {
            candidate.weight = candidate.weight.min(STRONG - 1);
        }
        Self { fitting, siblings, has_outsiders, sees_the_cluster, package: None }
    }
}

impl Search {
    fn add(&mut self, workload: ObjectId, weight: u32, signal: String) -> &mut Candidate {
        let candidate = self.found.entry(workload).or_default();
        if !candidate.signals.contains(&signal) {
            candidate.weight += weight;
            candidate.signals.push(signal);
        }
        candidate
    }

    fn was_seen(&self, id: &ObjectId) -> bool {
        self.workloads.iter().any(|workload| workload.id == *id)
    }

    fn by_package(&mut self, packages: &[ObjectId]) {
        for workload in self.workloads.clone() {
            let owners = workload.meta.owner_references.iter().map(|owner| owner.name.as_str());
            let names: Vec<_> = owners.chain([workload.name()]).collect();
            if let Some(package) = packages.iter().find(|it| names.contains(&it.name.as_str())) {
                self.add(
                    workload.id.clone(),
                    STRONG + 1,
                    format!("it and the CRD both belong to {package}"),
                );
            }
        }
    }

    fn by_name(&mut self, object: &Object, names: &Names, hints: &Hints) {
        for workload in self.workloads.clone() {
            let has_rights = self.found.get(&workload.id).is_some_and(|it| it.has_rights);
            if hints.is_local && workload.namespace() != object.namespace() && !has_rights {
                continue;
            }
            if hints.is_usual(workload.name())
                || workload.label("app.kubernetes.io/name").is_some_and(|it| hints.is_usual(it))
            {
                let candidate =
                    self.add(workload.id.clone(), STRONG + 1, "it has the usual name".to_owned());
                (candidate.is_usual, candidate.is_identified) = (true, true);
            }
            for (weight, signal) in names.signals_in_workload(&workload) {
                self.add(workload.id.clone(), weight, signal).is_identified |= weight >= STRONG;
            }
        }
    }

    fn by_lease(&mut self, read: &Reader, object: &Object, names: &Names, hints: &Hints) {
        let not_nodes = kinds::LEASE
            .everywhere()
            .filtered(Filter::FieldIsNot("metadata.namespace", "kube-node-lease"));
        let leases = visible(read, not_nodes, object.namespace());
        let telling = leases.iter().filter_map(|lease| {
            let is_usual = hints.leases.iter().any(|pattern| text::matches(pattern, lease.name()));
            let weight = is_usual.then_some(STRONG + 1).or_else(|| names.weight_of_lease(lease))?;
            Some((weight, is_usual, self.holder_of(read, lease), lease))
        });
        let mut telling: Vec<_> = telling.collect();
        telling.sort_by_key(|(weight, _, holder, lease)| {
            Reverse((*weight, holder.namespace == lease.namespace()))
        });
        for (weight, is_usual, holder, lease) in telling {
            // Only its best Lease counts: every hosted control plane leaves a copy of the same one.
            if self.found.get(&holder).is_none_or(|candidate| candidate.lease.is_none()) {
                let guessed_from = (!self.was_seen(&holder)).then(|| lease.id.clone());
                let candidate = self.add(holder, weight, format!("it took {}", lease.id));
                (candidate.lease, candidate.guessed_from) = (Some(lease.id.clone()), guessed_from);
                (candidate.conclusive, candidate.is_usual) = (is_usual, is_usual);
                candidate.is_identified = weight >= STRONG;
            }
        }
    }

    /// A Lease may be kept in another namespace than its holder.
    fn holder_of(&self, read: &Reader, lease: &Object) -> ObjectId {
        let pod = lease::holding_pod(read, lease).unwrap_or_else(|| lease.name().to_owned());
        let holders =
            self.workloads.iter().filter(|workload| pods::is_named_after(&pod, workload.name()));
        match holders.max_by_key(|it| (it.namespace() == lease.namespace(), it.name().len())) {
            Some(holder) => holder.id.clone(),
            None => kinds::DEPLOYMENT.id(lease.namespace(), pods::workload_of(&pod)),
        }
    }

    /// Returns the accounts that have the fullest rights.
    fn by_rights(&mut self, read: &Reader, object: &Object, hints: &Hints) -> BTreeSet<ObjectId> {
        let grants = rbac::grants(read, object);
        let grants: Vec<_> = grants
            .iter()
            .filter_map(|grant| match &grant.grantee {
                Grantee::Account(account) => Some((account, grant)),
                Grantee::User(_) => None,
            })
            .collect();
        let fullest = grants.iter().map(|(_, grant)| grant.weight).max();
        let accounts: BTreeSet<_> = grants
            .iter()
            .filter(|(_, it)| Some(it.weight) == fullest)
            .map(|(it, _)| (*it).clone())
            .collect();
        for (account, grant) in grants {
            let signal = format!("{account} {}", grant.right);
            if self.workloads.iter().all(|it| it.namespace() != account.namespace) {
                let named = kinds::DEPLOYMENT.id(&account.namespace, &account.name);
                read.prefetch(|read| (read.get(account), pods::last_trace(read, &named)));
            }
            let Ok(mut users) = Workload::all_in(read, &account.namespace) else { continue };
            users.retain(|(_, workload)| workload.service_account == account.name);
            for (user, _) in &users {
                self.add(user.id.clone(), grant.weight, signal.clone()).has_rights = true;
            }
            if !users.is_empty() {
                continue;
            }
            let id = self.unseen_user_of(account, accounts.len() > 1);
            if rbac::is_unused(read, account) {
                // An account that still exists may be used from outside the cluster.
                let is_deleted = matches!(read.get(account), Ok(None));
                let state = if is_deleted { "no longer exists" } else { "nothing uses it" };
                let candidate = self.add(id, grant.weight, format!("{signal}, and {state}"));
                // Anyone's account may have had such rights, so it must also have the controller's name.
                let is_usual = hints.is_usual(&account.name);
                candidate.conclusive |= is_deleted && grant.weight >= STRONG && is_usual;
                candidate.is_identified |= is_usual;
                candidate.guessed_from.get_or_insert(account.clone());
            }
        }
        accounts
    }

    /// The workload that would use the account. A Lease may have told of it, in the wrong namespace.
    fn unseen_user_of(&mut self, account: &ObjectId, is_shared: bool) -> ObjectId {
        let named = kinds::DEPLOYMENT.id(&account.namespace, &account.name);
        let unseen = || {
            self.found.iter().filter(|(_, it)| it.guessed_from.is_some()).map(|(id, _)| id.clone())
        };
        let beside = unseen().find(|id| {
            id.namespace == account.namespace && (id.name == account.name || !is_shared)
        });
        let elsewhere =
            unseen().find(|id| id.name == account.name && id.namespace == "kube-system");
        if let (None, Some(moved)) =
            (&beside, elsewhere.filter(|_| beside.is_none()).and_then(|id| self.found.remove(&id)))
        {
            self.found.insert(named.clone(), moved);
        }
        beside.unwrap_or(named)
    }
}

/// Deployments alone, as in `kubectl cluster-info dump`, cannot show that a controller is missing.
fn lacks_other_traces(read: &Reader) -> bool {
    let lacks = |kind: &Kind| read.types().get(kind).is_none_or(|it| it.versions.is_empty());
    [&kinds::NAMESPACE, &kinds::STATEFUL_SET, &kinds::LEASE].into_iter().all(lacks)
}
