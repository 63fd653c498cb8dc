//! A project's own way to let go without cleaning up.

use super::format::{Entry, Switch};
use crate::diagnosis::{Cause, Cost, Edit, Leftover, Remedy, Rule, Step, Withheld};
use crate::model::Obj;
use crate::read::Reader;
use crate::rules::support::failure::{
    Class, Failing, Judgement, Report, Timeline, Wait, has_words, names_the_cause,
};
use crate::rules::support::liveness::Liveness;
use crate::rules::support::{controller, evidence, references};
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
pub fn judge(read: &Reader, object: &Obj, controller: &Liveness, entry: &Entry) -> Judgement {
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
        for warning in evidence::warnings(read, object).unwrap_or_default() {
            let report = Report::of_warning(object, &warning);
            if any(events, &warning.reason) {
                reports.push(report);
            } else if events.iter().any(|pattern| has_words(pattern, &warning.message)) {
                // An Event that is known by its wording has that wording whatever the error was.
                let is_unknown = report.class == Class::Unknown;
                reports.push(if is_unknown { report.classed_as(Class::Untold) } else { report });
            }
        }
    }
    for (key, value) in &object.meta.annotations {
        let fits = |(keys, values): (&String, &String)| {
            text::matches(keys, key) && text::matches(values, value)
        };
        if entry.failure.annotations.iter().any(fits) && counts(value) {
            reports.extend(Report::of_annotation(object, key));
        }
    }
    let reclass = |report: Report| {
        let message = report.error.split_once(": ").map_or("", |(_reason, message)| message);
        let mut named = entry.switches.iter().flat_map(|switch| &switch.errors);
        if !counts(&report.error) || !counts(message) {
            report.classed_as(Class::Passing(Wait::InProgress))
        } else if named.any(|pattern| names_the_cause(pattern, &report.error)) {
            report.documented()
        } else {
            report
        }
    };
    let timeline = Timeline::new(read, object, reports).with_words_of(controller);
    let judgement = timeline.reclassing(reclass).judge();
    judgement.despite_credentials(read.now(), || references::credentials_written(read, object))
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
        (switch.errors.is_empty() || switch.errors.iter().any(|pattern| has_words(pattern, error)))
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
