//! What a deletion takes with it. Every warning, plan and rescue rests on this one walk.

pub mod claims;
pub mod owners;

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::Hold;
use crate::model::{Discovery, Kind, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};

/// Nothing on an owner names its dependents, so the caller says which are worth looking for.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Data,
    /// It covers what is in a namespace, and the dependents of namespaced and custom objects.
    Everything,
    /// It covers the dependents of built-in cluster-scoped objects too, which can take a list of the whole cluster.
    Exhaustive,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// It is in that namespace, or is an instance of that CRD.
    Contents,
    Dependent,
    /// The cleanup behind a finalizer deletes it, as that of an Argo CD Application does.
    Inventory,
    /// It is a claim that goes once the same Pods have stopped, or a volume whose claim has gone.
    Released,
}

/// The cleanup behind one finalizer deletes these objects.
pub struct Inventory {
    pub hold: Hold,
    pub objects: Vec<Obj>,
    /// It lists these too, and they do not exist.
    pub gone: Vec<ObjectId>,
}

/// This is what the projects' own cleanups add to the links that Kubernetes follows.
pub trait Cleanups {
    fn inventories(&self, read: &Reader, object: &Obj, search: Search) -> Vec<Inventory>;

    /// Returns the served custom kinds whose cleanup may destroy data.
    fn destructive_kinds(&self, types: &Discovery) -> Vec<Kind>;

    /// Tells whether it has a finalizer whose cleanup may destroy data, whatever its kind.
    fn may_destroy(&self, object: &Object) -> bool;
}

#[derive(Default)]
pub struct Taken {
    /// Each has the place of what takes it, which comes earlier.
    items: IndexMap<ObjectId, (Obj, Option<(usize, Link)>)>,
    places_by_uid: HashMap<String, usize>,
    /// The deletion has taken these already.
    gone: IndexSet<ObjectId>,
    /// Each object that is in an inventory has the cleanups that would delete it.
    cleanups: HashMap<ObjectId, Vec<(ObjectId, Hold)>>,
    /// Each claim has the Pods that use it and that are deleting or have a finalizer.
    held_users: HashMap<ObjectId, Vec<ObjectId>>,
    named: BTreeSet<ObjectId>,
    /// The claims of these controllers' Pods have been added.
    followed: HashSet<ObjectId>,
    /// The search for data covers the dependents of every custom kind, at one request for each.
    tries_every_kind: bool,
}

/// These decide whether a taken object really goes.
#[derive(Default)]
pub struct Keepers {
    /// It may go as soon as one of these objects has.
    pub objects: Vec<ObjectId>,
    /// It stays if one of these cleanups is skipped.
    pub cleanups: Vec<(ObjectId, Hold)>,
}

impl Taken {
    pub fn by(
        read: &Reader,
        deleted: impl IntoIterator<Item = Obj>,
        search: Search,
        rules: &dyn Cleanups,
    ) -> Self {
        Self::default().and_by(read, deleted, search, rules)
    }

    /// Starts from objects that have gone, whose dependents and volumes may still be there.
    pub fn after(gone: impl IntoIterator<Item = ObjectId>) -> Self {
        Self { gone: gone.into_iter().collect(), ..Self::default() }
    }

    /// Some cleanups, such as Crossplane's, can be on an object of any kind.
    pub fn trying_every_kind(tries_every_kind: bool) -> Self {
        Self { tries_every_kind, ..Self::default() }
    }

    pub fn and_by(
        mut self,
        read: &Reader,
        deleted: impl IntoIterator<Item = Obj>,
        search: Search,
        rules: &dyn Cleanups,
    ) -> Self {
        deleted.into_iter().for_each(|object| self.add(object, None));
        let (mut opened, mut traced) = (0, 0);
        loop {
            while let Some((_, (object, _))) = self.items.get_index(opened) {
                self.open(read, &object.clone(), opened, search, rules);
                opened += 1;
            }
            while let Some(id) = self.gone.get_index(traced) {
                claims::volumes_left_by(read, id, None)
                    .into_iter()
                    .for_each(|it| self.add(it, None));
                traced += 1;
            }
            self.add_dependents(read, &owners::candidates(read, &self, search, rules));
            if opened == self.items.len() {
                return self;
            }
        }
    }

    fn open(
        &mut self,
        read: &Reader,
        object: &Obj,
        place: usize,
        search: Search,
        rules: &dyn Cleanups,
    ) {
        for inner in contents(read, object, search, rules).unwrap_or_default() {
            self.add(inner, Some((place, Link::Contents)));
        }
        for Inventory { hold, objects, gone } in rules.inventories(read, object, search) {
            for listed in objects.into_iter().filter(|it| it.id != object.id) {
                // The garbage collector takes a dependent whether or not the cleanup runs.
                let link =
                    if listed.is_owned_by(object) { Link::Dependent } else { Link::Inventory };
                let cleanup = (link == Link::Inventory).then(|| (object.id.clone(), hold.clone()));
                self.cleanups.entry(listed.id.clone()).or_default().extend(cleanup);
                self.add(listed, Some((place, link)));
            }
            self.gone.extend(gone.into_iter().filter(|_| object.is_deleting()));
        }
        let mut released = Vec::new();
        if object.is_deleting() {
            released.extend(claims::volumes_left_by(read, &object.id, Some(object)));
        }
        if !self.empties(object.namespace()) {
            released.extend(
                claims::released_with(read, object, &mut self.followed).unwrap_or_default(),
            );
            if object.is(&kinds::PVC) && object.is_deleting() {
                self.gone.extend(owners::gone(read, object));
            }
        }
        released.into_iter().for_each(|it| self.add(it, Some((place, Link::Released))));
        if object.is(&kinds::POD) && (object.is_deleting() || !object.meta.finalizers.is_empty()) {
            let whole = read.whole(object).unwrap_or_default();
            for claim in whole.iter().flat_map(|pod| claims::of_pod(read, pod)) {
                self.held_users.entry(claim).or_default().push(object.id.clone());
            }
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = &Obj> {
        self.items.values().map(|(object, _)| object)
    }

    pub fn gone(&self) -> impl Iterator<Item = &ObjectId> {
        self.gone.iter()
    }

    /// Also by its namespace, whether or not it was listed.
    pub fn includes(&self, id: &ObjectId) -> bool {
        self.items.contains_key(id) || self.empties(&id.namespace)
    }

    pub fn was_named(&self, id: &ObjectId) -> bool {
        self.named.contains(id)
    }

    /// Of the objects that it started from, those that somebody asked to delete.
    pub fn naming(self, named: &[Obj]) -> Self {
        Self { named: named.iter().map(|it| it.id.clone()).collect(), ..self }
    }

    pub fn empties(&self, namespace: &str) -> bool {
        let id = kinds::NAMESPACE.id("", namespace);
        self.items.contains_key(&id) && !kinds::cannot_be_deleted(&id)
    }

    /// What takes it, then what takes that, and so on.
    pub fn above(&self, id: &ObjectId) -> impl Iterator<Item = (&Obj, Link)> {
        let first = self.items.get(id).and_then(|(_, by)| *by);
        std::iter::successors(first, |(place, _)| self.items[*place].1)
            .map(|(place, link)| (&self.items[place].0, link))
    }

    /// No finalizer comes first, so nothing puts its deletion in order.
    pub fn goes_at_once(&self, id: &ObjectId) -> bool {
        let waits = |(owner, link): (&Obj, Link)| {
            matches!(link, Link::Dependent | Link::Inventory)
                && owner.operators_finalizers().next().is_some()
        };
        self.includes(id) && !self.above(id).any(waits)
    }

    /// Climbs from the object to the deletions that have begun, since nothing above those can keep it.
    pub fn keepers(&self, id: &ObjectId) -> Keepers {
        let (mut objects, mut cleanups) = (IndexSet::from([id.clone()]), Vec::new());
        let mut next = 0;
        while let Some(id) = objects.get_index(next) {
            next += 1;
            let Some((object, _)) = self.items.get(id) else { continue };
            let namespace = self.items.get(&kinds::NAMESPACE.id("", object.namespace()));
            if object.is_deleting() || namespace.is_some_and(|(it, _)| it.is_deleting()) {
                continue;
            }
            let owners = object.meta.owner_references.iter();
            let owners =
                owners.filter_map(|it| Some(&self.items[*self.places_by_uid.get(&it.uid)?].0));
            let container = self.above(id).next().filter(|(_, link)| *link == Link::Contents);
            let above =
                owners.chain(container.map(|(it, _)| it)).chain(namespace.map(|(it, _)| it));
            let above = Vec::from_iter(above.map(|it| it.id.clone()));
            let listed_by = self.cleanups.get(id).cloned().unwrap_or_default();
            objects.extend(above.into_iter().chain(listed_by.iter().map(|(id, _)| id.clone())));
            cleanups.extend(listed_by);
        }
        objects.extend(self.held_users.get(id).into_iter().flatten().cloned());
        Keepers { objects: objects.into_iter().collect(), cleanups }
    }

    fn add(&mut self, object: Obj, by: Option<(usize, Link)>) {
        let is_an_owner = !object.has_finalizer("orphan") && !object.meta.uid.is_empty();
        let entry = self.items.entry(object.id.clone());
        if is_an_owner {
            self.places_by_uid.insert(object.meta.uid.clone(), entry.index());
        }
        entry.or_insert((object, by));
    }

    /// The garbage collector takes a dependent once its last owner has gone.
    fn add_dependents(&mut self, read: &Reader, candidates: &[Obj]) {
        for candidate in candidates {
            let references = &candidate.meta.owner_references;
            let place = references.iter().find_map(|it| self.places_by_uid.get(&it.uid)).copied();
            let names_one_that_went = references.iter().any(|it| {
                [candidate.namespace(), ""]
                    .iter()
                    .any(|at| self.gone.contains(&it.kind().id(at, &it.name)))
            });
            let goes = |it| owners::has_gone(read, candidate, it);
            if (place.is_some() || names_one_that_went)
                && references.iter().all(|it| self.places_by_uid.contains_key(&it.uid) || goes(it))
            {
                self.add(candidate.clone(), place.map(|place| (place, Link::Dependent)));
            }
        }
    }
}

/// The data that may go with it is looked for once the walk is over.
pub(super) fn prefetch(read: &Reader, object: &Object) {
    if object.is_deleting() && owners::may_own(object, Search::Data) {
        read.prefetch(|read| of_kinds(read, &stores(), object.namespace()));
    }
    if object.is_deleting() && object.is(&kinds::NAMESPACE) {
        read.prefetch(|read| read.list(&kinds::PV.everywhere(), |_| false));
    }
}

fn stores() -> Vec<Kind> {
    vec![kinds::PVC.clone(), kinds::SNAPSHOT.clone()]
}

/// Returns the kinds of object with which data can go.
pub fn kinds_with_data(read: &Reader, rules: &dyn Cleanups) -> Vec<Kind> {
    let custom = read.shared("destructive kinds", |read| rules.destructive_kinds(read.types()));
    [stores(), custom.to_vec()].concat()
}

/// Returns their metadata. An empty `namespace` stands for the whole cluster.
pub fn of_kinds(read: &Reader, wanted: &[Kind], namespace: &str) -> Vec<Obj> {
    let is_there = |kind: &&Kind| {
        read.types().get(kind).is_some_and(|it| it.namespaced || namespace.is_empty())
    };
    (wanted.iter().filter(is_there))
        .flat_map(|it| read.list(&it.within(namespace).metadata(), |_| true).unwrap_or_default())
        .collect()
}

fn contents(read: &Reader, object: &Obj, search: Search, rules: &dyn Cleanups) -> Read<Vec<Obj>> {
    if object.is(&kinds::CRD) {
        return instances(read, object);
    }
    Ok(match search {
        _ if !object.is(&kinds::NAMESPACE) || kinds::cannot_be_deleted(&object.id) => Vec::new(),
        Search::Data => of_kinds(read, &kinds_with_data(read, rules), object.name()),
        _ => read.contents(object.name(), None).to_vec(),
    })
}

/// The kind that a CRD defines.
pub fn kind_of(read: &Reader, crd: &Obj) -> Read<Kind> {
    let crd = &read.whole(crd)?.unwrap_or_else(|| crd.clone());
    Ok(Kind::new(
        &read.view::<String>(crd, "/spec/group")?,
        &read.view::<String>(crd, "/spec/names/kind")?,
    ))
}

pub fn instances(read: &Reader, crd: &Obj) -> Read<Vec<Obj>> {
    read.list(&kind_of(read, crd)?.everywhere(), |_| true)
}
