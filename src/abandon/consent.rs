//! What the user has agreed to.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::reviewed::Reviewed;
use super::step::{Exclusion, Planned, Word};
use crate::diagnosis::{
    Cause, Cost, Diagnosis, Grant, Hold, Node, Query, Request, Step, StepId, Switches, Thing,
};
use crate::model::{Obj, WorkloadName};
use crate::text;

#[derive(Default)]
pub struct Consent {
    allowed: BTreeSet<Cost>,
    /// Holds named with `--finalizer` or `--hook`, pinned to the objects that had them at the start.
    pub(super) named: BTreeSet<(String, Hold)>,
    pub assumed_gone: BTreeSet<WorkloadName>,
    /// The author of a saved plan gave their word for these switches.
    pub(super) switched: BTreeSet<StepId>,
    /// With none, every rule is chosen.
    pub rules: BTreeSet<String>,
    /// `--left-by` keeps the run to these things of one project.
    pub only: Option<BTreeSet<Thing>>,
    pub max_objects: Option<usize>,
    /// A person will answer, and the answer stands in for `--stuck-after`.
    pub is_attended: bool,
    pub(super) reviewed: Option<Reviewed>,
    /// The steps confirmed at a prompt. `None` under `--yes`.
    confirmed: Option<BTreeMap<(StepId, BTreeSet<Cost>), Shown>>,
    /// The plan has the last resorts too, so that the one question covers them.
    proposes: bool,
    /// These are assumed gone only so that the user can be shown what that would do.
    proposed: BTreeSet<WorkloadName>,
    /// The steps so far have had their effect, and the chain has stood still since.
    pub(super) has_stood_still: bool,
}

/// This is what the user was told of a step.
struct Shown {
    word: Option<Word>,
    /// The state that it rests on had held since this time at the latest.
    since: Timestamp,
}

impl Consent {
    pub fn new(allowed: impl IntoIterator<Item = Cost>, yes: bool) -> Self {
        Self {
            allowed: allowed.into_iter().chain([Cost::None]).collect(),
            confirmed: (!yes).then(BTreeMap::new),
            ..Self::default()
        }
    }

    /// This is for a terminal and no flags, where the answer grants all that is shown.
    pub fn at_a_terminal() -> Self {
        let all = Self::new([Cost::Orphan, Cost::Disrupt, Cost::Webhook], false);
        Self { proposes: true, is_attended: true, ..all }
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

    /// Returns the question that diagnoses these very targets again.
    pub fn query_for(&self, targets: &[Obj]) -> Query {
        let requests = targets.iter().map(|it| Request::for_this_one(it)).collect();
        match &self.only {
            Some(things) => Query::LeftBy(requests, things.clone()),
            None => Query::Objects(requests),
        }
    }

    /// The controllers that a diagnosis is to take as gone.
    pub fn assumptions(&self) -> BTreeSet<WorkloadName> {
        &self.assumed_gone | &self.proposed
    }

    /// Returns the last resorts on this object that the user is to be asked about.
    pub(super) fn last_resorts<'a>(
        &self,
        node: &'a Node,
    ) -> impl Iterator<Item = (&'a Cause, &'a Grant)> {
        node.last_resorts().filter(|(cause, _)| self.proposes && self.is_about(cause))
    }

    /// Tells whether the user has given their word for this switch, or is to be asked for it.
    pub(super) fn wants_switch(&self, cause: &Cause, step: &Step) -> bool {
        self.rules.contains(Switches::RULE)
            || self.switched.contains(&step.id())
            || self.proposes && self.is_about(cause) && cause.proposes_a_switch()
    }

    /// Assumes what the last resorts would have the user vouch for, and tells whether any of that is new.
    pub(super) fn propose(&mut self, diagnosis: &Diagnosis) -> bool {
        let grants = diagnosis.graph.nodes.iter().flat_map(|node| self.last_resorts(node));
        let names = BTreeSet::from_iter(grants.flat_map(|(_, grant)| grant.assumed_gone.clone()));
        let is_new = !names.is_subset(&self.assumptions());
        self.proposed.extend(names);
        is_new
    }

    /// `--left-by` leaves the causes of every other project alone.
    pub(super) fn is_about(&self, cause: &Cause) -> bool {
        self.only.as_ref().is_none_or(|things| cause.is_among(things))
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
            || self.rules.contains(planned.rule)
            || cause.is_some_and(|it| it.is_chosen_by(&self.rules));
        if !self.reviewed.as_ref().is_none_or(|reviewed| reviewed.permits(planned)) {
            Some(Exclusion::NotInPlan)
        } else {
            (!is_chosen).then_some(Exclusion::OtherRule)
        }
    }

    pub(super) fn named_on(&self, node: &Node) -> Vec<Hold> {
        let mut holds = node.holds.clone();
        holds.retain(|hold| self.named.contains(&(node.object.meta.uid.clone(), hold.clone())));
        holds.retain(|hold| {
            self.only.as_ref().is_none_or(|it| hold.is_among(it, &node.object.id.kind))
        });
        holds
    }

    /// The user has agreed to these steps, as they stood at that time.
    pub(super) fn confirm<'a>(&mut self, steps: impl Iterator<Item = &'a Planned>, now: Timestamp) {
        for planned in steps {
            self.assumed_gone.extend(planned.vouched().cloned());
            if let Some(confirmed) = &mut self.confirmed {
                let since = planned.restarted().map_or(now, |it| it.max(now));
                confirmed.insert(
                    (planned.step.id(), planned.costs()),
                    Shown { word: planned.word(), since },
                );
            }
        }
    }

    /// An answer holds while the step takes no other word, and its state has not begun anew.
    pub(super) fn has_confirmed(&self, planned: &Planned) -> bool {
        let Some(confirmed) = self.confirmed.as_ref().filter(|_| !planned.is_nudge()) else {
            return true;
        };
        confirmed.get(&(planned.step.id(), planned.costs())).is_some_and(|shown| {
            planned.word().is_none_or(|word| Some(word) == shown.word)
                && (planned.early_by.is_none() || planned.restarted() <= Some(shown.since))
        })
    }
}
