//! What a receipt says was left behind, and what of it still exists.

use serde::Serialize;

use super::Page;
use super::page::BOLD;
use crate::abandon::{Identity, Receipt};
use crate::cloud::Location;
use crate::diagnosis::Leftover;
use crate::text;

/// What `leftovers` found.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Document {
    api_version: &'static str,
    kind: &'static str,
    /// The first of `targets`.
    target: Identity,
    /// Those of every receipt.
    targets: Vec<Identity>,
    leftovers: Vec<Checked>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Checked {
    #[serde(flatten)]
    pub leftover: Leftover,
    pub state: State,
    /// Why it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Exists,
    Gone,
    /// The cloud was asked, and gave no definite answer.
    Unknown,
    NotChecked,
}

/// Returns the words that name these leftovers, to be followed by their note.
/// The ID of some is the object that has gone, and their note tells what it left.
pub(super) fn naming(first: &Leftover, ids: &str) -> String {
    match first.is_named_by_its_source() {
        true => format!("From {ids}:"),
        false => format!("{}: {ids}.", text::as_sentence(&first.kind)),
    }
}

impl Document {
    /// There must be a receipt.
    pub fn new(receipts: &[Receipt], leftovers: Vec<Checked>) -> Self {
        let mut seen = std::collections::HashSet::new();
        let targets =
            receipts.iter().flat_map(Receipt::all_targets).filter(|it| seen.insert(&it.uid));
        Self {
            api_version: crate::API_VERSION,
            kind: "Leftovers",
            target: receipts[0].target.clone(),
            targets: targets.cloned().collect(),
            leftovers,
        }
    }

    pub fn write(&self, page: &mut Page) {
        let names: Vec<_> =
            self.targets.iter().map(|it| format!("{} {}", it.kind, it.name)).collect();
        let abandoned = text::some_of(&names, 3);
        let states = [
            (State::Exists, "Exists"),
            (State::Unknown, "Unknown"),
            (State::Gone, "Gone"),
            (State::NotChecked, "Unchecked"),
        ];
        let tally = states.iter().filter_map(|(state, _)| {
            let number = self.leftovers.iter().filter(|it| it.state == *state).count();
            let state = match (state, number) {
                (State::Exists, 1) => "still exists",
                (State::Exists, _) => "still exist",
                (State::Gone, 1) => "is gone",
                (State::Gone, _) => "are gone",
                (State::Unknown, _) => "could not be checked",
                (State::NotChecked, 1) => "was not checked",
                (State::NotChecked, _) => "were not checked",
            };
            (number > 0).then(|| format!("{number} {state}"))
        });
        let tally = match self.leftovers.iter().all(|it| it.state == State::NotChecked) {
            true => String::new(),
            false => format!(" Of those, {}.", text::in_words(&Vec::from_iter(tally), "and")),
        };
        let left = text::count(self.leftovers.len(), "thing");
        page.styled(BOLD, &format!("Abandoning {abandoned} left {left} behind.{tally}"));
        for Checked { leftover, state, message } in &self.leftovers {
            page.blank();
            let label =
                states.iter().find(|(known, _)| known == state).map_or("", |(_, label)| label);
            page.field(label, naming(leftover, &leftover.id).trim_end_matches(['.', ':']));
            if *state != State::Gone {
                message.iter().chain([&leftover.note]).for_each(|line| page.field("", line));
                leftover.cleanup.iter().for_each(|command| page.command(command));
                if leftover.location.owned == Some(false) {
                    page.field(
                        "",
                        "No command is given, because it may be lent, shared or meant to stay.",
                    );
                }
            }
        }
        let unchecked = self.leftovers.iter().filter(|it| it.state == State::NotChecked);
        let hints = unchecked.filter_map(|it| match &it.leftover.location {
            Location { azure: Some(_), .. } => Some("--azure-creds or --azure-cli to ask Azure which of these still exist"),
            Location { aws_cluster: Some(_), .. } => Some(
                "--aws or --aws-profile to find all that the cluster left in AWS, with the commands that delete it",
            ),
            Location { aws: Some(_), .. } => Some("--aws or --aws-profile to ask AWS which of these still exist"),
            _ => None,
        });
        for hint in std::collections::BTreeSet::from_iter(hints) {
            page.blank();
            page.line(&format!("Add {hint}."));
        }
    }
}
