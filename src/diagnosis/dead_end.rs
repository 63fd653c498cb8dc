//! Gives a cause to every chain that ends without one, so that a stuck object always has a cause.

use indexmap::IndexSet;

use super::{Cause, Graph, Node, RuleSet};
use crate::model::ObjectId;

pub enum DeadEnd {
    Unreadable,
    /// Each waits for the next, and the last for the first.
    Cycle {
        members: Vec<ObjectId>,
        is_inferred: bool,
    },
    /// Nothing is seen to hold it.
    Finishing,
}

pub(super) fn explain_all(graph: &mut Graph, rules: &dyn RuleSet) {
    let mut parents = vec![Vec::new(); graph.nodes.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        node.current_children().for_each(|child| parents[child].push(index));
    }
    let mut explained = vec![false; graph.nodes.len()];
    let mark = |explained: &mut [bool], index: usize| {
        let mut open = vec![index];
        while let Some(index) = open.pop() {
            if !std::mem::replace(&mut explained[index], true) {
                open.extend(&parents[index]);
            }
        }
    };
    for (index, node) in graph.nodes.iter().enumerate() {
        if node.current_causes().next().is_some() {
            mark(&mut explained, index);
        }
    }
    for start in 0..graph.nodes.len() {
        if !explained[start] && needs_a_cause(&graph.nodes[start]) {
            let (end, dead_end) = follow(graph, start);
            let end = give_up_a_guess(graph, &dead_end).unwrap_or_else(|| {
                let cause = rules.dead_end(&graph.nodes[end], &dead_end);
                graph.nodes[end].causes.push(cause);
                end
            });
            mark(&mut explained, end);
        }
    }
}

/// A mere reference is too little to show a cycle. The last object whose wait rests on that gets its own cause back.
fn give_up_a_guess(graph: &mut Graph, dead_end: &DeadEnd) -> Option<usize> {
    let DeadEnd::Cycle { members, .. } = dead_end else { return None };
    let only_guesses = |node: &Node| {
        node.hidden.iter().any(Cause::blocks) && node.current_edges().all(|edge| !edge.is_firm)
    };
    let indexes = Vec::from_iter(members.iter().filter_map(|id| graph.index_of(id)));
    let place = indexes.iter().rposition(|index| only_guesses(&graph.nodes[*index]))?;
    let next = &members[(place + 1) % members.len()];
    let fact = format!("{next} waits for it, and it may in turn wait for that");
    let node = &mut graph.nodes[indexes[place]];
    node.edges.retain(|edge| edge.is_firm);
    node.causes.extend(node.hidden.drain(..).map(|cause| cause.fact(&fact)));
    Some(indexes[place])
}

fn needs_a_cause(node: &Node) -> bool {
    node.active && node.object.is_deleting() && !node.has_gone
}

/// Down one path of waits, until it ends or meets itself.
fn follow(graph: &Graph, start: usize) -> (usize, DeadEnd) {
    let (mut path, mut last) = (IndexSet::from([start]), start);
    loop {
        let node = &graph.nodes[last];
        let Some(next) = node.current_children().find(|child| needs_a_cause(&graph.nodes[*child]))
        else {
            return (last, if node.incomplete { DeadEnd::Unreadable } else { DeadEnd::Finishing });
        };
        if let (first, false) = path.insert_full(next) {
            let members = path[first..].iter().map(|index| graph.nodes[*index].object.id.clone());
            let is_inferred = path[first..]
                .iter()
                .any(|it| graph.nodes[*it].edges.iter().any(|edge| edge.is_inferred));
            return (last, DeadEnd::Cycle { members: members.collect(), is_inferred });
        }
        last = next;
    }
}
