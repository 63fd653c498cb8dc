//! What the state of its controller means for a finalizer or hook. Every project's rules end here.

use crate::diagnosis::liveness::{Liveness, State};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, Step, references, symptoms};

pub const FINALIZERS: &str =
    "https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/";

pub static RULES: &[&Rule] = &[&GONE, &DOWN, &NOT_FOUND, &WORKING];

static GONE: Rule = Rule {
    id: "controller/gone",
    title: "The finalizer's controller is gone",
    explanation: "Its workload is shown not to exist, or has no Pods in a terminating namespace, and no \
        fresh Lease says otherwise. Nothing is left to remove the finalizer. One that no rule or \
        catalog entry vouches for still comes off only when named.",
    remedies: &[
        (Cost::Manual, "Bring the controller back."),
        (
            Cost::Orphan,
            "Remove that finalizer, once everything that the object waits for has gone.",
        ),
    ],
    reference: FINALIZERS,
};

static DOWN: Rule = Rule {
    id: "controller/down",
    title: "The controller is not working",
    explanation: "It is crashing, scaled to zero or not ready, or its Lease has lapsed. It can come \
        back and finish properly, so its finalizer or hook comes off only when named.",
    remedies: &[(Cost::Manual, "Mend the controller, or scale it up.")],
    reference: FINALIZERS,
};

static NOT_FOUND: Rule = Rule {
    id: "controller/not-found",
    title: "The controller could not be found for certain",
    explanation: "Its workload or Lease could not be read, is not in the dump, or is not where it \
        usually is. It may run elsewhere, so its finalizer or hook comes off only when named.",
    remedies: &[(Cost::Manual, "Find out whether it runs, and close the gaps that `why` lists.")],
    reference: FINALIZERS,
};

static WORKING: Rule = Rule {
    id: "controller/running",
    title: "The controller runs, and has not finished",
    explanation: "It may be slow, or failing at something that the object's conditions and Events \
        show. Age alone justifies nothing, so its finalizer is left to it.",
    remedies: &[(Cost::Manual, "Wait, or repair what it reports.")],
    reference: FINALIZERS,
};

/// A finalizer, its controller, and what removing it would leave.
pub struct Guard<'a> {
    pub hold: Hold,
    pub controller: &'a Liveness,
    pub leftovers: Vec<Leftover>,
}

impl Guard<'_> {
    /// To be called once the object's waits are recorded.
    pub fn explain(self, exam: &mut Exam) {
        exam.at_stake(&self.hold, self.leftovers.clone());
        if self.controller.is_gone() {
            let cause = self.abandoned(exam);
            exam.report(cause);
        } else if self.controller.is_down()
            || exam.looks_ahead()
            || !(exam.is_explained() || exam.read.is_blind())
        {
            let cause = cause(exam, &self.hold, self.controller);
            // Forcing a parent strands its children.
            let forceable = cause.forceable && !exam.has_waits();
            exam.report(cause.forceable_if(forceable));
        }
    }

    /// The cause, with its remedy, for a controller that is gone.
    pub fn abandoned(self, exam: &Exam) -> Cause {
        let cause = cause(exam, &self.hold, self.controller);
        let is_on_its_way = |namespace| exam.read.quietly(|read| read.is_terminating(namespace));
        match exam.awaited().find(|child| !child.is_deleting() && !is_on_its_way(child.namespace())) {
            Some(child) => cause.forceable_if(false).fact(format!(
                "No remedy: only that controller would delete the {} that a {} waits for",
                child.id.kind, exam.object.id.kind
            )),
            None => cause.remedy(
                Cost::Orphan,
                "Removes its finalizers, leaves first. The cleanup that they stand for is not done.",
                vec![Step::release(exam.object, self.hold).leaving(self.leftovers)],
            ),
        }
    }
}

/// The cause that this state of the controller is, without a remedy.
pub fn cause(exam: &Exam, hold: &Hold, controller: &Liveness) -> Cause {
    if let Some(cause) = super::order::controller_goes_first(exam, hold, controller) {
        return cause;
    }
    let title = &controller.title;
    let cause = match controller.state {
        State::Gone => Cause::new(&GONE, controller.sentence()),
        State::Running => {
            Cause::new(&WORKING, format!("{}, and has not removed {hold}", controller.sentence()))
        }
        State::NotKnown => {
            Cause::new(&NOT_FOUND, format!("Nothing shows that {title} runs to remove {hold}"))
        }
        _ => Cause::new(&DOWN, controller.sentence()),
    };
    let cause = with_controller(cause, controller)
        .held_by(hold.clone())
        .fact(symptoms::provenance(exam.object, hold));
    let cause = cause
        .facts(troubles(exam, controller))
        .outlook(controller.outlook())
        .advise(controller.repair());
    if controller.is_running() { cause } else { cause.forceable().foreboding() }
}

/// Signs of what the controller is failing at.
pub fn troubles(exam: &Exam, controller: &Liveness) -> Vec<String> {
    let (read, object) = (exam.read, exam.object);
    if !object.is_deleting() {
        return Vec::new();
    }
    // What a controller wrote on the object before it stopped says nothing about now.
    let mut troubles =
        if controller.is_down() { Vec::new() } else { symptoms::complaints(read, object) };
    if controller.is_running() {
        troubles.extend(references::missing(read, object));
    }
    troubles.extend(controller.log_lines(read, object));
    troubles
}

/// Makes the controller the cause's origin, and shows the signs of its state.
pub fn with_controller(cause: Cause, controller: &Liveness) -> Cause {
    cause.origin(controller.origin()).facts(&controller.evidence)
}
