//! Finds the controller of an object, and tells its state. Built-in rules, the catalog and the search all ask here.
//!
//! `locate` lists the workloads that could be it, `observe` looks at each, `choose` picks one, and
//! `judge` weighs what speaks against its being gone.

pub mod backend;
mod choose;
mod installer;
mod judge;
mod lease;
mod locate;
mod names;
mod observe;
mod package;
pub mod pods;
mod project;
pub mod rights;
mod scope;
mod spec;
mod state;
pub mod suspects;
mod voices;
mod workload;

use std::rc::Rc;

pub use locate::HOSTED_NAMESPACE_LABEL;
pub use names::is_common;
pub use spec::{Place, Spec};
pub use state::{Controller, Gone, NAMELESS, Running, State};
pub use workload::Workload;

use crate::diagnosis::Confidence;
use crate::model::{Object, WorkloadName, kinds};
use crate::read::Reader;
use choose::Choice;
use judge::{Doubt, Findings, judge};
use locate::Search;
use names::Names;
use observe::{Observation, Sought};
use spec::Breadth;

impl Spec<'_> {
    /// Returns the state of the copy of this controller that would reconcile the object.
    pub fn find(&self, read: &Reader, object: &Object) -> Controller {
        let mut finalizers = object.meta.finalizers.iter();
        self.find_for(read, object, finalizers.find(|name| self.removes(name)).map(String::as_str))
    }

    /// The same, where the caller knows which of the object's finalizers it removes.
    pub fn find_for(&self, read: &Reader, object: &Object, finalizer: Option<&str>) -> Controller {
        read.optional(|read| {
            let names = Names::new(self, object, finalizer);
            let (search, choice) = self.search(read, object, &names);
            let mut findings = Findings::new(self, &names, &search, choice);
            // Where the search has found only traces, the controller is likely to prove absent.
            let has_only_traces = !search.candidates.is_empty()
                && search.candidates.iter().all(|found| found.seen.trace.is_some());
            if has_only_traces && read.settled().is_err() {
                read.prefetch(|read| voices::hear(read, self, object, &names, None));
            }
            if findings.is_absent() && read.settled().is_ok() {
                let voices = voices::hear(read, self, object, &names, findings.last_alive());
                findings.doubts.extend(voices.doubt);
                findings.last_word = findings.last_word.max(voices.last_word);
                findings.doubts.retain(|doubt| !doubt.is_about_the_caller(read));
            }
            findings.doubts.extend(self.is_external.then_some(Doubt::MayRunOutside));
            findings.doubts.extend(read.has_failed().then_some(Doubt::Unread));
            let vouched = read.assumed_gone();
            let unseen = |name: &&WorkloadName| !exists(read, name) && findings.may_be_called(name);
            if let Some(name) = vouched.iter().find(unseen) {
                findings.name = Some(name.clone());
            }
            judge(findings, &vouched)
        })
    }

    /// Looks further only while no workload is known to run it.
    fn search(&self, read: &Reader, object: &Object, names: &Names) -> (Rc<Search>, Choice) {
        let within = |breadth| {
            let (kind, namespace) = (&object.id.kind, object.namespace());
            let key = format!("{self:?} by {names:?} for {kind:?} in {namespace}, {breadth:?}");
            let search = read.shared(&key, |read| Search::run(read, self, object, names, breadth));
            let choice = choose::among(&search, object);
            (search, choice)
        };
        let (first, rest) = self.breadths(object).split_first().expect("it has a breadth");
        rest.iter().fold(within(*first), |(search, choice), breadth: &Breadth| {
            let is_found = choice.confidence > Confidence::Guess
                && choice
                    .chosen
                    .map(|place| &search.candidates[place].seen)
                    .is_some_and(|seen| seen.is_running() && seen.workload.is_some());
            if is_found || read.settled().is_err() { (search, choice) } else { within(*breadth) }
        })
    }
}

/// A workload that could not be read is taken to exist.
fn exists(read: &Reader, name: &WorkloadName) -> bool {
    let ids = kinds::WORKLOADS.map(|kind| kind.id(&name.namespace, &name.name));
    ids.map(|id| read.get(&id)).iter().any(|found| !matches!(found, Ok(None)))
}

/// Returns the workload of this name, if it runs or is starting.
pub fn alive_as(read: &Reader, name: &WorkloadName) -> Option<Controller> {
    let states = kinds::WORKLOADS.map(|kind| {
        let workload = read.get(&kind.id(&name.namespace, &name.name)).ok()??;
        let seen = Observation::of(read, &Sought::workload(&workload.id));
        Some(judge(Findings::of_one(&name.to_string(), seen), &[]))
    });
    states.into_iter().flatten().find(|controller| controller.as_reported().has_come_back())
}
