//! A diagnosis or a plan as text or as a document. Nothing here reads or writes a cluster.

pub mod catalog;

mod abandon_commands;
mod cause;
mod commands;
pub mod document;
pub mod dot;
mod gaps;
#[cfg(test)]
mod generated;
mod grounds;
pub mod headline;
mod lacking;
pub mod leftovers;
mod losses;
mod next;
mod order;
mod page;
pub mod plan;
pub mod project;
pub mod prometheus;
pub mod rescue;
pub mod restore;
pub mod rules;
mod timing;
mod tree;
pub mod why;

pub use commands::Commands;
pub use page::Page;

use crate::model::ObjectId;
use crate::text;

/// Says what the last resort for a cause rests on, and what it leaves undone.
fn force_advice(cause: &crate::diagnosis::CauseGroup) -> String {
    let outcome = match Vec::from_iter(&cause.if_forced)[..] {
        [only] if cause.switches.iter().any(|(_, switch)| switch.summary.ends_with(*only)) => {
            "That has the same outcome."
        }
        [only] => only,
        _ => match cause.first.offers.first().filter(|_| cause.holds.is_empty()) {
            Some(withheld) => &withheld.summary,
            None if cause.holds.is_empty() => {
                "What calls it is then removed, for the whole cluster."
            }
            None => "Its cleanup is then not done.",
        },
    };
    let advice = match cause.last_resorts.values().flat_map(|grant| &grant.assumed_gone).next() {
        Some(workload) => format!("Needs your word that {workload} will not come back. {outcome}"),
        None => {
            let what = match cause.holds.first() {
                Some(crate::diagnosis::Hold::Hook(_)) => "hook",
                _ => "finalizer",
            };
            format!("Removes the {what}, on your word alone. {outcome}")
        }
    };
    cause.force_warnings.iter().fold(advice, |all, warning| format!("{all} {warning}"))
}

/// "Widget shop/blue", "12 Machines" or "3 objects".
pub fn counted<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    let ids: Vec<_> = ids.into_iter().collect();
    let what = match ids.as_slice() {
        [only] => return only.to_string(),
        [first, rest @ ..] if rest.iter().all(|id| id.kind == first.kind) => {
            text::count(ids.len(), &first.kind.name)
        }
        _ => text::count(ids.len(), "object"),
    };
    let clusters: std::collections::BTreeSet<_> =
        ids.iter().map(|id| id.cluster.as_str()).collect();
    match Vec::from_iter(clusters).as_slice() {
        [] | ["", ..] => what,
        clusters => format!("{what} on {}", text::some_of(clusters, 4)),
    }
}
