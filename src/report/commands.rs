//! Commands to paste, which keep the context and flags that the user gave.

use crate::diagnosis::{Advice, Further};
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
    /// Those name a dump, which another can be read beside. A recording is read only by itself.
    pub is_dump: bool,
    /// For the objects of other clusters, by the cluster's name.
    pub others: BTreeMap<String, Commands<'a>>,
    /// Those of the kubeconfig, to suggest one for `--remote`.
    pub contexts: &'a [String],
    /// The reader is at a terminal, where `abandon` asks for the consent that flags give in a script.
    pub can_be_asked: bool,
    /// These arguments of `--left-by` chose the targets.
    pub left_by: Vec<String>,
}

impl<'c> Commands<'c> {
    pub fn new(types: &'c Discovery) -> Self {
        let (connection, settings, files, others, left_by) = Default::default();
        let (is_dump, can_be_asked, contexts) = Default::default();
        Self {
            types,
            connection,
            settings,
            files,
            others,
            is_dump,
            contexts,
            can_be_asked,
            left_by,
        }
    }

    pub fn on(&self, cluster: &str) -> &Self {
        self.others.get(cluster).unwrap_or(self)
    }

    /// A command reaches one cluster.
    pub fn by_cluster<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a ObjectId>,
    ) -> Vec<(&Self, Vec<&'a ObjectId>)> {
        let mut clusters = BTreeMap::<&str, Vec<_>>::new();
        ids.into_iter().for_each(|id| clusters.entry(&id.cluster).or_default().push(id));
        clusters.into_iter().map(|(cluster, ids)| (self.on(cluster), ids)).collect()
    }

    pub fn advised(&self, advice: &Advice) -> Option<String> {
        Some(self.on(&advice.cluster).kubectl(advice.kubectl.as_ref()?))
    }

    /// Returns `why` again with more access, and what that is for, as in "follow the chain into edge".
    pub fn why_with(&self, id: &ObjectId, further: &Further) -> (String, String) {
        let own = self.on(&id.cluster);
        let (flag, note) = match further {
            Further::Aws(purpose) => ("--aws".to_owned(), (*purpose).to_owned()),
            Further::Cluster(name) if own.is_dump => (
                format!("--remote-dump={name}=PATH"),
                format!("follow the chain into a dump of {name}, at PATH"),
            ),
            Further::Cluster(name) => match self.context_of(name) {
                Some(context) => {
                    (format!("--remote={name}={context}"), format!("follow the chain into {name}"))
                }
                None => (
                    format!("--remote={name}=CONTEXT"),
                    format!("follow the chain into {name}, with its context for CONTEXT"),
                ),
            },
        };
        let files = own.files.iter().filter(|_| own.is_dump).cloned();
        (self.plugin("why", id, &Vec::from_iter(files.chain([flag]))), note)
    }

    /// Only a suggestion: it is proved before it is used.
    fn context_of(&self, cluster: &str) -> Option<&String> {
        let is_its = |context: &&String| {
            let rest = context.strip_suffix(cluster);
            rest.is_some_and(|it| it.is_empty() || it == "kind-" || it.ends_with(['@', '/']))
        };
        let fitting: Vec<_> = self.contexts.iter().filter(is_its).collect();
        fitting.first().copied().filter(|_| fitting.len() == 1)
    }

    /// One for each cluster and namespace that these objects are in.
    pub fn abandon_each<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a ObjectId>,
        flags: &[String],
    ) -> Vec<String> {
        let on_one = |(own, ids): (&Self, Vec<_>)| {
            own.arguments(ids).iter().map(|it| own.abandon(it, flags)).collect::<Vec<_>>()
        };
        self.by_cluster(ids).into_iter().flat_map(on_one).collect()
    }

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
        let on_one = |(own, ids): (&Self, Vec<_>)| {
            let words = |names| [vec![verb.to_owned()], names, flags.clone()].concat();
            own.arguments(ids).into_iter().map(|it| own.kubectl(&words(it))).collect::<Vec<_>>()
        };
        self.by_cluster(ids).into_iter().flat_map(on_one).collect()
    }

    pub fn plugin(&self, verb: &str, id: &ObjectId, flags: &[String]) -> String {
        let own = self.on(&id.cluster);
        own.with_settings(verb, &own.arguments([id]).concat(), flags)
    }

    /// `restore` takes none of the flags that shape a diagnosis.
    pub fn restore(&self, folder: &std::path::Path, flags: &[String]) -> String {
        let folder = folder.display().to_string();
        let folder = if folder.starts_with('-') { format!("./{folder}") } else { folder };
        let words = [&folder].into_iter().chain(&self.connection).chain(flags);
        format!("kubectl deprovision restore {}", text::command_line(words))
    }

    pub fn abandon(&self, arguments: &[String], flags: &[String]) -> String {
        self.with_settings("abandon", arguments, flags)
    }

    fn with_settings(&self, verb: &str, arguments: &[String], flags: &[String]) -> String {
        // `rescue` reads one cluster, and a recording already holds the others.
        let is_alone = verb == "rescue" || !self.is_dump && flags.iter().any(|it| it == "-f");
        let settings = self.settings.iter().filter(|it| !is_alone || !it.starts_with("--remote"));
        let words = arguments.iter().chain(&self.connection).chain(settings).chain(flags);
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
        self.plugin("why", id, &self.on(&id.cluster).files)
    }
}
