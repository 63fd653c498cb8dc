//! A project's own switches, where nothing proves that one is needed. They rest on a person's word.

use super::{Cause, Cost, Node, Offer, Step, Withheld};
use crate::text;

#[derive(Clone, Debug)]
pub struct Switches {
    /// The gentlest comes first. The others are tried in turn where an older CRD drops the field that it sets.
    pub offers: Vec<Offer>,
    /// The finalizer protects data, so a plan has these only if `--rule` asks for them.
    pub must_be_asked_for: bool,
}

impl Switches {
    /// To choose this with `--rule` is a script's way to give its word.
    pub const RULE: &str = "catalog/switch";
}

impl Offer {
    pub fn on_a_word(cost: Cost, summary: &str, step: Step) -> Self {
        let proof = Err(Withheld::Unproven("the controller will not finish".to_owned()));
        Self {
            cost,
            summary: text::excerpt(&format!("Needs your word. {summary}")),
            steps: vec![step],
            proof,
            destroys_data: false,
        }
    }
}

impl Cause {
    pub fn or_on_a_word(self, switches: Switches) -> Self {
        Self { switches: Some(switches).filter(|it| !it.offers.is_empty()), ..self }
    }

    /// Returns the switch to tell the user about.
    pub fn switch(&self) -> Option<&Offer> {
        self.switches.as_ref()?.offers.first()
    }

    /// A plan at a terminal has its switch, in place of its last resort.
    pub fn proposes_a_switch(&self) -> bool {
        self.switches.as_ref().is_some_and(|it| !it.must_be_asked_for)
    }

    pub(super) fn offers_and_switches(&mut self) -> impl Iterator<Item = &mut Offer> {
        self.offers.iter_mut().chain(self.switches.iter_mut().flat_map(|it| &mut it.offers))
    }
}

impl Node {
    /// Returns the causes that a switch would answer, whether or not an explanation hides them.
    pub fn switchable(&self) -> impl Iterator<Item = (&Cause, &Switches)> {
        let causes = self.causes.iter().chain(&self.hidden).filter(|_| !self.is_inferred);
        causes.filter_map(|cause| Some((cause, cause.switches.as_ref()?)))
    }
}
