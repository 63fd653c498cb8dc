//! One step of a plan.

use crate::diagnosis::{Cost, Origin, Readiness, Step};

pub(super) const NUDGE: &str = "nudge";

#[derive(Clone)]
pub struct Planned {
    pub step: Step,
    pub rule: &'static str,
    pub origin: Origin,
    pub cost: Cost,
    pub readiness: Readiness,
    /// Another remedy stands behind this one.
    pub has_fallback: bool,
    pub premise: Option<crate::diagnosis::Premise>,
    pub(super) node: usize,
    /// Among that node's. `None` for a nudge, and for a named hold that no cause is about.
    pub(super) cause: Option<usize>,
}

impl Planned {
    pub fn is_granted(&self) -> bool {
        self.readiness <= Readiness::Later
    }

    pub fn is_watched(&self) -> bool {
        matches!(self.readiness, Readiness::Watching(_))
    }

    pub fn is_nudge(&self) -> bool {
        self.rule == NUDGE
    }
}
