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
    /// The `-f` flags, which only `why` takes.
    pub files: Vec<String>,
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

    pub fn why(&self, id: &ObjectId) -> String {
        self.plugin("why", id, &self.files)
    }

    /// Saves these types as a dump.
    pub fn save(&self, types: &str) -> String {
        let words = ["get", types, "-A", "-o", "yaml", "--show-managed-fields"];
        self.kubectl(&words.map(str::to_owned)) + " > more.yaml"
    }

    /// One for each root that the cause holds.
    pub fn to_remedy(&self, cause: &CauseGroup) -> Vec<String> {
        cause.roots.iter().map(|root| self.abandon(root, &cause.costs, &BTreeSet::new())).collect()
    }

    pub fn to_force(&self, cause: &CauseGroup) -> Vec<String> {
        cause
            .forceable
            .iter()
            .map(|(root, holds)| self.abandon(root, &BTreeSet::new(), holds))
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
