//! A plan, and what came of it, as text.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;

use indexmap::IndexMap;

use super::page::{BAD, BOLD, DIM, DOUBT, PLAIN};
use super::{Commands, Page, grounds, losses};
use crate::abandon::{Backup, Exclusion, Outcome, Plan, Planned, Summary};
use crate::diagnosis::{Action, Cost, Diagnosis, Grant, Leftover, Readiness, Step};
use crate::text::{self, duration};

const MAX_LEFTOVERS: usize = 4;

/// Groups items by a key, in the order in which the keys first appear.
pub(super) fn in_groups<T, K: Eq + Hash>(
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
    alike(steps).iter().map(|alike| counted(alike[0], alike.len())).collect()
}

pub(super) fn alike<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<Vec<&'a Step>> {
    in_groups(steps, |step| likeness(step))
}

/// Steps that share this are told in one line.
fn likeness(step: &Step) -> (String, String) {
    match step.action {
        Action::RemoveWebhook(_) => (String::new(), step.object.id.to_string()),
        _ => (step.verb(), step.object.id.kind.argument()),
    }
}

fn counted(step: &Step, number: usize) -> String {
    match (number, &step.action) {
        (1, _) => step.describe(),
        (_, Action::RemoveWebhook(_)) => {
            format!("Remove {number} webhooks from {}", step.object.id)
        }
        _ => format!("{} {}", step.verb(), text::count(number, &step.object.id.kind.name)),
    }
}

/// This says how much of what a plan leaves behind is listed with it.
#[derive(Clone, Copy)]
pub enum Leftovers {
    /// The outcome follows on the same page, and lists what was really left.
    None,
    Some,
    /// A saved plan permits all that it has, so its reviewer is shown every one.
    All,
}

pub fn write(page: &mut Page, plan: &Plan, commands: &Commands, shown: Leftovers) {
    losses::write(page, losses::FINISHING, &plan.losses, usize::MAX);
    let keep = losses::keep(&plan.losses, commands);
    keep.first().iter().for_each(|_| page.line(losses::how_to_keep(&plan.losses)));
    keep.iter().for_each(|command| page.bare_command(command));
    // A step that only lacks time runs under --when-stuck or from a saved plan, so it is not withheld.
    let (allowed, withheld): (Vec<_>, Vec<_>) =
        plan.steps.iter().partition(|it| it.readiness != Readiness::NotAllowed);
    list(page, "Plan:", &allowed);
    list(page, "Withheld:", &withheld);
    grounds::write(
        page,
        &Vec::from_iter(plan.steps.iter().filter(|it| it.excluded.is_none())),
        plan.now,
    );
    for warning in &plan.warnings {
        page.blank();
        page.styled(DOUBT, warning);
    }
    let left = Leftover::distinct(allowed.iter().flat_map(|planned| &planned.step.leftovers));
    match shown {
        Leftovers::None => {}
        Leftovers::Some => leftovers(page, "It will leave behind:", &left, MAX_LEFTOVERS),
        Leftovers::All => leftovers(page, "It will leave behind:", &left, usize::MAX),
    }

    let beyond: BTreeSet<_> = (plan.unanswered.iter().map(|(_, cause)| cause))
        .filter(|cause| cause.offers.is_empty() || cause.is_withheld())
        .map(|cause| format!("{} ({})", cause.summary, cause.rule.id))
        .collect();
    if !plan.steps.is_empty() && !beyond.is_empty() {
        page.blank();
        page.styled(DOUBT, "The plan does nothing about this:");
        beyond.iter().for_each(|cause| page.item(cause));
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

fn list(page: &mut Page, title: &str, steps: &[&Planned]) {
    if steps.is_empty() {
        return;
    }
    page.blank();
    page.styled(BOLD, title);
    let alike = |it: &&Planned| {
        let terms = (
            it.cost,
            it.destroys_data,
            std::mem::discriminant(&it.readiness),
            it.excluded,
            it.controller_runs,
        );
        (likeness(&it.step), terms)
    };
    for (group, number) in in_groups(steps.iter().copied(), alike).iter().zip(1..) {
        let (style, mark) = if group[0].controller_runs {
            (DOUBT, "; its controller is running")
        } else {
            (PLAIN, "")
        };
        let mut line = counted(&group[0].step, group.len());
        if !group[0].is_nudge() {
            line += &format!(" ({}{mark})", when(group));
        }
        page.hanging(&format!("{number:3}. "), 5, style, &line);
        if group.len() > 1 {
            // Consent is for these very objects, so all of them are named.
            let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
            for Step { object, action, .. } in group.iter().map(|planned| &planned.step) {
                let name =
                    if let Action::RemoveWebhook(name) = action { name } else { object.name() };
                by_namespace.entry(object.namespace()).or_default().push(name);
            }
            for alike in in_groups(by_namespace.iter(), |(_, names)| names.join(", ")) {
                let namespaces =
                    Vec::from_iter(alike.iter().map(|(namespace, _)| **namespace)).join(", ");
                let place = match alike.len() {
                    _ if namespaces.is_empty() => String::new(),
                    1 => format!("in {namespaces}: "),
                    _ => format!("in each of {namespaces}: "),
                };
                page.hanging("", 7, DIM, &(place + &alike[0].1.join(", ")));
            }
        }
    }
}

fn when(alike: &[&Planned]) -> String {
    let cost = match alike[0].cost {
        Cost::None | Cost::Manual => "loses nothing",
        Cost::Orphan => "skips a cleanup",
        Cost::Disrupt => "affects something live or shared",
        Cost::Webhook => "lifts a check for the whole cluster",
    };
    let cost = match (alike[0].destroys_data, alike[0].cost) {
        (false, _) => cost.to_owned(),
        (true, Cost::None) => "destroys data".to_owned(),
        (true, _) => format!("{cost}, and destroys data"),
    };
    let grant = Grant { costs: alike[0].costs(), ..Grant::default() };
    match (alike.iter().map(|planned| planned.readiness).max(), alike[0].excluded) {
        (_, Some(Exclusion::NotInPlan)) => "not in the saved plan".to_owned(),
        (_, Some(Exclusion::OtherRule)) => "not chosen by --rule".to_owned(),
        (Some(Readiness::Later), _) => format!("{cost}; runs when its turn comes"),
        (Some(Readiness::Watching(watch)), _) => {
            format!("{cost}; runs after watching for {}", duration::brief(watch))
        }
        (Some(Readiness::TooYoung(wait)), _) => {
            format!("{cost}; may not run for another {}", duration::brief(wait))
        }
        (Some(Readiness::NotAllowed), _) => format!("{cost}; needs {}", grant.flags().concat()),
        _ => cost,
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
        page.item(&format!(
            "{} {}",
            super::leftovers::naming(alike[0], &text::some_of(&ids, most)),
            alike[0].note
        ));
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
pub fn outcome(page: &mut Page, summary: &Summary, follows_the_plan: bool) {
    if !summary.failures.is_empty() {
        page.blank();
        page.styled(BAD, &format!("{} failed:", text::count(summary.failures.len(), "step")));
    }
    summary.failures.values().for_each(|(step, why)| page.item(&format!("{step}: {why}")));
    if !summary.passed_over.is_empty() {
        page.blank();
        page.styled(DOUBT, "Left alone:");
    }
    summary.passed_over.iter().for_each(|why| page.item(why));
    let is_in_doubt = summary.steps.iter().any(|it| it.outcome == Outcome::Unknown)
        && !summary.failures.is_empty();
    let title = if is_in_doubt {
        "It is not known whether each write landed, so this may be left behind:"
    } else {
        "Left behind:"
    };
    let planned = summary.plan.iter().filter(|it| it.readiness != Readiness::NotAllowed);
    let planned = BTreeSet::from_iter(planned.flat_map(|it| &it.step.leftovers));
    if follows_the_plan
        && !is_in_doubt
        && !planned.is_empty()
        && planned == BTreeSet::from_iter(&summary.leftovers)
    {
        return page.line("Left behind: what the plan above lists.");
    }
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

pub(super) fn numbered(page: &mut Page, number: usize, step: &str) {
    page.hanging(&format!("{number:3}. "), 5, PLAIN, step);
}

pub fn result(page: &mut Page, sentence: &str) {
    page.blank();
    page.styled(BOLD, sentence);
}

pub fn next(page: &mut Page, sentence: &str, command: &str) {
    page.blank();
    page.line(sentence);
    page.bare_command(command);
}
