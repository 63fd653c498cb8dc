//! What the state of its controller means for a finalizer or hook. Every project's rules end here.

use super::{evidence, references};
use crate::diagnosis::{Cause, Cost, Evidence, Hold, Leftover, Remedy, Rule, RuleContext, Step};
use crate::model::Obj;
use crate::rules::support::liveness::{Gone, Liveness, State};

pub const FINALIZERS: &str =
    "https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/";

pub static RULES: &[&Rule] = &[&GONE, &DOWN, &NOT_FOUND, &WORKING, &GOES_FIRST];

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

static NOT_FOUND: Rule = Rule {
    id: "controller/not-found",
    title: "The controller could not be found for certain",
    explanation: "Its workload or Lease could not be read, is not in the dump, or is not where it \
        usually is. It may run elsewhere, so its finalizer or hook comes off only when named.",
    fixes: &["Find out whether it runs, and close the gaps that `why` lists."],
    remedies: &[],
    reference: FINALIZERS,
};

static WORKING: Rule = Rule {
    id: "controller/running",
    title: "The controller runs, and has not finished",
    explanation: "It may be slow, or failing at something that the object's conditions and Events \
        show. Age alone justifies nothing, so its finalizer is left to it.",
    fixes: &["Wait, or repair what it reports."],
    remedies: &[],
    reference: FINALIZERS,
};

static GOES_FIRST: Rule = Rule {
    id: "order/controller-goes-first",
    title: "The controller would be deleted with the namespace",
    explanation: "A namespace's Pods are deleted before anything else in it. A controller that runs \
        there is gone by the time that its finalizers need removing. Reported only before the deletion.",
    fixes: &["Delete its objects first, wait until they are gone, then delete the namespace."],
    remedies: &[],
    reference: FINALIZERS,
};

/// A finalizer, its controller, and what removing it would leave.
pub struct OwnedFinalizer<'a> {
    pub hold: Hold,
    pub controller: &'a Liveness,
    pub leftovers: Vec<Leftover>,
}

impl OwnedFinalizer<'_> {
    /// To be called once the object's waits are recorded.
    pub fn explain(self, cx: &mut RuleContext) {
        let controller = &self.controller.holding(cx.object, &self.hold, cx.read.now());
        OwnedFinalizer { controller, ..self }.report(cx);
    }

    fn report(self, cx: &mut RuleContext) {
        cx.leaves_if_forced(&self.hold, self.leftovers.clone());
        if self.controller.is_gone() {
            let cause = self.cause_when_gone(cx);
            cx.report(cause);
        } else if self.controller.is_down()
            || cx.is_preflight()
            || !(cx.is_explained() || cx.read.is_incomplete())
        {
            let cause = cause(cx, &self.hold, self.controller);
            // Forcing a parent strands its children.
            let forceable = cause.forceable && !cx.has_waits();
            cx.report(cause.forceable_if(forceable));
        }
    }

    /// The cause, with its remedy, for a controller that is gone.
    pub fn cause_when_gone(self, cx: &RuleContext) -> Cause {
        let cause = cause(cx, &self.hold, self.controller);
        let stays =
            |child: &&Obj| !child.is_deleting() && !cx.read.is_terminating(child.namespace());
        match cx.awaited().find(stays) {
            Some(child) => cause.forceable_if(false).fact(format!(
                "No remedy: only that controller would delete the {} that a {} waits for",
                child.id.kind, cx.object.id.kind
            )),
            None => cause.offer(&REMOVE, self.controller.gone(),
                "Removes its finalizers, children first. The cleanup that they stand for is not done.",
                vec![Step::release(cx.object, self.hold).leaving(self.leftovers)],
            ),
        }
    }
}

/// The cause that this state of the controller is, without a remedy.
pub fn cause(cx: &RuleContext, hold: &Hold, controller: &Liveness) -> Cause {
    if let Some(cause) = goes_first(cx, hold, controller) {
        return cause;
    }
    let title = &controller.title;
    let cause = match controller.state {
        State::Gone => Cause::variant(&GONE, title, controller.sentence()),
        State::Running => {
            let summary = format!("{}, and has not removed {hold}", controller.sentence());
            Cause::variant(&WORKING, hold.key(), summary)
        }
        State::NotKnown => {
            let summary = format!("Nothing shows that {title} runs to remove {hold}");
            Cause::variant(&NOT_FOUND, hold.key(), summary)
        }
        _ => Cause::variant(&DOWN, title, controller.sentence()),
    };
    let cause = with_controller(cause, controller)
        .held_by(hold.clone())
        .fact(evidence::field_manager(cx.object, hold));
    let cause = cause
        .showing(errors(cx, controller))
        .outlook(controller.outlook())
        .advise(controller.fix());
    if controller.is_running() { cause } else { cause.forceable().warn_before_delete() }
}

fn goes_first(cx: &RuleContext, hold: &Hold, controller: &Liveness) -> Option<Cause> {
    let workload = controller.workload.as_ref()?;
    (controller.is_running() && cx.would_delete(&workload.namespace)).then(|| {
        let summary = format!("{}, but would go first", controller.sentence());
        let cause = Cause::variant(&GOES_FIRST, &controller.title, summary)
            .fact(format!("{workload} is in the namespace"));
        with_controller(cause, controller)
            .fact(evidence::field_manager(cx.object, hold))
            .held_by(hold.clone())
            .warn_before_delete()
            .documented_fix()
    })
}

/// Signs of what the controller is failing at.
pub fn errors(cx: &RuleContext, controller: &Liveness) -> Evidence {
    let (read, object) = (cx.read, cx.object);
    let mut errors = Evidence::default();
    if !object.is_deleting() {
        return errors;
    }
    // What a controller wrote on the object before it stopped says nothing about now.
    if !controller.is_down() {
        errors = evidence::failure_reports(read, object);
    }
    if controller.is_running() {
        errors = errors.and(references::missing(read, object));
    }
    errors.and(controller.log_lines(read, object))
}

/// Makes the controller the cause's origin, and shows the signs of its state.
pub fn with_controller(cause: Cause, controller: &Liveness) -> Cause {
    cause
        .origin(controller.origin())
        .controller_exists(controller.exists())
        .facts(&controller.evidence)
}
