//! A project's own way to let a deletion finish, which comes before removing its finalizer.

use super::advice::fits_error;
use super::format::{Entry, Pause, Removal, Switch};
use crate::controller::Controller;
use crate::diagnosis::{
    Cause, Cost, Documented, Edit, Leftover, Offer, Remedy, Rule, Step, Switches, Withheld,
};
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

pub static ON_A_WORD: Rule = Rule {
    id: Switches::RULE,
    title: "The project has a switch, and nothing proves that it is needed",
    explanation: "The controller is paused, only waits, or reports an error that is not known to last. \
        The cause keeps its own rule, and the switch rests on your word. A terminal asks for that, \
        unless the finalizer protects data. `--rule=catalog/switch` gives it in any case.",
    fixes: &["Find out whether the controller will finish by itself."],
    remedies: &[
        &Documented { cost: Cost::Orphan, summary: "Set a switch that skips the cleanup." },
        &Documented {
            cost: Cost::Disrupt,
            summary: "Lift a pause, or set a switch that evicts or destroys something.",
        },
    ],
    reference: controller::FINALIZERS,
};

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

impl Switch {
    fn applies(&self, object: &Object, error: &str) -> bool {
        fits_error(&self.errors, error)
            && self.matching.all_hold(object)
            && self.conditions.all_hold(object)
            && !self.unless.iter().any(|(path, value)| path.values_in(object).contains(value))
            && !self.unless_conditions.any_holds(object)
    }

    /// There is none if the field that it takes its value from is not set.
    fn edit(&self, object: &Object) -> Option<Edit> {
        let pointer = self.field.pointer();
        Some(match (&self.value, &self.value_from) {
            (Some(value), _) => Edit::set(pointer, value.clone()),
            (None, Some(source)) => Edit::set(pointer, object.field(&source.pointer())?.clone()),
            (None, None) => Edit::remove(pointer),
        })
    }

    /// Says that it has been set, if it has.
    fn already_set(&self, object: &Object) -> Option<String> {
        let value = self.edit(object)?.value?;
        (object.field(&self.field.pointer()) == Some(&value)).then(|| {
            format!("{} is already {value}, so it should let go on its next try", self.field)
        })
    }
}

/// This is one switch as a step, with what that costs.
struct Setting {
    cost: Cost,
    summary: String,
    step: Step,
}

/// This is the object whose switches are set, with what is known of it.
struct Subject<'a> {
    read: &'a Reader<'a>,
    object: &'a Obj,
    entry: &'a Entry,
    leftovers: &'a [Leftover],
}

impl Subject<'_> {
    fn setting(&self, switch: &Switch, cause: &Cause) -> Option<Setting> {
        let Self { read, object, entry, leftovers } = *self;
        let Switch { field, leaves, destroys, disrupts, .. } = switch;
        let edit = switch.edit(object)?;
        let skips_the_cleanup = destroys.is_none() && disrupts.is_none();
        let destroyed = destroys.clone().or_else(|| {
            skips_the_cleanup.then(|| doomed_dependents(read, object, entry)).flatten()
        });
        let destroyed = destroyed.map(|what| format!("destroys {what}"));
        let effects =
            Vec::from_iter(disrupts.iter().chain(&destroyed).map(|it| format!(" That {it}.")));
        let left = leaves.as_ref().or(skips_the_cleanup.then_some(&entry.if_forced));
        let (does, verb) = match &edit.value {
            Some(value) => ("Sets", format!("Set {field} to {value} on")),
            None => ("Removes", format!("Remove {field} from")),
        };
        let shown =
            field.annotation().map_or(field.to_string(), |key| format!("the annotation {key}"));
        let noted = |note: &String| {
            let note = text::excerpt(note);
            leftovers.iter().map(move |it| Leftover { note: note.clone(), ..it.clone() })
        };
        Some(Setting {
            cost: if effects.is_empty() { Cost::Orphan } else { Cost::Disrupt },
            summary: format!(
                "{does} {shown}, so that the controller can finish.{}{}",
                effects.concat(),
                left.map(|left| format!(" {left}")).unwrap_or_default()
            ),
            step: Step::change(object, &verb, &[], vec![edit])
                .leaving(left.into_iter().flat_map(noted))
                .skipping(cause.hold.as_ref().filter(|_| skips_the_cleanup)),
        })
    }

    /// Returns each switch that gets round this error, or says that one of those has been set.
    fn settings(&self, cause: &Cause, error: &str) -> Result<Vec<Setting>, String> {
        let usable = self.entry.switches.iter().filter(|it| it.applies(self.object, error));
        match usable.clone().find_map(|switch| switch.already_set(self.object)) {
            Some(fact) => Err(fact),
            None => Ok(usable.filter_map(|switch| self.setting(switch, cause)).collect()),
        }
    }

    fn on_a_word(&self, settings: impl IntoIterator<Item = Setting>) -> Switches {
        let offer = |Setting { cost, summary, step }| Offer::on_a_word(cost, &summary, step);
        Switches {
            offers: settings.into_iter().map(offer).collect(),
            must_be_asked_for: self.entry.removal == Removal::Manual,
        }
    }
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
    match (Subject { read, object, entry, leftovers }).settings(&cause, error) {
        Ok(settings) => {
            settings.into_iter().fold(cause, |cause, Setting { cost, summary, step }| {
                let remedy =
                    if cost == Cost::Orphan { &SET_SWITCH } else { &SET_DESTRUCTIVE_SWITCH };
                cause.offer(remedy, proof(), summary, vec![step])
            })
        }
        Err(fact) => cause.fact(fact),
    }
}

/// Adds the same switches for a person to vouch for, once the controller has had its time.
pub fn offer_on_a_word(
    read: &Reader,
    cause: Cause,
    object: &Obj,
    entry: &Entry,
    leftovers: &[Leftover],
) -> Cause {
    if !read.is_overdue(object.deleting_since()) {
        return cause;
    }
    let subject = Subject { read, object, entry, leftovers };
    match subject.settings(&cause, cause.error.as_ref().map_or("", |error| &error.message)) {
        Ok(settings) => cause.or_on_a_word(subject.on_a_word(settings)),
        Err(fact) => cause.fact(fact),
    }
}

/// Adds the switch that lifts a pause. That resumes something, whatever else it does.
pub fn offer_to_lift(
    read: &Reader,
    cause: Cause,
    object: &Obj,
    entry: &Entry,
    pause: &Pause,
    leftovers: &[Leftover],
) -> Cause {
    let subject = Subject { read, object, entry, leftovers };
    let switch = pause.switch.as_ref().filter(|it| object.is_deleting() && it.applies(object, ""));
    let setting = switch.and_then(|switch| subject.setting(switch, &cause));
    cause.or_on_a_word(subject.on_a_word(setting.map(|it| Setting { cost: Cost::Disrupt, ..it })))
}
