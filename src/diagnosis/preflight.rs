//! What would happen if the targets that are not deleting were deleted.

use std::collections::HashSet;

use super::order::{self, Stage};
use super::taken::{Link, Search, Taken};
use super::{Diagnosis, Graph, Loss, RuleSet, Target, Verdict, stranded, walk};
use crate::model::{Obj, ObjectId};
use crate::read::Snapshot;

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
    pub async fn run_preflight(&mut self, snapshot: &Snapshot<'_>, rules: &dyn RuleSet) {
        let standing = self.targets_that_are(Verdict::NotDeleting).filter(|it| !it.is_kept);
        let standing: Vec<Obj> = standing.filter_map(Target::object).cloned().collect();
        if standing.is_empty() {
            return;
        }
        let take = || Taken::by(&snapshot.reader(), standing.iter().cloned(), Search::Controllers);
        let taken = snapshot.run_to_fixpoint(take).await;
        // Rules tell a namespace's contents by the namespace.
        let is_named_or_owned =
            |id: &&ObjectId| taken.above(id).all(|(_, link)| link == Link::Dependent);
        let to_delete: HashSet<_> = (taken.objects().map(|it| &it.id))
            .filter(|id| taken.goes_at_once(id))
            .filter(is_named_or_owned)
            .cloned()
            .collect();

        let (mut visits, mut gaps) = walk::visit_all(snapshot, &standing, &to_delete, rules).await;
        let chain = Graph::new(&visits);
        let find = || stranded::find(snapshot, &taken, &chain, &to_delete, rules);
        let stranded = snapshot.run_to_fixpoint(find).await;
        let outsiders = if self.is_manifest { stranded.deletable.as_slice() } else { &[] };

        let mut going = chain;
        going.mark_inferred(&standing);
        let named = [&standing, outsiders].concat();
        let losses =
            snapshot.run_to_fixpoint(|| going.data_lost(&snapshot.reader(), &named, rules)).await;
        let order = if self.is_manifest {
            order::of(&standing, &taken, &going, outsiders)
        } else {
            Vec::new()
        };

        walk::add_causes(&mut visits, stranded.causes);
        let mut graph = Graph::new(&visits);
        graph.keep_warnings(|node| node.object.is_deleting() && self.age(node) >= self.stuck_after);
        gaps.extend(stranded.gaps);
        self.gaps.extend(gaps);
        let release = self.is_manifest.then(|| order::helm_release(&standing)).flatten();
        self.preflight = Preflight { graph, losses, order, release, sampled: stranded.sampled };
    }

    /// A look ahead has found something that would hang, be stranded or be destroyed.
    pub fn warns(&self) -> bool {
        !self.preflight.losses.is_empty() || !self.preflight_causes().is_empty()
    }
}
