//! A project's own way to let go without cleaning up.

use super::format::{Entry, Switch};
use crate::diagnosis::{Cause, Cost, Edit, Leftover, Remedy, Rule, Step};
use crate::model::Obj;
use crate::read::Reader;
use crate::rules::support::liveness::{Liveness, Running};
use crate::rules::support::{controller, evidence};
use crate::text;

pub static RULE: Rule = Rule {
    id: "catalog/failing",
    title: "The controller reports that its cleanup fails",
    explanation: "The controller runs, and its project has a switch that makes it let go without cleaning \
        up. That is used only where the catalog knows it to work after deletion has begun. The \
        controller then removes its own finalizer.",
    fixes: &["Repair what it reports."],
    remedies: &[&SET_SWITCH.doc],
    reference: controller::FINALIZERS,
};

static SET_SWITCH: Remedy<Running> = Remedy::new(Cost::Orphan, "Set the project's own switch.");

/// The signs of failure that the entry knows, as evidence.
pub fn failures(read: &Reader, object: &Obj, entry: &Entry) -> Vec<String> {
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
    let mut failures: Vec<_> =
        conditions.map(|condition| evidence::describe(object, &condition)).collect();
    let events = &entry.failure.events;
    if !events.is_empty() {
        let mut warnings = evidence::warnings_since_deletion(read, object).into_iter();
        failures.extend(
            warnings
                .find(|it| any(events, &it.reason) || any(events, &it.message))
                .map(|it| it.describe(object)),
        );
    }
    failures
}

/// Adds each switch that applies as a remedy, with later ones as its fallbacks.
pub fn offer(
    cause: Cause,
    object: &Obj,
    entry: &Entry,
    controller: &Liveness,
    leftovers: &[Leftover],
) -> Cause {
    let applies = |switch: &&Switch| {
        !switch.unless.iter().any(|(path, value)| path.values_in(object).contains(value))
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
    usable.into_iter().fold(cause, |cause, Switch { field, value, .. }| {
        let edit = Edit::set(field.pointer(), value.clone());
        let step = Step::change(object, &format!("Set {field} to {value} on"), &[], vec![edit])
            .leaving(leftovers.to_vec());
        cause.offer(
            &SET_SWITCH,
            controller.running(),
            format!("Sets {field}, so that the controller lets go by itself. {}", entry.if_forced),
            vec![step],
        )
    })
}
