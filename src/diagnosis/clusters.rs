//! Joins the diagnoses of several clusters. Each is made by itself, so no rule ever sees another's objects.

use std::collections::BTreeSet;

use super::graph::Edge;
use super::{Cause, Diagnosis, Node, Origin, Presence, Protection, Request};
use crate::model::{Gap, ObjectId};

impl Diagnosis {
    /// The deleting objects on that cluster that something here waits for.
    pub(super) fn awaited_on(&self, cluster: &str) -> Vec<Request> {
        let waiting = self.graph.nodes.iter().filter(|node| is_waiting(node));
        let crossings = waiting.flat_map(|node| &node.crossings).filter(|it| it.cluster == cluster);
        let mut seen = BTreeSet::new();
        let objects =
            crossings.flat_map(|it| &it.on).filter(|it| it.is_deleting() && seen.insert(&it.id));
        objects.map(|it| Request::for_this_one(it)).collect()
    }

    /// Hangs what was found on another cluster below the objects that wait for it.
    pub(super) fn continue_on(&mut self, cluster: &str, mut there: Self) {
        for node in &mut there.graph.nodes {
            node.is_inferred = true;
            for cause in &mut node.causes {
                cause.summary = format!("{} (on {cluster})", cause.summary);
                cause.origin = Origin::Name(format!("{} on {cluster}", cause.origin.key()));
            }
        }
        self.absorb(cluster, there);
        for index in 0..self.graph.nodes.len() {
            let node = &self.graph.nodes[index];
            let own = node.crossings.iter().filter(|it| it.cluster == cluster && is_waiting(node));
            for crossing in own.cloned().collect::<Vec<_>>() {
                let graph = &mut self.graph;
                let place = |object: &crate::model::Obj| {
                    let known = graph.index_of(&object.id.on(cluster));
                    let is_shown = known.is_none() && !object.is_deleting();
                    known.or(is_shown.then(|| {
                        graph.append_unchecked(object.on(cluster), crossing.awaited_event)
                    }))
                };
                let to: Vec<_> = crossing.on.iter().filter_map(place).collect();
                let below = graph.waited_for(to.clone());
                let is_explained =
                    below.iter().any(|it| graph.nodes[*it].current_causes().next().is_some());
                let node = &mut graph.nodes[index];
                let is_replaced =
                    |it: &mut Cause| is_explained && it.leads_elsewhere && it.offers.is_empty();
                node.hidden.extend(node.causes.extract_if(.., is_replaced));
                node.edges.extend((!to.is_empty()).then(|| Edge::crossing(crossing.what, to)));
            }
        }
    }

    /// Adds one cluster's scan to that of a fleet. Like causes become one.
    pub fn add_to_fleet(&mut self, cluster: &str, mut scan: Self) {
        for cause in scan.graph.nodes.iter_mut().flat_map(|node| &mut node.causes) {
            let facts = cause.evidence.iter_mut().chain(&mut cause.details);
            facts.for_each(|fact| *fact = format!("{cluster}: {fact}"));
        }
        for mut target in std::mem::take(&mut scan.targets) {
            target.id = target.id.on(cluster);
            if let Presence::Present { object, deletion } = &mut target.presence {
                [object].into_iter().chain(deletion).for_each(|it| *it = it.on(cluster));
            }
            self.targets.push(target);
        }
        if let Some((all, own)) = self.coverage.as_mut().zip(scan.coverage.take()) {
            all.notes.extend(own.notes.iter().map(|note| format!("{cluster}: {note}")));
            all.gaps.extend(own.gaps.into_iter().map(|gap| gap.on(cluster)));
        }
        self.absorb(cluster, scan);
    }

    /// A cluster of the fleet that gave no answer.
    pub fn add_unreached(&mut self, gap: Gap) {
        self.coverage.iter_mut().for_each(|coverage| coverage.gaps.push(gap.clone()));
        self.gaps.insert(gap);
    }

    fn absorb(&mut self, cluster: &str, mut other: Self) {
        let mark = |id: &mut ObjectId| id.cluster = cluster.to_owned();
        // Each age was measured by its own cluster's clock.
        let skew = self.now.duration_since(other.now);
        for node in &mut other.graph.nodes {
            node.object = node.object.on(cluster);
            node.since = node.since.and_then(|it| it.checked_add(skew).ok());
            node.crossings.clear();
            for cause in &mut node.causes {
                let workload = cause.controller.as_mut().and_then(|it| it.workload.as_mut());
                cause.related.iter_mut().chain(workload).for_each(mark);
                cause.advice.iter_mut().for_each(|advice| advice.cluster = cluster.to_owned());
                let steps = cause.offers.iter_mut().flat_map(|offer| &mut offer.steps);
                steps.for_each(|step| step.object = step.object.on(cluster));
            }
        }
        for loss in &mut other.losses {
            if let Some(Protection::Release(object, _)) = &mut loss.protection {
                *object = object.on(cluster);
            }
            let keeper = match &mut loss.protection {
                Some(Protection::Set(setting)) => Some(&mut setting.id),
                _ => None,
            };
            let named = [Some(&mut loss.object), loss.root.as_mut(), keeper].into_iter().flatten();
            named
                .chain(&mut loss.taken_by)
                .chain(&mut loss.kept_by)
                .chain(loss.done_by.iter_mut().map(|(id, _)| id))
                .for_each(mark);
        }
        if let Some(mut left) = other.left {
            let all = self.left.get_or_insert_default();
            for (_, objects) in &mut left.found {
                objects.iter_mut().for_each(|object| *object = object.on(cluster));
            }
            all.found.extend(left.found);
            all.gaps.extend(left.gaps.into_iter().map(|gap| gap.on(cluster)));
        }
        self.graph.append(other.graph.nodes);
        self.losses.extend(other.losses);
        self.gaps.extend(other.gaps.into_iter().map(|gap| gap.on(cluster)));
    }
}

fn is_waiting(node: &Node) -> bool {
    node.active && node.object.is_deleting()
}
