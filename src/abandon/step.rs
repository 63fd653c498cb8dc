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
    pub(super) node: usize,
}

impl Planned {
    pub fn is_granted(&self) -> bool {
        self.readiness <= Readiness::Later
    }

    pub fn is_nudge(&self) -> bool {
        self.rule == NUDGE
    }
}
