//! What the user has agreed to.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::reviewed::Reviewed;
use super::step::{Exclusion, Planned, subject_of_vouching};
use crate::diagnosis::{Cause, Cost, Diagnosis, Grant, Hold, Node, Origin, StepId};
use crate::model::WorkloadName;
use crate::text;

#[derive(Default)]
pub struct Consent {
    allowed: BTreeSet<Cost>,
    /// Holds named with `--finalizer` or `--hook`, pinned to the objects that had them at the start.
    pub(super) named: BTreeSet<(String, Hold)>,
    pub assumed_gone: BTreeSet<WorkloadName>,
    /// With none, every rule is chosen.
    pub rules: BTreeSet<String>,
    pub max_objects: Option<usize>,
    pub(super) reviewed: Option<Reviewed>,
    /// The steps confirmed at a prompt. `None` under `--yes`.
    confirmed: Option<BTreeSet<(StepId, Cost)>>,
    /// Each cause gets its own question, those that need vouching for included.
    asks_by_cause: bool,
    /// These are assumed gone only so that the user can be shown what that would do.
    proposed: BTreeSet<WorkloadName>,
    skipped: BTreeSet<Origin>,
}

/// Steps that get one answer.
pub struct Question<'a> {
    pub steps: Vec<&'a Planned>,
    /// What the user would vouch for by agreeing, where no flag has done so.
    pub vouches_for: Option<String>,
    /// It counts from 1.
    pub number: usize,
    pub out_of: usize,
}

impl Consent {
    pub fn new(allowed: impl IntoIterator<Item = Cost>, yes: bool) -> Self {
        Self {
            allowed: allowed.into_iter().chain([Cost::None]).collect(),
            confirmed: (!yes).then(BTreeSet::new),
            ..Self::default()
        }
    }

    /// This is for a terminal and no flags, where the answers grant what is shown.
    pub fn cause_by_cause() -> Self {
        Self {
            asks_by_cause: true,
            ..Self::new([Cost::Orphan, Cost::Disrupt, Cost::Webhook], false)
        }
    }

    /// Vouches for a hold on every object in the chain that has it now, deleting or not yet.
    pub fn name(&mut self, diagnosis: &Diagnosis, wanted: &Hold) -> Result<()> {
        let present: Vec<_> = (diagnosis.graph.nodes.iter().filter(|node| !node.is_inferred))
            .flat_map(|node| {
                node.holds.iter().map(|hold| (node.object.meta.uid.clone(), hold.clone()))
            })
            .filter(|(_, hold)| std::mem::discriminant(hold) == std::mem::discriminant(wanted))
            .collect();
        let is_wanted = |hold: &Hold| hold == wanted || hold.short_name() == wanted.key();
        if !present.iter().any(|(_, hold)| is_wanted(hold)) {
            let what = if matches!(wanted, Hold::Hook(_)) { "hook" } else { "finalizer" };
            let has_it = |node: &&Node| node.is_inferred && node.holds.iter().any(is_wanted);
            if let Some(id) = diagnosis.graph.nodes.iter().find(has_it).map(|it| &it.object.id) {
                let why = match id.cluster.as_str() {
                    "" => "to which only an inferred link leads",
                    _ => "and abandon writes to one cluster",
                };
                bail!("that {what} is on {id}, {why}; run abandon on that object");
            }
            let names: BTreeSet<_> = present.iter().map(|(_, hold)| hold.short_name()).collect();
            let hint = match Vec::from_iter(names).as_slice() {
                [] => format!("drop --{what}"),
                names => format!("they have {}", text::some_of(names, 8)),
            };
            bail!("no object in the chain has the {what} {:?}; {hint}", wanted.key());
        }
        self.named.extend(present.into_iter().filter(|(_, hold)| is_wanted(hold)));
        Ok(())
    }

    /// The controllers that a diagnosis is to take as gone.
    pub fn assumptions(&self) -> BTreeSet<WorkloadName> {
        &self.assumed_gone | &self.proposed
    }

    /// Takes up the last resorts, to ask about them, and tells whether there is a new one.
    /// A controller that runs may be waiting for another object, so it is overruled only once nothing else is left to do.
    pub(super) fn propose(&mut self, diagnosis: &Diagnosis, is_at_a_standstill: bool) -> bool {
        let nodes =
            || diagnosis.graph.nodes.iter().filter(|node| self.asks_by_cause && !node.is_inferred);
        let runs = |node: &Node, grant: &Grant| {
            grant.named.iter().any(|hold| node.running_controller(hold).is_some())
        };
        let has_other_work = nodes().any(|node| {
            node.current_causes().any(|cause| cause.remedy().is_some())
                || node.last_resorts().any(|(_, grant)| !runs(node, grant))
        });
        let (mut workloads, mut holds) = (Vec::new(), Vec::new());
        for node in nodes() {
            for (_, grant) in node
                .last_resorts()
                .filter(|(_, grant)| is_at_a_standstill || !has_other_work || !runs(node, grant))
            {
                let is_open = |workload: &&WorkloadName| {
                    !self.skipped.contains(&subject_of_vouching(workload))
                };
                workloads.extend(grant.assumed_gone.iter().filter(is_open).cloned());
                holds.extend(
                    grant.named.iter().map(|hold| (node.object.meta.uid.clone(), hold.clone())),
                );
            }
        }
        let known = self.proposed.len() + self.named.len();
        self.proposed.extend(workloads);
        self.named.extend(holds);
        self.proposed.len() + self.named.len() > known
    }

    /// Tells whether a diagnosis may have rested on a proposal that the user has not accepted.
    pub(super) fn withdraw_proposals(&mut self) -> bool {
        !std::mem::take(&mut self.proposed).is_subset(&self.assumed_gone)
    }

    pub(super) fn allows(&self, cost: Cost) -> bool {
        self.allowed.contains(&cost)
    }

    pub(super) fn excludes(&self, planned: &Planned, cause: Option<&Cause>) -> Option<Exclusion> {
        let is_chosen = self.rules.is_empty()
            || planned.is_nudge()
            || cause.is_some_and(|it| it.is_chosen_by(&self.rules));
        if !self.reviewed.as_ref().is_none_or(|reviewed| reviewed.permits(planned)) {
            Some(Exclusion::NotInPlan)
        } else if !is_chosen {
            Some(Exclusion::OtherRule)
        } else {
            self.skipped.contains(&planned.subject()).then_some(Exclusion::Skipped)
        }
    }

    pub(super) fn named_on(&self, node: &Node) -> Vec<Hold> {
        let mut holds = node.holds.clone();
        holds.retain(|hold| self.named.contains(&(node.object.meta.uid.clone(), hold.clone())));
        holds
    }

    pub(super) fn questions<'a>(
        &self,
        granted: impl Iterator<Item = &'a Planned>,
    ) -> Vec<Question<'a>> {
        let mut by_subject = IndexMap::<_, Vec<_>>::new();
        for planned in granted.filter(|it| !(self.asks_by_cause && self.has_confirmed(it))) {
            by_subject
                .entry(self.asks_by_cause.then(|| planned.subject()))
                .or_default()
                .push(planned);
        }
        let out_of = by_subject.len();
        let question = |(steps, number): (Vec<&'a Planned>, usize)| {
            let vouches_for = match (steps[0].vouched(), &steps[0].origin) {
                _ if !self.asks_by_cause => None,
                (Some(workload), _) => Some(workload.to_string()),
                (None, Origin::Named(hold)) => Some(text::printable(hold.short_name())),
                (None, _) => None,
            };
            Question { steps, vouches_for, number, out_of }
        };
        by_subject.into_values().zip(1..).map(question).collect()
    }

    pub(super) fn confirm(&mut self, question: &Question) {
        self.assumed_gone.extend(question.steps.iter().filter_map(|it| it.vouched().cloned()));
        if let Some(confirmed) = &mut self.confirmed {
            confirmed
                .extend(question.steps.iter().map(|planned| (planned.step.id(), planned.cost)));
        }
    }

    pub(super) fn skip(&mut self, question: &Question) {
        self.skipped.extend(question.steps.iter().map(|planned| planned.subject()));
    }

    pub(super) fn has_confirmed(&self, planned: &Planned) -> bool {
        let is_shown = |shown: &BTreeSet<_>| shown.contains(&(planned.step.id(), planned.cost));
        planned.is_nudge() || self.confirmed.as_ref().is_none_or(is_shown)
    }
}
