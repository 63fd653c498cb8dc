//! What a rule is handed, and where it writes down what it finds about one object.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Cause, Hold, Leftover};
use crate::cluster::{Kind, Obj, Object, Read, Reader, kinds};
use crate::text;

pub(super) const UNREAD: &str = "something that it rests on could not be read";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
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
}

impl Wait {
    fn new(what: &str, timing: Timing, on: Vec<Obj>) -> Self {
        Self { what: text::printable(what), timing, on, is_contents: false, is_presumed: false }
    }
}

#[derive(Clone, Default)]
pub(super) struct Finding {
    pub waits: Vec<Wait>,
    pub causes: Vec<Cause>,
    pub at_work: bool,
    /// What forcing each hold would leave behind.
    pub stakes: Vec<(Hold, Leftover)>,
}

pub struct Exam<'a> {
    pub read: &'a Reader<'a>,
    pub object: &'a Obj,
    /// In a look ahead: the objects whose deletion is imagined.
    imagined: &'a [Obj],
    claimed: Vec<Hold>,
    pub(super) finding: Finding,
}

impl<'a> Exam<'a> {
    pub(super) fn new(read: &'a Reader<'a>, object: &'a Obj, imagined: &'a [Obj]) -> Self {
        Self { read, object, imagined, claimed: Vec::new(), finding: Finding::default() }
    }

    /// The question is what would block a deletion that nobody has asked for yet.
    pub fn looks_ahead(&self) -> bool {
        !self.imagined.is_empty()
    }

    /// The imagined deletion is that of this namespace.
    pub fn would_delete(&self, namespace: &str) -> bool {
        self.imagined.iter().any(|it| it.is(&kinds::NAMESPACE) && it.name() == namespace)
    }

    /// Takes on explaining a hold, unless the object lacks it or an earlier rule has.
    pub fn claim(&mut self, hold: &Hold) -> bool {
        let open = self.unclaimed().contains(hold);
        if open {
            self.claimed.push(hold.clone());
        }
        open
    }

    pub fn claim_on(&mut self, kind: &Kind, finalizer: &str) -> bool {
        self.object.is(kind) && self.claim(&Hold::finalizer(finalizer))
    }

    pub fn unclaimed(&self) -> Vec<Hold> {
        let mut holds = Hold::all_on(self.object);
        holds.retain(|hold| !self.claimed.contains(hold));
        holds
    }

    /// The next thing in its controller's order: waited for now, unless an earlier one still is.
    pub fn then_waits_for(&mut self, what: &str, objects: impl IntoIterator<Item = Obj>) {
        let on: Vec<_> = objects.into_iter().collect();
        // After a step that could not be read, only a deletion shows that the next was reached.
        let reached = !self.read.is_blind() || on.iter().any(|object| object.is_deleting());
        let timing =
            if self.finding.waits.is_empty() && reached { Timing::Now } else { Timing::Later };
        let is_presumed = self.read.is_blind() && !self.read.is_dump();
        self.push_wait(Wait { is_presumed, ..Wait::new(what, timing, on) });
    }

    pub fn waits_for(&mut self, what: &str, objects: impl IntoIterator<Item = Obj>) {
        self.push_wait(Wait::new(what, Timing::Now, objects.into_iter().collect()));
    }

    pub fn waits_for_contents(&mut self, what: &str, objects: Vec<Obj>) {
        self.push_wait(Wait { is_contents: true, ..Wait::new(what, Timing::Now, objects) });
    }

    /// It is not being deleted, but does the deletion's work, so its waits count now.
    pub fn is_at_work(&mut self) {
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

    /// The chain goes on below it, or has already been found to stop here.
    pub fn is_explained(&self) -> bool {
        self.finding.causes.iter().any(Cause::blocks)
            || self.awaited_now().any(|object| object.is_deleting())
    }

    pub fn report(&mut self, cause: Cause) {
        self.finding.causes.push(cause);
    }

    /// Reports a cause that lies outside the object, and stands whatever else could not be read.
    pub fn report_apart(&mut self, find: impl FnOnce() -> Read<Option<Cause>>) {
        let (found, blind) = self.read.apart(find);
        if let Ok(Some(mut cause)) = found {
            cause.independent = true;
            if blind {
                cause.withhold(UNREAD);
            }
            self.report(cause);
        }
    }

    /// Adds to the cause that was reported last.
    pub fn add_advice(&mut self, summary: &str) {
        let advised = self.finding.causes.pop().map(|cause| cause.repair(summary));
        self.finding.causes.extend(advised);
    }

    /// Reports why no write to this object can succeed. The other causes follow from that.
    pub fn overrule(&mut self, cause: Cause, why: &str) {
        for cause in self.finding.causes.iter_mut().filter(|cause| !cause.independent) {
            cause.withhold(why);
            cause.forceable = false;
        }
        self.finding.causes.insert(0, cause);
    }

    /// Notes what would stay behind if someone named this hold to `abandon`.
    pub fn at_stake(&mut self, hold: &Hold, leftovers: impl IntoIterator<Item = Leftover>) {
        self.finding.stakes.extend(leftovers.into_iter().map(|leftover| (hold.clone(), leftover)));
    }
}

impl Hold {
    pub fn all_on(object: &Obj) -> Vec<Self> {
        let is_machine = object.is(&Kind::of("cluster.x-k8s.io", "Machine"));
        let annotations = object.meta.annotations.keys().filter(|_| is_machine);
        let mut holds: Vec<_> = annotations.filter_map(|key| Self::hook(key)).collect();
        let in_spec = Self::in_namespace_spec(object);
        for finalizer in
            object.meta.finalizers.iter().chain(&in_spec).map(|name| Self::finalizer(name))
        {
            if !holds.contains(&finalizer) {
                holds.push(finalizer);
            }
        }
        holds
    }

    /// A Namespace's `spec.finalizers`, once `kubernetes` has gone to show that it is empty.
    pub fn in_namespace_spec(object: &Object) -> Vec<String> {
        let listed = object.field("/spec/finalizers").filter(|_| object.is(&kinds::NAMESPACE));
        let names: Vec<String> =
            listed.and_then(|it| serde::Deserialize::deserialize(it).ok()).unwrap_or_default();
        if names.iter().any(|name| name == "kubernetes") { Vec::new() } else { names }
    }
}
