//! What could not be read, with refusals gathered into the permissions to ask for.

use std::collections::{BTreeMap, BTreeSet};

use super::Page;
use super::page::DOUBT;
use crate::model::{Gap, GapReason};
use crate::text;

pub fn write(page: &mut Page, gaps: &BTreeSet<Gap>, most: usize) {
    let mut uncollected = Vec::new();
    let mut wanted = BTreeMap::<_, BTreeSet<String>>::new();
    let (mut lines, mut unchecked) = (Vec::new(), Vec::new());
    for gap in gaps {
        match &gap.permission {
            Some(it) if it.verb == "patch" => {
                lines.push(format!("{}: the dry run is {}", gap.what, gap.message))
            }
            Some(it) => {
                let cluster = gap.cluster.iter().map(|name| format!(" on {name}"));
                let scope = it.scope() + &cluster.collect::<String>();
                wanted.entry((&it.verb, scope)).or_default().insert(it.target());
            }
            None if gap.reason == GapReason::Unchecked => {
                unchecked.push(format!("{}: {}", gap.what, gap.message))
            }
            None if gap.reason == GapReason::NotInDump => uncollected.push(&gap.what),
            None => lines.push(format!("{}: {}", gap.what, gap.message)),
        }
    }
    for ((verb, scope), targets) in wanted {
        let right = format!("{verb} {} {scope}", text::some_of(&Vec::from_iter(targets), most));
        match verb.as_str() {
            "delete" | "deletecollection" | "update" => {
                unchecked.push(format!("A dry run needs the right to {right}"))
            }
            _ => lines.push(format!("You lack the right to {right}")),
        }
    }
    uncollected.dedup();
    if !uncollected.is_empty() {
        page.blank();
        page.line(&format!(
            "Not in the dump, so not known: {}.",
            text::some_of(&uncollected, most)
        ));
    }
    section(page, "Could not be read:", &lines, most);
    section(page, "Not checked:", &unchecked, most);
}

fn section(page: &mut Page, heading: &str, lines: &[String], most: usize) {
    if !lines.is_empty() {
        page.blank();
        page.styled(DOUBT, heading);
    }
    // "And 1 more" would take as much room as the line itself.
    let most = if lines.len() == most.saturating_add(1) { lines.len() } else { most };
    lines.iter().take(most).for_each(|line| page.item(line));
    if lines.len() > most {
        page.item(&format!("and {} more; -o wide shows all", lines.len() - most));
    }
}
