//! One cause as text: its error, its evidence, and what `abandon` would do about it.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{Page, counted, force_advice, project, timing};
use crate::diagnosis::{CauseGroup, Diagnosis, Project};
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
    /// It is a part of a healthy teardown, as far as anything shows.
    pub is_merely_slow: bool,
}

pub fn title(cause: &CauseGroup) -> String {
    match &cause.project {
        Some(project) if cause.first.hold.is_none() => project::heading_for_backends(project),
        // A summary does not name a controller that no rule knows.
        Some(project) if let Some(rest) = cause.first.summary.strip_prefix("Its controller ") => {
            format!("The controller of {} {rest}", project::title(project))
        }
        _ => cause.first.summary.clone(),
    }
}

/// Writes an uninstall that holds no deletion yet.
pub fn write_project(page: &mut Page, project: &Project, number: usize, room: Room) {
    let first = &project.sightings[0];
    page.blank();
    page.heading(&format!("[{number}] "), &text::as_subject(&project::story(project)), first.rule);
    page.fields("Evidence", first.evidence.iter().take(room.pick(2, 2, 3)));
    page.fields("Left", project::things(project, room.pick(2, 3, 4)));
}

impl Block<'_> {
    /// `named` is what the tree has said already.
    pub fn write(&self, page: &mut Page, number: usize, named: &str) {
        self.heading(page, number);
        // The symptoms of an uninstall say nothing that the list of what it left does not.
        if self.room == Room::Wide
            || !self.cause.project.as_ref().is_some_and(Project::is_uninstalled)
        {
            self.error(page);
        }
        if self.diagnosis.is_an_overview() && !self.diagnosis.is_of_one_project {
            self.extent(page);
        }
        if let Some(project) = &self.cause.project {
            self.evidence(page);
            let label = if project.is_uninstalled() { "Left" } else { "Broken" };
            page.fields(label, project::things(project, self.room.pick(2, 3, 4)));
            return page.fields("Warning", &self.cause.force_warnings);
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
        page.heading(&format!("[{number}] "), &title(self.cause), self.cause.first.rule.id);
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
        let above: Vec<_> =
            cause.roots.iter().copied().filter(|root| !cause.holds_up(root)).collect();
        if !above.is_empty() {
            page.field("", &format!("and through that {}", counted(above.iter().copied())));
        }
    }

    fn evidence(&self, page: &mut Page) {
        let details = self.cause.details.iter().filter(|_| self.room == Room::Wide);
        // A heading that tells of the effect leaves unsaid which controller is gone.
        let premise = self.cause.remedy_forecast.as_ref().and_then(|it| it.premise.as_ref());
        let is_unsaid = |subject: &String| {
            let heading = title(self.cause).to_lowercase();
            self.cause.project.is_none()
                && !heading.contains("gone")
                && !heading.contains(&subject.to_lowercase())
        };
        let absence = premise.filter(|it| {
            it.subject.as_ref().is_some_and(is_unsaid) && self.cause.first.hold.is_some()
        });
        let absence = absence.map(|it| text::as_subject(&it.describe(self.diagnosis.now)));
        let rest = self.cause.evidence.iter().chain(details).copied();
        let facts: IndexSet<_> = absence.as_deref().into_iter().chain(rest).collect();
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
        page.fields("Evidence", lines);
    }

    fn ways_out(&self, page: &mut Page) {
        let remedies = self.cause.remedies.iter().map(|alike| alike[0].summary.clone());
        let remedies = remedies.chain(self.cause.switches.iter().map(|(_, it)| it.summary.clone()));
        let last_resort = (!self.cause.last_resorts.is_empty()).then(|| force_advice(self.cause));
        if !self.is_merely_slow {
            page.fields("Abandon", IndexSet::<_>::from_iter(remedies.chain(last_resort)));
        }
    }
}
