//! The chain as a tree inside a table, with like siblings folded into one row.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Page;
use super::cause::Room;
use crate::diagnosis::{Cause, CauseGroup, Diagnosis, Hold, Node};
use crate::model::{ObjectId, kinds};
use crate::text::{self, duration};

/// Deeper rows are not indented further.
const MAX_DEPTH: usize = 12;

const MAX_HOLD_WIDTH: usize = 24;

pub struct Row {
    pub nodes: Vec<usize>,
    /// The row above it in the tree.
    pub parent: Option<usize>,
    /// Shown higher up already.
    pub repeats: bool,
    /// For each level above, whether more siblings follow.
    rails: Vec<bool>,
}

pub struct Tree<'a> {
    diagnosis: &'a Diagnosis,
    numbers: HashMap<&'a ObjectId, Vec<usize>>,
    unfold: bool,
    shown: HashSet<usize>,
    pub rows: Vec<Row>,
}

/// Returns what its last column says.
pub fn draw(page: &mut Page, diagnosis: &Diagnosis, causes: &[CauseGroup], room: Room) -> String {
    let tree = Tree::new(diagnosis, causes, room == Room::Wide);
    let mut rows: Vec<_> = tree.rows.iter().map(|row| tree.cells(row)).collect();
    // The ends of a long chain say what was asked and where it stops.
    if room == Room::Least
        && rows.len() > 4
        && tree.rows.iter().all(|row| !row.rails.contains(&true))
    {
        let hidden = rows.len() - 2;
        rows.splice(
            1..=hidden,
            [vec![format!("└─ {hidden} more; -o wide shows all"), String::new(), String::new()]],
        );
        rows[2][0] = format!("   {}", rows[2][0].trim_start());
    }
    let said = rows.iter().map(|row| row[2].as_str()).collect();
    if !rows.is_empty() {
        page.blank();
        page.table(&["OBJECT", "DELETING", "WAITS FOR"], rows, 2);
    }
    said
}

impl<'a> Tree<'a> {
    fn cells(&self, row: &Row) -> Vec<String> {
        let mut name = String::new();
        if let Some((more, above)) = row.rails.split_last() {
            name.extend(above.iter().map(|more| if *more { "│  " } else { "   " }));
            name.push_str(if *more { "├─ " } else { "└─ " });
        }
        let waits =
            if row.repeats { "(see above)".to_owned() } else { self.waits_for(row.nodes[0]) };
        vec![name + &self.name(row), self.age(row).unwrap_or("no".to_owned()), waits]
    }

    pub fn new(diagnosis: &'a Diagnosis, causes: &[CauseGroup<'a>], unfold: bool) -> Self {
        let mut numbers = HashMap::<_, Vec<usize>>::new();
        for (cause, number) in causes.iter().zip(1..) {
            cause.held().for_each(|id| numbers.entry(id).or_default().push(number));
        }
        let mut tree = Self { diagnosis, numbers, unfold, shown: HashSet::new(), rows: Vec::new() };
        let roots = diagnosis.roots();
        let groups = match diagnosis.is_an_overview() {
            true => tree.fold(roots.into_iter()),
            false => roots.into_iter().map(|root| vec![root]).collect(),
        };
        for mut nodes in groups {
            nodes.retain(|root| tree.shown.insert(*root));
            let first = Row { nodes, parent: None, repeats: false, rails: Vec::new() };
            let mut stack = Vec::from_iter((!first.nodes.is_empty()).then_some(first));
            while let Some(row) = stack.pop() {
                stack.extend(tree.children(&row).into_iter().rev());
                tree.rows.push(row);
            }
        }
        tree
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.diagnosis.graph.nodes[index]
    }

    fn fold(&self, siblings: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut groups = indexmap::IndexMap::<_, Vec<usize>>::new();
        for sibling in siblings {
            let object = &self.node(sibling).object;
            let alike = (
                &object.id.kind,
                (object.namespace(), &object.id.cluster),
                object.is_deleting(),
                self.waits_for(sibling),
            );
            let key = (alike, self.shown.contains(&sibling), self.unfold.then_some(sibling));
            groups.entry(key).or_default().push(sibling);
        }
        groups.into_values().collect()
    }

    /// Of the row that is about to be added.
    fn children(&mut self, parent: &Row) -> Vec<Row> {
        let nodes = parent.nodes.iter().filter(|_| !parent.repeats);
        let edges = nodes.flat_map(|index| self.node(*index).current_edges());
        let children: BTreeSet<usize> = edges.flat_map(|edge| edge.to.iter().copied()).collect();
        let groups = self.fold(children.iter().copied());
        let last = groups.len().saturating_sub(1);
        let row = |(place, nodes): (usize, Vec<usize>)| {
            let above = parent.rails.iter().copied().take(MAX_DEPTH);
            let (repeats, rails) =
                (self.shown.contains(&nodes[0]), above.chain([place != last]).collect());
            Row { nodes, parent: Some(self.rows.len()), repeats, rails }
        };
        let rows = groups.into_iter().enumerate().map(row).collect();
        self.shown.extend(children);
        rows
    }

    /// With its namespace, where that is not the one above.
    pub fn name(&self, row: &Row) -> String {
        let object = &self.node(row.nodes[0]).object;
        let name = match row.nodes.len() {
            1 => format!("{}/{}", object.id.kind, object.name()),
            many => text::count(many, &object.id.kind.name),
        };
        let implied = match row.parent.map(|parent| &self.node(self.rows[parent].nodes[0]).object) {
            Some(above) if above.is(&kinds::NAMESPACE) => above.name(),
            Some(above) => above.namespace(),
            None if self.diagnosis.is_an_overview() => "",
            None => object.namespace(),
        };
        match (object.namespace(), object.id.cluster.as_str()) {
            (namespace, "") if namespace.is_empty() || namespace == implied => name,
            (namespace, "") => format!("{name} ({namespace})"),
            ("", cluster) => format!("{name} (on {cluster})"),
            (namespace, cluster) => format!("{name} ({namespace} on {cluster})"),
        }
    }

    /// `None` if it is not deleting.
    pub fn age(&self, row: &Row) -> Option<String> {
        let oldest = row.nodes.iter().map(|index| self.diagnosis.age(self.node(*index))).max();
        oldest.filter(|_| self.node(row.nodes[0]).object.is_deleting()).map(|age| {
            duration::brief(age) + if self.diagnosis.saved_by.is_some() { "+" } else { "" }
        })
    }

    /// The numbers of its causes.
    pub fn causes_of(&self, index: usize) -> &[usize] {
        self.numbers.get(&self.node(index).object.id).map_or(&[], Vec::as_slice)
    }

    /// A long name would push the table off the screen, so it is left to the cause.
    fn label(&self, hold: &Hold) -> String {
        match hold {
            Hold::Finalizer(name) if name.len() > MAX_HOLD_WIDTH && !self.unfold => {
                "its finalizer".to_owned()
            }
            _ => hold.to_string(),
        }
    }

    fn waits_for(&self, index: usize) -> String {
        let node = self.node(index);
        let mut parts: Vec<_> = node
            .current_edges()
            .map(|edge| {
                format!("{}{}", edge.what, if edge.is_a_guess() { " (inferred)" } else { "" })
            })
            .collect();
        let has_edges = !parts.is_empty();
        let label = |cause: &Cause| {
            cause.waits_for.clone().or_else(|| cause.hold.as_ref().map(|hold| self.label(hold)))
        };
        // An API that does not answer holds a namespace beside its contents.
        let is_apart =
            |cause: &&Cause| !has_edges || cause.hold.is_none() && !cause.parts.is_empty();
        let own = Vec::from_iter(node.current_causes().filter(is_apart).filter_map(label));
        parts.extend(indexmap::IndexSet::<_>::from_iter(own));
        parts.dedup();
        if parts.is_empty() {
            parts.push(
                if node.object.is_deleting() {
                    "-"
                } else {
                    node.awaited_event.unwrap_or("to be deleted")
                }
                .to_owned(),
            );
        }
        self.causes_of(index)
            .iter()
            .fold(parts.join(", "), |line, number| format!("{line} [{number}]"))
    }
}
