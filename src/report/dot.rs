//! The chain as a Graphviz picture: objects, who waits for whom, and the causes at the ends.

use std::collections::HashMap;

use super::tree::Tree;
use super::{counted, headline};
use crate::diagnosis::{CauseGroup, Diagnosis};
use crate::text::printable;

const MAX_LABEL_WIDTH: usize = 44;

pub fn draw(diagnosis: &Diagnosis) -> String {
    let current = diagnosis.root_causes();
    let title: Vec<_> =
        headline::all(diagnosis, &current).into_iter().map(|(_, line)| line).collect();
    let mut lines =
        vec![format!("label={};", label(&title)), "labelloc=t;".into(), "node [shape=box];".into()];

    let tree = Tree::new(diagnosis, &current, false);
    let firsts = tree.rows.iter().enumerate().filter(|(_, row)| !row.repeats);
    let places: HashMap<_, _> =
        firsts.flat_map(|(place, row)| row.nodes.iter().map(move |it| (*it, place))).collect();
    for (place, row) in tree.rows.iter().enumerate() {
        let shown_at = places.get(&row.nodes[0]).unwrap_or(&place);
        lines.extend(row.parent.map(|parent| format!("o{parent} -> o{shown_at};")));
        if !row.repeats {
            let age = tree
                .age(row)
                .map_or("not deleting yet".to_owned(), |age| format!("deleting for {age}"));
            lines.push(format!("o{place} [label={}];", label(&[tree.name(row), age])));
            lines.extend(
                tree.causes_of(row.nodes[0])
                    .iter()
                    .map(|number| format!("o{place} -> c{number} [color=red];")),
            );
        }
    }
    lines.extend(current.iter().zip(1..).map(|(it, number)| cause(it, number)));
    for (it, number) in diagnosis.preflight_causes().iter().zip(current.len() + 1..) {
        lines.push(format!("f{number} [label={}];", label(&[counted(it.held())])));
        lines.push(format!("f{number} -> c{number} [style=dashed, label=\"if deleted\"];"));
        lines.push(cause(it, number));
    }
    format!("digraph deprovision {{\n  {}\n}}\n", lines.join("\n  "))
}

fn cause(cause: &CauseGroup, number: usize) -> String {
    let summary = printable(&format!("[{number}] {}", super::cause::title(cause)));
    let mut lines: Vec<_> =
        textwrap::wrap(&summary, MAX_LABEL_WIDTH).into_iter().map(String::from).collect();
    lines.push(cause.first.rule.id.to_owned());
    format!("c{number} [label={}, shape=note, color=red];", label(&lines))
}

/// Graphviz reads escapes and HTML entities even inside quotes.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}
