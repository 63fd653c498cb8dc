//! A controller that is not seen to be down, and has not finished: what it says, or what stops it.

use std::sync::LazyLock;

use regex::Regex;

use crate::controller::Controller;
use crate::diagnosis::{Advice, Cause, Hold, Inconclusive, Reports, Rule, RuleContext};
use crate::messages::{self, Errors, Repair, Topic};
use crate::model::{Obj, Object, ObjectId};
use crate::references;
use crate::text;

use super::FINALIZERS;

pub static NOT_FOUND: Rule = Rule {
    id: "controller/not-found",
    title: "The controller could not be found for certain",
    explanation: "Its workload or Lease could not be read, is not in the dump, or is not where it \
        usually is. It may run elsewhere, so its finalizer or hook comes off only when named.",
    fixes: &["Find out whether it runs, and close the gaps that `why` lists."],
    remedies: &[],
    reference: FINALIZERS,
};

pub static WORKING: Rule = Rule {
    id: "controller/running",
    title: "The controller runs, and has not finished",
    explanation: "It reports a wait, an error that has stopped, or nothing at all. Age alone \
        justifies nothing, so its finalizer is left to it.",
    fixes: &["Wait, or read its log."],
    remedies: &[],
    reference: FINALIZERS,
};

pub static FAILING: Rule = Rule {
    id: "controller/failing",
    title: "The controller reports an error",
    explanation: "The error is the one that best explains the wait, among the object's conditions, \
        status, annotations and Events and the controller's log. It is read by its words alone, so \
        the finalizer comes off only when named.",
    fixes: &["Fix what the error names, so that the controller can finish."],
    remedies: &[],
    reference: FINALIZERS,
};

pub static REPAIRED: Rule = Rule {
    id: "controller/repaired",
    title: "The cause of the controller's last error may have been fixed",
    explanation: "Its credentials, its rights or its settings were written after that error. A controller backs off \
        for up to 17 minutes, and mostly does not watch those. There is no remedy until it has failed again.",
    fixes: &["Annotate the object, which makes most controllers try again at once."],
    remedies: &[],
    reference: FINALIZERS,
};

pub static PAUSED: Rule = Rule {
    id: "controller/paused",
    title: "A pause or a protection stops the controller",
    explanation: "A field or an annotation tells the controller to leave the object alone. The \
        catalog knows some for certain, and others are told by their names. Lifting one lets the \
        controller delete whatever the object stands for, so that is left to you.",
    fixes: &["Lift it, once you know why it was set."],
    remedies: &[],
    reference: FINALIZERS,
};

/// This is matched against `KEY=VALUE`, for an annotation or a field at the top of the spec.
static PAUSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)(?:^|[/.-])(?:paused?(?:-?reconcil[a-z]*)?|(?:skip|disable|stop)-?reconcil[a-z]*|reconcil[a-z]*-?(?:paused|disabled)",
        r"|delet(?:e|ion)[_-]?protect[a-z_-]*|prevent-?delet[a-z]*)=(?:true|enabled|yes|)$",
        r"|reconcil[a-z]*=(?:disabled|paused|false)$|^managementState=Unmanaged$|^terminationPolicy=DoNotTerminate$",
    ))
    .expect("the pattern is fixed and covered by tests")
});

pub fn cause(cx: &RuleContext, hold: &Hold, controller: &Controller) -> Cause {
    let (read, object, title) = (cx.read, cx.object, &controller.title);
    let errors = Errors::of(read, object, Some(controller));
    let is_hidden =
        !controller.is_running() && read.was_refused(&["deployments", "pods", "leases"]);
    // Only an error that has gone on for a while, and still does, outweighs the signs that it has gone.
    let age = object.deleting_since().map(|it| text::duration::between(it, read.now()));
    let persists = errors.is_recent && age.is_some_and(|it| it.as_secs() > 30 * 60);
    let is_missing = controller.is_missing() && !is_hidden && !persists;
    if object.is_deleting()
        && !is_missing
        && !errors.is_recent_failure()
        && let Some(cause) = probably_paused(object, title, &errors)
    {
        return errors.explain_without_fix(read, object, cause);
    }
    if controller.is_running()
        && let Some(repair) = errors.repair(read, object, controller)
    {
        return repaired(cx, controller, &repair);
    }
    if cx.are_waits_known(hold)
        && controller.is_running()
        && errors.failure().is_none_or(|failure| failure.is_about_its_life(object))
        && object.is_deleting()
    {
        return finishing(cx, controller, &errors);
    }
    let speaks = errors.failure().is_some() || errors.best().is_some() && controller.is_running();
    // A workload that may be another program shows nothing about the work on this object, and nor does an old word.
    let is_unattended = controller.is_a_guess() && (!speaks || errors.is_old);
    let cause = if speaks && !is_missing {
        let rule = if errors.failure().is_some() { &FAILING } else { &WORKING };
        let subject = controller.as_reported().as_subject();
        let cause = errors.lead(read, object, Cause::new(rule), &subject);
        let cause = if cx.are_waits_known(hold) {
            cause.or_fix(FAILING.fix())
        } else {
            with_missing_referents(cx, cause, &errors)
        };
        cause.stalled_if(errors.show_a_stall() || is_unattended)
    } else if controller.is_running() {
        quiet(cx, controller).stalled_if(is_unattended)
    } else {
        return unseen(&errors, cx, hold, controller, is_hidden);
    };
    let said = cause.inconclusive.clone().unwrap_or_else(|| errors.inconclusive());
    let said = Inconclusive { pods: controller.pods.clone(), ..said };
    let cause = cause.inconclusive(Some(said));
    let mut look = controller.fix();
    // Given a workload, kubectl picks any one of its Pods.
    if let Some(pod) =
        errors.logged_by().filter(|pod| controller.pods.iter().any(|other| other.id != **pod))
    {
        look.kubectl = Some(pod.kubectl_logs());
    }
    if cause.advice.is_empty() || look.kubectl.is_some() { cause.advise(look) } else { cause }
}

/// Says that the repair was seen, and how to wake the controller.
pub fn repaired(cx: &RuleContext, controller: &Controller, repair: &Repair) -> Cause {
    let now = cx.read.now();
    repair
        .seen(&REPAIRED, &controller.title, now)
        .fix_with(REPAIRED.fix(), messages::wake(cx.object, now))
}

/// All that it is known to wait for has gone or is about to. Its words on the way there are stale, and are
/// quoted only once it is overdue.
fn finishing(cx: &RuleContext, controller: &Controller, errors: &Errors) -> Cause {
    let (read, object) = (cx.read, cx.object);
    let progressed = object.status_written().max(object.deleting_since());
    let next = if cx.has_waits() {
        "has yet to take its next step"
    } else {
        "has nothing left to wait for"
    };
    let cause = Cause::variant(&WORKING, next, format!("{}, and {next}", controller.sentence()));
    let cause = match read.is_overdue(progressed) {
        true => errors.explain_without_fix(read, object, cause).advise(controller.fix()),
        false => cause.fix("Wait: it goes on by itself."),
    };
    let said = Inconclusive { are_waits_known: true, ..errors.inconclusive() };
    cause.progressed_at(progressed).stalled_if(errors.has_given_up()).inconclusive(Some(said))
}

/// A teardown deletes what the spec names in its normal course, so that is a suspect only after a failure or a long wait.
fn missing_referents(cx: &RuleContext, is_failing: bool) -> Vec<ObjectId> {
    if is_failing || cx.is_overdue() { references::missing(cx.read, cx.object) } else { Vec::new() }
}

/// An error that says little is often about something that was deleted first.
pub fn with_missing_referents(cx: &RuleContext, cause: Cause, errors: &Errors) -> Cause {
    let missing = missing_referents(cx, errors.failure().is_some());
    let cause = cause.facts(missing.iter().map(references::not_found));
    match missing.first().filter(|_| cause.advice.is_empty()) {
        Some(id) => {
            let summary = format!("{id} seems to have gone first. {}", cause.summary);
            let said =
                errors.best().map(|best| messages::gist(&best.text).replace(cx.object.name(), ""));
            let key =
                format!("{id} {} {}", errors.is_old, messages::shape(&said.unwrap_or_default()));
            cause.retitled(key, summary).advise(Advice::creating(id)).inconclusive(Some(
                Inconclusive { reports: Reports::AFailure, ..errors.inconclusive() },
            ))
        }
        None if errors.failure().is_some() => cause.or_fix(FAILING.fix()),
        None => cause,
    }
}

fn quiet(cx: &RuleContext, controller: &Controller) -> Cause {
    let running = controller.sentence();
    let missing = missing_referents(cx, false);
    match missing.first() {
        Some(id) => {
            Cause::variant(&WORKING, id, format!("{running}, but {id} seems to have gone first"))
                .facts(missing.iter().map(references::not_found))
                .advise(Advice::creating(id))
                // No wait for another object would explain that.
                .inconclusive(Some(Inconclusive { reports: Reports::AFailure, ..<_>::default() }))
        }
        None if controller.lacks_the_right => Cause::variant(
            &WORKING,
            "no right",
            format!("{running}, but no role lets it update a {}", cx.object.id.kind),
        )
        .fix("Restore its role and binding; it then finishes by itself.")
        .inconclusive(Some(Inconclusive { is_explained: true, ..<_>::default() })),
        None if cx.object.is_deleting() && messages::note_missing(cx.read, controller) => {
            Cause::variant(
                &WORKING,
                "no log",
                format!("{running}; its log may say why it waits, and the dump lacks that"),
            )
        }
        None => Cause::variant(
            &WORKING,
            "quiet",
            format!("{running}, but no reason for the wait could be found"),
        ),
    }
}

/// A controller that has left no trace may have run beside the object, where nothing can be installed any more.
fn bring_back(cx: &RuleContext, controller: &Controller) -> Advice {
    let has_no_trace = controller.seems_uninstalled() && controller.workload.is_none();
    if !has_no_trace || !cx.read.is_terminating(cx.object.namespace()) {
        return controller.fix();
    }
    let title = &controller.title;
    let summary = format!(
        "If {title} was uninstalled or went with this namespace, install it in another. The deletion then finishes by itself."
    );
    Advice::new(&summary, None)
}

fn unseen(
    errors: &Errors,
    cx: &RuleContext,
    hold: &Hold,
    controller: &Controller,
    is_hidden: bool,
) -> Cause {
    let (subject, object) = (text::as_subject(&controller.title), cx.object);
    let key = if controller.is_nameless() { hold.key() } else { &controller.title };
    let cause = match is_hidden {
        true => Cause::variant(
            &NOT_FOUND,
            format!("hidden {key}"),
            format!("{subject} cannot be seen with your permissions"),
        )
        .fix("Ask an administrator to run the same command."),
        false => Cause::variant(
            &NOT_FOUND,
            format!("{} {key}", controller.predicate()),
            controller.sentence(),
        )
        .advise(bring_back(cx, controller))
        .stalled_if(controller.is_stalled())
        .warn_before_delete(),
    };
    // A finalizer on a built-in object mostly keeps it for the sake of another.
    let is_missing = controller.is_missing() && !is_hidden;
    let reports = if is_missing && !object.id.kind.is_built_in() {
        Reports::AFailure
    } else {
        errors.inconclusive().reports
    };
    let are_waits_known = cx.are_waits_known(hold);
    let said = Inconclusive { reports, is_missing, are_waits_known, ..errors.inconclusive() };

    let cause = if errors.is_recent {
        errors.explain(cx.read, object, cause)
    } else {
        errors.explain_without_fix(cx.read, object, cause)
    };
    cause.inconclusive(Some(said))
}

/// This is for words that read as an error, and that a rule file says are none.
pub fn waiting(controller: &Controller, words: &str, cause: Cause) -> Cause {
    let summary =
        format!("{} reports: {}", text::as_subject(&controller.title), messages::gist(words));
    let mut cause = cause
        .retitled("excepted", summary)
        .without_advice()
        .advise(controller.fix())
        .stalled_if(false);
    cause.rule = &WORKING;
    cause
}

/// This is for a controller that waits for objects which nobody has deleted.
pub fn kept_for(cause: Cause, users: &[Obj], is_certain: bool) -> Cause {
    let Some(first) = users.first() else { return cause };
    let names: Vec<_> = users.iter().map(|user| user.id.to_string()).collect();
    let verb = if is_certain { "waits" } else { "probably waits" };
    let finding = format!("It {verb} for {}, which nobody has deleted", text::some_of(&names, 3));
    let cause = cause.with_related(users.iter().map(|user| user.id.clone())).explained();
    if cause.inconclusive.as_ref().is_none_or(|it| it.reports == Reports::AFailure) {
        return cause.fact_first(finding);
    }
    let advice = match users {
        [only] => format!("Delete {} if it is not needed. Otherwise have it let go.", only.id),
        _ => "Delete those that are not needed, and have the others let go.".to_owned(),
    };
    cause
        .retitled(&finding, &finding)
        .without_advice()
        .fix_with(advice, first.id.kubectl("describe"))
}

/// `setting` reads as in "annotation X" or "spec.paused".
pub fn paused(title: &str, setting: &str, is_certain: bool) -> Cause {
    let verb = if is_certain { "stops" } else { "probably stops" };
    let summary = format!("{setting} {verb} {title} from finishing");
    Cause::variant(&PAUSED, setting, summary).waiting_for(setting.replacen(
        "Annotation",
        "annotation",
        1,
    ))
}

fn probably_paused(object: &Object, title: &str, errors: &Errors) -> Option<Cause> {
    const CAUTION: &str =
        "If it is really meant to go, remove that setting; the controller then does its cleanup.";
    // Most controllers let a suspended object go, so that counts only where nothing else is said.
    let may_be_suspended = errors.best().is_none_or(|it| it.topic() == Some(Topic::Paused));
    let is_pause = |key: &str, value: &str| {
        PAUSE.is_match(&format!("{key}={value}"))
            || may_be_suspended && (key, value) == ("suspend", "true")
    };
    if let Some((key, _)) =
        object.meta.annotations.iter().find(|(key, value)| value.len() < 10 && is_pause(key, value))
    {
        object.annotation(key);
        let lift = object.id.kubectl_with("annotate", &[&format!("{key}-")]);
        return Some(paused(title, &format!("Annotation {key}"), false).fix_with(CAUTION, lift));
    }
    let as_text = |value: &serde_json::Value| {
        value.as_str().map(str::to_owned).or(value.as_bool().map(|it| it.to_string()))
    };
    let mut fields = object
        .peek("/spec")?
        .as_object()?
        .iter()
        .filter_map(|(key, value)| Some((key, as_text(value)?)));
    let (key, value) = fields.find(|(key, value)| !value.is_empty() && is_pause(key, value))?;
    object.field(&crate::model::pointer(["spec", key]));
    Some(
        paused(title, &format!("spec.{key}: {value}"), false)
            .fix_with(CAUTION, object.id.kubectl("edit")),
    )
}
