//! The closing list of what to do, with the gentlest first. Each command stands below the sentence that explains it.

mod abandon;

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::cause::Room;
use super::losses::DATA;
use super::page::PLAIN;
use super::{Commands, Page, lacking, losses, order, project};
use crate::diagnosis::{Advice, CauseGroup, Diagnosis, Further, Project};
use crate::model::ObjectId;

/// No more commands than this are shown below one sentence.
const MAX_ALIKE: usize = 3;

#[derive(Clone, Copy)]
pub struct Next<'a> {
    pub diagnosis: &'a Diagnosis,
    pub commands: &'a Commands<'a>,
    pub causes: &'a [&'a CauseGroup<'a>],
    /// It tells for each current cause whether that is merely slow.
    pub slow: &'a [bool],
    /// These uninstalls hold no deletion yet.
    pub idle: &'a [Project<'a>],
    pub room: Room,
}

struct Entry {
    sentence: String,
    commands: Vec<String>,
}

/// Each entry has the numbers of the causes that it is for.
#[derive(Default)]
struct List(Vec<(Entry, BTreeSet<usize>)>);

impl List {
    fn add(&mut self, number: Option<usize>, sentence: impl Into<String>, commands: Vec<String>) {
        let sentence = sentence.into();
        let is_same = |known: &Entry| known.sentence == sentence && known.commands == commands;
        match self.0.iter_mut().find(|(known, _)| is_same(known)) {
            Some((_, numbers)) => numbers.extend(number),
            None => self.0.push((Entry { sentence, commands }, number.into_iter().collect())),
        }
    }

    /// Adds nothing where there is no command.
    fn offer(&mut self, number: Option<usize>, sentence: impl Into<String>, commands: Vec<String>) {
        match self.0.iter_mut().find(|(known, _)| known.commands == commands) {
            _ if commands.is_empty() => {}
            Some((_, numbers)) => numbers.extend(number.filter(|_| !numbers.is_empty())),
            None => self.add(number, sentence, commands),
        }
    }

    fn write(self, page: &mut Page, has_numbers: bool) {
        if !self.0.is_empty() {
            page.blank();
        }
        for (Entry { sentence, commands }, numbers) in self.0 {
            let numbers = Vec::from_iter(numbers.iter().map(usize::to_string));
            let tag =
                (has_numbers && !numbers.is_empty()).then(|| format!("[{}] ", numbers.join(",")));
            let tag = tag.unwrap_or_default();
            page.hanging(&tag, tag.len().min(4), PLAIN, &sentence);
            commands.iter().for_each(|command| page.bare_command(command));
        }
    }
}

/// Returns each command with what it is for, as in "follow the chain into edge".
pub fn commands_to_see_more(cause: &CauseGroup, commands: &Commands) -> Vec<(String, String)> {
    let for_one = |(further, roots): (&&Further, &BTreeSet<&ObjectId>)| {
        Some(commands.why_with(roots.first()?, further))
    };
    cause.further.iter().filter_map(for_one).collect()
}

impl<'a> Next<'a> {
    pub fn write(&self, page: &mut Page) {
        let (Self { diagnosis, commands, .. }, mut list) = (*self, List::default());
        let losses = diagnosis.losses.iter().chain(&diagnosis.preflight.losses);
        list.offer(None, losses::how_to_keep(&diagnosis.losses), losses::keep(losses, commands));
        if let [target] = &diagnosis.targets[..]
            && let Some(root) =
                target.root().filter(|_| diagnosis.losses.iter().any(|it| !it.is_elsewhere))
            && self.room > Room::Least
        {
            let rescue = commands.plugin("rescue", &root.id, &[]);
            list.offer(None, "If it was deleted by mistake:", vec![rescue]);
        }
        for (cause, number) in self.causes.iter().zip(1..) {
            self.advise(&mut list, cause, number);
        }
        for (command, sentence) in lacking::commands(&diagnosis.gaps, commands) {
            list.offer(None, sentence, vec![command]);
        }
        self.abandon(&mut list);
        for (project, number) in self.idle.iter().zip(self.causes.len() + 1..) {
            for (sentence, commands) in project::ways_out(project, commands, &[]) {
                list.offer(Some(number), sentence, commands);
            }
        }
        if !self.slow.is_empty() && self.slow.iter().all(|is_slow| *is_slow) && list.0.is_empty() {
            list.add(None, "Nothing needs doing yet.", Vec::new());
        }
        list.write(page, self.causes.len() + self.idle.len() > 1);
        order::write(page, &diagnosis.preflight, commands);
    }

    pub fn write_last_resorts(&self, page: &mut Page) {
        let mut list = List::default();
        self.last_resorts(&mut list, &self.answerable());
        list.write(page, self.causes.len() > 1);
    }

    fn is_slow(&self, number: usize) -> bool {
        self.slow.get(number - 1) == Some(&true)
    }

    /// Leaves out commands that are like the first few, and says so.
    fn folded(&self, mut sentence: String, mut commands: Vec<String>) -> (String, Vec<String>) {
        if self.room < Room::Wide && commands.len() > MAX_ALIKE {
            let end = sentence.pop().unwrap_or('.');
            sentence += &format!(" ({} more with -o wide){end}", commands.len() - MAX_ALIKE);
            commands.truncate(MAX_ALIKE);
        }
        (sentence, commands)
    }

    fn advise(&self, list: &mut List, cause: &CauseGroup, number: usize) {
        let see_more = commands_to_see_more(cause, self.commands).into_iter();
        let see_more = see_more.map(|(command, purpose)| (format!("To {purpose}:"), command));
        if self.is_slow(number) {
            return see_more
                .for_each(|(sentence, command)| list.offer(Some(number), sentence, vec![command]));
        }
        if self.diagnosis.is_an_overview() && cause.project.is_none() && number <= self.slow.len() {
            let above = cause.roots.iter().find(|root| !cause.holds_up(root));
            let why = above.or(cause.roots.first()).map(|root| self.commands.why(root));
            list.offer(Some(number), "See the whole chain:", Vec::from_iter(why));
        }
        let stakes = Stakes::of(cause, self.diagnosis);
        let uninstalled = cause.project.as_ref().filter(|project| project.is_uninstalled());
        if let Some(project) = uninstalled.filter(|_| self.room < Room::Wide) {
            let title = project::title(project);
            let sentence = format!(
                "If {title} should be there, install it again. The deletion then finishes by itself.{}",
                stakes.warning(stakes.keeps_data.then_some(DATA), true)
            );
            return list.add(Some(number), sentence, Vec::new());
        }
        let mut by_sentence = IndexMap::<_, IndexSet<_>>::new();
        let mut printed = BTreeSet::new();
        let is_new = |advice: &&&Advice| {
            advice.kubectl.is_none()
                || printed.insert((advice.kubectl.clone(), advice.cluster.clone()))
        };
        for advice in cause.advice.iter().filter(is_new) {
            let commands = by_sentence.entry(stakes.sentence_of(advice, cause)).or_default();
            commands.extend(self.commands.advised(advice));
        }
        see_more.for_each(|(sentence, command)| {
            _ = by_sentence.entry(sentence).or_default().insert(command)
        });
        for (sentence, commands) in by_sentence {
            let (sentence, commands) = self.folded(sentence, Vec::from_iter(commands));
            list.add(Some(number), sentence, commands);
        }
    }
}

/// This is what a fix for one cause puts at risk.
struct Stakes {
    /// Data is destroyed once the cause is fixed.
    loses_data: bool,
    /// This very cause is all that keeps some data.
    keeps_data: bool,
    has_an_unknown_cleanup: bool,
}

impl Stakes {
    fn of(cause: &CauseGroup, diagnosis: &Diagnosis) -> Self {
        let mut unknown = cause.nodes.iter().flat_map(|node| &node.unknown_cleanups);
        Self {
            loses_data: !losses::behind(&diagnosis.losses, cause, false).is_empty(),
            keeps_data: diagnosis.losses.iter().any(|loss| losses::is_kept_by(loss, cause)),
            has_an_unknown_cleanup: unknown.any(|hold| cause.holds.contains(hold)),
        }
    }

    fn sentence_of(&self, advice: &Advice, cause: &CauseGroup) -> String {
        let writes = advice.kubectl.is_some() && !advice.only_reads();
        let is_the_fix = advice.kubectl.is_none()
            && cause.advice.first() == Some(&advice)
            && cause.is_at_a_standstill;
        let destroyed = match writes {
            true => advice.destroys.or(self.loses_data.then_some(DATA)),
            false => (is_the_fix && self.keeps_data).then_some(DATA),
        };
        let resumes_a_cleanup = writes || is_the_fix && cause.first.has_idle_controller();
        format!("{}{}", advice.summary, self.warning(destroyed, resumes_a_cleanup))
    }

    /// Returns the sentence that follows a piece of advice, with its leading space.
    fn warning(&self, destroyed: Option<&str>, resumes_a_cleanup: bool) -> String {
        match destroyed {
            Some(what) => format!(" This destroys {what}."),
            None if resumes_a_cleanup && self.has_an_unknown_cleanup => {
                " What its cleanup destroys is not known.".to_owned()
            }
            None => String::new(),
        }
    }
}
