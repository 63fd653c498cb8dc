//! A plan, and what came of it, as text.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;

use indexmap::IndexMap;

use super::page::{BAD, BOLD, DOUBT, PLAIN};
use super::{Commands, Page, losses};
use crate::abandon::{Backup, Exclusion, Outcome, Plan, Planned, Question, Summary};
use crate::diagnosis::{Diagnosis, Leftover, Origin, Readiness, Step};
use crate::text::{self, duration};

const MAX_LEFTOVERS: usize = 4;
const MAX_PREMISES: usize = 8;

/// Groups items by a key, in the order in which the keys first appear.
fn in_groups<T, K: Eq + Hash>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    items.for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups.into_values().collect()
}

/// "Unbind 12 Agents", for each kind of step.
pub fn in_brief<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<String> {
    let mut seen = HashSet::new();
    let steps = steps.filter(|step| seen.insert((&step.object.id, step.id())));
    let groups = in_groups(steps, |step| (step.verb(), step.object.id.kind.clone()));
    groups.iter().map(|alike| counted(alike[0], alike.len())).collect()
}

fn counted(step: &Step, number: usize) -> String {
    match number {
        1 => step.describe(),
        _ => format!("{} {}", step.verb(), text::count(number, &step.object.id.kind.name)),
    }
}

pub(super) fn in_a_sentence<'a>(steps: impl Iterator<Item = &'a Step>) -> String {
    let mut parts = in_brief(steps);
    for part in &mut parts {
        part.get_mut(..1).map(str::make_ascii_lowercase);
    }
    format!("Steps: {}.", parts.join("; "))
}

pub fn write(page: &mut Page, plan: &Plan, commands: &Commands) {
    write_with(page, plan, commands, MAX_LEFTOVERS);
}

/// A saved plan permits all that it has, so its reviewer is shown every leftover.
pub fn write_for_review(page: &mut Page, plan: &Plan, commands: &Commands) {
    write_with(page, plan, commands, usize::MAX);
}

fn write_with(page: &mut Page, plan: &Plan, commands: &Commands, most_leftovers: usize) {
    losses::write(page, losses::FINISHING, &plan.losses, usize::MAX);
    for command in losses::keep(&plan.losses, commands) {
        page.bare_command(&format!("{command}  # {}", losses::KEEP));
    }
    // A step that only lacks time runs under --when-stuck or from a saved plan, so it is not withheld.
    let (allowed, withheld): (Vec<_>, Vec<_>) =
        plan.steps.iter().partition(|it| it.readiness != Readiness::NotAllowed);
    list(page, "Plan:", &allowed);
    list(page, "Withheld:", &withheld);
    premises(page, plan.steps.iter().filter(|it| it.excluded.is_none()), plan.now);
    for warning in &plan.warnings {
        page.blank();
        page.styled(DOUBT, warning);
    }
    let left = Leftover::distinct(allowed.iter().flat_map(|planned| &planned.step.leftovers));
    leftovers(page, "It will leave behind:", &left, most_leftovers);

    let beyond: BTreeSet<_> = (plan.unanswered.iter().map(|(_, cause)| cause))
        .filter(|cause| cause.offers.is_empty() || cause.is_withheld())
        .map(|cause| format!("{} ({})", cause.summary, cause.rule.id))
        .collect();
    if !plan.steps.is_empty() && !beyond.is_empty() {
        page.blank();
        page.styled(DOUBT, "No step answers:");
        beyond.iter().for_each(|cause| page.item(cause));
    }
}

fn premises<'a>(page: &mut Page, steps: impl Iterator<Item = &'a Planned>, now: jiff::Timestamp) {
    let premises = steps.filter_map(|it| it.premise.as_ref());
    let premises: indexmap::IndexSet<_> = premises.map(|it| it.describe(now)).collect();
    let Some(first) = premises.first() else { return };
    page.blank();
    if premises.len() == 1 {
        return page.line(&format!("It rests on this: {first}."));
    }
    page.line("It rests on this:");
    premises.iter().take(MAX_PREMISES).for_each(|premise| page.item(premise));
    if premises.len() > MAX_PREMISES {
        page.item(&format!("and {} more", premises.len() - MAX_PREMISES));
    }
}

/// What a reviewer cannot tell from the steps.
pub fn terms(page: &mut Page, diagnosis: &Diagnosis) {
    let (time, stuck_after) =
        (diagnosis.now.strftime("%F %R UTC"), duration::brief(diagnosis.stuck_after));
    page.blank();
    page.line(&format!(
        "Planned for {} at {time}, with --stuck-after={stuck_after}.",
        diagnosis.place
    ));
}

/// What one answer at a prompt is about, where that is less than the plan above it, or more.
pub fn question(page: &mut Page, question: &Question, now: jiff::Timestamp) {
    let first = question.steps[0];
    if question.out_of > 1 {
        page.heading(
            &format!("Cause {} of {}: ", question.number, question.out_of),
            &first.purpose,
            first.rule,
        );
        numbered(page, &question.steps, &mut (1..));
        premises(page, question.steps.iter().copied(), now);
        let left = Leftover::distinct(question.steps.iter().flat_map(|it| &it.step.leftovers));
        leftovers(page, "It will leave behind:", &left, MAX_LEFTOVERS);
    }
    match (&question.vouches_for, &first.origin) {
        (Some(_), Origin::Named(hold)) => {
            page.styled(DOUBT, &format!("No evidence shows that {hold} may be removed."))
        }
        (Some(workload), _) => {
            page.styled(DOUBT, &format!("No evidence shows that {workload} will not come back."))
        }
        (None, _) => {}
    }
}

fn list(page: &mut Page, title: &str, steps: &[&Planned]) {
    if steps.is_empty() {
        return;
    }
    page.blank();
    page.styled(BOLD, title);
    let by_cause = in_groups(steps.iter().copied(), |it| it.subject());
    if by_cause.iter().filter(|steps| !steps[0].is_nudge()).count() < 2 {
        return numbered(page, steps, &mut (1..));
    }
    let numbers = &mut (1..);
    for steps in by_cause {
        page.hanging("  ", 0, BOLD, &steps[0].purpose);
        numbered(page, &steps, numbers);
    }
}

fn numbered(page: &mut Page, steps: &[&Planned], numbers: &mut std::ops::RangeFrom<usize>) {
    let alike = |it: &&Planned| {
        let terms =
            (it.cost, std::mem::discriminant(&it.readiness), it.excluded, it.controller_runs);
        (it.step.verb(), it.step.object.id.kind.clone(), terms)
    };
    for (group, number) in in_groups(steps.iter().copied(), alike).iter().zip(numbers) {
        let (style, mark) = if group[0].controller_runs {
            (DOUBT, "; its controller is running")
        } else {
            (PLAIN, "")
        };
        let line = format!("{} ({}{mark})", counted(&group[0].step, group.len()), when(group));
        page.hanging(&format!("{number:3}. "), 5, style, &line);
        if group.len() > 1 {
            // Consent is for these very objects, so all of them are named.
            let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
            for object in group.iter().map(|planned| &planned.step.object) {
                by_namespace.entry(object.namespace()).or_default().push(object.name());
            }
            for alike in in_groups(by_namespace.iter(), |(_, names)| names.join(", ")) {
                let namespaces =
                    Vec::from_iter(alike.iter().map(|(namespace, _)| **namespace)).join(", ");
                let place = match alike.len() {
                    _ if namespaces.is_empty() => String::new(),
                    1 => format!("in {namespaces}: "),
                    _ => format!("in each of {namespaces}: "),
                };
                page.hanging("", 7, super::page::DIM, &(place + &alike[0].1.join(", ")));
            }
        }
    }
}

fn when(alike: &[&Planned]) -> String {
    let cost = alike[0].cost;
    match (alike.iter().map(|planned| planned.readiness).max(), alike[0].excluded) {
        (_, Some(Exclusion::NotInPlan)) => "not in the saved plan".to_owned(),
        (_, Some(Exclusion::OtherRule)) => "not chosen by --rule".to_owned(),
        (_, Some(Exclusion::Skipped)) => "skipped".to_owned(),
        (Some(Readiness::Later), _) => format!("cost {cost}, once it is reached"),
        (Some(Readiness::Watching(watch)), _) => {
            format!("cost {cost}, after watching for {}", duration::brief(watch))
        }
        (Some(Readiness::TooYoung(wait)), _) => {
            format!(
                "cost {cost}, too young for another {}; --when-stuck waits",
                duration::brief(wait)
            )
        }
        (Some(Readiness::NotAllowed), _) => format!("needs --allow={cost}"),
        _ => format!("cost {cost}"),
    }
}

fn leftovers(page: &mut Page, title: &str, leftovers: &[Leftover], most: usize) {
    if leftovers.is_empty() {
        return;
    }
    page.blank();
    page.styled(BOLD, title);
    for alike in in_groups(leftovers.iter(), |leftover| (&leftover.kind, &leftover.note)) {
        let ids: Vec<_> = alike.iter().map(|leftover| &leftover.id).collect();
        page.item(&format!("{}: {}. {}", alike[0].kind, text::some_of(&ids, most), alike[0].note));
    }
}

/// Every write that took effect, for when the receipt may lack some.
pub fn done(page: &mut Page, entries: &[crate::abandon::Entry]) {
    let done: Vec<_> = entries.iter().filter(|entry| entry.took_effect()).collect();
    page.blank();
    match done.len() {
        0 => page.line("This run changed nothing."),
        number => page
            .styled(BOLD, &format!("This run had already made {}:", text::count(number, "change"))),
    }
    done.iter().for_each(|entry| page.item(&entry.summary));
}

/// What failed, what was left alone, and what was left behind.
pub fn outcome(page: &mut Page, summary: &Summary) {
    if !summary.failures.is_empty() {
        page.blank();
        page.styled(BAD, &format!("{} failed:", text::count(summary.failures.len(), "step")));
    }
    summary.failures.values().for_each(|(step, why)| page.item(&format!("{step}: {why}")));
    if !summary.passed_over.is_empty() {
        page.blank();
        page.styled(DOUBT, "Passed over:");
    }
    summary.passed_over.iter().for_each(|why| page.item(why));
    let is_in_doubt = summary.steps.iter().any(|it| it.outcome == Outcome::Unknown)
        && !summary.failures.is_empty();
    let title = if is_in_doubt {
        "It is not known whether each write landed, so this may be left behind:"
    } else {
        "Left behind:"
    };
    leftovers(page, title, &summary.leftovers, MAX_LEFTOVERS);
}

pub fn backup(page: &mut Page, backup: &Backup) {
    if backup.saved > 0 {
        page.unwrapped(&format!(
            "Backup: {} in {}",
            text::count(backup.saved, "manifest"),
            backup.folder.display()
        ));
    }
    if !backup.listed.is_empty() {
        page.line(&format!(
            "A Secret is never saved, so the backup lacks {}.",
            text::some_of(&backup.listed, 8)
        ));
    }
}

pub fn closing(page: &mut Page, sentence: &str, command: Option<String>) {
    page.blank();
    page.styled(BOLD, sentence);
    if let Some(command) = command {
        page.bare_command(&command);
    }
}
