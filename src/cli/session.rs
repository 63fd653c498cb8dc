//! What every command that diagnoses needs: its settings, resolved once.

use std::time::Duration;

use anyhow::Result;

use super::args::Settings;
use super::terminal::Terminal;
use crate::azure::Azure;
use crate::cluster::{ConnectionFlags, Live, Source};
use crate::diagnosis::{self, Diagnosis, Request};
use crate::report::Commands;
use crate::rules::{Catalog, Registry};
use crate::text::duration;

const DEFAULT_STUCK_AFTER: Duration = Duration::from_secs(600);

pub struct Session<'a> {
    pub terminal: &'a Terminal,
    connection: &'a ConnectionFlags,
    settings: &'a Settings,
    rules: Registry,
    azure: Option<Azure>,
}

impl<'a> Session<'a> {
    pub fn new(
        settings: &'a Settings,
        connection: &'a ConnectionFlags,
        terminal: &'a Terminal,
    ) -> Result<Self> {
        Ok(Self {
            terminal,
            connection,
            settings,
            azure: settings.azure.configured(connection)?,
            rules: Registry { catalog: Catalog::load(&settings.catalog.rules)? },
        })
    }

    /// Connects, and puts requests that name no namespace in the context's.
    pub async fn connect(&self, requests: &mut [Request]) -> Result<Live> {
        // No spinner yet: a credential plugin may need the terminal.
        let mut live = Live::connect(self.connection).await?;
        for request in requests {
            request.namespace.get_or_insert_with(|| live.default_namespace.clone());
        }
        let _spinner = self.terminal.spinner("Asking the server what it serves");
        live.discover().await?;
        Ok(live)
    }

    pub async fn diagnose(&self, source: Source<'_>, requests: &[Request]) -> Result<Diagnosis> {
        let stuck_after = self.settings.stuck_after.unwrap_or(DEFAULT_STUCK_AFTER);
        diagnosis::diagnose(source, self.azure.as_ref(), requests, &self.rules, stuck_after).await
    }

    pub fn commands<'s>(&self, source: Source<'s>) -> Commands<'s> {
        let stuck_after =
            self.settings.stuck_after.map(|it| format!("--stuck-after={}", duration::exact(it)));
        let rule_files =
            self.settings.catalog.rules.iter().map(|path| format!("--rules={}", path.display()));
        Commands {
            types: source.types(),
            connection: self.connection.to_repeat(),
            settings: stuck_after
                .into_iter()
                .chain(rule_files)
                .chain(self.settings.azure.to_repeat())
                .collect(),
        }
    }
}
