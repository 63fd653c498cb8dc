//! The finished graph of waits. It may have cycles, so nothing here recurses.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use jiff::Timestamp;

use super::context::{Crossing, Visit};
use super::{
    Cause, ControllerState, Hold, Leftover, Outlook, Progress, ReportedController, Timing, Withheld,
};
use crate::model::{Obj, ObjectId, kinds};

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    indexes: HashMap<ObjectId, usize>,
}

pub struct Node {
    pub object: Obj,
    pub holds: Vec<Hold>,
    pub edges: Vec<Edge>,
    pub(super) crossings: Vec<Crossing>,
    /// An object in another cluster that is not deleting waits for this, such as "its eviction".
    pub awaited_event: Option<&'static str>,
    pub causes: Vec<Cause>,
    /// This is what forcing each hold would leave behind. It is `None` where that is shown to be nothing.
    pub leftovers_if_forced: Vec<(Hold, Option<Leftover>)>,
    /// No rule knows what the cleanup behind these holds destroys.
    pub unknown_cleanups: Vec<Hold>,
    /// A root waits for it now, rather than later.
    pub active: bool,
    /// A root waits for it now, and no failed read lies on the way, so it may be written to.
    pub is_due: bool,
    /// Only an inferred wait leads to it, or it is in another cluster, so it is no part of a plan for the roots.
    pub is_inferred: bool,
    /// An inferred wait has replaced these causes in the answer. A plan still sees them.
    pub hidden: Vec<Cause>,
    /// A read that its checks needed has failed.
    pub(super) incomplete: bool,
    /// A read of its checks has failed, optional or not.
    pub(super) has_failed_read: bool,
    pub(super) is_partly_explained: bool,
    /// It might have a step, if everything could be read.
    pub may_lack_steps: bool,
    /// Trying a failed read again may succeed.
    pub may_be_read_later: bool,
    /// The API server has throttled one of its reads or failed at it, optional or not.
    pub(super) was_turned_away: bool,
    /// This is why nothing should be written to it.
    pub(super) obstacle: Option<Withheld>,
    /// The obstacle is a webhook that a remedy can remove, so the object's other steps are only predicted.
    pub is_behind_webhook: bool,
    /// Each hold has its controller here, where that is known.
    pub controllers: Vec<(Hold, ReportedController)>,
    /// This is the outermost root that leads to it.
    pub root: Option<usize>,
    /// It is not being deleted, but does the deletion's work.
    pub at_work: bool,
    /// It is not being deleted, and is itself what an uninstall has left.
    pub(super) is_at_fault: bool,
    /// It went between being listed and being read.
    pub has_gone: bool,
    /// This is when it, or else what waits on it, began deleting.
    pub since: Option<Timestamp>,
}

pub struct Edge {
    pub what: String,
    pub timing: Timing,
    pub to: Vec<usize>,
    /// No plan follows it.
    pub is_inferred: bool,
    /// No plan follows it only because it leads to another cluster.
    pub crosses: bool,
    is_presumed: bool,
    pub(super) is_firm: bool,
}

impl Edge {
    pub(super) fn crossing(what: String, to: Vec<usize>) -> Self {
        let (is_inferred, crosses, is_firm) = (true, true, true);
        Self { what, to, timing: Timing::Now, is_inferred, crosses, is_presumed: false, is_firm }
    }

    pub fn is_a_guess(&self) -> bool {
        self.is_inferred && !self.crosses
    }
}

impl Node {
    pub fn current_causes(&self) -> impl Iterator<Item = &Cause> {
        self.causes.iter().filter(|cause| cause.blocks())
    }

    /// Returns the causes about which a terminal may ask, those of later steps included. An explanation neither adds to these nor hides one.
    pub fn last_resorts(&self) -> impl Iterator<Item = (&Cause, &super::Grant)> {
        let decided = self.causes.iter().chain(&self.hidden).filter(|cause| {
            let is_current = self.is_due && self.is_held_or_at_fault() && cause.blocks();
            // Nothing shows yet what a controller that runs will do when its turn comes.
            let is_ahead = cause.outlook != Outlook::Informational && !cause.has_live_owner();
            !self.is_inferred && cause.progress == Progress::Stalled && (is_current || is_ahead)
        });
        decided.filter_map(|cause| Some((cause, cause.last_resort.as_ref()?)))
    }

    /// Returns the causes that a switch would answer, whether or not an explanation hides them.
    pub fn switchable(&self) -> impl Iterator<Item = (&Cause, &super::Switches)> {
        let causes = self.causes.iter().chain(&self.hidden).filter(|_| !self.is_inferred);
        causes.filter_map(|cause| Some((cause, cause.switches.as_ref()?)))
    }

    /// Returns what it takes to remove the webhooks that refuse every write to the object.
    pub(super) fn in_the_way(&self) -> super::Grant {
        let mut all = super::Grant::default();
        let grants = self.causes.iter().filter(|_| self.is_behind_webhook).filter_map(Cause::grant);
        grants.filter(|it| it.costs.contains(&super::Cost::Webhook)).for_each(|it| all.add(&it));
        all
    }

    /// Otherwise its causes do no harm yet.
    pub(super) fn is_held_or_at_fault(&self) -> bool {
        self.object.is_deleting() || self.is_at_fault
    }

    /// Returns what it waits for now. Until it is deleting or at work, it waits for nothing.
    pub fn current_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.timing == Timing::Now && self.is_under_way())
    }

    /// It may wait for something that could not be read, and that no remedy here is about.
    pub fn may_hide_a_cause(&self) -> bool {
        let is_about_the_gap = |cause: &Cause| cause.independent && cause.remedy().is_some();
        self.active
            && !self.is_inferred
            && self.incomplete
            && !self.causes.iter().any(is_about_the_gap)
    }

    fn comes_next(&self, cause: &Cause) -> bool {
        self.active && self.object.is_deleting() && cause.warn_before_delete
    }

    pub fn running_controller(&self, hold: &Hold) -> Option<&ReportedController> {
        let own = self.controllers.iter().filter(|(held, _)| held == hold);
        own.map(|(_, controller)| controller).find(|it| it.state == ControllerState::Running)
    }

    pub fn is_under_way(&self) -> bool {
        self.object.is_deleting() || self.at_work
    }

    /// Returns the waits that a rule knows of. Only those bear on a plan.
    pub fn known_edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| !edge.is_inferred)
    }

    pub fn has_known_waits(&self) -> bool {
        self.known_edges().next().is_some()
    }

    pub fn children(&self) -> impl Iterator<Item = usize> {
        self.known_edges().flat_map(|edge| edge.to.iter().copied())
    }

    pub(super) fn current_children(&self) -> impl Iterator<Item = usize> {
        self.current_edges().flat_map(|edge| edge.to.iter().copied())
    }
}

impl Graph {
    pub(super) fn new(visits: Vec<Rc<Visit>>) -> Self {
        let ids = visits.iter().map(|visit| visit.object.id.clone());
        let indexes: HashMap<_, _> = ids.zip(0..).collect();
        let mut to_contents = Vec::new();
        for (index, visit) in visits.iter().enumerate() {
            let waits = visit.finding.waits.iter().enumerate();
            to_contents
                .extend(waits.filter(|(_, it)| it.is_contents).map(|(edge, _)| (index, edge)));
        }
        let nodes = visits.into_iter().map(|it| node(Rc::unwrap_or_clone(it), &indexes)).collect();
        let mut graph = Self { nodes, indexes };
        for (index, edge) in to_contents {
            graph.nodes[index].edges[edge].to = graph.outermost(index, edge);
        }
        graph
    }

    /// Their edges must lead only to each other.
    pub(super) fn append(&mut self, nodes: Vec<Node>) {
        let offset = self.nodes.len();
        for mut node in nodes {
            let links = node.edges.iter_mut().flat_map(|edge| &mut edge.to);
            links.chain(&mut node.root).for_each(|index| *index += offset);
            self.indexes.insert(node.object.id.clone(), self.nodes.len());
            self.nodes.push(node);
        }
    }

    /// Adds an object that is shown and never checked.
    pub(super) fn append_unchecked(&mut self, object: Obj, awaited_event: &'static str) -> usize {
        let (holds, finding, log) = Default::default();
        let visit =
            Visit { object, holds, finding, has_gone: false, log, is_partly_explained: false };
        let bare = node(visit, &HashMap::new());
        self.append(vec![Node {
            awaited_event: Some(awaited_event),
            active: true,
            is_inferred: true,
            ..bare
        }]);
        self.nodes.len() - 1
    }

    pub fn index_of(&self, id: &ObjectId) -> Option<usize> {
        self.indexes.get(id).copied()
    }

    /// Returns the starts and all that they wait for now, with the nearest first.
    pub fn waited_for(&self, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reach(starts, &mut HashSet::new(), |node| node.current_children().collect())
    }

    /// Returns, for each node that is waited for now, the nearest one at or above it that is deleting.
    pub fn nearest_deleting(&self) -> HashMap<usize, usize> {
        let deleting = (0..self.nodes.len()).filter(|it| self.nodes[*it].object.is_deleting());
        let mut nearest = HashMap::from_iter(deleting.clone().map(|index| (index, index)));
        for index in self.waited_for(deleting) {
            let above = nearest[&index];
            self.nodes[index]
                .current_children()
                .for_each(|it| _ = nearest.entry(it).or_insert(above));
        }
        nearest
    }

    /// Returns, for each node, the greatest `key` of any cause that it has or waits for now.
    pub fn gravest<'a, K: Copy + Ord>(
        &'a self,
        key: impl Fn(&'a Node, &'a Cause) -> K,
    ) -> Vec<Option<K>> {
        let mut waiters = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.current_children().for_each(|child| waiters[child].push(index));
        }
        let own = |(node, index): (&'a Node, usize)| {
            Some((node.current_causes().map(|cause| key(node, cause)).max()?, index))
        };
        // The stack gives the gravest first, and follows it all the way up.
        let mut stack: Vec<_> = self.nodes.iter().zip(0..).filter_map(own).collect();
        stack.sort();
        let mut gravest = vec![None; self.nodes.len()];
        while let Some((key, index)) = stack.pop() {
            if gravest[index].is_none() {
                gravest[index] = Some(key);
                stack.extend(waiters[index].iter().map(|waiter| (key, *waiter)));
            }
        }
        gravest
    }

    /// Returns all that the node waits for, now or later.
    pub fn below(&self, start: usize) -> Vec<usize> {
        self.reach([start], &mut HashSet::new(), |node| node.children().collect()).split_off(1)
    }

    fn reach(
        &self,
        starts: impl IntoIterator<Item = usize>,
        seen: &mut HashSet<usize>,
        next: impl Fn(&Node) -> Vec<usize>,
    ) -> Vec<usize> {
        let mut queue: VecDeque<_> = starts.into_iter().collect();
        let mut reached = Vec::new();
        while let Some(index) = queue.pop_front() {
            if seen.insert(index) {
                reached.push(index);
                queue.extend(next(&self.nodes[index]));
            }
        }
        reached
    }

    /// Returns each node on the way down (`false`), and again once all below it are done (`true`).
    pub fn depth_first(&self) -> Vec<(usize, bool)> {
        let mut order = Vec::new();
        let mut seen = HashSet::new();
        let mut stack: Vec<_> = (0..self.nodes.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, done)) = stack.pop() {
            if done || seen.insert(index) {
                order.push((index, done));
            } else {
                continue;
            }
            if !done {
                stack.push((index, true));
                let children: Vec<_> = self.nodes[index].children().collect();
                stack.extend(children.into_iter().rev().map(|child| (child, false)));
            }
        }
        order
    }

    /// Returns those of a container's contents that no other leads to, and one of each cycle.
    fn outermost(&self, container: usize, edge: usize) -> Vec<usize> {
        let contents = &self.nodes[container].edges[edge].to;
        // What is not deleting yet stands for nothing below it.
        let children =
            |node: &Node| node.children().filter(|_| node.object.is_deleting()).collect::<Vec<_>>();
        let below_contents = contents.iter().flat_map(|index| children(&self.nodes[*index]));
        let mut inner = HashSet::from([container]);
        self.reach(below_contents, &mut inner, children);

        let (nested, outer): (Vec<_>, Vec<_>) =
            contents.iter().partition(|index| inner.contains(index));
        let mut covered = HashSet::from([container]);
        let mut kept: Vec<usize> = outer;
        self.reach(kept.clone(), &mut covered, children);
        for index in nested {
            if !self.reach([index], &mut covered, children).is_empty() {
                kept.push(index);
            }
        }
        kept
    }

    /// Drops all but the warnings. In a preflight nothing is deleting yet, so there is nothing to abandon.
    pub(super) fn keep_warnings(&mut self, is_overdue: impl Fn(&Node) -> bool) {
        for node in &mut self.nodes {
            let is_overdue = is_overdue(node);
            node.causes.retain(|cause| {
                cause.outlook == Outlook::Permanent
                    || cause.warn_before_delete
                    || cause.recreates
                    || (is_overdue && cause.outlook == Outlook::Undetermined)
            });
            for cause in &mut node.causes {
                (cause.offers, cause.upcoming) = (Vec::new(), false);
            }
        }
    }

    /// Returns the node's causes that a plan must answer, with those that an inferred wait has replaced.
    pub fn causes_to_answer<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Cause> {
        let leads_out = node.current_children().any(|child| self.nodes[child].is_inferred);
        let own = node.causes.iter().filter(|cause| cause.blocks() || node.comes_next(cause));
        own.chain(node.hidden.iter().filter(move |_| leads_out && node.active))
            .filter(|_| !node.is_inferred)
    }

    /// Returns the roots, with those that no other leads to first.
    pub fn outermost_first(&self, roots: impl Iterator<Item = usize>) -> Vec<usize> {
        let under_way = self.nodes.iter().filter(|node| node.is_under_way());
        let awaited: HashSet<_> =
            under_way.flat_map(|node| &node.edges).flat_map(|edge| &edge.to).collect();
        let mut roots: Vec<_> = roots.collect();
        roots.sort_by_key(|root| awaited.contains(root));
        roots
    }

    /// Returns, for each node, the first root that leads to it. An inferred wait starts a new root.
    fn roots_by_node(&self, roots: &[usize]) -> HashMap<usize, usize> {
        let mut seen = HashSet::new();
        let inferred = (0..self.nodes.len()).filter(|it| self.nodes[*it].is_inferred);
        let reached = roots.iter().copied().chain(inferred).flat_map(|root| {
            let below = self.reach([root], &mut seen, |node| node.children().collect());
            below.into_iter().map(move |index| (index, root))
        });
        reached.collect()
    }

    /// Marks the nodes to which only an inferred wait leads, and returns the indexes of all other nodes.
    pub(super) fn mark_inferred(&mut self, roots: &[Obj]) -> HashSet<usize> {
        let (roots, mut known) =
            (roots.iter().filter_map(|root| self.index_of(&root.id)), HashSet::new());
        self.reach(roots, &mut known, |node| node.children().collect());
        self.nodes
            .iter_mut()
            .enumerate()
            .for_each(|(index, node)| node.is_inferred = !known.contains(&index));
        known
    }

    pub(super) fn mark_active(&mut self, roots: &[Obj]) {
        let known = self.mark_inferred(roots);
        let roots: Vec<_> = roots.iter().filter_map(|root| self.index_of(&root.id)).collect();
        for with_inferred in [false, true] {
            let is_sure = |edge: &&Edge| !edge.is_presumed && (with_inferred || !edge.is_inferred);
            let next = |node: &Node| {
                node.current_edges().filter(is_sure).flat_map(|edge| edge.to.clone()).collect()
            };
            for index in self.reach(roots.clone(), &mut HashSet::new(), next) {
                let node = &mut self.nodes[index];
                node.is_due |= !(with_inferred && known.contains(&index));
            }
        }
        for (index, root) in self.roots_by_node(&self.outermost_first(roots.iter().copied())) {
            self.nodes[index].root = Some(root);
        }
        for index in self.waited_for(roots) {
            self.nodes[index].active = true;
            let since = self.nodes[index].since;
            for child in self.nodes[index].current_children().collect::<Vec<_>>() {
                self.nodes[child].since = self.nodes[child].since.or(since);
            }
        }
        for node in &mut self.nodes {
            let bites = node.active && node.is_held_or_at_fault();
            node.causes.iter_mut().for_each(|cause| cause.upcoming |= !bites);
        }
    }

    /// Drops each cause that holds nothing yet, unless it is certain to or has a remedy.
    pub(super) fn drop_uncertain_upcoming_causes(&mut self) {
        let emptied: HashSet<_> = (self.nodes.iter().map(|node| &node.object))
            .filter(|it| it.is(&kinds::NAMESPACE) && it.is_deleting())
            .map(|it| it.name().to_owned())
            .collect();
        for node in &mut self.nodes {
            // Its namespace will delete it, and no controller is seen that would then let it go.
            let is_doomed = node.active
                && !node.is_inferred
                && !node.object.is_deleting()
                && emptied.contains(node.object.namespace());
            let will_stay = |cause: &Cause| {
                is_doomed && cause.progress == Progress::Stalled && !cause.has_live_owner()
            };
            let mut causes = std::mem::take(&mut node.causes);
            causes.retain(|cause| {
                let is_certain = cause.outlook == Outlook::Permanent || cause.remedy().is_some();
                let is_ahead = is_certain && (!node.is_inferred || node.object.is_deleting());
                !cause.upcoming || is_ahead || node.comes_next(cause) || will_stay(cause)
            });
            node.causes = causes;
        }
    }
}

fn node(visit: Visit, indexes: &HashMap<ObjectId, usize>) -> Node {
    let edges = visit.finding.waits.iter().map(|wait| Edge {
        what: wait.what.clone(),
        timing: wait.timing,
        is_presumed: wait.is_presumed,
        is_inferred: wait.is_inferred,
        is_firm: wait.is_firm,
        crosses: false,
        to: wait.on.iter().filter_map(|object| indexes.get(&object.id).copied()).collect(),
    });
    Node {
        root: None,
        is_behind_webhook: visit.finding.is_behind_webhook,
        controllers: visit.controllers(),
        since: visit.object.deleting_since(),
        edges: edges.collect(),
        holds: visit.holds,
        incomplete: visit.log.incomplete,
        has_failed_read: visit.log.has_failed,
        is_partly_explained: visit.is_partly_explained,
        may_lack_steps: visit.log.incomplete || visit.log.degraded,
        may_be_read_later: visit.log.transient,
        obstacle: visit.finding.obstacle,
        object: visit.object,
        crossings: visit.finding.crossings,
        awaited_event: None,
        causes: visit.finding.causes,
        leftovers_if_forced: visit.finding.leftovers_if_forced,
        unknown_cleanups: visit.finding.unknown_cleanups,
        active: false,
        is_due: false,
        is_inferred: false,
        hidden: visit.finding.hidden,
        at_work: visit.finding.at_work,
        is_at_fault: visit.finding.is_at_fault,
        was_turned_away: visit.log.was_turned_away,
        has_gone: visit.has_gone,
    }
}
