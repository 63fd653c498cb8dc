//! The one-word answer.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use super::{Cause, Diagnosis, Node, Outlook, Presence, Progress, Target};
use crate::model::{Gap, GapReason};
use crate::text::duration::between;

/// Of several objects, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Gone,
    NotDeleting,
    Progressing,
    Unknown,
    Stuck,
}

impl Diagnosis {
    pub fn verdict(&self) -> Verdict {
        let at_best = if self.is_partly_read() { Verdict::Unknown } else { Verdict::Gone };
        self.verdict_of_targets().max(at_best)
    }

    /// Input that was not understood may hold the deletion of a target's namespace, or its cause.
    pub fn is_partly_read(&self) -> bool {
        self.gaps.iter().any(|gap| gap.reason == GapReason::Malformed)
    }

    pub(super) fn verdict_of_targets(&self) -> Verdict {
        let verdicts = self.verdicts().map(|(_, verdict)| verdict);
        let missed = self.coverage.as_ref().is_some_and(|coverage| !coverage.gaps.is_empty());
        verdicts.chain(missed.then_some(Verdict::Unknown)).max().unwrap_or(Verdict::NotDeleting)
    }

    /// Shown to be so: every named object, or for a survey all that were deleting.
    pub fn is_all_gone(&self) -> bool {
        self.verdict_of_targets() != Verdict::Unknown
            && self.targets.iter().all(|target| matches!(target.presence, Presence::Absent(_)))
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&Target, Verdict)> {
        let outlooks = self.graph.gravest(|_, cause| cause.outlook);
        let slowest = self.graph.gravest(|node, cause| Reverse(self.last_progress(node, cause)));
        let of_deletion = move |index: usize| {
            let progressed = slowest[index].and_then(|Reverse(progressed)| progressed);
            self.verdict_of_deletion(self.graph.nodes[index].since.max(progressed), outlooks[index])
        };
        self.targets.iter().map(move |target| (target, self.verdict_of(target, &of_deletion)))
    }

    /// A long teardown is a series of short ones, so its time counts from when it reached this cause.
    /// What is made anew during the deletion may be made for ever, and shows no progress.
    fn last_progress(&self, node: &Node, cause: &Cause) -> Option<Timestamp> {
        let began = self.graph.nodes[node.root?].since;
        let reached = node.since.filter(|_| node.object.meta.creation_timestamp <= began);
        let may_progress = cause.progress == Progress::Possible && !node.incomplete;
        reached.max(cause.progressed).filter(|_| may_progress)
    }

    pub fn targets_that_are(&self, verdict: Verdict) -> impl Iterator<Item = &Target> {
        self.verdicts().filter_map(move |(target, its)| (its == verdict).then_some(target))
    }

    fn verdict_of(&self, target: &Target, of_deletion: impl Fn(usize) -> Verdict) -> Verdict {
        match &target.presence {
            Presence::Absent(_) => Verdict::Gone,
            Presence::Unreadable => Verdict::Unknown,
            Presence::Present { deletion: Some(root), .. } => {
                self.graph.index_of(&root.id).map_or(Verdict::Progressing, of_deletion)
            }
            // A container that failed to load may be deleting.
            Presence::Present { .. } if target.gaps.iter().any(Gap::is_transient) => {
                Verdict::Unknown
            }
            Presence::Present { .. } => Verdict::NotDeleting,
        }
    }

    fn verdict_of_deletion(&self, since: Option<Timestamp>, outlook: Option<Outlook>) -> Verdict {
        let collecting = self.began_at.map(|it| between(it, self.now)).unwrap_or_default();
        let age = since.map(|since| between(since, self.now)).unwrap_or_default();
        let old = age.saturating_sub(collecting) >= self.stuck_after;
        let may_be_old = since
            .zip(self.saved_by)
            .is_some_and(|(since, by)| between(since, by) >= self.stuck_after);
        match outlook {
            Some(Outlook::Permanent) => Verdict::Stuck,
            Some(Outlook::Temporary) if may_be_old => Verdict::Unknown,
            Some(Outlook::Temporary) => Verdict::Progressing,
            _ if old => Verdict::Stuck,
            _ if may_be_old => Verdict::Unknown,
            _ => Verdict::Progressing,
        }
    }
}
