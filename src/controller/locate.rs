//! Lists the workloads that could be a controller: those with the right to update, and those that left a trace.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::Timestamp;

use super::lease::SHARED_NAMESPACE;
use super::names::Names;
use super::observe::{Observation, Sought};
use super::rights::{self, Grant, Right, Subject};
use super::spec::Breadth;
use super::{Place, Spec, Workload, lease, package, pods};
use crate::model::{Filter, Gap, Kind, ListQuery, Obj, Object, ObjectId, kinds};
use crate::read::Reader;

/// This label marks a hosted control plane, whose copies of a controller serve nothing else.
pub const HOSTED_NAMESPACE_LABEL: &str = "hypershift.openshift.io/hosted-control-plane";

const NAME_LABELS: [&str; 4] =
    ["app.kubernetes.io/name", "app", "app.kubernetes.io/part-of", "app.kubernetes.io/instance"];

/// Something ties a workload to the controller. A later sign says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// It runs where the controller used to.
    Neighbour,
    /// Its role is for this project's types alone.
    OnlyThisProject,
    LikeLease,
    Word,
    OwnLease,
    FieldManager,
    /// A rule gives this name, image or label, or the workload belongs to the package that owns the CRD.
    RulesName,
    /// It had the rule's name and the right, and its account has been deleted.
    RulesAccount,
    RulesLease,
    RulesPlace,
}

pub struct Candidate {
    pub right: Right,
    /// Each has a clause that reads well after "since".
    pub signs: BTreeMap<Sign, String>,
    pub account: Option<Subject>,
    pub seen: Rc<Observation>,
}

#[derive(Default)]
pub struct Search {
    pub candidates: Vec<Candidate>,
    /// These users and groups have the right, as a controller outside the cluster would.
    pub outsiders: Vec<Subject>,
    /// These have a name that fits, and may update the type in other namespaces alone.
    pub serving_others: Vec<ObjectId>,
    /// These have a name that fits, and lack the right.
    pub namesakes: Vec<ObjectId>,
    /// The rule tells its workload from others, so any other workload is a guess at best.
    pub is_named: bool,
    /// Workloads were seen beyond the object's own namespace, so not finding one says something.
    pub sees_the_cluster: bool,
    /// An install that is under way makes its namespace, its accounts, its rights and its other workloads first. This is the newest of those.
    pub last_made: Option<Timestamp>,
    pub package: Option<ObjectId>,
    pub plural: String,
}

/// This is a candidate that has not been looked at yet.
struct Lead {
    right: Right,
    signs: BTreeMap<Sign, String>,
    account: Option<Subject>,
    trace: Option<ObjectId>,
    leases: Vec<ObjectId>,
}

struct Locator<'a> {
    read: &'a Reader<'a>,
    spec: &'a Spec<'a>,
    object: &'a Object,
    names: &'a Names,
    /// This has the metadata of every usual workload that can be seen.
    workloads: Vec<Obj>,
    packages: Vec<ObjectId>,
    grants: Option<Vec<Grant>>,
    leads: BTreeMap<ObjectId, Lead>,
    search: Search,
}

impl Search {
    pub fn run(
        read: &Reader,
        spec: &Spec,
        object: &Object,
        names: &Names,
        breadth: Breadth,
    ) -> Self {
        let (workloads, packages, grants, leads, search) = Default::default();
        let mut locator =
            Locator { read, spec, object, names, workloads, packages, grants, leads, search };
        if breadth != Breadth::ItsPlace {
            locator.survey();
            locator.by_rights(breadth);
            locator.by_name();
            locator.by_lease();
        }
        locator.by_place();
        locator.finish(breadth)
    }
}

impl Locator<'_> {
    /// Lists across the cluster, or in the object's own namespace where that is all that the user may see.
    fn visible(&self, query: ListQuery) -> Vec<Obj> {
        let nearby = ListQuery { namespace: self.object.namespace().to_owned(), ..query.clone() };
        let nearby = |_| self.read.settled().and_then(|()| self.read.list(&nearby, |_| true));
        self.read.if_saved(|read| read.list(&query, |_| true)).or_else(nearby).unwrap_or_default()
    }

    fn survey(&mut self) {
        let (read, object) = (self.read, self.object);
        self.workloads =
            kinds::WORKLOADS.map(|kind| self.visible(kind.everywhere().metadata())).concat();
        if let Some(resource) = read.types().get(&object.id.kind) {
            self.grants = rights::grants(read, resource, object.namespace());
            self.search.plural.clone_from(&resource.plural);
        }
        if self.spec.place == Place::WithItsCrd {
            self.packages = package::of(read, object);
        }
        // Deployments alone, as in `kubectl cluster-info dump`, cannot show that a controller is missing.
        let has =
            |kind: &Kind| read.types().get(kind).is_some_and(|served| !served.versions.is_empty());
        self.search.sees_the_cluster = read.has_server()
            || self.workloads.iter().any(|workload| workload.namespace() != object.namespace())
                && [&kinds::NAMESPACE, &kinds::STATEFUL_SET, &kinds::LEASE].into_iter().any(has);
    }

    fn lead(&mut self, id: &ObjectId) -> &mut Lead {
        let right = if self.grants.is_some() { Right::None } else { Right::Unknown };
        let (signs, account, trace, leases) = Default::default();
        self.leads.entry(id.clone()).or_insert(Lead { right, signs, account, trace, leases })
    }

    /// `more` are further names of the workload, such as its images.
    fn signs_of(&self, workload: &Object, more: &[&str]) -> BTreeMap<Sign, String> {
        let labels = Vec::from_iter(NAME_LABELS.iter().filter_map(|key| workload.label(key)));
        let programs = more.iter().filter_map(|image| image.rsplit('/').next());
        let mut own = programs.chain(workload.label(NAME_LABELS[0])).chain([workload.name()]);
        // Any project may have a Deployment that is called just `operator`.
        let is_distinct = |name: &str| self.spec.namespace().is_none() || name.contains('-');
        let is_usual = own.any(|name| self.spec.names(name) && is_distinct(name))
            || self.spec.labels.iter().any(|(key, value)| workload.label(key) == Some(value));
        let owners = Vec::from_iter(
            workload
                .meta
                .owner_references
                .iter()
                .map(|owner| &*owner.name)
                .chain([workload.name()]),
        );
        let package = self.packages.iter().find(|package| owners.contains(&&*package.name));
        let mut signs = self.signs_in(&[&labels, more, &[workload.name()]].concat());
        signs.extend(is_usual.then(|| (Sign::RulesName, "it has the usual name".to_owned())));
        signs.extend(
            package.map(|package| {
                (Sign::RulesName, format!("it and the CRD both belong to {package}"))
            }),
        );
        signs
    }

    fn signs_in(&self, names: &[&str]) -> BTreeMap<Sign, String> {
        let words =
            Vec::from_iter(self.names.words_in(names).iter().map(|word| format!("{word:?}")));
        let by_word = (!words.is_empty())
            .then(|| (Sign::Word, format!("its name or labels have {}", words.join(" and "))));
        let by_manager = self.names.manager_in(names).map(|manager| {
            (Sign::FieldManager, format!("it is named like field manager {manager}"))
        });
        by_word.into_iter().chain(by_manager).collect()
    }

    fn by_rights(&mut self, breadth: Breadth) {
        let is_tied = |workload: &&Obj| !self.signs_of(workload, &[]).is_empty();
        let tied = BTreeSet::from_iter(
            self.workloads.iter().filter(is_tied).map(|workload| workload.namespace().to_owned()),
        );
        for grant in self.grants.clone().unwrap_or_default() {
            match &grant.subject {
                Subject::Accounts { namespace, name } => {
                    if grant.right > Right::Broad
                        || breadth == Breadth::Everything
                        || tied.contains(namespace)
                    {
                        self.by_account(
                            &grant,
                            &kinds::SERVICE_ACCOUNT.id(namespace, name),
                            breadth,
                        );
                    }
                }
                Subject::User(name) | Subject::Group(name) => {
                    let counts = grant.right > Right::Broad || !self.signs_in(&[name]).is_empty();
                    let is_new = !self.search.outsiders.contains(&grant.subject);
                    self.search.outsiders.extend(
                        (counts && is_new && !self.spec.excuses(name))
                            .then(|| grant.subject.clone()),
                    );
                }
            }
        }
    }

    /// Adds whatever uses the account, or the account itself as a trace if nothing does.
    fn by_account(&mut self, grant: &Grant, account: &ObjectId, breadth: Breadth) {
        let read = self.read;
        let uses_it =
            |user: &Workload| account.name.is_empty() || user.service_account == account.name;
        let rarer = |read: &Reader| Workload::rarer_in(read, &account.namespace);
        let rarer = (breadth == Breadth::Everything).then(|| read.if_saved(rarer)).transpose();
        let usual = read.if_saved(|read| Workload::all_in(read, &account.namespace));
        let (Ok(usual), Ok(rarer)) = (usual, rarer) else { return };
        let users =
            Vec::from_iter(usual.into_iter().chain(rarer.into_iter().flatten()).filter(uses_it));
        let mut found = Vec::from_iter(users.iter().map(|user| {
            let mut signs = self.signs_in(&[&user.service_account]);
            signs.extend(self.signs_of(&user.object, &user.programs()));
            (user.object.id.clone(), signs)
        }));
        let is_unused = users.is_empty() && !account.name.is_empty();
        if is_unused {
            let mut signs = self.signs_in(&[&account.name]);
            let is_usual = self.spec.names(&account.name);
            signs.extend(
                is_usual.then(|| (Sign::RulesName, "nothing uses that account".to_owned())),
            );
            let stored = (is_usual || grant.right > Right::Broad)
                .then(|| read.if_saved(|read| read.get(account).map(Some)).ok()?)
                .flatten();
            if let Some(Some(stored)) = &stored {
                self.search.last_made =
                    self.search.last_made.max(grant.made).max(stored.meta.creation_timestamp);
            }
            // An account that still exists may be in use outside the cluster, so it shows no more than its name does.
            if is_usual && matches!(stored, Some(None)) {
                signs.remove(&Sign::RulesName);
                signs.insert(Sign::RulesAccount, "that account no longer exists".to_owned());
            }
            found.push((kinds::DEPLOYMENT.id(&account.namespace, &account.name), signs));
        }
        for (id, mut signs) in found {
            let is_telling = grant.is_for_this_project && grant.right > Right::Broad;
            signs.extend(is_telling.then(|| (Sign::OnlyThisProject, String::new())));
            // A workload of the account's name may exist and use another account.
            if is_unused && self.workloads.iter().any(|workload| workload.id == id) {
                continue;
            }
            let lead = self.lead(&id);
            (lead.right, lead.account) = (lead.right.max(grant.right), Some(grant.subject.clone()));
            lead.trace = is_unused.then(|| account.clone());
            lead.signs.extend(signs);
        }
    }

    /// Adds the workloads whose names fit and that rights have not led to.
    fn by_name(&mut self) {
        let is_local = self.spec.place == Place::ObjectsNamespace;
        for workload in self.workloads.clone() {
            let signs = self.signs_of(&workload, &[]);
            let is_elsewhere = is_local && workload.namespace() != self.object.namespace();
            if !signs.is_empty() && !is_elsewhere && !self.leads.contains_key(&workload.id) {
                self.lead(&workload.id).signs = signs;
            }
        }
    }

    fn by_lease(&mut self) {
        let read = self.read;
        let not_nodes = Filter::FieldIsNot("metadata.namespace", "kube-node-lease");
        for lease in self.visible(kinds::LEASE.everywhere().filtered(not_nodes)) {
            let sign = match &lease {
                lease if self.spec.names_lease(lease.name()) => Sign::RulesLease,
                lease if self.names.own(lease) => Sign::OwnLease,
                lease if self.names.resemble(lease) => Sign::LikeLease,
                _ => continue,
            };
            if self.is_for_another_cluster(lease.namespace()) {
                continue;
            }
            let pod = lease::holding_pod(read, &lease).unwrap_or_else(|| lease.name().to_owned());
            let holder = self.holder_of(&lease, &pod);
            let id = holder.clone().unwrap_or_else(|| {
                kinds::DEPLOYMENT.id(lease.namespace(), pods::workload_of(&pod))
            });
            let lead = self.lead(&id);
            if holder.is_none() {
                lead.trace = Some(lease.id.clone());
            }
            lead.signs.insert(sign, format!("it took {}", lease.id));
            lead.leases.push(lease.id.clone());
        }
    }

    fn is_for_another_cluster(&self, namespace: &str) -> bool {
        let read = self.read;
        let found = || read.if_saved(|read| read.namespace(namespace)).unwrap_or_default();
        namespace != self.object.namespace()
            && matches!(self.spec.place, Place::Usually(_))
            && found().is_some_and(|found| found.label(HOSTED_NAMESPACE_LABEL) == Some("true"))
    }

    /// A Lease may be kept in another namespace than its holder. But an old one there is an earlier install's.
    fn holder_of(&self, lease: &Object, pod: &str) -> Option<ObjectId> {
        let is_beside = |id: &ObjectId| id.namespace == lease.namespace();
        let is_fresh = lease::status(self.read, lease).is_ok_and(|status| status.fresh);
        let may_be_apart = lease.namespace() == SHARED_NAMESPACE || is_fresh;
        let known = self.leads.keys().chain(self.workloads.iter().map(|workload| &workload.id));
        let holders =
            known.filter(|id| pods::belongs_to(pod, id) && (is_beside(id) || may_be_apart));
        let holders = BTreeSet::from_iter(holders);
        let has_the_pod = |id: &ObjectId| {
            let found = |read: &Reader| read.get(&kinds::POD.id(&id.namespace, pod));
            holders.len() > 1 && self.read.if_saved(found).is_ok_and(|found| found.is_some())
        };
        let named = holders.iter().copied().max_by_key(|id| {
            let lead = self.leads.get(id);
            let exists = lead.is_none_or(|lead| lead.trace.is_none());
            (exists, is_beside(id), has_the_pod(id), lead.map(|lead| lead.right), id.name.len())
        });
        // An account need not be named like its workload, but the one unused account beside a Lease is its holder's.
        let is_unused = |(id, lead): &(&ObjectId, &Lead)| {
            is_beside(id) && lead.trace.is_some() && lead.right > Right::Broad
        };
        let unused = Vec::from_iter(
            self.leads.iter().filter(is_unused).filter(|(id, _)| !self.spec.excuses(&id.name)),
        );
        // A holder's name need not show its workload. One with the rule's very name beside a lapsed Lease is what held it.
        let mut usual = self.workloads.iter().filter(|_| !is_fresh).map(|workload| &workload.id);
        let usual = usual.find(|id| is_beside(id) && self.spec.names_exactly(&id.name));
        let unused = unused.first().filter(|_| unused.len() == 1).map(|(id, _)| *id);
        named.or(usual).or(unused).cloned()
    }

    fn by_place(&mut self) {
        let (Some(namespace), Some(name)) = (self.spec.namespace(), self.spec.workloads.first())
        else {
            return;
        };
        let is_there = |id: &&ObjectId| id.namespace == namespace && id.name == *name;
        let id = self
            .leads
            .keys()
            .find(is_there)
            .cloned()
            .unwrap_or_else(|| kinds::DEPLOYMENT.id(namespace, name));
        let leases = self.spec.leases.iter().map(|lease| kinds::LEASE.id(namespace, lease));
        let leases = Vec::from_iter(leases);
        // What a Lease or an account in that namespace tells of is this very workload.
        let is_its_trace = |other: &ObjectId, lead: &mut Lead| {
            *other != id
                && other.namespace == namespace
                && lead.trace.is_some()
                && lead.signs.keys().any(|sign| *sign >= Sign::RulesName)
        };
        let traces = Vec::from_iter(self.leads.extract_if(.., is_its_trace));
        let lead = self.lead(&id);
        lead.signs.extend(traces.into_iter().flat_map(|(_, trace)| trace.signs));
        lead.signs.insert(Sign::RulesPlace, "it is where it is expected".to_owned());
        lead.leases.extend(leases);
        lead.trace = None;
    }

    /// A workload without the right is not the controller, unless it is known to be the one and has lost its rights.
    fn has_a_claim(&mut self, id: &ObjectId, lead: &Lead) -> bool {
        if lead.right != Right::None || lead.signs.contains_key(&Sign::RulesPlace) {
            return true;
        }
        let has = |sign| lead.signs.contains_key(&sign);
        let is_identified =
            has(Sign::RulesLease) || has(Sign::OwnLease) && self.spec.leases.is_empty();
        if lead.trace.is_some() {
            return true;
        }
        let is_exact = self.spec.names_exactly(&id.name)
            || self.packages.iter().any(|package| package.name == id.name)
            || self.names.manager() == Some(&id.name);
        if !(is_identified || is_exact || has(Sign::RulesName) || has(Sign::FieldManager)) {
            return false;
        }
        let (read, resource) = (self.read, self.read.types().get(&self.object.id.kind));
        let anywhere =
            resource.and_then(|resource| rights::grants(read, resource, "")).unwrap_or_default();
        let account = read.if_saved(|read| rights::account_of(read, id)).unwrap_or_default();
        if account
            .is_some_and(|account| anywhere.iter().any(|grant| grant.subject.includes(&account)))
        {
            self.search.serving_others.push(id.clone());
            return false;
        }
        self.search.namesakes.push(id.clone());
        is_identified || is_exact
    }

    /// Marks the workloads beside which the controller has left a trace, and dates the newest thing that an install has made there.
    fn add_neighbours(&mut self) {
        let is_trace = |lead: &Lead| lead.signs.keys().any(|sign| *sign >= Sign::RulesAccount);
        let homes = self
            .leads
            .iter()
            .filter(|(_, lead)| is_trace(lead))
            .map(|(id, _)| id.namespace.clone());
        let homes = BTreeSet::from_iter(homes.filter(|namespace| namespace != SHARED_NAMESPACE));
        let without_rights =
            self.workloads.iter().filter(|_| self.grants.is_none()).map(|workload| &workload.id);
        let beside =
            without_rights.chain(self.leads.keys()).filter(|id| homes.contains(&id.namespace));
        for id in Vec::from_iter(beside.cloned()) {
            self.lead(&id).signs.entry(Sign::Neighbour).or_default();
        }
        let rarer = homes.iter().flat_map(|home| {
            self.read.if_saved(|read| Workload::rarer_in(read, home)).unwrap_or_default()
        });
        let usual = self.workloads.iter().filter(|workload| homes.contains(workload.namespace()));
        let accounts = homes.iter().flat_map(|home| {
            let query = kinds::SERVICE_ACCOUNT.within(home).metadata();
            self.read.if_saved(|read| read.list(&query, |_| true)).unwrap_or_default()
        });
        let all = rarer.map(|workload| workload.object).chain(usual.cloned()).chain(accounts);
        let tied = all.filter(|made| !self.signs_of(made, &[]).is_empty());
        let namespaces = homes.iter().filter(|home| *home != self.object.namespace());
        let namespaces =
            namespaces.filter_map(|home| self.read.if_saved(|read| read.namespace(home)).ok()?);
        let newest = tied.chain(namespaces).filter_map(|made| made.meta.creation_timestamp).max();
        self.search.last_made = self.search.last_made.max(newest);
    }

    fn finish(mut self, breadth: Breadth) -> Search {
        let (read, spec) = (self.read, self.spec);
        if breadth == Breadth::Everything {
            self.add_neighbours();
        }
        for (id, mut lead) in std::mem::take(&mut self.leads) {
            // Wide rights are followed only to where a name points, and a Lease may point elsewhere.
            if lead.right == Right::None && lead.trace.is_none() && !lead.leases.is_empty() {
                let account = read.if_saved(|read| rights::account_of(read, &id)).ok().flatten();
                let its = |grant: &&Grant| account.iter().any(|it| grant.subject.includes(it));
                let rights = self.grants.iter().flatten().filter(its).map(|grant| grant.right);
                lead.right = rights.max().unwrap_or(Right::None);
            }
            let is_tied = lead.right > Right::Broad || !lead.signs.is_empty();
            let is_excused =
                spec.excuses(&id.name) && lead.signs.keys().all(|sign| *sign < Sign::RulesLease);
            if !is_tied || is_excused || !self.has_a_claim(&id, &lead) {
                continue;
            }
            let trace = lead
                .trace
                .as_ref()
                .filter(|_| !spec.names(&id.name) || id.namespace == SHARED_NAMESPACE);
            let seen = Observation::of(
                read,
                &Sought { workload: id, trace, pod_labels: spec.labels, leases: lead.leases },
            );
            let is_a_guess_at_a_place = matches!(spec.place, Place::Usually(_))
                && lead.signs.keys().all(|sign| [Sign::Neighbour, Sign::RulesPlace].contains(sign));
            let is_new = self
                .search
                .candidates
                .iter()
                .all(|other| other.seen.id != seen.id || !seen.exists());
            if is_new && (seen.was_seen || !is_a_guess_at_a_place) {
                let Lead { right, signs, account, .. } = lead;
                self.search.candidates.push(Candidate { right, signs, account, seen });
            }
        }
        if self.search.candidates.is_empty()
            && !self.search.sees_the_cluster
            && breadth != Breadth::ItsPlace
        {
            for kind in [&kinds::DEPLOYMENT, &kinds::STATEFUL_SET, &kinds::POD, &kinds::LEASE] {
                _ = read.rely_on_absence(Gap::not_in_dump("its controller").of_type(kind));
            }
        }
        let is_named = !spec.workloads.is_empty() || !self.packages.is_empty();
        Search { is_named, package: self.packages.into_iter().next(), ..self.search }
    }
}
