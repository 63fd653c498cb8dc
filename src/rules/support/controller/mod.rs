//! What the state of its controller means for a finalizer or hook. Every project's rules end here.

mod at_work;
pub mod opt_out;

pub use at_work::{
    FAILING, NOT_FOUND, PAUSED, kept_for, paused, repaired, waiting, with_missing_referents,
};

use crate::controller::{Controller, Gone, State, suspects};
use crate::diagnosis::{Cause, Cost, Hold, Leftover, Remedy, Rule, RuleContext, Step, Thing};
use crate::evidence;
use crate::messages::{self, Errors, Message};
use crate::model::Obj;
use crate::read::Shown;
use crate::text;

pub const FINALIZERS: &str =
    "https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/";

pub static RULES: &[&Rule] = &[
    &GONE,
    &DOWN,
    &NOT_FOUND,
    &at_work::WORKING,
    &FAILING,
    &at_work::REPAIRED,
    &PAUSED,
    &GOES_FIRST,
];

static GONE: Rule = Rule {
    id: "controller/gone",
    title: "The finalizer's controller is gone",
    explanation: "Its workload is shown not to exist, or has no Pod and can get none, and no \
        fresh Lease says otherwise. Nothing is left to remove the finalizer. One that no rule or \
        catalog entry vouches for still comes off only when named.",
    fixes: &["Bring the controller back."],
    remedies: &[&REMOVE.doc],
    reference: FINALIZERS,
};

static REMOVE: Remedy<Gone> = Remedy::new(
    Cost::Orphan,
    "Remove that finalizer, once everything that the object waits for has gone.",
);

static DOWN: Rule = Rule {
    id: "controller/down",
    title: "The controller is not working",
    explanation: "It is crashing, scaled to zero or not ready, or its Lease has lapsed. It can come \
        back and finish properly, so its finalizer or hook comes off only when named.",
    fixes: &["Fix the controller, or scale it up."],
    remedies: &[],
    reference: FINALIZERS,
};

static GOES_FIRST: Rule = Rule {
    id: "order/controller-goes-first",
    title: "The controller would be deleted with its objects",
    explanation: "A namespace's Pods are deleted before anything else in it, and a manifest is deleted all at \
        once. The controller is then gone by the time that its finalizers need removing. Reported only \
        before the deletion.",
    fixes: &["Delete its objects first, wait until they are gone, then delete the rest."],
    remedies: &[],
    reference: FINALIZERS,
};

/// A finalizer, its controller, and what removing it would leave.
pub struct OwnedFinalizer<'a> {
    pub hold: Hold,
    pub controller: &'a Controller,
    pub leftovers: Vec<Leftover>,
}

impl OwnedFinalizer<'_> {
    /// This must be called after the object's waits are recorded.
    pub fn explain(self, cx: &mut RuleContext) {
        cx.leaves_if_forced(&self.hold, self.leftovers.clone());
        cx.note_controller(&self.hold, self.controller.as_reported());
        let if_forced = self
            .leftovers
            .first()
            .filter(|it| it.kind == Leftover::INFRASTRUCTURE)
            .map(|it| it.note.clone());
        if self.controller.is_gone() {
            let cause = self.cause_when_gone(cx);
            cx.report(cause);
        } else if self.controller.is_down()
            || cx.is_preflight()
            || !(cx.is_explained() || cx.read.is_incomplete() && !self.fails_despite_gaps(cx))
        {
            let cause = cause(cx, &self.hold, self.controller);
            cx.report(if_forced.iter().fold(cause, |cause, note| cause.if_forced(note)));
        }
    }

    /// What a dump lacks has mostly gone, so a current error says more than the gap does.
    fn fails_despite_gaps(&self, cx: &RuleContext) -> bool {
        !cx.read.has_failed()
            && Errors::of(cx.read, cx.object, Some(self.controller)).is_recent_failure()
    }

    /// Returns the cause, with its remedy, for a controller that is gone.
    pub fn cause_when_gone(self, cx: &RuleContext) -> Cause {
        let cause = cause(cx, &self.hold, self.controller);
        let stays =
            |child: &&Obj| !child.is_deleting() && !cx.read.is_terminating(child.namespace());
        match cx.awaited().find(stays) {
            Some(child) => cause.stalled_if(false).fact(format!(
                "There is no remedy, because only that controller would delete the {} that a {} waits for",
                child.id.kind, cx.object.id.kind
            )),
            None => cause.offer(
                &REMOVE,
                self.controller.gone(),
                "Removes its finalizer, so its cleanup is not done.",
                vec![Step::release(cx.object, self.hold).leaving(self.leftovers)],
            ),
        }
    }
}

/// Returns the cause that this state of the controller amounts to, without a remedy.
pub fn cause(cx: &RuleContext, hold: &Hold, controller: &Controller) -> Cause {
    if let Some(cause) = goes_first(cx, hold, controller) {
        return cause;
    }
    let heard = heard_in_its_place(cx, hold, controller);
    let controller = heard.as_ref().unwrap_or(controller);
    let cause = if controller.is_down() {
        stopped(cx, controller)
    } else {
        at_work::cause(cx, hold, controller)
    };
    let thing = Thing::Finalizer(hold.key().to_owned(), cx.object.id.kind.clone());
    let is_its_absence = [GONE.id, DOWN.id, NOT_FOUND.id].contains(&cause.rule.id);
    with_controller(cause, controller)
        .held_by(hold.clone())
        .part_of(controller.part(thing).filter(|_| is_its_absence))
        .detail(evidence::field_manager(cx.object, hold))
}

/// A controller that has lost its rights is not found by them. A namesake shows itself to be it by failing at the object.
fn heard_in_its_place(cx: &RuleContext, hold: &Hold, sought: &Controller) -> Option<Controller> {
    let object = cx.object;
    if sought.state != State::NotKnown || !object.is_deleting() || cx.read.settled().is_err() {
        return None;
    }
    let Shown(heard) = cx.read.unreported(|read| {
        let plural =
            read.types().get(&object.id.kind).map(|served| format!("\"{}\"", served.plural));
        let fails_at_it = |namesake: &Controller| {
            let errors = Errors::of(read, object, Some(namesake));
            errors.failure().is_some_and(|failure| {
                let is_about_its_kind = plural.as_ref().is_some_and(|it| failure.text.contains(it));
                failure.pod().is_some() && (failure.is_about_it || is_about_its_kind)
            })
        };
        Shown(suspects::namesakes(read, object, hold.key()).into_iter().find(fails_at_it))
    });
    heard
}

fn stopped(cx: &RuleContext, controller: &Controller) -> Cause {
    let words = if cx.object.is_deleting() {
        Errors::last_words(cx.read, controller)
    } else {
        Errors::default()
    };
    let why =
        words.failure().map(|it| format!(": {}", messages::gist(&it.text))).unwrap_or_default();
    let rule = if controller.is_gone() { &GONE } else { &DOWN };
    let cause = Cause::variant(
        rule,
        format!("{} {}", controller.title, controller.predicate()),
        controller.sentence() + &why,
    );
    let names_it =
        |words: &&Message| text::names_in(&words.text).any(|name| name == cx.object.name());
    let trigger = words.best().filter(names_it).map(|_| {
        format!(
            "Its last words name {}, so that object's cleanup probably makes it crash",
            cx.object.id
        )
    });
    let cause = words.explain(cx.read, cx.object, cause).facts(trigger);
    cause
        .outlook(controller.outlook())
        .advise(controller.fix())
        .stalled_if(controller.is_stalled())
        .warn_before_delete()
}

fn goes_first(cx: &RuleContext, hold: &Hold, controller: &Controller) -> Option<Cause> {
    let workload = controller.workload.as_ref()?;
    (controller.is_running() && cx.would_take(workload)).then(|| {
        let summary = format!(
            "{}, but would be deleted before the objects that it must release",
            controller.sentence()
        );
        let cause = Cause::variant(&GOES_FIRST, &controller.title, summary).fact(
            match cx.would_delete(&workload.namespace) {
                true => format!("{workload} is in the namespace"),
                false => format!("{workload} would be deleted at the same time"),
            },
        );
        with_controller(cause, controller)
            .detail(evidence::field_manager(cx.object, hold))
            .held_by(hold.clone())
            .warn_before_delete()
            .documented_fix()
    })
}

/// Adds what the controller reports, or the last words of one that crashes.
pub fn with_errors(cause: Cause, cx: &RuleContext, controller: &Controller) -> Cause {
    let errors = match controller.is_down() {
        true => Errors::last_words(cx.read, controller),
        false => Errors::of(cx.read, cx.object, Some(controller)),
    };
    // The cause itself says what is waited for.
    if errors.best().is_some_and(|it| it.is_error) || controller.is_down() {
        errors.explain(cx.read, cx.object, cause)
    } else {
        cause
    }
}

/// Makes the controller the cause's origin, and shows the signs of its state.
pub fn with_controller(cause: Cause, controller: &Controller) -> Cause {
    let cause = cause
        .origin(controller.origin())
        .controller_exists(controller.exists())
        .run_by(controller.as_reported());
    let cause = match controller.is_running() {
        true => cause.details(&controller.evidence),
        false => cause.facts(&controller.evidence),
    };
    cause.details(controller.identification())
}
