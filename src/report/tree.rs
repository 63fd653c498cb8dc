//! The chain as a tree inside a table, with like siblings folded into one row.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Page;
use super::causes::Gathered;
use crate::diagnosis::{Diagnosis, Node};
use crate::text::{self, duration};

/// Deeper rows are not indented further.
const DEEPEST: usize = 12;

struct Branch {
    nodes: Vec<usize>,
    /// For each level above, whether more siblings follow.
    rails: Vec<bool>,
    parent_namespace: String,
    /// Shown higher up already.
    repeats: bool,
}

struct Tree<'a> {
    diagnosis: &'a Diagnosis,
    numbers: HashMap<usize, Vec<usize>>,
    unfold: bool,
    shown: HashSet<usize>,
}

pub fn draw(page: &mut Page, diagnosis: &Diagnosis, causes: &[Gathered], unfold: bool) {
    let mut numbers = HashMap::<usize, Vec<usize>>::new();
    for (cause, number) in causes.iter().zip(1..) {
        cause.nodes.iter().for_each(|node| numbers.entry(*node).or_default().push(number));
    }
    let mut tree = Tree { diagnosis, numbers, unfold, shown: HashSet::new() };
    // Leaves room for the other two columns. Wide output never cuts a name.
    let widest = page.width().filter(|_| !unfold).map_or(usize::MAX, |width| width * 11 / 20);
    let mut rows = Vec::new();
    for root in diagnosis.targets.iter().filter_map(|target| target.root()) {
        let index = diagnosis.graph.index_of(&root.id).filter(|index| tree.shown.insert(*index));
        let parent_namespace = root.namespace().to_owned();
        let first = index.map(|index| Branch {
            nodes: vec![index],
            rails: vec![],
            parent_namespace,
            repeats: false,
        });
        let mut stack = Vec::from_iter(first);
        while let Some(branch) = stack.pop() {
            rows.push(tree.row(&branch, widest));
            stack.extend(tree.children(&branch).into_iter().rev());
        }
    }
    if !rows.is_empty() {
        page.blank();
        page.table(&["OBJECT", "DELETING", "WAITS FOR"], rows, 2);
    }
}

impl Tree<'_> {
    fn node(&self, index: usize) -> &Node {
        &self.diagnosis.graph.nodes[index]
    }

    fn children(&mut self, parent: &Branch) -> Vec<Branch> {
        let edges = parent
            .nodes
            .iter()
            .filter(|_| !parent.repeats)
            .flat_map(|it| self.node(*it).current_edges());
        let children: BTreeSet<usize> = edges.flat_map(|edge| edge.to.iter().copied()).collect();
        let mut groups: Vec<(Vec<usize>, bool)> = Vec::new();
        let mut places = HashMap::new();
        for child in children {
            let repeats = !self.shown.insert(child);
            let object = &self.node(child).object;
            let alike =
                (object.id.kind.clone(), object.namespace().to_owned(), object.is_deleting());
            let key = (alike, self.waits_for(child), repeats, self.unfold.then_some(child));
            let place = *places.entry(key).or_insert(groups.len());
            match groups.get_mut(place) {
                Some((nodes, _)) => nodes.push(child),
                None => groups.push((vec![child], repeats)),
            }
        }
        let above = &self.node(parent.nodes[0]).object;
        let is_namespace = above.is(&crate::cluster::kinds::NAMESPACE);
        let parent_namespace = if is_namespace { above.name() } else { above.namespace() };
        let last = groups.len().saturating_sub(1);
        let branch = |(place, (nodes, repeats))| {
            let mut rails = parent.rails.clone();
            rails.truncate(DEEPEST);
            rails.push(place != last);
            Branch { nodes, rails, parent_namespace: parent_namespace.to_owned(), repeats }
        };
        groups.into_iter().enumerate().map(branch).collect()
    }

    fn row(&self, branch: &Branch, widest: usize) -> Vec<String> {
        let object = &self.node(branch.nodes[0]).object;
        let mut name = String::new();
        if let Some((more, above)) = branch.rails.split_last() {
            name.extend(above.iter().map(|more| if *more { "│  " } else { "   " }));
            name.push_str(if *more { "├─ " } else { "└─ " });
        }
        name += &match branch.nodes.len() {
            1 => format!("{}/{}", object.id.kind, object.name()),
            many => text::count(many, &object.id.kind.name),
        };
        if !object.namespace().is_empty() && object.namespace() != branch.parent_namespace {
            name += &format!(" ({})", object.namespace());
        }
        let oldest = branch.nodes.iter().map(|index| self.diagnosis.age(self.node(*index))).max();
        let age = oldest.filter(|_| object.is_deleting()).map_or("no".to_owned(), duration::brief);
        let waits =
            if branch.repeats { "(see above)".to_owned() } else { self.waits_for(branch.nodes[0]) };
        vec![text::shorten(&name, widest), age, waits]
    }

    fn waits_for(&self, index: usize) -> String {
        let node = self.node(index);
        let mut parts: Vec<_> = node.current_edges().map(|edge| edge.what.clone()).collect();
        if parts.is_empty() {
            let label = |cause: &crate::diagnosis::Cause| {
                cause.waits_for.clone().or_else(|| cause.hold.as_ref().map(ToString::to_string))
            };
            parts.extend(node.current_causes().filter_map(label));
        }
        parts.dedup();
        if parts.is_empty() {
            parts.push(if node.object.is_deleting() { "-" } else { "its turn" }.to_owned());
        }
        let numbers = self.numbers.get(&index).into_iter().flatten();
        numbers.fold(parts.join(", "), |line, number| format!("{line} [{number}]"))
    }
}
