//! What the user has agreed to.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::step::Planned;
use crate::diagnosis::{Cost, Diagnosis, Hold, Node, StepId};
use crate::text;

pub struct Consent {
    allowed: BTreeSet<Cost>,
    /// Holds named with `--finalizer` or `--hook`, pinned to the objects that had them at the start.
    named: BTreeSet<(String, Hold)>,
    /// The steps confirmed at a prompt. `None` under `--yes`.
    confirmed: Option<BTreeSet<(StepId, Cost)>>,
}

impl Consent {
    pub fn new(allowed: impl IntoIterator<Item = Cost>, yes: bool) -> Self {
        Self {
            allowed: allowed.into_iter().chain([Cost::None]).collect(),
            named: BTreeSet::new(),
            confirmed: (!yes).then(BTreeSet::new),
        }
    }

    /// Vouches for a hold on every deleting object in the chain that has it now.
    pub fn name(&mut self, diagnosis: &Diagnosis, wanted: &Hold) -> Result<()> {
        let deleting = diagnosis
            .graph
            .nodes
            .iter()
            .filter(|node| node.object.is_deleting() && !node.is_inferred);
        let present: Vec<_> = deleting
            .flat_map(|node| {
                node.holds.iter().map(|hold| (node.object.meta.uid.clone(), hold.clone()))
            })
            .filter(|(_, hold)| std::mem::discriminant(hold) == std::mem::discriminant(wanted))
            .collect();
        let is_wanted = |hold: &Hold| hold == wanted || hold.short_name() == wanted.key();
        if !present.iter().any(|(_, hold)| is_wanted(hold)) {
            let what = if matches!(wanted, Hold::Hook(_)) { "hook" } else { "finalizer" };
            if let Some(node) = diagnosis
                .graph
                .nodes
                .iter()
                .find(|it| it.is_inferred && it.holds.iter().any(is_wanted))
            {
                bail!(
                    "that {what} is on {}, to which only an inferred link leads; run abandon on that object",
                    node.object.id
                );
            }
            let names: BTreeSet<_> = present.iter().map(|(_, hold)| hold.short_name()).collect();
            let hint = match Vec::from_iter(names).as_slice() {
                [] => format!("drop --{what}"),
                names => format!("they have {}", text::some_of(names, 8)),
            };
            bail!("no deleting object in the chain has the {what} {:?}; {hint}", wanted.key());
        }
        self.named.extend(present.into_iter().filter(|(_, hold)| is_wanted(hold)));
        Ok(())
    }

    pub(super) fn allows(&self, cost: Cost) -> bool {
        self.allowed.contains(&cost)
    }

    pub(super) fn named_on(&self, node: &Node) -> Vec<Hold> {
        let mut holds = node.holds.clone();
        holds.retain(|hold| self.named.contains(&(node.object.meta.uid.clone(), hold.clone())));
        holds
    }

    pub fn confirm<'a>(&mut self, shown: impl Iterator<Item = &'a Planned>) {
        if let Some(confirmed) = &mut self.confirmed {
            confirmed.extend(shown.map(|planned| (planned.step.id(), planned.cost)));
        }
    }

    pub fn has_confirmed(&self, planned: &Planned) -> bool {
        self.confirmed
            .as_ref()
            .is_none_or(|shown| shown.contains(&(planned.step.id(), planned.cost)))
    }
}
