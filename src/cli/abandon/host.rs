//! The executor's way to the terminal and to the rules.

use anyhow::Result;

use super::prompt;
use crate::abandon::{Activity, Entry, Host, Plan, Planned, Reason};
use crate::cli::session::Session;
use crate::diagnosis::{Diagnosis, Query};
use crate::model::ObjectId;
use crate::report::plan;
use crate::report::why::Why;
use crate::source::{Live, Source};

pub struct TerminalHost<'a> {
    pub session: &'a Session<'a>,
    pub target: &'a ObjectId,
    /// The plan belongs with the prompt, and never among data.
    pub plans_to_stderr: bool,
}

impl TerminalHost<'_> {
    pub fn show_plan(&self, live: &Live, diagnosis: &Diagnosis, plan: &Plan) -> Result<()> {
        let terminal = self.session.terminal;
        let mut page = terminal.page();
        let commands = self.session.commands(Source::Live(live));
        Why { diagnosis, commands: &commands, wide: false }.write_in_brief(&mut page);
        plan::write(&mut page, plan);
        if self.plans_to_stderr {
            terminal.print_to_stderr(&page.finish());
            return Ok(());
        }
        terminal.print(&page.finish())
    }
}

impl Host for TerminalHost<'_> {
    async fn diagnose(&self, live: &Live, query: &Query) -> Result<Diagnosis> {
        self.session.diagnose(&self.session.snapshot(Source::Live(live)), query).await
    }

    async fn confirm(
        &self,
        live: &Live,
        diagnosis: &Diagnosis,
        plan: &Plan,
        is_new: bool,
    ) -> Result<bool> {
        if is_new {
            self.show_plan(live, diagnosis, plan)?;
        }
        Ok(prompt::confirms(self.session.terminal, plan, self.target, &diagnosis.place).await)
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
