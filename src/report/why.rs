//! A diagnosis for someone on call: the answer first, a command to paste last.

use std::collections::{BTreeSet, HashSet};

use super::page::{BOLD, DOUBT};
use super::{Commands, Page, counted, force_advice, gaps, headline, plan, tree};
use crate::diagnosis::{CauseGroup, Cost, Diagnosis};
use crate::text::{self, duration};

/// How much of each list the short form shows.
const MAX_FACTS: usize = 5;
const MAX_COMMANDS: usize = 3;
const MAX_FACT_LENGTH: usize = 260;

pub struct Why<'a> {
    pub diagnosis: &'a Diagnosis,
    pub commands: &'a Commands<'a>,
    /// Unfold groups and show all evidence.
    pub wide: bool,
}

impl Why<'_> {
    pub fn write(&self, page: &mut Page) {
        self.write_with(page, Self::remedies);
    }

    /// Without the remedies, for when a plan follows.
    pub fn write_findings(&self, page: &mut Page) {
        self.write_with(page, |_, _, _| {});
    }

    fn write_with(&self, page: &mut Page, then: impl Fn(&Self, &mut Page, &CauseGroup)) {
        let diagnosis = self.diagnosis;
        let (current, is_scan) = (diagnosis.current_causes(), diagnosis.coverage.is_some());
        for (style, line) in headline::all(diagnosis, &current) {
            page.styled(style, &line);
        }
        if self.wide || !is_scan {
            tree::draw(page, diagnosis, &current, self.wide);
        }
        gaps::write(page, &diagnosis.gaps, self.wide);
        self.upcoming(page, &current);
        for (cause, number) in current.iter().zip(1..) {
            Self::heading(page, cause, number);
            if is_scan {
                self.extent(page, cause);
            }
            self.evidence(page, cause);
            then(self, page, cause);
        }
        self.preflight(page, current.len());
    }

    fn preflight(&self, page: &mut Page, numbered: usize) {
        let preflight = self.diagnosis.preflight_causes();
        if self.diagnosis.preflight.nodes.is_empty() {
            return;
        }
        page.blank();
        match preflight.len() {
            0 => page.line("Nothing is seen that would block a deletion."),
            _ => page.styled(DOUBT, "A deletion now would run into this:"),
        }
        for (cause, number) in preflight.iter().zip(numbered + 1..) {
            Self::heading(page, cause, number);
            page.field("Affects", &counted(cause.held()));
            self.evidence(page, cause);
            self.remedies(page, cause);
        }
    }

    fn heading(page: &mut Page, cause: &CauseGroup, number: usize) {
        page.blank();
        page.heading(&format!("[{number}] "), &cause.first.summary, cause.first.rule.id);
    }

    /// In place of a tree: what it holds, where, and for how long.
    fn extent(&self, page: &mut Page, cause: &CauseGroup) {
        let namespaces: BTreeSet<_> =
            cause.held().map(|id| &id.namespace).filter(|it| !it.is_empty()).collect();
        let oldest = cause.nodes.iter().map(|node| self.diagnosis.age(node)).max();
        let oldest = duration::brief(oldest.unwrap_or_default());
        let extent = match (cause.nodes.len(), Vec::from_iter(namespaces).as_slice()) {
            (1, _) => format!(", for {oldest}"),
            (_, []) => format!(", for up to {oldest}"),
            (_, [only]) => format!(" in {only}, for up to {oldest}"),
            (_, several) => {
                let names = text::some_of(several, if self.wide { usize::MAX } else { 3 });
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
        if let Some(root) = above.first().or(cause.roots.first()) {
            page.command(&self.commands.plugin("why", root, &[]));
        }
    }

    fn evidence(&self, page: &mut Page, cause: &CauseGroup) {
        let mut label = Label("Evidence");
        let (facts, hidden) = self.head(&cause.evidence, MAX_FACTS);
        for fact in facts {
            page.field(
                label.once(),
                &text::shorten(fact, if self.wide { usize::MAX } else { MAX_FACT_LENGTH }),
            );
        }
        if hidden > 0 {
            page.field("", &format!("and {hidden} more; -o wide shows all"));
        }
    }

    fn remedies(&self, page: &mut Page, cause: &CauseGroup) {
        let mut label = Label("Fix");
        let mut summaries = BTreeSet::new();
        for advice in cause.advice.iter().filter(|advice| summaries.insert(&advice.summary)) {
            page.field(label.once(), &advice.summary);
            let alike = cause.advice.iter().filter(|other| other.summary == advice.summary);
            let commands = alike.filter_map(|it| Some(self.commands.kubectl(it.kubectl.as_ref()?)));
            self.list_commands(page, &commands.collect::<Vec<_>>());
        }

        let mut label = Label("Abandon");
        for alike in &cause.remedies {
            page.field(label.once(), &format!("{} Cost: {}.", alike[0].summary, alike[0].cost));
        }
        if !cause.remedies.is_empty() {
            let steps = cause.remedies.iter().flatten().flat_map(|remedy| &remedy.steps);
            page.field("", &plan::in_a_sentence(steps.chain(cause.then.iter().copied())));
            let is_later =
                |cost: &&Cost| cause.remedies.iter().all(|alike| alike[0].cost != **cost);
            for cost in cause.costs.iter().filter(is_later) {
                page.field("", &format!("Some of the later steps cost {cost}."));
            }
            self.timing(page, cause.remedy_forecast.as_ref());
            self.list_commands(page, &self.commands.to_remedy(cause));
        }
        if !cause.forceable.is_empty() {
            page.field("Force", &force_advice(cause));
            self.timing(page, cause.force_forecast.as_ref());
            self.list_commands(page, &self.commands.to_force(cause));
        }
    }

    fn timing(&self, page: &mut Page, forecast: Option<&crate::diagnosis::safety::Decision>) {
        if let Some(sentence) = forecast.and_then(|it| super::timing::sentence(it, self.diagnosis))
        {
            page.field("Ready", &sentence);
        }
    }

    fn list_commands(&self, page: &mut Page, commands: &[String]) {
        let (shown, hidden) = self.head(commands, MAX_COMMANDS);
        shown.iter().for_each(|command| page.command(command));
        if hidden > 0 {
            page.field("", &format!("and {hidden} more; -o wide shows all"));
        }
    }

    /// Those that a current cause's remedy does not already cover.
    fn upcoming(&self, page: &mut Page, current: &[CauseGroup]) {
        let mut upcoming = self.diagnosis.upcoming_causes();
        upcoming.retain(|later| !current.iter().any(|now| now.first.origin == later.first.origin));
        if !upcoming.is_empty() {
            page.blank();
            page.styled(BOLD, "In the way after that:");
        }
        for cause in upcoming {
            let held = counted(cause.held());
            page.item(&format!("{}, for {held} ({})", cause.first.summary, cause.first.rule.id));
        }
    }

    /// The items to show, and how many that hides.
    fn head<'i, T>(&self, items: &'i [T], most: usize) -> (&'i [T], usize) {
        let shown = if self.wide || items.len() <= most + 1 { items.len() } else { most };
        (&items[..shown], items.len() - shown)
    }
}

/// A label for the first of several fields.
struct Label(&'static str);

impl Label {
    fn once(&mut self) -> &'static str {
        std::mem::take(&mut self.0)
    }
}
