//! What a rule is handed, and where it writes down what it finds about one object.

use std::collections::HashSet;

use serde::Serialize;

use super::{
    Cause, ControllerState, Hold, Leftover, Origin, ReportedController, ReportedError, Withheld,
};
use crate::model::{Kind, Obj, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Timing {
    /// It waits for them now.
    Now,
    /// It will, once an earlier wait is over.
    Later,
}

#[derive(Clone)]
pub(super) struct Wait {
    pub what: String,
    pub timing: Timing,
    pub on: Vec<Obj>,
    /// Everything in a container. Those that another of them waits for are shown under that one.
    pub is_contents: bool,
    /// An earlier step could not be read, so it may not be their turn yet.
    pub is_presumed: bool,
    /// No rule knows of it. It is shown, and changes no plan.
    pub is_inferred: bool,
    /// It rests on more than the other object's reference to this one.
    pub is_firm: bool,
}

impl Wait {
    pub fn new(what: &str, timing: Timing, on: Vec<Obj>) -> Self {
        Self {
            what: text::printable(what),
            timing,
            on,
            is_contents: false,
            is_presumed: false,
            is_inferred: false,
            is_firm: true,
        }
    }
}

/// A wait for objects in another cluster. No plan depends on it.
#[derive(Clone)]
pub struct Crossing {
    pub cluster: String,
    pub what: String,
    pub on: Vec<Obj>,
    /// What those that are not deleting wait for, as in "its eviction".
    pub awaited_event: &'static str,
}

/// This is what the server has said to a dry run that releases the object.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Admission {
    #[default]
    NotAsked,
    Admits,
    Refuses,
}

#[derive(Clone, Default)]
pub(super) struct Finding {
    pub waits: Vec<Wait>,
    pub crossings: Vec<Crossing>,
    /// A rule has sought all objects of these kinds that it waits for, whether or not it found any.
    pub listed: Vec<Kind>,
    pub admission: Admission,
    pub causes: Vec<Cause>,
    /// An inferred wait has replaced these causes in the answer. A plan still sees them.
    pub hidden: Vec<Cause>,
    pub at_work: bool,
    pub is_at_fault: bool,
    /// This is why nothing should be written to the object.
    pub obstacle: Option<Withheld>,
    /// The obstacle is a webhook that a remedy can remove.
    pub is_behind_webhook: bool,
    /// This has the controllers of the holds that are no cause, too.
    pub controllers: Vec<(Hold, ReportedController)>,
    /// This is what forcing each hold would leave behind. It is `None` where that is shown to be nothing.
    pub leftovers_if_forced: Vec<(Hold, Option<Leftover>)>,
    /// A preflight has no rule or catalog entry that says what these holds clean up.
    pub unknown_cleanups: Vec<Hold>,
}

/// One object after all of its checks.
#[derive(Clone)]
pub(super) struct Visit {
    pub object: Obj,
    pub holds: Vec<Hold>,
    pub finding: Finding,
    pub has_gone: bool,
    pub log: crate::read::ReadLog,
    /// A read of its explanation has failed, which may hide a better cause.
    pub is_partly_explained: bool,
}

impl Visit {
    /// Each hold has its controller here, where that is known.
    pub fn controllers(&self) -> Vec<(Hold, ReportedController)> {
        let reported =
            self.finding.causes.iter().filter_map(|it| it.hold.clone().zip(it.controller.clone()));
        reported.chain(self.finding.controllers.clone()).collect()
    }
}

pub struct RuleContext<'a> {
    pub read: &'a Reader<'a>,
    pub object: &'a Obj,
    /// Its hooks, then its finalizers.
    pub holds: &'a [Hold],
    /// In a preflight: the objects that are taken to be about to be deleted.
    to_delete: &'a HashSet<ObjectId>,
    claimed: Vec<Hold>,
    /// A rule has recorded everything that the controllers of these holds wait for.
    fully_known: Vec<Hold>,
    /// The deletion would skip the object's cleanup, so what that needs does not matter.
    pub skips_cleanup: bool,
    pub(super) finding: Finding,
}

impl<'a> RuleContext<'a> {
    pub(super) fn new(
        read: &'a Reader<'a>,
        object: &'a Obj,
        holds: &'a [Hold],
        to_delete: &'a HashSet<ObjectId>,
    ) -> Self {
        Self {
            read,
            object,
            holds,
            to_delete,
            claimed: Vec::new(),
            fully_known: Vec::new(),
            skips_cleanup: false,
            finding: Finding::default(),
        }
    }

    /// The question is what would block a deletion that nobody has asked for yet.
    pub fn is_preflight(&self) -> bool {
        !self.to_delete.is_empty()
    }

    /// The preflight is for the deletion of this namespace.
    pub fn would_delete(&self, namespace: &str) -> bool {
        let id = kinds::NAMESPACE.id("", namespace);
        self.would_delete_object(&id) && !kinds::cannot_be_deleted(&id)
    }

    /// By its name, with its owner or with its namespace.
    pub fn would_take(&self, id: &ObjectId) -> bool {
        self.would_delete_object(id) || self.would_delete(&id.namespace)
    }

    /// The preflight is for the deletion of this very object, or of its owner.
    pub fn would_delete_object(&self, id: &ObjectId) -> bool {
        self.to_delete.contains(id)
    }

    /// Takes on explaining a hold, unless the object lacks it or an earlier rule has.
    pub fn claim(&mut self, hold: &Hold) -> bool {
        let open = self.unclaimed().contains(hold);
        if open {
            self.claimed.push(hold.clone());
        }
        open
    }

    pub fn claim_finalizer(&mut self, name: &str) -> Option<Hold> {
        Some(Hold::finalizer(name)).filter(|hold| self.claim(hold))
    }

    pub fn unclaimed(&self) -> Vec<Hold> {
        self.holds.iter().filter(|hold| !self.claimed.contains(hold)).cloned().collect()
    }

    /// Says that the rule knows the whole order of deletion for the holds claimed so far. Once nothing
    /// in that order is left, the controller is about to finish, and what has gone is not missing.
    pub fn knows_all_waits(&mut self) {
        self.fully_known.clone_from(&self.claimed);
    }

    /// Says the same of one kind, so that no wait for another object of that kind is inferred.
    pub fn knows_waits_for(&mut self, kind: Kind) {
        self.finding.listed.push(kind);
    }

    /// Says the same of a hold that a later rule will claim.
    pub fn knows_all_waits_of(&mut self, hold: Hold) {
        self.fully_known.push(hold);
    }

    pub fn are_waits_known(&self, hold: &Hold) -> bool {
        self.fully_known.contains(hold)
    }

    /// It has been deleting for `--stuck-after`.
    pub fn is_overdue(&self) -> bool {
        self.read.is_overdue(self.object.deleting_since())
    }

    /// The next thing in its controller's order: waited for now, unless an earlier one still is.
    pub fn then_waits_for(&mut self, what: &str, objects: impl IntoIterator<Item = Obj>) {
        let on: Vec<_> = objects.into_iter().collect();
        // After a step that could not be read, only a deletion shows that the next was reached.
        let reached = !self.read.is_incomplete() || on.iter().any(|object| object.is_deleting());
        let timing =
            if self.finding.waits.is_empty() && reached { Timing::Now } else { Timing::Later };
        let is_presumed = self.read.is_incomplete() && self.read.has_server();
        self.push_wait(Wait { is_presumed, ..Wait::new(what, timing, on) });
    }

    pub fn waits_for(&mut self, what: &str, objects: impl IntoIterator<Item = Obj>) {
        self.push_wait(Wait::new(what, Timing::Now, objects.into_iter().collect()));
    }

    pub fn waits_for_contents(&mut self, what: &str, objects: Vec<Obj>) {
        self.push_wait(Wait { is_contents: true, ..Wait::new(what, Timing::Now, objects) });
    }

    /// `objects` were read on that cluster. Those that are deleting are explained there.
    pub fn continues_on(
        &mut self,
        cluster: &str,
        what: &str,
        objects: Vec<Obj>,
        awaited_event: &'static str,
    ) {
        let crossing = Crossing {
            cluster: cluster.to_owned(),
            what: text::printable(what),
            on: objects,
            awaited_event,
        };
        self.finding.crossings.push(crossing);
    }

    /// Only for adding what is shown.
    pub fn amend_causes(&mut self, amend: impl FnMut(Cause) -> Cause) {
        self.finding.causes =
            std::mem::take(&mut self.finding.causes).into_iter().map(amend).collect();
    }

    /// Replaces each thing that a step or a forced hold would leave behind.
    pub fn amend_leftovers(&mut self, amend: impl Fn(Leftover) -> Vec<Leftover>) {
        let offers = self.finding.causes.iter_mut().flat_map(|cause| &mut cause.offers);
        for step in offers.flat_map(|offer| &mut offer.steps) {
            step.leftovers =
                std::mem::take(&mut step.leftovers).into_iter().flat_map(&amend).collect();
        }
        for (hold, leftover) in std::mem::take(&mut self.finding.leftovers_if_forced) {
            match leftover {
                Some(leftover) => self.leaves_if_forced(&hold, amend(leftover)),
                None => self.leaves_nothing_if_forced(&hold),
            }
        }
    }

    /// The controller of one of its holds was not found.
    pub fn lacks_a_controller(&self) -> bool {
        let mut parts = self.finding.causes.iter().flat_map(|cause| &cause.parts);
        parts.any(|part| part.is_finalizer() && part.is_absent())
    }

    pub fn reported_errors(&self) -> Vec<ReportedError> {
        self.finding.causes.iter().filter_map(|cause| cause.error.clone()).collect()
    }

    /// It is not being deleted, but does the deletion's work, so its waits count now.
    pub fn mark_at_work(&mut self) {
        self.finding.at_work = true;
    }

    /// A step in its controller's order that is no object, such as a hook. What follows is queued.
    pub fn stops_at(&mut self, what: &str) {
        let timing = if self.finding.waits.is_empty() { Timing::Now } else { Timing::Later };
        self.finding.waits.push(Wait::new(what, timing, Vec::new()));
    }

    fn push_wait(&mut self, wait: Wait) {
        if !wait.on.is_empty() {
            self.finding.waits.push(wait);
        }
    }

    /// Everything that it waits for, now or later.
    pub fn awaited(&self) -> impl Iterator<Item = &Obj> {
        self.finding.waits.iter().flat_map(|wait| &wait.on)
    }

    pub fn awaited_now(&self) -> impl Iterator<Item = &Obj> {
        self.finding
            .waits
            .iter()
            .filter(|wait| wait.timing == Timing::Now)
            .flat_map(|wait| &wait.on)
    }

    pub fn has_waits(&self) -> bool {
        !self.finding.waits.is_empty()
    }

    pub fn has_cause(&self) -> bool {
        self.finding.causes.iter().any(Cause::blocks)
    }

    /// The chain goes on below it, or has already been found to stop here.
    pub fn is_explained(&self) -> bool {
        self.has_cause() || self.awaited_now().any(|object| object.is_deleting())
    }

    pub fn report(&mut self, cause: Cause) {
        self.finding.causes.push(cause);
    }

    /// Reports a cause that lies outside the object, and stands whatever else could not be read.
    pub fn report_isolated(&mut self, find: impl FnOnce(&Reader) -> Read<Option<Cause>>) {
        self.report_all_isolated(|read| find(read).ok().flatten().into_iter().collect());
    }

    pub fn report_all_isolated(&mut self, find: impl FnOnce(&Reader) -> Vec<Cause>) {
        for mut cause in self.read.optional(find) {
            cause.independent = true;
            self.report(cause);
        }
    }

    pub fn note_controller(&mut self, hold: &Hold, controller: ReportedController) {
        self.finding.controllers.push((hold.clone(), controller));
    }

    pub fn note_unknown_cleanup(&mut self, hold: Hold) {
        self.finding.unknown_cleanups.push(hold);
    }

    /// Adds to the cause that was reported last.
    pub fn add_advice(&mut self, summary: &str) {
        let advised = self.finding.causes.pop().map(|cause| cause.fix(summary));
        self.finding.causes.extend(advised);
    }

    /// Reports why no write to this object can succeed. The other causes follow from that.
    pub fn overrule(&mut self, mut cause: Cause, why: Withheld) {
        cause.independent = !cause.offers.is_empty();
        self.finding.is_behind_webhook =
            self.finding.obstacle.is_none() && cause.offers.iter().any(|it| it.proof.is_ok());
        // A controller that runs is held up by the same refusal.
        let runs = |it: &Cause| {
            it.controller.as_ref().is_some_and(|it| it.state == ControllerState::Running)
        };
        self.finding
            .causes
            .retain(|it| !(it.yields_to_admission || it.is_inconclusive() && runs(it)));
        self.finding.obstacle = Some(why);
        self.finding.causes.insert(0, cause);
    }

    /// The same, where the reason is part of a cause with this origin. False if there is none.
    pub fn obstructed_by(&mut self, origin: &Origin, fact: &str, why: Withheld) -> bool {
        let Some(cause) = self.finding.causes.iter_mut().find(|it| it.origin == *origin) else {
            return false;
        };
        *cause = cause.clone().fact(fact);
        self.finding.obstacle = Some(why);
        true
    }

    /// Reports why the user cannot write to this object. Its controller may be able to, so the other causes stand.
    pub fn report_obstacle(&mut self, cause: Cause, why: Withheld) {
        self.finding.obstacle = Some(why);
        self.report(cause);
    }

    pub fn note_admission(&mut self, admission: Admission) {
        self.finding.admission = admission;
    }

    /// Whether a write to this object can succeed is not known.
    pub fn mark_admission_untested(&mut self) {
        self.finding.obstacle.get_or_insert(Withheld::AdmissionUntested);
    }

    /// Notes what would stay behind if someone named this hold to `abandon`.
    pub fn leaves_if_forced(&mut self, hold: &Hold, leftovers: impl IntoIterator<Item = Leftover>) {
        self.finding
            .leftovers_if_forced
            .extend(leftovers.into_iter().map(|leftover| (hold.clone(), Some(leftover))));
    }

    pub fn leaves_nothing_if_forced(&mut self, hold: &Hold) {
        self.finding.leftovers_if_forced.push((hold.clone(), None));
    }
}
