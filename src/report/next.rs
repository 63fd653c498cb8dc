//! The closing list of what to do, with the gentlest first. Each command stands below the sentence that explains it.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::abandon_commands::AbandonCommands;
use super::cause::Room;
use super::losses::DATA;
use super::page::PLAIN;
use super::{Commands, Page, lacking, losses, order, project, timing};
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
        list.offer(None, losses::KEEP, losses::keep(losses, commands));
        if let [target] = &diagnosis.targets[..]
            && let Some(root) = target.root().filter(|_| !diagnosis.losses.is_empty())
            && self.room > Room::Least
        {
            let rescue = commands.plugin("rescue", &root.id, &["--to=rescued".to_owned()]);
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

    fn loses_data(&self, cause: &CauseGroup, is_abandoned: bool) -> bool {
        !losses::behind(&self.diagnosis.losses, cause, is_abandoned).is_empty()
    }

    /// The cleanup that this very cause holds up is one that destroys data.
    fn cleanup_loses_data(&self, cause: &CauseGroup) -> bool {
        self.diagnosis.losses.iter().any(|loss| losses::is_done_by(loss, cause))
    }

    fn advise(&self, list: &mut List, cause: &CauseGroup, number: usize) {
        let see_more = commands_to_see_more(cause, self.commands).into_iter();
        let see_more = see_more.map(|(command, purpose)| (format!("To {purpose}:"), command));
        if self.is_slow(number) {
            return see_more
                .for_each(|(sentence, command)| list.offer(Some(number), sentence, vec![command]));
        }
        if self.diagnosis.is_an_overview() && cause.project.is_none() && number <= self.slow.len() {
            let above = cause.roots.iter().find(|root| cause.held().all(|it| it != **root));
            let why = above.or(cause.roots.first()).map(|root| self.commands.why(root));
            list.offer(Some(number), "See the whole chain:", Vec::from_iter(why));
        }
        let uninstalled = cause.project.as_ref().filter(|project| project.is_uninstalled());
        if let Some(project) = uninstalled.filter(|_| self.room < Room::Wide) {
            let title = project::title(project);
            let sentence = format!(
                "If {title} should be there, install it again. The deletion then finishes by itself.{}",
                if self.cleanup_loses_data(cause) { " This destroys the data." } else { "" }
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
            let commands = by_sentence.entry(self.sentence_of(advice, cause)).or_default();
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

    fn sentence_of(&self, advice: &Advice, cause: &CauseGroup) -> String {
        let writes = advice.kubectl.is_some() && !advice.only_reads();
        let is_the_fix = advice.kubectl.is_none()
            && cause.advice.first() == Some(&advice)
            && cause.is_at_a_standstill;
        let destroyed = match writes {
            true => advice.destroys.or(self.loses_data(cause, false).then_some(DATA)),
            false => (is_the_fix && self.cleanup_loses_data(cause)).then_some(DATA),
        };
        match destroyed {
            Some(what) => format!("{} This destroys {what}.", advice.summary),
            None => advice.summary.clone(),
        }
    }

    /// Returns the causes that an `abandon` is to be printed for, with their numbers.
    fn answerable(&self) -> Vec<(&'a CauseGroup<'a>, usize)> {
        let has_a_way_out = |(cause, number): &(&CauseGroup, usize)| {
            let has_none = cause.remedies.is_empty() && cause.last_resorts.is_empty();
            !has_none && !self.is_slow(*number)
        };
        self.causes.iter().copied().zip(1..).filter(has_a_way_out).collect()
    }

    fn offer(
        &self,
        list: &mut List,
        number: Option<usize>,
        lead: &str,
        causes: &[&CauseGroup],
        commands: Vec<String>,
    ) {
        let mut lost =
            causes.iter().flat_map(|cause| losses::behind(&self.diagnosis.losses, cause, true));
        let destroys = lost.any(|loss| !causes.iter().any(|cause| losses::is_done_by(loss, cause)));
        let sentence =
            format!("{lead}{}:", if destroys { " (this destroys the data)" } else { "" });
        let (sentence, commands) = self.folded(sentence, commands);
        list.offer(number, sentence, commands);
    }

    fn abandon(&self, list: &mut List) {
        let (Self { diagnosis, commands, .. }, mut causes) = (*self, self.answerable());
        let is_searched = diagnosis.left.is_some() && !diagnosis.is_of_one_project;
        let uninstalled = |cause: &'a CauseGroup| {
            cause.project.as_ref().filter(|it| is_searched && it.is_uninstalled())
        };
        let timed = causes.clone();
        // Only `--left-by` keeps to one project's webhooks and APIServices, over a whole cluster.
        let is_enough = |project: &Project| commands.can_be_asked || !project.callers().is_empty();
        causes.retain(|(cause, _)| !uninstalled(cause).is_some_and(is_enough));
        let all = Vec::from_iter(causes.iter().map(|(cause, _)| *cause));
        if commands.can_be_asked && !diagnosis.is_an_overview() && self.room < Room::Wide {
            let (asked, others) =
                causes.iter().partition::<Vec<_>, _>(|(it, _)| it.is_asked_about());
            let roots = BTreeSet::from_iter(asked.iter().flat_map(|(it, _)| &it.roots).copied());
            self.offer(list, None, lead_for(&all), &all, commands.abandon_each(roots, &[]));
            self.last_resorts(list, &others);
        } else {
            self.remedies(list, &causes);
            self.last_resorts(list, &causes);
        }
        for (&cause, number) in self.causes.iter().zip(1..).filter(|(_, it)| !self.is_slow(*it)) {
            let Some(project) = uninstalled(cause) else { continue };
            let grant =
                (!commands.can_be_asked && is_enough(project)).then(|| cause.grant_for(project));
            for (sentence, commands) in
                project::ways_out(project, commands, &grant.unwrap_or_default().flags())
            {
                self.offer(list, Some(number), sentence.trim_end_matches(':'), &[cause], commands);
            }
        }
        self.timing(list, &timed);
    }

    /// Tells of the longest wait that an answer stands in for, and of the longest that it does not.
    fn timing(&self, list: &mut List, causes: &[(&CauseGroup, usize)]) {
        for is_waived in [true, false].into_iter().filter(|it| !(*it && self.commands.can_be_asked))
        {
            let alike = causes
                .iter()
                .filter(|(it, _)| is_waived == (it.is_at_a_standstill && it.is_asked_about()));
            let forecasts = alike.filter_map(|(cause, number)| {
                Some((cause.remedy_forecast.as_ref().or(cause.force_forecast.as_ref())?, *number))
            });
            if let Some((forecast, number)) = forecasts.max_by_key(|(it, _)| it.readiness.wait())
                && let Some(sentence) = timing::sentence(forecast, self.diagnosis, is_waived)
            {
                list.add(Some(number), sentence, Vec::new());
            }
        }
    }

    /// Returns the one command that covers all of these causes and those that follow them, if there is one.
    fn for_all(&self, causes: &[(&CauseGroup, usize)], with_last_resorts: bool) -> Vec<String> {
        let Self { diagnosis, commands, .. } = *self;
        let cleared = BTreeSet::from_iter(causes.iter().flat_map(|(cause, _)| &cause.roots));
        let mut later = diagnosis.causes_after(self.causes);
        later.retain(|it| it.roots.iter().any(|root| cleared.contains(root)));
        let with_later = Vec::from_iter(self.causes.iter().copied().chain(&later));
        let own = Vec::from_iter(causes.iter().map(|(cause, _)| *cause).chain(&later));
        AbandonCommands { diagnosis, commands, causes: &with_later }
            .for_all(&own, with_last_resorts)
    }

    /// With many targets, one cause may be abandoned and another not, so each gets a command of its own.
    fn lists_each(&self) -> bool {
        self.room == Room::Wide
            || self.diagnosis.is_an_overview() && !self.diagnosis.is_of_one_project
    }

    fn remedies(&self, list: &mut List, causes: &[(&CauseGroup, usize)]) {
        let Self { diagnosis, commands, .. } = *self;
        let each = AbandonCommands { diagnosis, commands, causes: self.causes };
        // One project is one fact, so a part of it is not offered by itself.
        let is_proved = |(cause, _): &(&CauseGroup, usize)| {
            !cause.remedies.is_empty() && (cause.project.is_none() || !cause.needs_a_word())
        };
        let proved = Vec::from_iter(causes.iter().copied().filter(is_proved));
        let together = self.for_all(&proved, false);
        for (cause, number) in proved.iter().filter(|_| together.is_empty() || self.lists_each()) {
            self.offer(list, Some(*number), lead_for(&[cause]), &[cause], each.to_remedy(cause));
        }
        let all = Vec::from_iter(proved.iter().map(|(cause, _)| *cause));
        let lead = if self.lists_each() { "To apply every remedy at once" } else { lead_for(&all) };
        let number = proved.first().filter(|_| proved.len() == 1).map(|(_, number)| *number);
        self.offer(list, number, lead, &all, together);
    }

    fn last_resorts(&self, list: &mut List, causes: &[(&CauseGroup, usize)]) {
        let Self { diagnosis, commands, .. } = *self;
        let each = AbandonCommands { diagnosis, commands, causes: self.causes };
        let together = self.for_all(causes, true);
        for (cause, number) in causes.iter().filter(|(cause, _)| cause.needs_a_word()) {
            if together.is_empty() || self.lists_each() || cause.first.has_live_owner() {
                let lead =
                    if cause.project.is_some() { lead_for(&[cause]) } else { "As a last resort" };
                self.offer(list, Some(*number), lead, &[cause], each.to_force(cause));
            }
        }
        let all = Vec::from_iter(causes.iter().map(|(cause, _)| *cause));
        self.offer(
            list,
            None,
            "As a last resort, on your word that none of it will recover",
            &all,
            together,
        );
    }
}

fn lead_for(causes: &[&CauseGroup]) -> &'static str {
    let is_uninstalled = |it: &&CauseGroup| match &it.project {
        Some(project) => project.is_uninstalled(),
        None => it.first.parts.iter().any(|part| part.is_absent()),
    };
    match causes {
        [only] if is_uninstalled(only) => "If it is gone for good",
        _ if causes.iter().all(|cause| cause.advice.is_empty()) => "To let the deletion finish",
        _ => "If it cannot be fixed, abandon it",
    }
}
