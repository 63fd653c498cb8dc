//! A plan, and what came of it, as text.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;

use indexmap::IndexMap;

use super::Page;
use super::page::{BAD, BOLD, DOUBT, PLAIN};
use crate::abandon::{Plan, Planned};
use crate::diagnosis::{Leftover, Readiness, Step};
use crate::text::{self, duration};

const MAX_LEFTOVERS: usize = 4;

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

pub fn write(page: &mut Page, plan: &Plan) {
    let (granted, withheld): (Vec<_>, Vec<_>) = plan.steps.iter().partition(|it| it.is_granted());
    list(page, "Plan:", &granted);
    list(page, "Withheld:", &withheld);
    let premises = plan.steps.iter().filter_map(|it| it.premise.as_ref());
    let premises: indexmap::IndexSet<_> = premises.map(|it| it.describe(plan.now)).collect();
    if !premises.is_empty() {
        page.blank();
        page.line(&format!("It rests on this: {}.", text::some_of(&Vec::from_iter(premises), 3)));
    }
    for warning in &plan.warnings {
        page.blank();
        page.styled(DOUBT, warning);
    }
    let left = Leftover::distinct(granted.iter().flat_map(|planned| &planned.step.leftovers));
    leftovers(page, "It will leave behind:", &left);

    let beyond: BTreeSet<_> = (plan.unanswered.iter())
        .filter(|cause| cause.offers.is_empty() || cause.is_withheld())
        .map(|cause| format!("{} ({})", cause.summary, cause.rule.id))
        .collect();
    if !plan.steps.is_empty() && !beyond.is_empty() {
        page.blank();
        page.styled(DOUBT, "No step answers:");
        beyond.iter().for_each(|cause| page.item(cause));
    }
}

fn list(page: &mut Page, title: &str, steps: &[&Planned]) {
    if steps.is_empty() {
        return;
    }
    page.blank();
    page.styled(BOLD, title);
    let alike = |it: &&&Planned| {
        (
            it.step.verb(),
            it.step.object.id.kind.clone(),
            it.cost,
            std::mem::discriminant(&it.readiness),
        )
    };
    for (group, number) in in_groups(steps.iter(), alike).iter().zip(1..) {
        let first = group[0];
        let when = match group.iter().map(|planned| planned.readiness).max() {
            Some(Readiness::Later) => format!("cost {}, once it is reached", first.cost),
            Some(Readiness::Watching(watch)) => {
                format!("cost {}, after watching for {}", first.cost, duration::brief(watch))
            }
            Some(Readiness::TooYoung(wait)) => {
                format!("too young for another {}; --when-stuck waits", duration::brief(wait))
            }
            Some(Readiness::NotAllowed) => format!("needs --allow={}", first.cost),
            _ => format!("cost {}", first.cost),
        };
        let line = format!("{} ({when})", counted(&first.step, group.len()));
        page.hanging(&format!("{number:3}. "), 5, PLAIN, &line);
        if group.len() > 1 {
            // Consent is for these very objects, so all of them are named.
            let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
            for object in group.iter().map(|planned| &planned.step.object) {
                by_namespace.entry(object.namespace()).or_default().push(object.name());
            }
            for (namespace, names) in by_namespace {
                let place =
                    if namespace.is_empty() { String::new() } else { format!("in {namespace}: ") };
                page.hanging("", 7, super::page::DIM, &(place + &names.join(", ")));
            }
        }
    }
}

pub fn leftovers(page: &mut Page, title: &str, leftovers: &[Leftover]) {
    if leftovers.is_empty() {
        return;
    }
    page.blank();
    page.styled(BOLD, title);
    for alike in in_groups(leftovers.iter(), |leftover| (&leftover.kind, &leftover.note)) {
        let ids: Vec<_> = alike.iter().map(|leftover| &leftover.id).collect();
        page.item(&format!(
            "{}: {}. {}",
            alike[0].kind,
            text::some_of(&ids, MAX_LEFTOVERS),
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

/// Steps that did not work, each with why.
pub fn failures<'a>(
    page: &mut Page,
    failures: impl ExactSizeIterator<Item = &'a (String, String)>,
) {
    if failures.len() > 0 {
        page.blank();
        page.styled(BAD, &format!("{} failed:", text::count(failures.len(), "step")));
    }
    for (step, why) in failures {
        page.item(&format!("{step}: {why}"));
    }
}

pub fn closing(page: &mut Page, sentence: &str, command: Option<String>) {
    page.blank();
    page.styled(BOLD, sentence);
    if let Some(command) = command {
        page.bare_command(&command);
    }
}
