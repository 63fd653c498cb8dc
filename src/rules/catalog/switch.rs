//! A project's own way to let go without cleaning up.

use super::format::{Entry, Switch};
use crate::controller::Controller;
use crate::diagnosis::{Cause, Cost, Edit, Leftover, Remedy, Rule, Step, Withheld};
use crate::evidence;
use crate::messages::{
    Class, Failing, Judgement, Message, Timeline, Topic, has_words, names_the_cause,
};
use crate::model::{Obj, Object, kinds};
use crate::read::Reader;
use crate::references::{Change, Reference};
use crate::rules::support::controller;
use crate::text;

pub static RULE: Rule = Rule {
    id: "catalog/failing",
    title: "The controller reports that its cleanup fails",
    explanation: "The controller runs, and its project has a switch that makes it let go without cleaning \
        up. That is used only where the catalog knows it to work after deletion has begun. The \
        controller then removes its own finalizer.",
    fixes: &["Fix what it reports."],
    remedies: &[&SET_SWITCH.doc, &SET_DESTRUCTIVE_SWITCH.doc],
    reference: controller::FINALIZERS,
};

static SET_SWITCH: Remedy<Failing> = Remedy::new(Cost::Orphan, "Set the project's own switch.");

static SET_DESTRUCTIVE_SWITCH: Remedy<Failing> = Remedy::new(
    Cost::Disrupt,
    "The same, where something is then destroyed, such as the resources of the object's dependents.",
);

/// Returns what the signs of failure that the entry knows amount to.
pub fn judge(read: &Reader, object: &Obj, controller: &Controller, entry: &Entry) -> Judgement {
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
    let mut reports: Vec<_> = counted.iter().map(|it| Message::of_condition(object, it)).collect();
    let events = &entry.failure.events;
    if !events.is_empty() {
        for warning in evidence::warnings(read, object).unwrap_or_default() {
            let report = Message::of_event(object, &warning);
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
            reports.extend(Message::of_annotation(object, key));
        }
    }
    let reclass = |report: Message| {
        let error = report.with_reason();
        let mut named = entry.switches.iter().flat_map(|switch| &switch.errors);
        if !counts(&error) || !counts(&report.text) {
            report.classed_as(Class::Passing(Topic::InProgress))
        } else if named.any(|pattern| names_the_cause(pattern, &error)) {
            report.documented()
        } else {
            report
        }
    };
    let timeline = Timeline::new(read, object, reports).with_words_of(controller);
    let judgement = timeline.reclassing(reclass).judge();
    judgement.despite_repair(read.now(), || {
        let names = entry.failure.secrets.iter().filter_map(|name| name.fill(object).ok());
        let ids = names.map(|name| Reference::written(&name).to(&kinds::SECRET, object));
        ids.filter_map(|id| Change::last_of(&*read.if_saved(|read| read.get(&id)).ok()??)).max()
    })
}

/// Names the dependents that would be collected once the object has gone, and that this controller would then clean up.
fn doomed_dependents(read: &Reader, object: &Obj, entry: &Entry) -> Option<String> {
    let is_doomed = |other: &Object| {
        other.is_owned_by(object)
            && !other.is_deleting()
            && other.meta.finalizers.iter().any(|name| object.has_finalizer(name))
    };
    let relatives = read
        .types()
        .listable()
        .filter(|served| served.namespaced && served.kind.family() == object.id.kind.family());
    let relatives =
        relatives.filter(|_| entry.destroys.is_some() && !object.namespace().is_empty());
    let lists = relatives.map(|served| {
        read.if_saved(|read| {
            read.list(&served.kind.within(object.namespace()).metadata(), is_doomed)
        })
    });
    let names = Vec::from_iter(lists.flatten().flatten().map(|doomed| doomed.id.to_string()));
    (!names.is_empty()).then(|| format!("what {} stands for", text::some_of(&names, 3)))
}

/// Adds each switch that applies as a remedy, with later ones as its fallbacks.
pub fn offer(
    read: &Reader,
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
    let dependents = usable.first().and_then(|_| doomed_dependents(read, object, entry));
    usable.into_iter().fold(cause, |cause, Switch { field, value, leaves, destroys, .. }| {
        let destroyed = destroys.as_ref().or(dependents.as_ref());
        let remedy = if destroyed.is_some() { &SET_DESTRUCTIVE_SWITCH } else { &SET_SWITCH };
        let warning = destroyed.map(|what| format!(" That destroys {what}.")).unwrap_or_default();
        let shown =
            field.annotation().map_or(field.to_string(), |key| format!("the annotation {key}"));
        let note = |it: &Leftover| Leftover {
            note: leaves.as_deref().map_or(it.note.clone(), text::excerpt),
            ..it.clone()
        };
        let edit = Edit::set(field.pointer(), value.clone());
        let step = Step::change(object, &format!("Set {field} to {value} on"), &[], vec![edit])
            .leaving(leftovers.iter().map(note))
            .skipping(cause.hold.as_ref().filter(|_| destroys.is_none()));
        cause.offer(
            remedy,
            proof(),
            format!(
                "Sets {shown}, so that the controller can finish.{warning} {}",
                leaves.as_ref().unwrap_or(&entry.if_forced)
            ),
            vec![step],
        )
    })
}
