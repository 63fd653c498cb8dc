//! What earlier diagnoses of one run saw. It dates what the server has no stamp for.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;

use super::{
    Cause, Diagnosis, Hold, Node, Origin, Premise, PremiseKind, ReportedController, Verdict,
};
use crate::text::duration::between;

/// A failure that is reported again within this time has not ended.
const RETRY_GAP: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct History {
    /// The first and the latest diagnosis in which each premise held.
    held: HashMap<(Subject, PremiseKind), (Timestamp, Timestamp)>,
    /// When each controller was last seen to exist.
    present: HashMap<Subject, Timestamp>,
    /// Those that the last diagnosis with an answer showed.
    present_last: Vec<Subject>,
    /// When each was last seen to run or to start, which outweighs the user's word that it is gone.
    alive: HashMap<Subject, Timestamp>,
    alive_last: Vec<Subject>,
    had_outage: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Origin(Origin),
    /// By the object's UID. It stays the same when a controller is no longer found where it was.
    Hold(String, Option<Hold>),
}

fn subjects(node: &Node, cause: &Cause) -> impl Iterator<Item = Subject> {
    let hold = cause.hold.is_some().then(|| own(node, cause));
    hold.into_iter().chain([Subject::Origin(cause.origin.clone())])
}

fn own(node: &Node, cause: &Cause) -> Subject {
    Subject::Hold(node.object.meta.uid.clone(), cause.hold.clone())
}

fn key(node: &Node, cause: &Cause, premise: &Premise) -> (Subject, PremiseKind) {
    match premise.kind {
        PremiseKind::Failure => (own(node, cause), premise.kind),
        kind => (Subject::Origin(cause.origin.clone()), kind),
    }
}

impl History {
    /// For a diagnosis of only some targets, which says nothing about the causes that it does not meet.
    pub fn record_part(&mut self, diagnosis: &Diagnosis) {
        let nodes = diagnosis.graph.nodes.iter();
        let met: std::collections::HashSet<_> =
            nodes.flat_map(|node| node.causes.iter().flat_map(|it| subjects(node, it))).collect();
        let others: Vec<_> =
            self.held.extract_if(|(subject, _), _| !met.contains(subject)).collect();
        let present = self.present_last.clone();
        self.record(diagnosis);
        if diagnosis.verdict_of_targets() != Verdict::Unknown {
            self.held.extend(others);
            self.present_last.extend(present.into_iter().filter(|it| !met.contains(it)));
        }
    }

    /// After a rest with no diagnosis: a controller that the last one saw may have been there until now.
    pub fn held_until(&mut self, now: Timestamp) {
        self.present.extend(self.present_last.iter().map(|it| (it.clone(), now)));
        self.alive.extend(self.alive_last.iter().map(|it| (it.clone(), now)));
    }

    pub fn record(&mut self, diagnosis: &Diagnosis) {
        let now = diagnosis.now;
        if diagnosis.verdict_of_targets() == Verdict::Unknown {
            // No controller can show that it lives while the API server is away.
            self.present.extend(self.present_last.iter().map(|it| (it.clone(), now)));
            (self.held, self.had_outage) = (HashMap::new(), true);
            return;
        }
        self.present_last.clear();
        self.alive_last.clear();
        let earlier = std::mem::take(&mut self.held);
        for node in &diagnosis.graph.nodes {
            for cause in &node.causes {
                if cause.controller_exists {
                    self.present_last.extend(subjects(node, cause));
                }
                if cause.controller.as_ref().is_some_and(ReportedController::has_come_back) {
                    self.alive_last.extend(subjects(node, cause));
                }
                // An absence is a fact already. Any other state of a predicted step is yet to come.
                let holds = |it: &&Premise| !cause.upcoming || it.kind == PremiseKind::Absence;
                if let Some(premise) = cause.remedy().and_then(|it| it.premise()).filter(holds) {
                    let key = key(node, cause, premise);
                    let first = earlier.get(&key).map_or(now, |(first, _)| *first);
                    self.held.insert(key, (first, now));
                }
            }
        }
        self.held_until(now);
        for (key, (first, last)) in earlier {
            if key.1 == PremiseKind::Failure && between(last, now) <= RETRY_GAP {
                self.held.entry(key).or_insert((first, last));
            }
        }
    }

    /// The premise as this run knows it, and since when this run has seen it hold.
    pub(super) fn amend(
        &self,
        premise: &Premise,
        node: &Node,
        cause: &Cause,
    ) -> (Premise, Option<Timestamp>) {
        let first_seen = self.held.get(&key(node, cause, premise)).map(|(first, _)| *first);
        let mut premise = premise.clone();
        match premise.kind {
            _ if premise.vouched.is_some() => {
                premise.not_before =
                    subjects(node, cause).filter_map(|it| self.alive.get(&it).copied()).max();
            }
            PremiseKind::Absence => {
                let present = subjects(node, cause).filter_map(|it| self.present.get(&it).copied());
                premise.not_before = present.chain(premise.began).chain(premise.not_before).max();
                // A stamp that an outage has aged must be confirmed by watching.
                premise.began = premise.began.filter(|_| !self.had_outage);
            }
            // Some controllers stamp their condition anew on each try.
            PremiseKind::Failure => {
                premise.began =
                    premise.began.map(|it| first_seen.map_or(it, |first| it.min(first)));
            }
            PremiseKind::State => {}
        }
        (premise, first_seen)
    }
}
