//! Who owns what in a namespace, worked out once for all its owners.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use super::FOREGROUND;
use crate::model::{Obj, Object, ObjectId, OwnerReference};
use crate::read::Reader;

/// Each member, with the index of its reference to the next. The least member is first.
pub type Cycle = Rc<[(Obj, usize)]>;

pub struct Ownership {
    objects: Rc<Vec<Obj>>,
    /// By the UID and by the name that a reference gives.
    dependents: HashMap<String, BTreeSet<usize>>,
    cycles: HashMap<ObjectId, Cycle>,
}

pub fn is_waiting(object: &Object) -> bool {
    object.is_deleting() && object.has_finalizer(FOREGROUND)
}

impl Ownership {
    /// Of the whole cluster, if the namespace is empty.
    pub fn within(read: &Reader, namespace: &str) -> Rc<Self> {
        read.shared(&format!("ownership in {namespace}"), |read| {
            let (objects, mut dependents) =
                (read.contents(namespace, None), HashMap::<_, BTreeSet<_>>::new());
            for (index, object) in objects.iter().enumerate() {
                for key in object.meta.owner_references.iter().flat_map(|it| [&it.uid, &it.name]) {
                    dependents.entry(key.clone()).or_default().insert(index);
                }
            }
            dependents.remove("");
            let ownership = Self { objects, dependents, cycles: HashMap::new() };
            Self { cycles: ownership.find_cycles(), ..ownership }
        })
    }

    pub fn dependents(&self, owner: &Object, counts: impl Fn(&OwnerReference) -> bool) -> Vec<Obj> {
        self.links_to(owner, counts).into_iter().map(|(it, _)| self.objects[it].clone()).collect()
    }

    /// Of objects that all wait in the foreground.
    pub fn cycle_through(&self, id: &ObjectId) -> Option<&Cycle> {
        self.cycles.get(id)
    }

    /// Each dependent, with the index of its reference.
    fn links_to(
        &self,
        owner: &Object,
        counts: impl Fn(&OwnerReference) -> bool,
    ) -> Vec<(usize, usize)> {
        let named = [&owner.meta.uid, &owner.id.name].map(|key| self.dependents.get(key));
        let link = |index: &usize| {
            let mut references = self.objects[*index].meta.owner_references.iter();
            Some((*index, references.position(|it| it.points_at(owner) && counts(it))?))
        };
        BTreeSet::from_iter(named.into_iter().flatten().flatten())
            .into_iter()
            .filter_map(link)
            .collect()
    }

    fn find_cycles(&self) -> HashMap<ObjectId, Cycle> {
        let size = self.objects.len();
        let (mut owners, mut dependents) = (vec![Vec::new(); size], vec![Vec::new(); size]);
        for (owner, object) in self.objects.iter().enumerate().filter(|(_, it)| is_waiting(it)) {
            for (dependent, reference) in self.links_to(object, |it| it.block_owner_deletion) {
                if is_waiting(&self.objects[dependent]) {
                    owners[dependent].push((owner, reference));
                    dependents[owner].push((dependent, reference));
                }
            }
        }
        let [below, above] =
            [fed_by_a_cycle(&dependents, &owners), fed_by_a_cycle(&owners, &dependents)];
        let mut cycles = HashMap::new();
        for start in (0..size).filter(|it| below[*it] && above[*it]) {
            if !cycles.contains_key(&self.objects[start].id)
                && let Some(way) = way_back(start, &owners)
            {
                let mut cycle =
                    Vec::from_iter(way.into_iter().map(|(it, at)| (self.objects[it].clone(), at)));
                let least = (0..cycle.len()).min_by_key(|it| &cycle[*it].0.id).unwrap_or_default();
                cycle.rotate_left(least);
                let cycle = Cycle::from(cycle);
                for (member, _) in cycle.iter() {
                    cycles.entry(member.id.clone()).or_insert_with(|| cycle.clone());
                }
            }
        }
        cycles
    }
}

/// For each object: the objects that it is linked to, with the index of the reference.
type Links = [Vec<(usize, usize)>];

/// Peels off each object that nothing leads to. What stays is in a cycle, or follows from one.
fn fed_by_a_cycle(outgoing: &Links, incoming: &Links) -> Vec<bool> {
    let mut left: Vec<_> = incoming.iter().map(Vec::len).collect();
    let mut free: Vec<_> = (0..left.len()).filter(|it| left[*it] == 0).collect();
    while let Some(index) = free.pop() {
        for (next, _) in &outgoing[index] {
            left[*next] -= 1;
            free.extend((left[*next] == 0).then_some(next));
        }
    }
    left.into_iter().map(|it| it > 0).collect()
}

/// The shortest way up through the owners and back.
fn way_back(start: usize, owners: &Links) -> Option<Vec<(usize, usize)>> {
    let (mut came_from, mut queue) = (HashMap::new(), VecDeque::from([start]));
    while let Some(dependent) = queue.pop_front() {
        for &(owner, reference) in &owners[dependent] {
            if owner == start {
                let back = |(member, _): &(usize, usize)| came_from.get(member).copied();
                let mut way =
                    Vec::from_iter(std::iter::successors(Some((dependent, reference)), back));
                way.reverse();
                return Some(way);
            }
            if let Entry::Vacant(unseen) = came_from.entry(owner) {
                unseen.insert((dependent, reference));
                queue.push_back(owner);
            }
        }
    }
    None
}
