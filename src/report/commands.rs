//! Commands to paste, which keep the context and flags that the user gave.

use std::collections::BTreeSet;

use crate::diagnosis::{CauseGroup, Cost, Hold};
use crate::model::{Discovery, ObjectId};
use crate::text;

pub struct Commands<'a> {
    pub types: &'a Discovery,
    /// kubectl's connection flags.
    pub connection: Vec<String>,
    /// This plugin's flags that shaped the diagnosis.
    pub settings: Vec<String>,
}

impl Commands<'_> {
    pub fn kubectl(&self, words: &[String]) -> String {
        format!("kubectl {}", text::command_line(words.iter().chain(&self.connection)))
    }

    pub fn plugin(&self, verb: &str, id: &ObjectId, flags: &[String]) -> String {
        let mut words = id.kubectl(verb);
        words[1] = format!("{}/{}", self.types.argument_for(&id.kind), id.name);
        let words = words.iter().chain(&self.connection).chain(&self.settings).chain(flags);
        format!("kubectl deprovision {}", text::command_line(words))
    }

    /// One for each root that the cause holds.
    pub fn to_remedy(&self, cause: &CauseGroup) -> Vec<String> {
        cause.roots.iter().map(|root| self.abandon(root, &cause.costs, &BTreeSet::new())).collect()
    }

    pub fn to_force(&self, cause: &CauseGroup) -> Vec<String> {
        cause
            .roots
            .iter()
            .map(|root| self.abandon(root, &BTreeSet::new(), &cause.forceable))
            .collect()
    }

    pub fn abandon(&self, id: &ObjectId, costs: &BTreeSet<Cost>, named: &BTreeSet<Hold>) -> String {
        let costs: Vec<_> =
            costs.iter().filter(|cost| **cost != Cost::None).map(Cost::to_string).collect();
        let allow = (!costs.is_empty()).then(|| format!("--allow={}", costs.join(",")));
        let named = named.iter().map(|hold| match hold {
            Hold::Finalizer(name) => format!("--finalizer={name}"),
            Hold::Hook(key) => format!("--hook={key}"),
        });
        self.plugin("abandon", id, &allow.into_iter().chain(named).collect::<Vec<_>>())
    }
}
