//! One step of a plan.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use crate::diagnosis::{
    Cause, Cost, Node, Origin, Premise, PremiseKind, Readiness, Step, Switches,
};
use crate::model::WorkloadName;
use crate::text;

pub(super) const NUDGE: &str = "nudge";
/// In place of a rule, for a write that keeps data.
pub(super) const RESCUE: &str = "rescue";
/// In place of a rule, for any other write of `restore`.
pub(super) const RESTORE: &str = "restore";
/// In place of a rule, for a step that the user vouches for.
pub(super) const NAMED: &str = "named";

#[derive(Clone)]
pub struct Planned {
    pub step: Step,
    pub rule: &'static str,
    pub origin: Origin,
    /// It is set where the step rests on a person's word.
    pub doubt: Option<Doubt>,
    /// This says what a switch does, which its field and its value do not.
    pub consequence: Option<String>,
    pub cost: Cost,
    /// Data would stay without it, and goes because of it.
    pub destroys_data: bool,
    pub readiness: Readiness,
    /// Why it is not allowed, where more than its cost is the reason.
    pub excluded: Option<Exclusion>,
    /// Another remedy stands behind this one.
    pub has_fallback: bool,
    /// It removes a named hold from under a controller that runs.
    pub controller_runs: bool,
    pub premise: Option<Premise>,
    /// An unattended run would wait this much longer.
    pub early_by: Option<Duration>,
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
}

/// This is what a person should weigh before vouching for a step.
#[derive(Clone)]
pub struct Doubt {
    /// The object has waited since this time.
    pub since: Option<Timestamp>,
    /// These are the weightiest facts of its cause.
    pub facts: Vec<String>,
}

impl Doubt {
    pub(super) fn about(node: &Node, cause: Option<&Cause>) -> Self {
        let error = cause.and_then(|cause| cause.error.as_ref());
        let error =
            error.map(|it| format!("The last error is: {}", text::abridge(&it.message, 240)));
        let facts = error.into_iter().chain(cause.iter().flat_map(|it| it.evidence.clone()));
        Self { since: node.object.deleting_since(), facts: facts.take(3).collect() }
    }
}

/// This is what a person vouches for, where no evidence proves a step.
#[derive(Clone, PartialEq)]
pub(super) enum Word {
    Gone(WorkloadName),
    Named { controller_runs: bool },
    Switch,
}

impl Planned {
    /// Returns a step that is for this target alone, and that no cause lies behind.
    pub(super) fn by_itself(step: Step, rule: &'static str, cost: Cost, target: &str) -> Self {
        Self {
            step,
            rule,
            origin: Origin::Rule(rule),
            doubt: None,
            consequence: None,
            cost,
            destroys_data: false,
            readiness: Readiness::Now,
            excluded: None,
            has_fallback: false,
            controller_runs: false,
            premise: None,
            early_by: None,
            targets: [target.to_owned()].into(),
            node: 0,
            cause: None,
        }
    }

    /// Returns what `--allow` must list for it.
    pub fn costs(&self) -> BTreeSet<Cost> {
        self.cost.all(self.destroys_data)
    }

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

    /// The user has named its hold, or would do so by agreeing.
    pub fn is_named(&self) -> bool {
        self.rule == NAMED
    }

    /// It sets a project's own switch, on the word that its controller will not finish.
    pub fn is_a_switch(&self) -> bool {
        self.rule == Switches::RULE
    }

    pub(super) fn word(&self) -> Option<Word> {
        let named =
            self.is_named().then_some(Word::Named { controller_runs: self.controller_runs });
        self.vouched()
            .cloned()
            .map(Word::Gone)
            .or(named)
            .or(self.is_a_switch().then_some(Word::Switch))
    }

    /// Returns when the state that it rests on was last seen not to hold.
    pub(super) fn restarted(&self) -> Option<Timestamp> {
        self.premise.as_ref()?.not_before
    }
}
