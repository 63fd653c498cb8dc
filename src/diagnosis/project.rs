//! Gathers the parts of each project, since its uninstall or its outage is one fact however many things it breaks.

use std::collections::{BTreeMap, BTreeSet};

use super::{Diagnosis, Fate, Part, Thing};
use crate::model::{Gap, Obj, ObjectId, kinds};

/// This is one part, with the objects that have it or are held by it.
#[derive(Clone)]
pub struct Sighting<'a> {
    pub part: &'a Part,
    pub rule: &'static str,
    pub evidence: &'a [String],
    pub objects: BTreeMap<&'a ObjectId, &'a Obj>,
    /// It is in the way of a deletion that was asked about.
    pub is_in_the_way: bool,
}

#[derive(Clone)]
pub struct Project<'a> {
    /// `--left-by` takes this.
    pub name: String,
    /// The finalizers come first.
    pub sightings: Vec<Sighting<'a>>,
}

impl Diagnosis {
    /// Returns the projects of the causes, and of all that a search for leftovers has found.
    pub fn projects(&self) -> Vec<Project<'_>> {
        let nodes = self.graph.nodes.iter().filter(|node| !node.is_inferred);
        let of_causes = nodes.flat_map(|node| {
            let objects = std::slice::from_ref(&node.object);
            node.causes.iter().map(move |cause| (cause, objects, true))
        });
        let left = self.left.iter().flat_map(|left| &left.found);
        let mut sightings = BTreeMap::<&Part, Sighting>::new();
        for (cause, objects, is_in_the_way) in
            of_causes.chain(left.map(|(cause, objects)| (cause, objects.as_slice(), false)))
        {
            let (rule, evidence) = (cause.rule.id, cause.evidence.as_slice());
            for part in &cause.parts {
                let new =
                    || Sighting { part, rule, evidence, objects: BTreeMap::new(), is_in_the_way };
                let known = sightings.entry(part).or_insert_with(new);
                known.objects.extend(objects.iter().map(|object| (&object.id, object)));
            }
        }
        gather(sightings.into_values().collect())
    }

    /// Returns the uninstalled projects that any of these parts belongs to.
    pub fn projects_of(&self, parts: &[Part]) -> Vec<Project<'_>> {
        let mut projects = self.projects();
        let seen = projects.iter().flat_map(|project| project.parts());
        let all = Vec::from_iter(parts.iter().chain(seen));
        let groups = partition(&all);
        let related = groups.iter().filter(|group| group.iter().any(|place| *place < parts.len()));
        let related = BTreeSet::from_iter(related.flatten().map(|place| all[*place]));
        projects.retain(|it| it.is_uninstalled() && it.parts().any(|part| related.contains(part)));
        projects
    }
}

fn gather(sightings: Vec<Sighting>) -> Vec<Project> {
    let parts = Vec::from_iter(sightings.iter().map(|sighting| sighting.part));
    let groups = partition(&parts);
    let names =
        Vec::from_iter(groups.iter().map(|group| name_of(group.iter().map(|place| parts[*place]))));
    // Namesakes each get their namespace, so that no name passes to another project once the first is cleared.
    let is_shared = |name: &str| names.iter().filter(|(other, _)| *other == name).count() > 1;
    let new = |(group, &(name, home)): (&Vec<usize>, &(&str, Option<&str>))| Project {
        name: home.filter(|_| is_shared(name)).map_or(name.to_owned(), |it| format!("{name}.{it}")),
        sightings: group.iter().map(|place| sightings[*place].clone()).collect(),
    };
    groups.iter().zip(&names).map(new).collect()
}

/// Returns the name and the home of the part that knows its project best.
fn name_of<'a>(parts: impl Iterator<Item = &'a Part>) -> (&'a str, Option<&'a str>) {
    let best = parts.min_by_key(|part| {
        let signs = &part.signs;
        (!signs.is_known, signs.release.is_none(), !part.is_finalizer(), signs.name.len())
    });
    best.map_or(("", None), |part| (&part.signs.name, part.signs.home.as_deref()))
}

/// Returns the places of each project's parts, in order.
fn partition(parts: &[&Part]) -> Vec<Vec<usize>> {
    let mut groups = Vec::<Vec<usize>>::new();
    for (place, part) in parts.iter().enumerate() {
        let is_tied = |group: &mut Vec<usize>| group.iter().any(|it| part.is_tied_to(parts[*it]));
        let joined = Vec::from_iter(groups.extract_if(.., is_tied).flatten().chain([place]));
        groups.push(joined);
    }
    // Whatever ran in a namespace that has no workload left went together, unless it is told apart by name.
    let emptied = parts.iter().filter(|part| !part.is_finalizer() && part.fate == Fate::Gone);
    let homes = BTreeSet::from_iter(emptied.filter_map(|part| part.signs.home.as_ref()));
    let is_its_own = |home: &&String| !kinds::cannot_be_deleted(&kinds::NAMESPACE.id("", home));
    for home in homes.into_iter().filter(is_its_own) {
        let has = |group: &[usize], test: &dyn Fn(&Part) -> bool| {
            group.iter().any(|place| test(parts[*place]))
        };
        let lived_there = |part: &Part| part.is_absent() && part.signs.home.as_ref() == Some(home);
        let there = Vec::from_iter(groups.extract_if(.., |group| has(group, &lived_there)));
        let count = |test: &dyn Fn(&Part) -> bool| there.iter().filter(|it| has(it, test)).count();
        let is_named = |part: &Part| part.signs.is_known || part.signs.release.is_some();
        match count(&Part::is_finalizer) > 1 || count(&is_named) > 1 {
            true => groups.extend(there),
            false => groups.push(there.concat()),
        }
    }
    groups.iter_mut().for_each(|group| group.sort());
    groups.sort();
    groups
}

impl<'a> Project<'a> {
    pub fn parts(&self) -> impl Iterator<Item = &'a Part> {
        self.sightings.iter().map(|sighting| sighting.part)
    }

    /// Tells whether the gap says no more than that one of its APIServices does not answer.
    pub fn explains(&self, gap: &Gap) -> bool {
        self.parts().any(|part| match &part.thing {
            Thing::ApiService(id) => {
                let own = Gap::of_silent_api(&id.name);
                *gap == gap.cluster.iter().fold(own, |own, cluster| own.on(cluster))
            }
            _ => false,
        })
    }

    /// Returns the webhook configurations and APIServices that a search of the cluster has found.
    pub fn callers(&self) -> Vec<&'a Obj> {
        let own = self.sightings.iter().filter_map(|sighting| match &sighting.part.thing {
            Thing::Webhook(_, id) | Thing::ApiService(id) => sighting.objects.get_key_value(id),
            Thing::Finalizer(..) | Thing::Conversion(_) => None,
        });
        BTreeMap::from_iter(own).into_values().copied().collect()
    }

    pub fn things(&self) -> BTreeSet<&'a Thing> {
        self.parts().map(|part| &part.thing).collect()
    }

    /// Otherwise it has a workload that is down.
    pub fn is_uninstalled(&self) -> bool {
        self.parts().all(Part::is_absent)
    }

    /// Its controller is shown to be gone, or all of its backends are where it has no controller.
    pub fn is_certain(&self) -> bool {
        let has_finalizers = self.parts().any(Part::is_finalizer);
        let mut deciding = self.parts().filter(|part| part.is_finalizer() || !has_finalizers);
        deciding.all(|part| part.fate == Fate::Gone)
    }

    /// Its name changes as its parts are cleared, so each part's own name counts too.
    pub fn is_called(&self, typed: &str) -> bool {
        let names_of = |Part { signs, .. }: &Part| {
            let in_full = signs.home.as_ref().map(|home| format!("{}.{home}", signs.name));
            in_full.into_iter().chain([signs.name.clone()])
        };
        self.parts().flat_map(names_of).any(|name| name.eq_ignore_ascii_case(typed))
    }

    /// Returns each cluster that it is in, with the name by which a search of that cluster alone knows it.
    pub fn names_by_cluster(&self) -> BTreeMap<&'a str, &str> {
        let clusters_of =
            |it: &Sighting<'a>| Vec::from_iter(it.objects.keys().map(|id| &*id.cluster));
        let clusters = BTreeSet::from_iter(self.sightings.iter().flat_map(clusters_of));
        let name_on = |cluster: &str| {
            let there = self.sightings.iter().filter(|it| clusters_of(it).contains(&cluster));
            if clusters.len() == 1 { &self.name } else { name_of(there.map(|it| it.part)).0 }
        };
        clusters.iter().map(|cluster| (*cluster, name_on(cluster))).collect()
    }
}
