//! The one-word answer.

use serde::Serialize;

use super::{Diagnosis, Node, Outlook, Presence, Target};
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
        let outlooks = self.graph.gravest(|cause| cause.outlook);
        self.targets.iter().map(move |target| (target, self.verdict_of(target, &outlooks)))
    }

    pub fn targets_that_are(&self, verdict: Verdict) -> impl Iterator<Item = &Target> {
        self.verdicts().filter_map(move |(target, its)| (its == verdict).then_some(target))
    }

    fn verdict_of(&self, target: &Target, outlooks: &[Option<Outlook>]) -> Verdict {
        match &target.presence {
            Presence::Absent(_) => Verdict::Gone,
            Presence::Unreadable => Verdict::Unknown,
            Presence::Present { deletion: Some(root), .. } => {
                let index = self.graph.index_of(&root.id);
                self.verdict_of_deletion(
                    index.map(|it| &self.graph.nodes[it]),
                    index.and_then(|it| outlooks[it]),
                )
            }
            // A container that failed to load may be deleting.
            Presence::Present { .. } if target.gaps.iter().any(Gap::is_transient) => {
                Verdict::Unknown
            }
            Presence::Present { .. } => Verdict::NotDeleting,
        }
    }

    fn verdict_of_deletion(&self, root: Option<&Node>, outlook: Option<Outlook>) -> Verdict {
        let collecting = self.began_at.map(|it| between(it, self.now)).unwrap_or_default();
        let old =
            root.is_some_and(|root| self.age(root).saturating_sub(collecting) >= self.stuck_after);
        let since = root.and_then(|root| root.since);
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
