//! What would happen if the targets that are not deleting were deleted.

use std::collections::HashSet;

use super::order::{self, Stage};
use super::taken::{Link, Search, Taken};
use super::{Diagnosis, Graph, Loss, RuleSet, Scan, Target, Verdict, selection, stranded, walk};
use crate::model::{Gap, Obj, ObjectId};
use crate::read::{Reader, Snapshot};
use crate::text;

#[derive(Default)]
pub struct Preflight {
    /// It keeps only warnings.
    pub graph: Graph,
    pub losses: Vec<Loss>,
    /// Only for a manifest.
    pub order: Vec<Stage>,
    /// The Helm release that every target belongs to, as its name and namespace.
    pub release: Option<(String, String)>,
    /// Objects outside the graph that were checked, to learn their controller.
    pub(super) sampled: Vec<ObjectId>,
}

impl Diagnosis {
    /// Looks ahead for the targets that were named.
    pub async fn run_preflight(&mut self, snapshot: &Snapshot<'_>, rules: &dyn RuleSet) {
        let not_deleting = self.targets_that_are(Verdict::NotDeleting).filter(|it| !it.is_kept);
        let not_deleting = not_deleting.filter_map(Target::object).cloned().collect();
        self.look_ahead(snapshot, not_deleting, rules).await;
    }

    /// Looks ahead for the objects that a scan's types and selector choose.
    pub async fn run_preflight_for(
        &mut self,
        snapshot: &Snapshot<'_>,
        scan: &Scan,
        rules: &dyn RuleSet,
    ) {
        let (not_deleting, gaps) =
            snapshot.settle(|read| selection::not_deleting(read, scan)).await;
        let names: Vec<_> = not_deleting.iter().map(|object| object.id.to_string()).collect();
        let note = match names.is_empty() {
            true => "No other object was found that matches, so there is no deletion to check."
                .to_owned(),
            false => format!("The deletion of {} was checked.", text::some_of(&names, 8)),
        };
        self.coverage.iter_mut().for_each(|coverage| coverage.notes.push(note.clone()));
        self.gaps.extend(gaps);
        if not_deleting.is_empty() && snapshot.source.is_dump() {
            self.gaps.insert(Gap::not_in_dump("whether the cluster has objects that match"));
        }
        self.look_ahead(snapshot, not_deleting, rules).await;
    }

    async fn look_ahead(
        &mut self,
        snapshot: &Snapshot<'_>,
        not_deleting: Vec<Obj>,
        rules: &dyn RuleSet,
    ) {
        if not_deleting.is_empty() {
            return;
        }
        let take = |read: &Reader| {
            Taken::by(read, not_deleting.iter().cloned(), Search::Exhaustive, rules)
        };
        let (taken, unlisted) = snapshot.settle(take).await;
        let taken = taken.naming(&not_deleting);
        // Rules tell a namespace's contents by the namespace.
        let is_named_or_owned =
            |id: &&ObjectId| taken.above(id).all(|(_, link)| link == Link::Dependent);
        let to_delete: HashSet<_> = (taken.objects().map(|it| &it.id))
            .filter(|id| taken.goes_at_once(id))
            .filter(is_named_or_owned)
            .cloned()
            .collect();

        // No owner waits for a dependent that the garbage collector deletes, so each starts a chain of its own.
        let collected = taken.objects().filter(|object| {
            let link = taken.above(&object.id).next().map(|(_, link)| link);
            link == Some(Link::Dependent) && !object.meta.finalizers.is_empty()
        });
        let roots: Vec<_> = not_deleting.iter().chain(collected).cloned().collect();

        let (mut visits, mut gaps) = walk::visit_all(snapshot, &roots, &to_delete, rules).await;
        let mut going = Graph::new(visits.clone());
        going.mark_inferred(&roots);
        let find = || stranded::find(snapshot, &taken, &going, &to_delete, rules);
        let stranded = snapshot.run_to_fixpoint(find).await;
        let outsiders = if self.is_manifest { stranded.deletable.as_slice() } else { &[] };

        let held = going
            .going()
            .filter(|object| !object.is_deleting() && !object.meta.finalizers.is_empty());
        let held: Vec<_> = held.cloned().collect();
        let (refusals, unasked) = snapshot.settle(|read| rules.refusals(read, &taken, &held)).await;
        let (unreleased, unseen) =
            snapshot.settle(|read| rules.without_kubelet(read, &taken)).await;
        let named = [&not_deleting, outsiders].concat();
        let (losses, unread) = snapshot.settle(|read| going.data_lost(read, &named, rules)).await;
        gaps.extend(unlisted.into_iter().chain(unasked).chain(unseen).chain(unread));
        let going_ids: HashSet<_> = going.going().map(|object| &object.id).collect();
        for visit in visits.iter().filter(|visit| going_ids.contains(&visit.object.id)) {
            gaps.extend(visit.finding.unknown_cleanups.iter().map(|hold| {
                let what = format!("what the cleanup behind {hold} destroys");
                Gap::unchecked(what, "no rule knows it; describe it in a file for --rules")
            }));
        }
        let order = if self.is_manifest {
            order::of(&not_deleting, &taken, &going, &stranded)
        } else {
            Vec::new()
        };

        walk::add_causes(&mut visits, stranded.causes);
        walk::add_causes(&mut visits, refusals);
        walk::add_causes(&mut visits, unreleased);
        let mut graph = Graph::new(visits);
        graph.keep_warnings(|node| node.object.is_deleting() && self.age(node) >= self.stuck_after);
        gaps.extend(stranded.gaps);
        self.gaps.extend(gaps);
        let release = self.is_manifest.then(|| order::helm_release(&not_deleting)).flatten();
        self.preflight = Preflight { graph, losses, order, release, sampled: stranded.sampled };
    }

    /// Records the targets about which a look ahead says nothing, so that a gate does not pass them.
    pub fn doubt_what_was_not_tried(&mut self) {
        let under_way = self.targets_that_are(Verdict::Progressing).filter_map(Target::root);
        let gaps = Vec::from_iter(under_way.map(|root| {
            let what = format!("whether the deletion of {} will finish", root.id);
            Gap::unchecked(what, "it has begun already; follow it with --wait")
        }));
        self.gaps.extend(gaps);
    }

    /// A look ahead has found something that would hang, be stranded or be destroyed.
    pub fn warns(&self) -> bool {
        !self.preflight.losses.is_empty() || !self.preflight_causes().is_empty()
    }
}
