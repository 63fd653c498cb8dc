//! A project's own way to let go without cleaning up.

use super::advice;
use super::format::{Entry, Switch};
use crate::diagnosis::{Cause, Cost, Edit, Hold, Leftover, Remedy, Rule, Step, Withheld};
use crate::model::Obj;
use crate::read::Reader;
use crate::rules::support::controller;
use crate::rules::support::failure::{self, Failing, Judgement, Report};
use crate::text;

pub static RULE: Rule = Rule {
    id: "catalog/failing",
    title: "The controller reports that its cleanup fails",
    explanation: "The controller runs, and its project has a switch that makes it let go without cleaning \
        up. That is used only where the catalog knows it to work after deletion has begun. The \
        controller then removes its own finalizer.",
    fixes: &["Fix what it reports."],
    remedies: &[&SET_SWITCH.doc],
    reference: controller::FINALIZERS,
};

static SET_SWITCH: Remedy<Failing> = Remedy::new(Cost::Orphan, "Set the project's own switch.");

/// What the signs of failure that the entry knows amount to.
pub fn judge(read: &Reader, object: &Obj, hold: &Hold, entry: &Entry) -> Judgement {
    let any = |patterns: &[String], text: &str| {
        patterns.iter().any(|pattern| text::matches(pattern, text))
    };
    let conditions = object.conditions().into_iter().filter(|condition| {
        entry.failure.conditions.iter().any(|sign| {
            sign.name == condition.name
                && sign.status.eq_ignore_ascii_case(&condition.status)
                && (sign.reasons.is_empty() || any(&sign.reasons, &condition.reason))
                && !any(&sign.except_reasons, &condition.reason)
        })
    });
    let counts = |message: &str| !any(&entry.failure.except_messages, message);
    let (counted, excepted): (Vec<_>, Vec<_>) = conditions.partition(|it| counts(&it.message));
    // A condition says how things stand now, so no earlier Event outweighs it.
    if !excepted.is_empty() {
        return Judgement::NoReport;
    }
    let mut reports: Vec<_> = counted.iter().map(|it| Report::of_condition(object, it)).collect();
    let events = &entry.failure.events;
    if !events.is_empty() {
        reports.extend(Report::of_warnings(read, object, |it| {
            (any(events, &it.reason) || any(events, &it.message)) && counts(&it.message)
        }));
    }
    for (key, value) in &object.meta.annotations {
        let fits = |(keys, values): (&String, &String)| {
            text::matches(keys, key) && text::matches(values, value)
        };
        if entry.failure.annotations.iter().any(fits) && counts(value) {
            reports.extend(Report::of_annotation(object, key));
        }
    }
    failure::judge(read, object, hold, reports)
}

/// Adds each switch that applies as a remedy, with later ones as its fallbacks.
pub fn offer(
    cause: Cause,
    object: &Obj,
    entry: &Entry,
    error: &str,
    proof: impl Fn() -> Result<Failing, Withheld>,
    leftovers: &[Leftover],
) -> Cause {
    let applies = |switch: &&Switch| {
        advice::fits_error(&switch.errors, error)
            && !switch.unless.iter().any(|(path, value)| path.values_in(object).contains(value))
    };
    let usable: Vec<_> = entry.switches.iter().filter(applies).collect();
    if let Some(set) =
        usable.iter().find(|switch| object.field(&switch.field.pointer()) == Some(&switch.value))
    {
        return cause.fact(format!(
            "{} is already {}, so it should let go on its next try",
            set.field, set.value
        ));
    }
    usable.into_iter().fold(cause, |cause, Switch { field, value, leaves, .. }| {
        let shown =
            field.annotation().map_or(field.to_string(), |key| format!("the annotation {key}"));
        let note = |it: &Leftover| Leftover {
            note: leaves.as_deref().map_or(it.note.clone(), text::excerpt),
            ..it.clone()
        };
        let edit = Edit::set(field.pointer(), value.clone());
        let step = Step::change(object, &format!("Set {field} to {value} on"), &[], vec![edit])
            .leaving(leftovers.iter().map(note));
        cause.offer(
            &SET_SWITCH,
            proof(),
            format!(
                "Sets {shown}, so that the controller can finish. {}",
                leaves.as_ref().unwrap_or(&entry.if_forced)
            ),
            vec![step],
        )
    })
}
