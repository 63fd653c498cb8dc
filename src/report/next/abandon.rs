//! The part of the closing list that offers `abandon`.

use std::collections::BTreeSet;

use super::{List, Next};
use crate::diagnosis::{CauseGroup, Loss, Project};
use crate::report::abandon_commands::AbandonCommands;
use crate::report::cause::Room;
use crate::report::{losses, project, timing};

impl<'a> Next<'a> {
    /// Returns the causes that an `abandon` is to be printed for, with their numbers.
    pub(super) fn answerable(&self) -> Vec<(&'a CauseGroup<'a>, usize)> {
        let has_a_way_out = |(cause, number): &(&CauseGroup, usize)| {
            let has_none = cause.remedies.is_empty()
                && cause.switches.is_empty()
                && cause.last_resorts.is_empty();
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
        let lost = |cause| losses::behind(&self.diagnosis.losses, cause, true);
        let is_spared = |loss: &Loss| {
            let spares = |cause| losses::behind(std::slice::from_ref(loss), cause, true).is_empty();
            causes.iter().any(|cause| losses::is_done_by(loss, cause) && spares(cause))
        };
        let destroys = causes.iter().flat_map(|cause| lost(cause)).any(|loss| !is_spared(loss));
        let sentence =
            format!("{lead}{}:", if destroys { " (this destroys the data)" } else { "" });
        let (sentence, commands) = self.folded(sentence, commands);
        list.offer(number, sentence, commands);
    }

    pub(super) fn abandon(&self, list: &mut List) {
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

    pub(super) fn last_resorts(&self, list: &mut List, causes: &[(&CauseGroup, usize)]) {
        let Self { diagnosis, commands, .. } = *self;
        let each = AbandonCommands { diagnosis, commands, causes: self.causes };
        for (cause, number) in causes {
            let destroys = cause.switches.iter().any(|(_, switch)| switch.destroys_data);
            let warning = if destroys { " (this destroys the data)" } else { "" };
            let lead = format!("If it will not finish, use the project's own switch{warning}:");
            let (sentence, commands) = self.folded(lead, each.to_switch(cause));
            list.offer(Some(*number), sentence, commands);
        }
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
