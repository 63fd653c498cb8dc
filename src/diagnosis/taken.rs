//! What a deletion takes with it: a namespace's contents, a CRD's instances and an owner's dependents.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use crate::model::{Hint, Kind, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};

/// Beyond this many namespaces, one list of the whole cluster is cheaper.
const MAX_NAMESPACES: usize = 8;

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
    /// In its namespace, or an instance of its CRD.
    Contents,
    Dependent,
    /// A claim that is deleting already or belongs to its Pod, and goes once the same Pods have stopped.
    Released,
}

#[derive(Default)]
pub struct Taken {
    /// Each with the place of what takes it, which comes earlier.
    items: IndexMap<ObjectId, (Obj, Option<(usize, Link)>)>,
    named: BTreeSet<ObjectId>,
}

impl Taken {
    pub fn by(read: &Reader, deleted: impl IntoIterator<Item = Obj>, search: Search) -> Self {
        let mut taken = Self::default();
        deleted.into_iter().for_each(|object| taken.add(object, None));
        let mut opened = 0;
        while opened < taken.items.len() {
            while let Some(object) = taken.items.get_index(opened).map(|(_, (it, _))| it.clone()) {
                for inner in contents(read, &object, search).unwrap_or_default() {
                    taken.add(inner, Some((opened, Link::Contents)));
                }
                if !taken.empties(object.namespace()) {
                    for claim in released_with(read, &object).unwrap_or_default() {
                        taken.add(claim, Some((opened, Link::Released)));
                    }
                }

                opened += 1;
            }
            taken.add_dependents(&taken.candidates(read, search));
        }
        taken
    }

    pub fn objects(&self) -> impl Iterator<Item = &Obj> {
        self.items.values().map(|(object, _)| object)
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

    /// No owner's finalizer comes first, so nothing puts its deletion in order.
    pub fn goes_at_once(&self, id: &ObjectId) -> bool {
        let waits = |(owner, link): (&Obj, Link)| {
            link == Link::Dependent && owner.operators_finalizers().next().is_some()
        };
        self.includes(id) && !self.above(id).any(waits)
    }

    fn add(&mut self, object: Obj, by: Option<(usize, Link)>) {
        self.items.entry(object.id.clone()).or_insert((object, by));
    }

    /// The garbage collector takes a dependent once its last owner has gone.
    fn add_dependents(&mut self, candidates: &[Obj]) {
        if candidates.is_empty() {
            return;
        }
        let owners = self
            .objects()
            .zip(0..)
            .filter(|(it, _)| !it.has_finalizer("orphan") && !it.meta.uid.is_empty());
        let places: HashMap<String, usize> =
            owners.map(|(it, place)| (it.meta.uid.clone(), place)).collect();
        for candidate in candidates {
            let owners: Option<Vec<_>> =
                candidate.meta.owner_references.iter().map(|it| places.get(&it.uid)).collect();
            if let Some([first, ..]) = owners.as_deref() {
                self.add(candidate.clone(), Some((**first, Link::Dependent)));
            }
        }
    }

    /// Those that may be dependents, with the owners that lie between.
    fn candidates(&self, read: &Reader, search: Search) -> Vec<Obj> {
        let owners =
            self.objects().filter(|it| may_own(it, search) && !self.empties(it.namespace()));
        if search == Search::Exhaustive {
            return owned_near(read, &Vec::from_iter(owners));
        }
        let mut scopes: BTreeSet<_> = owners.map(|it| it.namespace()).collect();
        if scopes.contains("") || scopes.len() > MAX_NAMESPACES {
            scopes = [""].into();
        }
        if search == Search::Everything {
            return scopes.into_iter().flat_map(|it| read.contents(it, None).to_vec()).collect();
        }
        let wanted = [&kinds::PVC, &kinds::SNAPSHOT];
        let mut listed: Vec<_> =
            scopes.iter().flat_map(|scope| of_kinds(read, &wanted, scope)).collect();
        // Pods matter only for whether they let go of a claim.
        let deleting = listed.iter().filter(|it| it.is_deleting());
        let claims = deleting.filter(|it| it.is(&kinds::PVC) && !self.empties(it.namespace()));
        let with_claims: BTreeSet<_> =
            claims.map(|it| it.namespace().to_owned()).filter(|_| !scopes.is_empty()).collect();
        listed.extend(with_claims.iter().flat_map(|it| of_kinds(read, &[&kinds::POD], it)));
        let mut found: IndexMap<_, _> = listed.into_iter().map(|it| (it.id.clone(), it)).collect();
        let mut next = 0;
        while let Some(object) = found.get_index(next).map(|(_, it)| it.clone()) {
            for owner in &object.meta.owner_references {
                let id = owner.kind().id(object.namespace(), &owner.name);
                if !self.items.contains_key(&id)
                    && !found.contains_key(&id)
                    && id.kind != kinds::SECRET
                {
                    found.extend(read.get(&id).ok().flatten().map(|it| (it.id.clone(), it)));
                }
            }
            next += 1;
        }
        found.into_values().collect()
    }
}

/// The objects that could name one of these as their owner. A cluster-scoped owner's can be anywhere,
/// so a hint keeps the rest of the cluster out of memory and out of a recording.
fn owned_near(read: &Reader, owners: &[&Obj]) -> Vec<Obj> {
    const ANY_OWNER: &str = "ownerReferences";
    let (global, namespaced): (Vec<&Obj>, Vec<&Obj>) =
        owners.iter().partition(|owner| owner.namespace().is_empty());
    let kinds: BTreeSet<_> = global.iter().map(|owner| &*owner.id.kind.name).collect();
    let namespaces: BTreeSet<_> = namespaced.iter().map(|owner| owner.namespace()).collect();
    let searches: Vec<_> = if kinds.len() > 1 || namespaces.len() > MAX_NAMESPACES {
        vec![("", ANY_OWNER)]
    } else {
        let by_kind = kinds.into_iter().map(|kind| ("", kind));
        by_kind.chain(namespaces.into_iter().map(|namespace| (namespace, ANY_OWNER))).collect()
    };
    let search = |(namespace, word): (&str, &str)| {
        read.contents(namespace, Some(Hint::Mentions(word.to_owned()))).to_vec()
    };
    searches.into_iter().flat_map(search).collect()
}

/// The claims that may go with it are looked for once the walk is over.
pub(super) fn prefetch(read: &Reader, object: &Object) {
    if object.is_deleting() && may_own(object, Search::Data) {
        read.prefetch(|read| of_kinds(read, &[&kinds::PVC, &kinds::SNAPSHOT], object.namespace()));
    }
}

fn may_own(object: &Object, search: Search) -> bool {
    let kind = &object.id.kind;
    match search {
        Search::Exhaustive => true,
        _ if [&kinds::PVC, &kinds::SNAPSHOT, &kinds::SNAPSHOT_CONTENT].contains(&kind) => false,
        _ if !kind.is_built_in() => true,
        Search::Data => kinds::WORKLOADS.contains(&kind),
        Search::Everything => !object.namespace().is_empty(),
    }
}

fn of_kinds(read: &Reader, wanted: &[&Kind], namespace: &str) -> Vec<Obj> {
    let served = wanted.iter().filter(|kind| read.types().get(kind).is_some());
    served
        .flat_map(|it| read.list(&it.within(namespace).metadata(), |_| true).unwrap_or_default())
        .collect()
}

fn contents(read: &Reader, object: &Obj, search: Search) -> Read<Vec<Obj>> {
    if object.is(&kinds::CRD) {
        return instances(read, object);
    }
    Ok(match search {
        _ if !object.is(&kinds::NAMESPACE) || kinds::cannot_be_deleted(&object.id) => Vec::new(),
        Search::Data => of_kinds(read, &[&kinds::PVC, &kinds::SNAPSHOT], object.name()),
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

/// The claims that go once a Pod has stopped: those that are deleting, and those that a scale-down has handed to it.
/// For such a claim, they are the claims of its Pods and of their fellow replicas, since those stop too.
fn released_with(read: &Reader, object: &Obj) -> Read<Vec<Obj>> {
    let has_pod_as_owner =
        object.meta.owner_references.iter().any(|owner| owner.kind() == kinds::POD);
    let pods = if object.is(&kinds::POD) {
        Vec::from_iter(read.whole(object)?)
    } else if object.is(&kinds::PVC) && (object.is_deleting() || has_pod_as_owner) {
        let all = read.list(&kinds::POD.within(object.namespace()), |_| true)?;
        let controller = |pod: &Object| {
            let owner = pod.meta.owner_references.iter().find(|it| it.controller);
            owner.map_or_else(|| pod.id.to_string(), |it| format!("{} {}", it.kind, it.name))
        };
        let users = all.iter().filter(|pod| claims_of(read, pod).contains(&object.id));
        let controllers: BTreeSet<_> = users.map(|it| controller(it)).collect();
        all.into_iter().filter(|it| controllers.contains(&controller(it))).collect()
    } else {
        Vec::new()
    };
    let released_by = |pod: &Obj| {
        let claims = claims_of(read, pod).into_iter().filter_map(|id| read.get(&id).ok()?);
        claims.filter(|claim| claim.is_deleting() || claim.is_owned_by(pod)).collect::<Vec<_>>()
    };
    Ok(pods.iter().flat_map(released_by).collect())
}

fn claims_of(read: &Reader, pod: &Obj) -> Vec<ObjectId> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Volume {
        persistent_volume_claim:
            Option<k8s_openapi::api::core::v1::PersistentVolumeClaimVolumeSource>,
    }
    let volumes: Vec<Volume> = read.view(pod, "/spec/volumes").unwrap_or_default();
    let named = volumes.into_iter().filter_map(|it| it.persistent_volume_claim);
    named.map(|it| kinds::PVC.id(pod.namespace(), &it.claim_name)).collect()
}
