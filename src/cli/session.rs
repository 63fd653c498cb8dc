//! What every command that diagnoses needs: its settings, resolved once.

use std::time::Duration;

use anyhow::Result;

use super::args::{RemoteFlags, Settings};
use super::recording::SavedQuery;
use super::remotes::{self, Remote};
use super::terminal::Terminal;
use crate::client::{ConnectionFlags, kubeconfig};
use crate::cloud::aws::Aws;
use crate::cloud::{Azure, Cloud};
use crate::diagnosis::{self, Diagnosis, Further, Query, Scan};
use crate::explain;
use crate::model::{Discovery, Gap};
use crate::read::Snapshot;
use crate::report::Commands;
use crate::rules::{Catalog, Registry};
use crate::source::{Live, Source};
use crate::text::duration;

const DEFAULT_STUCK_AFTER: Duration = Duration::from_secs(600);

pub struct Session<'a> {
    pub terminal: &'a Terminal,
    pub stuck_after: Duration,
    connection: &'a ConnectionFlags,
    pub rules: Registry,
    azure: Option<Azure>,
    aws: Option<Aws>,
    pub remotes: Vec<Remote>,
    /// The other clusters that were named, and did not answer.
    pub unreached: Vec<Gap>,
    /// Those of the kubeconfig.
    contexts: Vec<String>,
    /// What printed commands repeat.
    connection_words: Vec<String>,
    settings_words: Vec<String>,
}

impl<'a> Session<'a> {
    pub fn new(
        settings: &Settings,
        connection: &'a ConnectionFlags,
        terminal: &'a Terminal,
    ) -> Result<Self> {
        let stuck_after =
            settings.stuck_after.map(|it| format!("--stuck-after={}", duration::exact(it)));
        let rule_files =
            settings.catalog.rules.iter().map(|path| format!("--rules={}", path.display()));
        let catalog = Catalog::load(&settings.catalog.rules)?;
        catalog.warnings().for_each(|warning| terminal.progress(&format!("warning: {warning}")));
        Ok(Self {
            terminal,
            connection,
            stuck_after: settings.stuck_after.unwrap_or(DEFAULT_STUCK_AFTER),
            azure: settings.azure.configured(connection)?,
            aws: settings.aws.configured(connection),
            remotes: Vec::new(),
            unreached: Vec::new(),
            contexts: Vec::new(),
            rules: explain::registry(catalog),
            connection_words: connection.to_repeat(),
            settings_words: stuck_after
                .into_iter()
                .chain(rule_files)
                .chain(settings.azure.to_repeat())
                .chain(settings.aws.to_repeat())
                .collect(),
        })
    }

    /// What a recording needs in order to be read as this session read the cluster.
    pub fn asked(&self, question: &Query) -> SavedQuery {
        SavedQuery {
            question: question.clone(),
            stuck_after: duration::exact(self.stuck_after),
            rule_files: self.rules.catalog.texts.clone(),
            connection_flags: self.connection_words.clone(),
            flags: self.settings_words.clone(),
            unreached: self.unreached.clone(),
        }
    }

    /// The entries of `catalog` win over those of the saved rule files. An error calls each of those `name`.
    pub fn use_rules(&mut self, mut catalog: Catalog, name: &str, saved: &[String]) -> Result<()> {
        saved.iter().try_for_each(|text| catalog.add(name, text))?;
        self.rules = explain::registry(catalog);
        Ok(())
    }

    /// Takes over a recording's settings, except where `given` has its own.
    pub fn adopt(&mut self, asked: &SavedQuery, given: &Settings) -> Result<()> {
        if given.stuck_after.is_none() {
            self.stuck_after = duration::parse(&asked.stuck_after).map_err(anyhow::Error::msg)?;
        }
        let mut catalog = Catalog::default();
        given.catalog.rules.iter().try_for_each(|path| catalog.add_file(path))?;
        self.use_rules(catalog, "a rule file in the recording", &asked.rule_files)?;
        self.unreached = asked.unreached.clone();
        if self.connection_words.is_empty() {
            self.connection_words = asked.connection_flags.clone();
        }
        if self.settings_words.is_empty() {
            self.settings_words = asked.flags.clone();
        }
        Ok(())
    }

    /// Connects, and puts a question that names no namespace in the context's.
    /// For as long as `patience`, it keeps trying through throttling and server errors.
    pub async fn connect(&self, question: &mut Query, patience: Duration) -> Result<Live> {
        Catalog::prepare();
        // No spinner yet: a credential plugin may need the terminal.
        let mut live = Live::connect(self.connection).await?;
        question.default_to(&live.default_namespace);
        let _spinner = self.terminal.spinner("Asking the server what it serves");
        live.discover_within(patience).await?;
        Ok(live)
    }

    pub fn snapshot<'s>(&'s self, source: Source<'s>) -> Snapshot<'s> {
        let azure = self.azure.iter().map(|azure| azure as &dyn Cloud);
        let clouds = azure.chain(self.aws.iter().map(|aws| aws as &dyn Cloud));
        #[cfg(test)]
        let clouds = clouds.map(crate::stand_ins::cloud);
        let mut snapshot = Snapshot::new(source, clouds.collect());
        self.remotes
            .iter()
            .for_each(|it| snapshot.attach(&it.name, it.source(), it.stands_for.clone()));
        snapshot
    }

    pub async fn open_remotes(&mut self, flags: &RemoteFlags, home: Source<'_>) -> Result<()> {
        (self.remotes, self.unreached) = remotes::open(flags, self.connection, home).await?;
        Ok(())
    }

    /// A recording could not repeat what this suggests, so it is not for one that is saved.
    pub fn suggest_contexts(&mut self) {
        self.contexts = kubeconfig::contexts(self.connection).unwrap_or_default();
    }

    pub async fn diagnose(&self, snapshot: &Snapshot<'_>, question: &Query) -> Result<Diagnosis> {
        let _spinner = self.terminal.spinner_for("Following the chain", &snapshot.progress);
        let mut found =
            diagnosis::diagnose(snapshot, question, &self.rules, self.stuck_after).await?;
        let asks_for = |remote: &&Remote| {
            let mut causes = found.graph.nodes.iter().flat_map(|node| &node.causes);
            causes.any(|it| it.further == Some(Further::Cluster(remote.name.clone())))
        };
        let namesakes: Vec<_> =
            self.remotes.iter().filter(asks_for).map(Remote::of_its_namesake).collect();
        for gap in self.unreached.iter().chain(&namesakes) {
            // It was named already, so naming it again is no next step.
            let named = gap.cluster.as_deref().map(|name| Further::Cluster(name.to_owned()));
            let causes = found.graph.nodes.iter_mut().flat_map(|node| &mut node.causes);
            causes.for_each(|cause| _ = cause.further.take_if(|it| Some(&*it) == named.as_ref()));
            found.gaps.insert(gap.clone());
        }
        Ok(found)
    }

    pub async fn find_what_is_left(&self, snapshot: &Snapshot<'_>, diagnosis: &mut Diagnosis) {
        let _spinner =
            self.terminal.spinner_for("Looking for what uninstalls have left", &snapshot.progress);
        diagnosis.find_what_is_left(snapshot, &self.rules).await;
    }

    /// Looks ahead for what `chosen_by` chooses, or else for the named targets.
    pub async fn run_preflight(
        &self,
        snapshot: &Snapshot<'_>,
        diagnosis: &mut Diagnosis,
        chosen_by: Option<&Scan>,
    ) {
        let _spinner =
            self.terminal.spinner_for("Checking what would block a deletion", &snapshot.progress);
        match chosen_by {
            Some(scan) => diagnosis.run_preflight_for(snapshot, scan, &self.rules).await,
            None => diagnosis.run_preflight(snapshot, &self.rules).await,
        }
    }

    pub fn commands<'s>(&'s self, source: Source<'s>) -> Commands<'s> {
        self.commands_with(source.types())
    }

    pub fn commands_with<'s>(&'s self, types: &'s Discovery) -> Commands<'s> {
        let on = |types: &'s Discovery, connection: &[String]| Commands {
            connection: connection.to_vec(),
            settings: self.settings_words.clone(),
            contexts: &self.contexts,
            ..Commands::new(types)
        };
        let mut commands = on(types, &self.connection_words);
        for remote in &self.remotes {
            commands.settings.push(remote.flag.clone());
            let dump = remote.flag.strip_prefix(&format!("--remote-dump={}=", remote.name));
            let files = dump.into_iter().flat_map(|path| ["-f", path]).map(str::to_owned).collect();
            let own = Commands {
                files,
                is_dump: dump.is_some(),
                ..on(remote.source().types(), &remote.connection)
            };
            commands.others.insert(remote.name.clone(), own);
        }
        commands
    }
}
