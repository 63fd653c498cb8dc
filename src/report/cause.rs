//! One cause as text: its error, its evidence, and the ways out.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;

use super::{Page, counted, force_advice, plan, timing};
use crate::diagnosis::safety::Decision;
use crate::diagnosis::{Advice, CauseGroup, Cost, Diagnosis};
use crate::text::{self, duration};

/// How much is shown. With less room, what repeats or only supports the answer goes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Room {
    Least,
    Tight,
    Usual,
    Wide,
}

impl Room {
    fn pick(self, least: usize, tight: usize, usual: usize) -> usize {
        [least, tight, usual, usize::MAX][self as usize]
    }

    pub fn gaps(self) -> usize {
        self.pick(1, 2, 5)
    }
}

pub struct Block<'a> {
    pub diagnosis: &'a Diagnosis,
    pub cause: &'a CauseGroup<'a>,
    pub room: Room,
}

/// Only the first of several fields has the label.
fn fields(page: &mut Page, mut label: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) {
    texts.into_iter().for_each(|text| page.field(std::mem::take(&mut label), text.as_ref()));
}

impl Block<'_> {
    /// `named` is what the tree has said already.
    pub fn write(&self, page: &mut Page, number: usize, named: &str) {
        self.heading(page, number);
        self.error(page);
        if self.diagnosis.is_an_overview() {
            self.extent(page);
        }
        let holds: Vec<_> = self
            .cause
            .holds
            .iter()
            .map(ToString::to_string)
            .filter(|it| !named.contains(it))
            .collect();
        // A printed `abandon` names them too.
        if !holds.is_empty()
            && (self.room > Room::Least
                || self.cause.last_resorts.is_empty() && self.cause.remedies.is_empty())
        {
            page.field("Held by", &text::some_of(&holds, self.room.pick(2, 3, 3)));
        }
        self.evidence(page);
        self.ways_out(page);
    }

    /// For a deletion that nobody has asked for yet.
    pub fn write_ahead(&self, page: &mut Page, number: usize) {
        self.heading(page, number);
        self.error(page);
        page.field("Affects", &counted(self.cause.held()));
        self.evidence(page);
        self.ways_out(page);
    }

    fn heading(&self, page: &mut Page, number: usize) {
        page.blank();
        page.heading(&format!("[{number}] "), &self.cause.first.summary, self.cause.first.rule.id);
    }

    fn error(&self, page: &mut Page) {
        let errors = &self.cause.errors;
        for error in errors.values().take(self.room.pick(1, 1, 1)) {
            let age = error
                .last_seen
                .map(|it| duration::brief(duration::between(it, self.diagnosis.now)));
            let age = age.map(|age| format!("; last seen {age} ago")).unwrap_or_default();
            let others = match errors.len() - 1 {
                more if more > 0 && self.room < Room::Wide => format!("; {more} more like it"),
                _ => String::new(),
            };
            let sources = text::in_words(
                &error.sources[..error.sources.len().min(self.room.pick(3, 4, 4))],
                "and",
            );
            if self.cause.first.summary.contains(error.message.trim_end_matches('.')) {
                page.field("Seen in", &format!("{sources}{age}{others}"));
            } else {
                page.field(
                    if error.is_wait { "Reports" } else { "Error" },
                    &text::abridge(&error.message, self.room.pick(180, 240, 420)),
                );
                page.field("", &format!("({sources}{age}{others})"));
            }
        }
    }

    /// In place of a tree: what it holds, where, and for how long.
    fn extent(&self, page: &mut Page) {
        let cause = self.cause;
        let namespaces: BTreeSet<_> =
            cause.held().map(|id| &id.namespace).filter(|it| !it.is_empty()).collect();
        let oldest = cause.nodes.iter().map(|node| self.diagnosis.age(node)).max();
        let oldest = timing::age(self.diagnosis, oldest.unwrap_or_default());
        let extent = match (cause.nodes.len(), Vec::from_iter(namespaces).as_slice()) {
            (1, _) => format!(", for {oldest}"),
            (_, []) => format!(", for up to {oldest}"),
            (_, [only]) => format!(" in {only}, for up to {oldest}"),
            (_, several) => {
                let names = text::some_of(several, self.room.pick(3, 3, 3));
                format!(" in {} namespaces ({names}), for up to {oldest}", several.len())
            }
        };
        page.field("Holds", &(counted(cause.held()) + &extent));
        let held: HashSet<_> = cause.held().collect();
        let above: Vec<_> =
            cause.roots.iter().copied().filter(|root| !held.contains(root)).collect();
        if !above.is_empty() {
            page.field("", &format!("and through that {}", counted(above.iter().copied())));
        }
    }

    fn evidence(&self, page: &mut Page) {
        let details = self.cause.details.iter().filter(|_| self.room == Room::Wide);
        let facts: IndexSet<_> = self.cause.evidence.iter().chain(details).collect();
        let shown =
            facts.len().min(self.room.pick(if self.cause.errors.is_empty() { 2 } else { 1 }, 3, 5));
        let mut lines: Vec<_> = facts
            .iter()
            .take(shown)
            .map(|it| text::abridge(it, self.room.pick(240, 240, 420)))
            .collect();
        if let Some(last) = lines.last_mut().filter(|_| shown < facts.len()) {
            *last += &format!(" ({} more with -o wide)", facts.len() - shown);
        }
        fields(page, "Evidence", lines);
    }

    fn ways_out(&self, page: &mut Page) {
        let cause = self.cause;
        // Beside a real fix, the command to read the log speaks for itself.
        let is_a_look = |advice: &Advice| {
            advice
                .kubectl
                .as_ref()
                .is_some_and(|words| words.last().is_some_and(|it| it.starts_with("--tail")))
        };
        let fixes =
            cause.advice.iter().enumerate().filter(|(place, it)| *place == 0 || !is_a_look(it));
        fields(page, "Fix", fixes.map(|(_, advice)| &advice.summary).collect::<IndexSet<_>>());
        if !cause.remedies.is_empty() {
            fields(
                page,
                "Abandon",
                cause
                    .remedies
                    .iter()
                    .map(|alike| format!("{} Cost: {}.", alike[0].summary, alike[0].cost)),
            );
            let steps = cause.remedies.iter().flatten().flat_map(|remedy| &remedy.steps);
            if self.room >= Room::Usual {
                page.field("", &plan::in_a_sentence(steps.chain(cause.then.iter().copied())));
            }
            let is_later =
                |cost: &&Cost| cause.remedies.iter().all(|alike| alike[0].cost != **cost);
            fields(
                page,
                "",
                cause
                    .costs
                    .iter()
                    .filter(is_later)
                    .map(|cost| format!("Some of the later steps cost {cost}.")),
            );
            self.timing(page, cause.remedy_forecast.as_ref());
        }
        if !cause.last_resorts.is_empty() {
            page.field("Force", &force_advice(cause));
            self.timing(page, cause.force_forecast.as_ref());
        }
    }

    fn timing(&self, page: &mut Page, forecast: Option<&Decision>) {
        fields(page, "Ready", forecast.and_then(|it| timing::sentence(it, self.diagnosis)));
    }
}
