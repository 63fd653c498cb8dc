//! A check says which objects it is for, and in which phase it runs.

use crate::diagnosis::{Rule, RuleContext};
use crate::model::Kind;
use crate::read::Read;

/// One look at an object, and the rules that it can report.
pub struct Check {
    pub kinds: Kinds,
    pub phase: Phase,
    pub rules: &'static [&'static Rule],
    /// A check that cannot read stops there. The reader has recorded the gap.
    pub run: fn(&mut RuleContext) -> Read<()>,
}

pub enum Kinds {
    Only(&'static [&'static Kind]),
    /// Every kind in these API groups, and in the groups below them.
    InGroups(&'static [&'static str]),
    Any,
}

impl Kinds {
    pub fn include(&self, kind: &Kind) -> bool {
        let is_within = |group: &&str| {
            kind.group
                .strip_suffix(group)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        match self {
            Self::Only(kinds) => kinds.contains(&kind),
            Self::InGroups(groups) => groups.iter().any(is_within),
            Self::Any => true,
        }
    }
}

/// A hold belongs to the first phase that claims it, and a later phase sees the waits of an earlier one.
/// The order within a phase must not change a plan, which the fixtures check.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Records what the object waits for, in its controller's order.
    Waits,
    /// The hold is meant to stay for now, as under a pause. Claiming it keeps every remedy off it.
    Veto,
    /// The controller fails before it gets to this object.
    Stranded,
    /// What the hold guards is shown to be gone.
    NothingLeft,
    /// A known cause for this kind.
    Specific,
    /// No known cause fits, so the answer is the state of the hold's controller.
    Controller,
    /// The garbage collector, which waits beside the object's controllers and not in their order.
    Collector,
    /// Every finalizer that is left.
    Catalog,
    /// Whether the object can be written to at all.
    Admission,
    /// It waits for an owner that waits for it.
    Cycle,
    /// A deleting object for which nothing was found.
    Unexplained,
    /// Adds what a cloud says to the causes and leftovers that were found. It changes no plan.
    Cloud,
}
