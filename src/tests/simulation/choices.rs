//! The choices that make one world. Each follows from the seed alone, so one can be undone and leave the rest.

use std::collections::BTreeSet;
use std::fmt::Debug;

#[derive(Clone)]
pub struct Choices {
    pub seed: u64,
    /// These choices take their first option, whatever the seed says.
    undone: BTreeSet<&'static str>,
    /// These choices took another option than their first, which is the ordinary one.
    unusual: Vec<(&'static str, String)>,
}

impl Choices {
    pub fn new(seed: u64) -> Self {
        Self { seed, undone: BTreeSet::new(), unusual: Vec::new() }
    }

    pub fn random(&self, name: &str) -> fastrand::Rng {
        let mix = |seed: u64, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        fastrand::Rng::with_seed(name.bytes().fold(self.seed, mix))
    }

    /// Takes the first option in this many worlds of a hundred, and otherwise any of the rest.
    pub fn pick<T: Copy + Debug>(&mut self, name: &'static str, percent: u8, options: &[T]) -> T {
        let mut random = self.random(name);
        if random.u8(..100) < percent || self.undone.contains(name) {
            return options[0];
        }
        let option = options[random.usize(1..options.len())];
        self.unusual.push((name, format!("{option:?}")));
        option
    }

    /// Is true in this many worlds of a hundred.
    pub fn sometimes(&mut self, name: &'static str, percent: u8) -> bool {
        self.pick(name, 100 - percent, &[false, true])
    }

    /// Returns the same choices once for each unusual one, with that one undone.
    pub fn simpler(&self) -> Vec<Self> {
        let without = |(name, _): &(&'static str, String)| Self {
            undone: self.undone.iter().copied().chain([*name]).collect(),
            ..Self::new(self.seed)
        };
        self.unusual.iter().map(without).collect()
    }

    pub fn describe(&self) -> String {
        let unusual = self.unusual.iter().map(|(name, option)| format!("{name}: {option}"));
        Vec::from_iter(unusual).join(", ")
    }
}
