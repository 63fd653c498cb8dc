//! The executor's way to the terminal and to the rules.

use std::collections::BTreeSet;

use anyhow::Result;

use super::prompt;
use crate::abandon::{Activity, Entry, Host, Plan, Planned, Reason};
use crate::cli::session::Session;
use crate::diagnosis::{Diagnosis, Query};
use crate::model::{Obj, WorkloadName};
use crate::report::plan::Leftovers;
use crate::report::why::Why;
use crate::report::{Page, plan};
use crate::source::{Live, Source};

pub struct TerminalHost<'a> {
    pub session: &'a Session<'a>,
    pub targets: &'a [Obj],
    /// The plan belongs with the prompt, and never among data.
    pub plans_to_stderr: bool,
    /// `--left-by` has named this project.
    pub project: Option<&'a str>,
}

impl TerminalHost<'_> {
    /// A page that lists no leftovers is read after the run, when the verdict no longer holds.
    pub fn write_plan(
        &self,
        page: &mut Page,
        live: &Live,
        diagnosis: &Diagnosis,
        plan: &Plan,
        shown: Leftovers,
    ) {
        let commands = self.session.commands(Source::Live(live));
        let why = Why { diagnosis, commands: &commands, wide: false };
        if !matches!(shown, Leftovers::None) {
            why.write_verdict(page);
        }
        why.write_in_brief(page);
        plan::write(page, plan, &commands, shown);
    }
}

impl Host for TerminalHost<'_> {
    async fn diagnose(
        &self,
        live: &Live,
        query: &Query,
        assumed_gone: BTreeSet<WorkloadName>,
    ) -> Result<Diagnosis> {
        let snapshot = self.session.snapshot(Source::Live(live));
        snapshot.assume_gone(assumed_gone);
        self.session.diagnose(&snapshot, query).await
    }

    fn show_plan(&self, live: &Live, diagnosis: &Diagnosis, plan: &Plan) -> Result<()> {
        let terminal = self.session.terminal;
        let mut page = terminal.page();
        self.write_plan(&mut page, live, diagnosis, plan, Leftovers::Some);
        if self.plans_to_stderr {
            terminal.print_to_stderr(&page.finish());
            return Ok(());
        }
        terminal.print(&page.finish())
    }

    async fn ask(&self, diagnosis: &Diagnosis, plan: &Plan) -> bool {
        prompt::ask(self.session.terminal, diagnosis, plan, self.targets, self.project).await
    }

    fn busy(&self, activity: Activity) -> impl Sized {
        let terminal = self.session.terminal;
        match activity {
            Activity::Writing(wave) => {
                terminal.spinner(&plan::in_brief(wave.iter().map(|it| &it.step)).join("; "))
            }
            Activity::Waiting(remaining) => terminal.countdown(remaining),
        }
    }

    fn waiting_on(&self, diagnosis: &Diagnosis, wait: Option<std::time::Duration>) {
        self.session.terminal.waiting_on(diagnosis, wait);
    }

    fn wrote(&self, wave: &[Planned], entries: &[Entry]) {
        let terminal = self.session.terminal;
        let done = wave.iter().zip(entries).filter(|(_, entry)| entry.took_effect());
        for line in plan::in_brief(done.map(|(planned, _)| &planned.step)) {
            terminal.progress(&format!("Done: {line}"));
        }
        for (planned, entry) in wave.iter().zip(entries) {
            if entry.reason == Some(Reason::Undone) && planned.has_fallback {
                terminal
                    .progress(&format!("No effect, so trying the next remedy: {}", entry.summary));
            }
        }
    }
}
