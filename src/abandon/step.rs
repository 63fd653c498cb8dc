//! One step of a plan.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::diagnosis::{Cost, Origin, Premise, PremiseKind, Readiness, Step};
use crate::model::WorkloadName;

pub(super) const NUDGE: &str = "nudge";
/// In place of a rule, for a write of `rescue`.
pub(super) const RESCUE: &str = "rescue";
/// In place of a rule, for a step that the user vouches for.
pub(super) const NAMED: &str = "named";

#[derive(Clone)]
pub struct Planned {
    pub step: Step,
    pub rule: &'static str,
    pub origin: Origin,
    /// What it is for, as a heading.
    pub purpose: String,
    pub cost: Cost,
    pub readiness: Readiness,
    /// Why it is not allowed, where more than its cost is the reason.
    pub excluded: Option<Exclusion>,
    /// Another remedy stands behind this one.
    pub has_fallback: bool,
    /// It removes a named hold from under a controller that runs.
    pub controller_runs: bool,
    pub premise: Option<Premise>,
    /// The UIDs of the targets that call for it.
    pub(super) targets: BTreeSet<String>,
    pub(super) node: usize,
    /// Among that node's. `None` for a nudge, and for a named hold that no cause is about.
    pub(super) cause: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Exclusion {
    /// `--plan` does not have it, or has it on milder terms.
    NotInPlan,
    /// `--rule` does not choose it.
    OtherRule,
    /// It was skipped at the prompt.
    Skipped,
}

impl Planned {
    pub fn is_granted(&self) -> bool {
        self.readiness <= Readiness::Later
    }

    pub fn is_watched(&self) -> bool {
        matches!(self.readiness, Readiness::Watching(_))
    }

    /// Until it comes due. What is undated and may rest on a log or a dry run is polled for its last minute.
    pub fn may_go_unread_for(&self) -> Option<Duration> {
        let is_polled = |it: &Premise| it.began.is_none() && it.kind != PremiseKind::Absence;
        let polled = if self.premise.as_ref().is_some_and(is_polled) {
            Premise::WATCH
        } else {
            Duration::ZERO
        };
        Some(self.readiness.wait()?.saturating_sub(polled))
    }

    pub fn is_nudge(&self) -> bool {
        self.rule == NUDGE
    }

    pub fn uid(&self) -> &str {
        &self.step.object.meta.uid
    }

    pub fn vouched(&self) -> Option<&WorkloadName> {
        self.premise.as_ref()?.vouched.as_ref()
    }

    /// Steps with one subject are shown together, and get one answer at a prompt.
    pub fn subject(&self) -> Origin {
        self.vouched().map_or_else(|| self.origin.clone(), subject_of_vouching)
    }
}

pub(super) fn subject_of_vouching(workload: &WorkloadName) -> Origin {
    Origin::Name(workload.to_string())
}
