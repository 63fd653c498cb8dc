//! A diagnosis for someone on call: the answer first, a command to paste last.

use std::collections::BTreeSet;

use super::causes::{self, FORCE_ADVICE, Gathered};
use super::layout::{BAD, BOLD, DOUBT, GOOD};
use super::{Commands, Page, gaps, plan, tree};
use crate::diagnosis::{Diagnosis, Presence, Target, Verdict};
use crate::text::{self, duration};

/// How much of each list the short form shows.
const MOST_FACTS: usize = 5;
const MOST_COMMANDS: usize = 3;
const LONGEST_FACT: usize = 260;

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

    fn write_with(&self, page: &mut Page, then: impl Fn(&Self, &mut Page, &Gathered)) {
        let current = causes::current(self.diagnosis);
        for target in &self.diagnosis.targets {
            self.headline(page, target, &current);
        }
        tree::draw(page, self.diagnosis, &current, self.wide);
        gaps::write(page, &self.diagnosis.gaps, self.wide);
        self.upcoming(page, &current);
        for (cause, number) in current.iter().zip(1..) {
            self.cause(page, cause, number);
            then(self, page, cause);
        }
    }

    fn headline(&self, page: &mut Page, target: &Target, current: &[Gathered]) {
        let (diagnosis, id) = (self.diagnosis, &target.id);
        let chain = diagnosis.chain_of(target);
        let in_chain: BTreeSet<_> =
            chain.iter().filter_map(|it| diagnosis.graph.index_of(&it.object.id)).collect();
        let causes =
            current.iter().filter(|cause| cause.nodes.iter().any(|node| in_chain.contains(node)));
        let causes = text::count(causes.count(), "cause");
        let deleting = chain.first().map_or_else(String::new, |root| {
            let age = duration::brief(diagnosis.age(root));
            match root.object.id == *id {
                true => format!("deleting for {age}"),
                false => {
                    format!("queued behind {}, which has been deleting for {age}", root.object.id)
                }
            }
        });
        let (style, line) = match diagnosis.verdict_of(target) {
            Verdict::Gone => (GOOD, format!("{id} is gone.")),
            Verdict::NotDeleting => (BOLD, format!("{id} is not deleting.")),
            Verdict::Progressing => (GOOD, format!("{id} is progressing: {deleting}.")),
            Verdict::Unknown => {
                (DOUBT, format!("{id} is unknown: too much could not be read to tell."))
            }
            Verdict::Stuck => (BAD, format!("{id} is stuck: {deleting}, {causes}.")),
        };
        page.styled(style, &line);
        if let Presence::Absent(notes) = &target.presence {
            notes.iter().for_each(|note| page.line(note));
        }
    }

    fn cause(&self, page: &mut Page, cause: &Gathered, number: usize) {
        page.blank();
        page.heading(&format!("[{number}] "), &cause.first.summary, cause.first.rule.id);
        let mut label = Label("Evidence");
        let (facts, hidden) = self.head(&cause.evidence, MOST_FACTS);
        for fact in facts {
            page.field(
                label.once(),
                &text::shorten(fact, if self.wide { usize::MAX } else { LONGEST_FACT }),
            );
        }
        if hidden > 0 {
            page.field("", &format!("and {hidden} more; -o wide shows all"));
        }
    }

    fn remedies(&self, page: &mut Page, cause: &Gathered) {
        let mut label = Label("Repair");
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
            self.list_commands(page, &cause.abandon_commands(self.commands));
        }
        if !cause.forceable.is_empty() {
            page.field("Force", FORCE_ADVICE);
            self.list_commands(page, &cause.force_commands(self.commands));
        }
    }

    fn list_commands(&self, page: &mut Page, commands: &[String]) {
        let (shown, hidden) = self.head(commands, MOST_COMMANDS);
        shown.iter().for_each(|command| page.command(command));
        if hidden > 0 {
            page.field("", &format!("and {hidden} more; -o wide shows all"));
        }
    }

    /// Those that a current cause's remedy does not already cover.
    fn upcoming(&self, page: &mut Page, current: &[Gathered]) {
        let mut upcoming = causes::upcoming(self.diagnosis);
        upcoming.retain(|later| !current.iter().any(|now| now.first.origin == later.first.origin));
        if !upcoming.is_empty() {
            page.blank();
            page.styled(BOLD, "In the way after that:");
        }
        for cause in upcoming {
            let held = held(self.diagnosis, &cause);
            page.item(&format!("{}, for {held} ({})", cause.first.summary, cause.first.rule.id));
        }
    }

    /// The items to show, and how many that hides.
    fn head<'i, T>(&self, items: &'i [T], most: usize) -> (&'i [T], usize) {
        let shown = if self.wide || items.len() <= most + 1 { items.len() } else { most };
        (&items[..shown], items.len() - shown)
    }
}

/// Where the chain stands, for a line of progress.
pub fn in_a_line(diagnosis: &Diagnosis) -> String {
    if diagnosis.verdict() == Verdict::Unknown {
        let gap = diagnosis
            .gaps
            .first()
            .map(|gap| format!("{} cannot be read: {}", gap.what, gap.message));
        return gap.unwrap_or_default();
    }
    let stop = |cause: &Gathered| format!("{} ({})", held(diagnosis, cause), cause.first.rule.id);
    let stops: Vec<_> = causes::current(diagnosis).iter().map(stop).collect();
    if stops.is_empty() { "nothing is in the way".to_owned() } else { text::some_of(&stops, 3) }
}

/// The objects that a cause holds, by name or by number.
fn held(diagnosis: &Diagnosis, cause: &Gathered) -> String {
    let ids: Vec<_> =
        cause.nodes.iter().map(|index| &diagnosis.graph.nodes[*index].object.id).collect();
    match ids.as_slice() {
        [only] => only.to_string(),
        [first, rest @ ..] if rest.iter().all(|id| id.kind == first.kind) => {
            text::count(ids.len(), &first.kind.name)
        }
        _ => text::count(ids.len(), "object"),
    }
}

/// A label for the first of several fields.
struct Label(&'static str);

impl Label {
    fn once(&mut self) -> &'static str {
        std::mem::take(&mut self.0)
    }
}
