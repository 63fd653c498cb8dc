//! Commands to paste, which keep the context and flags that the user gave.

use crate::model::{Discovery, ObjectId};
use crate::text;
use std::collections::BTreeMap;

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

    /// One command for each namespace that these objects are in.
    pub fn for_each<'a>(
        &self,
        verb: &str,
        ids: impl IntoIterator<Item = &'a ObjectId>,
        flags: &[&str],
    ) -> Vec<String> {
        let flags: Vec<_> = flags.iter().map(|it| (*it).to_owned()).collect();
        let arguments = self.arguments(ids).into_iter().filter(|it| !it.is_empty());
        arguments
            .map(|it| self.kubectl(&[vec![verb.to_owned()], it, flags.clone()].concat()))
            .collect()
    }

    pub fn plugin(&self, verb: &str, id: &ObjectId, flags: &[String]) -> String {
        self.with_settings(verb, &self.arguments([id]).concat(), flags)
    }

    pub fn abandon(&self, arguments: &[String], flags: &[String]) -> String {
        self.with_settings("abandon", arguments, flags)
    }

    fn with_settings(&self, verb: &str, arguments: &[String], flags: &[String]) -> String {
        let words = arguments.iter().chain(&self.connection).chain(&self.settings).chain(flags);
        format!("kubectl deprovision {verb} {}", text::command_line(words))
    }

    /// The arguments that name these objects. Each namespace needs a command of its own.
    pub fn arguments<'a>(&self, ids: impl IntoIterator<Item = &'a ObjectId>) -> Vec<Vec<String>> {
        let mut by_namespace = BTreeMap::<&str, Vec<String>>::new();
        for id in ids {
            let argument = format!("{}/{}", self.types.argument_for(&id.kind), id.name);
            by_namespace.entry(&id.namespace).or_default().push(argument);
        }
        let mut anywhere = by_namespace.remove("").unwrap_or_default();
        if by_namespace.is_empty() {
            return vec![anywhere];
        }
        let within = |(namespace, names): (&str, Vec<String>)| {
            [std::mem::take(&mut anywhere), names, vec!["-n".to_owned(), namespace.to_owned()]]
                .concat()
        };
        by_namespace.into_iter().map(within).collect()
    }

    pub fn why(&self, id: &ObjectId) -> String {
        self.plugin("why", id, &self.files)
    }

    /// Saves these types as a dump.
    pub fn save(&self, types: &str) -> String {
        let words = ["get", types, "-A", "-o", "yaml", "--show-managed-fields"];
        self.kubectl(&words.map(str::to_owned)) + " > more.yaml"
    }
}
