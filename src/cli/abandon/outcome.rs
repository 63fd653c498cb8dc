//! Prints how a run has ended: the result first, and what to do next at the end.

use anyhow::Result;

use super::Abandon;
use super::closing::Closing;
use crate::cli::args::{DataFormat, Format};
use crate::diagnosis::{Diagnosis, Part, Project, Query};
use crate::report::why::Why;
use crate::report::{Commands, document, plan, project};
use crate::source::Source;

impl Abandon<'_> {
    /// Searches the cluster once more, where the run has dealt with an uninstall.
    async fn search_for_the_rest(&mut self) -> Option<Diagnosis> {
        let has_written = self.summary.steps.iter().any(|entry| entry.took_effect());
        let had_nothing_to_clear = self.project.is_some() && self.targets.deleting.is_empty();
        if !self.parts.iter().any(Part::is_absent) || !(has_written || had_nothing_to_clear) {
            return None;
        }
        // A deleted APIService must not be asked again. Where this fails, the known types still serve.
        let _ = self.live.discover().await;
        let snapshot = self.session.snapshot(Source::Live(&self.live));
        snapshot.assume_gone(self.consent.assumed_gone.clone());
        let mut found = self.session.diagnose(&snapshot, &Query::Objects(Vec::new())).await.ok()?;
        self.session.find_what_is_left(&snapshot, &mut found).await;
        Some(found)
    }

    /// Returns the arguments that choose what this project has left.
    fn left_by(&self) -> Vec<String> {
        match self.diagnosis.projects().first().filter(|_| self.project.is_none()) {
            Some(project) => vec!["--left-by".to_owned(), project.name.clone()],
            None => self.targets.arguments.clone(),
        }
    }

    pub(super) async fn report(mut self, closing: &Closing, has_disk_error: bool) -> Result<()> {
        let searched = self.search_for_the_rest().await;
        let also_left = searched.as_ref().map_or(Vec::new(), |it| it.projects_of(&self.parts));
        let (diagnosis, summary, terminal) =
            (&self.diagnosis, &self.summary, self.session.terminal);
        let commands = &Commands {
            left_by: self.left_by(),
            ..self.session.commands(Source::Live(&self.live))
        };
        let as_data = |format| {
            terminal.progress(&closing.sentence);
            let document = document::Abandonment::new(diagnosis, commands, summary, &also_left);
            terminal.print_data(format, &document)
        };
        let is_markdown = match self.flags.output {
            Some(Format::Json) => return as_data(DataFormat::Json),
            Some(Format::Yaml) => return as_data(DataFormat::Yaml),
            output => output.is_some(),
        };
        let (why, mut page) = (Why { diagnosis, commands, wide: false }, terminal.page());
        let follows_the_plan =
            !is_markdown && !summary.plan.is_empty() && self.plan_page.is_empty();
        plan::result(&mut page, &closing.sentence);
        page.append(std::mem::replace(&mut self.plan_page, terminal.page()));
        if has_disk_error {
            plan::done(&mut page, &summary.steps);
        }
        plan::outcome(&mut page, summary, follows_the_plan);
        if let Some(path) = &summary.receipt {
            page.unwrapped(&format!("Receipt: {}", path.display()));
        }
        self.backup.iter().for_each(|backup| plan::backup(&mut page, backup));
        if closing.explain {
            let mut explanation = terminal.page();
            why.write(&mut explanation);
            page.append(explanation);
        }
        closing.next.iter().for_each(|it| plan::next(&mut page, it.sentence, &it.command));
        if !closing.explain && summary.steps.is_empty() && !follows_the_plan {
            why.write_last_resorts(&mut page);
        }
        // While the run's own targets are held, the explanation above tells of what holds them.
        let is_explained = |project: &&Project| {
            let mut left = project.sightings.iter().flat_map(|it| it.objects.keys());
            closing.explain && left.any(|id| diagnosis.graph.index_of(id).is_some())
        };
        for rest in also_left.iter().filter(|project| !is_explained(project)) {
            project::write_the_rest(&mut page, rest, commands);
        }
        match is_markdown {
            true => terminal.print(&page.finish_as_markdown()),
            false => terminal.print(&format!(
                "{}{}",
                if follows_the_plan { "\n" } else { "" },
                page.finish()
            )),
        }
    }
}
