//! What a deletion leaves without its controller or its backend, anywhere in the cluster.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::taken::Taken;
use super::{Cause, Controller, Graph, Hold, RuleSet, walk};
use crate::model::{Filter, Gap, Obj, ObjectId, dedup_by_uid, kinds};
use crate::read::{Reader, Snapshot};

/// Of objects that are alike, one is checked in each of this many namespaces. The first speaks for the rest.
const MAX_SAMPLES: usize = 8;

#[derive(Default)]
pub(super) struct Stranded {
    pub causes: Vec<(Obj, Cause)>,
    /// The custom resources among them that are wholly the business of a controller that goes.
    pub deletable: Vec<Obj>,
    pub sampled: Vec<ObjectId>,
    pub gaps: Vec<Gap>,
}

pub(super) fn find(
    snapshot: &Snapshot,
    taken: &Taken,
    chain: &Graph,
    to_delete: &HashSet<ObjectId>,
    rules: &dyn RuleSet,
) -> Stranded {
    let read = snapshot.reader();
    let mut found = Stranded { causes: rules.without_backend(&read, taken), ..Stranded::default() };
    let workloads = taken.objects().filter(|it| kinds::WORKLOADS.contains(&&it.id.kind));
    let homes: HashSet<_> = workloads.map(|it| it.namespace()).collect();
    let mut held = if homes.is_empty() { Vec::new() } else { all_held(&read) };
    held.retain(|it| !taken.includes(&it.id) && chain.index_of(&it.id).is_none());

    let mut alike = IndexMap::<_, Vec<&Obj>>::new();
    for object in held.iter().filter(|_| read.settled().is_ok()) {
        alike.entry((&object.id.kind, &object.meta.finalizers)).or_default().push(object);
    }
    for objects in alike.into_values() {
        let namespaces: IndexSet<_> = objects.iter().map(|it| it.namespace()).collect();
        // A controller may look after its own namespace alone, so that one speaks for no other.
        let usual = namespaces.iter().find(|it| !homes.contains(*it)).unwrap_or(&namespaces[0]);
        let mut samples = HashMap::new();
        for object in objects {
            let own = object.namespace();
            let is_sampled =
                homes.contains(own) || namespaces.get_index_of(own) < Some(MAX_SAMPLES);
            let controllers =
                samples.entry(if is_sampled { own } else { usual }).or_insert_with(|| {
                    found.sampled.push(object.id.clone());
                    walk::visit(snapshot, object, to_delete, rules).controllers()
                });
            found.add(&read, object, controllers, taken, rules);
        }
    }
    found.gaps = read.finish().gaps;
    found
}

impl Stranded {
    fn add(
        &mut self,
        read: &Reader,
        object: &Obj,
        controllers: &[(Hold, Controller)],
        taken: &Taken,
        rules: &dyn RuleSet,
    ) {
        let cause = |name: &str| {
            let goes = |it: &Controller| it.workload.as_ref().is_some_and(|it| taken.includes(it));
            let (hold, controller) =
                controllers.iter().find(|(hold, it)| hold.key() == name && goes(it))?;
            rules.without_controller(read, object, hold, controller)
        };
        let causes: Vec<_> = object.operators_finalizers().filter_map(cause).collect();
        if causes.len() == object.operators_finalizers().count() && !object.id.kind.is_built_in() {
            self.deletable.push(object.clone());
        }
        self.causes.extend(causes.into_iter().map(|cause| (object.clone(), cause)));
    }
}

fn all_held(read: &Reader) -> Vec<Obj> {
    let mut held = Vec::new();
    for resource in read.types().listable() {
        let query = resource.kind.everywhere().metadata().filtered(Filter::Held);
        held.extend(
            read.list(&query, |it| it.operators_finalizers().next().is_some()).unwrap_or_default(),
        );
    }
    read.record_stale_groups();
    dedup_by_uid(&mut held);
    held
}
