//! A project's own switches, where nothing proves that one is needed. They rest on a person's word.

use super::{Cost, Offer, Step, Withheld};
use crate::text;

const ON_A_WORD: &str = "Needs your word. ";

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

    pub fn consequence_of(switch: &Offer) -> String {
        switch.summary.trim_start_matches(ON_A_WORD).to_owned()
    }
}

impl Offer {
    pub fn on_a_word(cost: Cost, summary: &str, step: Step) -> Self {
        let proof = Err(Withheld::Unproven("the controller will not finish".to_owned()));
        Self {
            cost,
            summary: text::excerpt(&format!("{ON_A_WORD}{summary}")),
            steps: vec![step],
            proof,
            destroys_data: false,
        }
    }
}
