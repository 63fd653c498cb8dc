//! What a deletion leaves without its controller or its backend, anywhere in the cluster.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use super::taken::Taken;
use super::{Cause, Graph, Hold, ReportedController, RuleSet, walk};
use crate::model::{Filter, Gap, Obj, Object, ObjectId, dedup_by_uid};
use crate::read::{Reader, Snapshot};

/// Of objects that are alike, one is checked in each of this many namespaces, whatever RBAC says.
const FIRST_NAMESPACES: usize = 8;
/// Of objects that are alike, this many more are checked where a disabled workload may be their controller.
const MAX_CHECKED: usize = 500;

/// The finalizers in these domains are removed by the control plane, which no deletion takes.
const CONTROL_PLANE: [&str; 7] = [
    "foregroundDeletion",
    "orphan",
    "kubernetes.io",
    "batch.kubernetes.io",
    "networking.k8s.io",
    "resource.kubernetes.io",
    "customresourcecleanup.apiextensions.k8s.io",
];

/// A workload without this right cannot be the object's controller.
#[derive(Clone, Copy, PartialEq)]
pub enum RightToUpdate {
    None,
    EveryGroup,
    ThisGroup,
}

#[derive(Default)]
pub(super) struct Stranded {
    pub causes: Vec<(Obj, Cause)>,
    /// The custom resources among them that are wholly the business of a controller that goes.
    pub deletable: Vec<Obj>,
    /// These workloads would go, or would lose their account or a role.
    pub disabled: BTreeSet<ObjectId>,
    pub sampled: Vec<ObjectId>,
    pub gaps: Vec<Gap>,
}

type Controllers = Vec<(Hold, ReportedController)>;

struct Search<'a> {
    snapshot: &'a Snapshot<'a>,
    read: Reader<'a>,
    taken: &'a Taken,
    to_delete: &'a HashSet<ObjectId>,
    rules: &'a dyn RuleSet,
    found: Stranded,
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
    for node in chain.nodes.iter().filter(|node| !node.is_inferred) {
        for (hold, controller) in &node.controllers {
            let cause = rules.without_access(&read, &node.object, hold, controller, taken);
            found.causes.extend(cause.map(|cause| (node.object.clone(), cause)));
        }
    }
    found.disabled = rules.disabled_workloads(&read, taken);
    let mut held = if found.disabled.is_empty() { Vec::new() } else { all_held(&read) };
    held.retain(|object| !taken.includes(&object.id) && chain.index_of(&object.id).is_none());

    let mut alike = IndexMap::<_, IndexMap<&str, Vec<&Obj>>>::new();
    for object in held.iter().filter(|_| read.settled().is_ok()) {
        let by_namespace = alike.entry((&object.id.kind, &object.meta.finalizers)).or_default();
        by_namespace.entry(object.namespace()).or_default().push(object);
    }
    let mut search = Search { snapshot, read, taken, to_delete, rules, found };
    alike.values().for_each(|by_namespace| search.among(by_namespace));
    search.found.gaps.extend(search.read.finish().gaps);
    search.found
}

impl Search<'_> {
    /// The objects have the same kind and the same finalizers.
    fn among(&mut self, by_namespace: &IndexMap<&str, Vec<&Obj>>) {
        // A rule can know a controller whose rights RBAC does not show, so a few are checked in any case.
        let mut samples = IndexMap::new();
        for (place, (namespace, objects)) in by_namespace.iter().enumerate() {
            if place < FIRST_NAMESPACES
                || self.found.disabled.iter().any(|id| id.namespace == *namespace)
            {
                samples.insert(&objects[0].id, self.controllers_of(objects[0]));
            }
        }
        let is_disabled = |(_, controller): &(Hold, ReportedController)| {
            controller.workload.as_ref().is_some_and(|id| self.found.disabled.contains(id))
        };
        let is_affected = samples.values().flatten().any(is_disabled);
        let mut checked = 0;
        for objects in by_namespace.values() {
            let rights = self.rights_to(objects[0]);
            for object in objects {
                let controllers = match samples.get(&object.id) {
                    Some(controllers) => controllers.clone(),
                    None if !is_affected && rights.is_empty() => continue,
                    None if checked < MAX_CHECKED => {
                        checked += 1;
                        self.controllers_of(object)
                    }
                    None => {
                        let what =
                            format!("which {} would be stranded", object.id.kind.everywhere());
                        let why = format!("only {} of them were checked", checked + samples.len());
                        self.read.record_gap(Gap::unchecked(what, &why));
                        return;
                    }
                };
                self.judge(object, &controllers, &rights);
            }
        }
    }

    /// The disabled workloads that may update the object.
    fn rights_to(&self, object: &Object) -> Vec<(ObjectId, RightToUpdate)> {
        let right_of = |workload: &ObjectId| {
            let right = self.rules.right_to_update(&self.read, workload, object);
            // A pending read decides nothing yet, and a failed one is a gap already.
            Some((workload.clone(), right.ok().filter(|right| *right != RightToUpdate::None)?))
        };
        self.found.disabled.iter().filter_map(right_of).collect()
    }

    /// No lookup can name the workload of a storage driver or a cloud controller, so none is made for them.
    fn controllers_of(&mut self, object: &Obj) -> Controllers {
        if object.operators_finalizers().next().is_none() {
            return Vec::new();
        }
        let visit = walk::visit(self.snapshot, object, self.to_delete, self.rules);
        self.found.sampled.push(object.id.clone());
        self.found.gaps.extend(visit.log.gaps.iter().cloned());
        visit.controllers()
    }

    fn judge(
        &mut self,
        object: &Obj,
        controllers: &Controllers,
        rights: &[(ObjectId, RightToUpdate)],
    ) {
        let Self { read, taken, rules, .. } = &*self;
        let (mut causes, mut left_by_a_deleted_controller) = (Vec::new(), 0);
        for name in workloads_finalizers(object) {
            let known = controllers.iter().filter(|(hold, _)| hold.key() == name);
            let mut known = known.filter_map(|(hold, controller)| {
                Some((hold, controller, controller.workload.as_ref()?))
            });
            match known.next() {
                Some((hold, controller, workload)) if taken.includes(workload) => {
                    let cause = rules.without_controller(read, object, hold, controller);
                    left_by_a_deleted_controller += usize::from(cause.is_some());
                    causes.extend(cause);
                }
                Some((hold, controller, workload)) if self.found.disabled.contains(workload) => {
                    causes.extend(rules.without_access(read, object, hold, controller, taken));
                }
                Some(_) => {}
                None => {
                    for (workload, _) in
                        rights.iter().filter(|(_, right)| *right == RightToUpdate::ThisGroup)
                    {
                        let what = format!("whether {workload} removes finalizer {name}");
                        let why = format!(
                            "it may update the {} that have it, and their controller is not known",
                            object.id.kind.everywhere()
                        );
                        read.record_gap(Gap::unchecked(what, &why));
                    }
                }
            }
        }
        if left_by_a_deleted_controller == workloads_finalizers(object).count()
            && !object.id.kind.is_built_in()
        {
            self.found.deletable.push(object.clone());
        }
        self.found.causes.extend(causes.into_iter().map(|cause| (object.clone(), cause)));
    }
}

/// The finalizers that an operator, a storage driver or a cloud controller must remove.
fn workloads_finalizers(object: &Object) -> impl Iterator<Item = &str> {
    let names = object.meta.finalizers.iter().map(String::as_str);
    names.filter(|name| !CONTROL_PLANE.contains(&name.split('/').next().unwrap_or_default()))
}

pub(super) fn all_held(read: &Reader) -> Vec<Obj> {
    let mut held = Vec::new();
    for resource in read.types().listable() {
        let query = resource.kind.everywhere().metadata().filtered(Filter::Held);
        let listed = read.list(&query, |object| workloads_finalizers(object).next().is_some());
        held.extend(listed.unwrap_or_default());
    }
    read.record_stale_groups();
    dedup_by_uid(&mut held);
    held
}
