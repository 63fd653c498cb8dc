//! The one-word answer.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Diagnosis, Outlook, Presence, Target};
use crate::model::Gap;
use crate::text::duration::between;

/// Of several objects, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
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
        let verdicts = self.targets.iter().map(|target| self.verdict_of(target));
        let missed = self.coverage.as_ref().is_some_and(|coverage| !coverage.gaps.is_empty());
        verdicts.chain(missed.then_some(Verdict::Unknown)).max().unwrap_or(Verdict::NotDeleting)
    }

    /// Shown to be so: every named object, or for a survey all that were deleting.
    pub fn is_all_gone(&self) -> bool {
        self.verdict() != Verdict::Unknown
            && self.targets.iter().all(|target| matches!(target.presence, Presence::Absent(_)))
    }

    pub fn verdict_of(&self, target: &Target) -> Verdict {
        match &target.presence {
            Presence::Absent(_) => Verdict::Gone,
            Presence::Unreadable => Verdict::Unknown,
            Presence::Present { deletion: Some(_), .. } => self.verdict_of_deletion(target),
            // A container that failed to load may be deleting.
            Presence::Present { .. } if target.gaps.iter().any(Gap::is_transient) => {
                Verdict::Unknown
            }
            Presence::Present { .. } => Verdict::NotDeleting,
        }
    }

    fn verdict_of_deletion(&self, target: &Target) -> Verdict {
        let chain = self.chain_of(target);
        let old = chain.first().is_some_and(|root| self.age(root) >= self.stuck_after);
        let causes = chain.iter().flat_map(|node| node.current_causes());
        let since = chain.first().and_then(|root| root.since);
        let may_be_old = since
            .zip(self.saved_by)
            .is_some_and(|(since, by)| between(since, by) >= self.stuck_after);
        match causes.map(|cause| cause.outlook).max() {
            Some(Outlook::Permanent) => Verdict::Stuck,
            Some(Outlook::Temporary) if may_be_old => Verdict::Unknown,
            Some(Outlook::Temporary) => Verdict::Progressing,
            _ if old => Verdict::Stuck,
            _ if may_be_old => Verdict::Unknown,
            _ => Verdict::Progressing,
        }
    }
}
