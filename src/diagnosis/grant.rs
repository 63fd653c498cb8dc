//! The consent that an `abandon` needs in order to deal with a cause.

use std::collections::BTreeSet;

use super::{Cost, Hold};
use crate::model::WorkloadName;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grant {
    pub costs: BTreeSet<Cost>,
    pub named: BTreeSet<Hold>,
    pub assumed_gone: BTreeSet<WorkloadName>,
    /// With none, it is not narrowed.
    pub rules: BTreeSet<String>,
}

impl Grant {
    pub fn add(&mut self, other: &Self) {
        self.costs.extend(&other.costs);
        self.named.extend(other.named.iter().cloned());
        self.assumed_gone.extend(other.assumed_gone.iter().cloned());
        self.rules.extend(other.rules.iter().cloned());
    }

    pub fn flags(&self) -> Vec<String> {
        let list = |flag: &str, values: Vec<String>| {
            (!values.is_empty()).then(|| format!("--{flag}={}", values.join(",")))
        };
        let costs = self.costs.iter().filter(|cost| **cost != Cost::None).map(Cost::to_string);
        let named = self.named.iter().map(|hold| match hold {
            Hold::Finalizer(name) => format!("--finalizer={name}"),
            Hold::Hook(key) => format!("--hook={key}"),
        });
        (list("rule", self.rules.iter().cloned().collect()).into_iter())
            .chain(self.assumed_gone.iter().map(|it| format!("--assume-gone={it}")))
            .chain(list("allow", costs.collect()))
            .chain(named)
            .collect()
    }
}
