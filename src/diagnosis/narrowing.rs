//! Cuts a graph down to what one project has left, so that `--left-by` neither waits for nor touches any other.

use std::collections::{BTreeSet, HashSet};

use super::{Cause, Graph, Node, Thing};

impl Graph {
    /// Another project's cause stays only where it is in the way, and then only as an explanation.
    /// An object with nothing of the project at or below it counts as gone.
    pub(super) fn narrow_to(&mut self, things: &BTreeSet<Thing>) {
        let has_its_finalizer =
            |node: &Node| node.holds.iter().any(|hold| hold.is_among(things, &node.object.id.kind));
        let may_have_more =
            |node: &Node| node.was_turned_away || node.is_at_fault && node.has_failed_read;
        let is_its = |node: &Node| {
            has_its_finalizer(node)
                || may_have_more(node)
                || node.causes.iter().any(|it| it.is_among(things))
        };
        let indexes = 0..self.nodes.len();
        let own = HashSet::<_>::from_iter(
            indexes.clone().filter(|it| !self.nodes[*it].is_inferred && is_its(&self.nodes[*it])),
        );
        let held = HashSet::<_>::from_iter(
            own.iter().copied().filter(|it| has_its_finalizer(&self.nodes[*it])),
        );
        let awaited = HashSet::<_>::from_iter(held.iter().flat_map(|index| self.below(*index)));
        for index in indexes {
            let leads_to_it =
                own.contains(&index) || self.below(index).iter().any(|it| own.contains(it));
            let node = &mut self.nodes[index];
            let kind = node.object.id.kind.clone();
            let is_in_the_way = |cause: &Cause| {
                awaited.contains(&index)
                    || held.contains(&index)
                        && cause.hold.as_ref().is_none_or(|it| it.is_among(things, &kind))
            };
            for causes in [&mut node.causes, &mut node.hidden] {
                causes.retain(|cause| cause.is_among(things) || is_in_the_way(cause));
                for cause in causes.iter_mut().filter(|cause| !cause.is_among(things)) {
                    (cause.offers, cause.switches, cause.last_resort, cause.parts) =
                        Default::default();
                }
            }
            node.has_gone |= !leads_to_it && !awaited.contains(&index);
        }
    }
}
