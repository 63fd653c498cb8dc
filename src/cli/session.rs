//! What every command that diagnoses needs: its settings, resolved once.

use std::time::Duration;

use anyhow::Result;

use super::args::Settings;
use super::recording::SavedQuery;
use super::terminal::Terminal;
use crate::client::ConnectionFlags;
use crate::cloud::{Azure, Cloud};
use crate::diagnosis::{self, Diagnosis, Query};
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
            rules: Registry::new(catalog),
            connection_words: connection.to_repeat(),
            settings_words: stuck_after
                .into_iter()
                .chain(rule_files)
                .chain(settings.azure.to_repeat())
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
        }
    }

    /// Takes over a recording's settings, except where `given` has its own.
    pub fn adopt(&mut self, asked: &SavedQuery, given: &Settings) -> Result<()> {
        if given.stuck_after.is_none() {
            self.stuck_after = duration::parse(&asked.stuck_after).map_err(anyhow::Error::msg)?;
        }
        let mut catalog = Catalog::default();
        given.catalog.rules.iter().try_for_each(|path| catalog.add_file(path))?;
        asked
            .rule_files
            .iter()
            .try_for_each(|text| catalog.add("a rule file in the recording", text))?;
        self.rules = Registry::new(catalog);
        if self.connection_words.is_empty() {
            self.connection_words = asked.connection_flags.clone();
        }
        if self.settings_words.is_empty() {
            self.settings_words = asked.flags.clone();
        }
        Ok(())
    }

    /// Connects, and puts a question that names no namespace in the context's.
    pub async fn connect(&self, question: &mut Query) -> Result<Live> {
        // No spinner yet: a credential plugin may need the terminal.
        let mut live = Live::connect(self.connection).await?;
        question.default_to(&live.default_namespace);
        let _spinner = self.terminal.spinner("Asking the server what it serves");
        live.discover().await?;
        Ok(live)
    }

    pub fn snapshot<'s>(&'s self, source: Source<'s>) -> Snapshot<'s> {
        Snapshot::new(source, self.azure.as_ref().map(|azure| azure as &dyn Cloud))
    }

    pub async fn diagnose(&self, snapshot: &Snapshot<'_>, question: &Query) -> Result<Diagnosis> {
        let _spinner = self.terminal.spinner_for("Following the chain", &snapshot.progress);
        diagnosis::diagnose(snapshot, question, &self.rules, self.stuck_after).await
    }

    pub async fn run_preflight(&self, snapshot: &Snapshot<'_>, diagnosis: &mut Diagnosis) {
        let _spinner =
            self.terminal.spinner_for("Checking what would block a deletion", &snapshot.progress);
        diagnosis.run_preflight(snapshot, &self.rules).await;
    }

    pub fn commands<'s>(&self, source: Source<'s>) -> Commands<'s> {
        let (connection, settings) = (self.connection_words.clone(), self.settings_words.clone());
        Commands { types: source.types(), connection, settings, files: Vec::new() }
    }
}
