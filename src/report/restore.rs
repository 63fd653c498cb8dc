//! What `restore` is going to do, and what came of it.

use std::collections::BTreeSet;
use std::path::Path;

use super::page::{BAD, BOLD, DIM, DOUBT, GOOD};
use super::rescue::all_of;
use super::{Commands, Page, counted, gaps, plan};
use crate::abandon::{Judged, manifest};
use crate::diagnosis::{Action, Step};
use crate::files;
use crate::model::{Obj, ObjectId, kinds};
use crate::rescue::needs;
use crate::restore::{Ending, Plan, Restore, Stage};
use crate::text;

pub struct RestoreReport<'a> {
    pub restore: &'a Restore<'a>,
    pub commands: &'a Commands<'a>,
}

/// Says what a run that has no step to take is waiting for.
pub fn status(plan: &Plan) -> Option<String> {
    let going = (!plan.awaited.is_empty())
        .then(|| format!("Waiting for {} to go.", counted(&plan.awaited)));
    going.or_else(|| Some(format!("Waiting: {}", plan.pending.first()?)))
}

impl RestoreReport<'_> {
    pub fn plan(&self, page: &mut Page, is_the_same_cluster: bool) {
        let Restore { plan, folder, .. } = self.restore;
        let of = |pick: &dyn Fn(Stage) -> bool| {
            Vec::from_iter(
                plan.steps.iter().filter(|(stage, _)| pick(*stage)).map(|(_, it)| &it.step),
            )
        };
        let (mut lines, stops) = (Vec::new(), of(&|stage| stage == Stage::Stop));
        lines.extend(
            of(&|stage| stage == Stage::Keep).iter().map(|step| (step.describe(), String::new())),
        );
        for step in &stops {
            let held =
                if step.object.is(&kinds::PVC) { "its deleted volume" } else { "the old claim" };
            lines.push((format!("{}, so that {held} can go", step.describe()), String::new()));
        }
        lines.extend(
            (!plan.awaited.is_empty())
                .then(|| (format!("Wait for {} to go", all_of(&plan.awaited)), String::new())),
        );
        for alike in plan::alike(of(&|stage| stage > Stage::Stop).into_iter()) {
            let names = Vec::from_iter(alike.iter().map(|step| step.object.id.short()));
            let names = if alike.len() > 1 { names.join(", ") } else { String::new() };
            lines.push((plan::in_brief(alike.into_iter()).concat(), names));
        }
        lines.extend(
            plan.callers
                .iter()
                .map(|id| (format!("Create {id}, once its server runs"), String::new())),
        );
        if stops.iter().any(|step| matches!(step.action, Action::Change { .. })) {
            lines.push(("Set the replicas back".to_owned(), String::new()));
        }
        if !lines.is_empty() {
            page.styled(BOLD, "Plan:");
        }
        for ((line, names), number) in lines.iter().zip(1..) {
            plan::numbered(page, number, line);
            if !names.is_empty() {
                page.hanging("", 7, DIM, names);
            }
        }
        let is_hindered = !plan.blocked.is_empty() || !plan.irreplaceable.is_empty();
        if !lines.is_empty() && is_hindered {
            self.obstacles(page, "The plan does not bring this back:");
        }
        if !is_the_same_cluster && !lines.is_empty() {
            page.blank();
            page.styled(
                DOUBT,
                &format!(
                    "Nothing shows which cluster {} was saved from, so check the context.",
                    folder.path.display()
                ),
            );
        }
    }

    fn obstacles(&self, page: &mut Page, title: &str) {
        let Restore { plan, differing, .. } = self.restore;
        let failures =
            self.restore.failures().into_iter().map(|(step, why)| format!("{step} failed: {why}"));
        let users = plan.irreplaceable.iter().map(|pod| {
            format!("{pod} keeps an old claim, and its work would be lost if it were stopped. Let it finish, or delete it yourself.")
        });
        let sentences = Vec::from_iter(
            plan.blocked.values().chain(differing.values()).cloned().chain(users).chain(failures),
        );
        if !sentences.is_empty() {
            page.blank();
            page.styled(DOUBT, title);
        }
        sentences.iter().for_each(|sentence| page.item(sentence));
    }

    /// This is for a run that writes nothing.
    pub fn forecast(&self, page: &mut Page, result: &str) {
        let Restore { plan, differing, .. } = self.restore;
        let is_told = !plan.steps.is_empty() || !plan.awaited.is_empty();
        if !is_told || !differing.is_empty() || !self.restore.failures().is_empty() {
            self.obstacles(page, "This would not come back:");
        }
        self.notes(page);
        plan::result(page, result);
    }

    pub fn outcome(
        &self,
        page: &mut Page,
        ending: Ending,
        removed_secrets: usize,
        receipt: Option<&Path>,
    ) {
        let Restore { plan, folder, done, checked, .. } = self.restore;
        let (style, result) = match ending {
            _ if self.restore.is_whole() && plan.left_out.is_empty() => {
                (GOOD, "All that was saved is back.")
            }
            _ if self.restore.is_whole() => {
                (GOOD, "All that was saved is back, apart from what is left out on purpose.")
            }
            Ending::Finished => (BAD, "Not everything is back."),
            Ending::TimedOut => (BAD, "The time ran out, and not everything is back."),
            Ending::Interrupted => (BAD, "The run was interrupted, and not everything is back."),
            Ending::NeedsConsent => (
                BAD,
                "The run stopped, because it would now have to stop something that the plan did not show.",
            ),
        };
        page.styled(style, result);
        plan::in_brief(done.iter()).iter().for_each(|line| page.line(&format!("Done: {line}")));
        let verb = |number, one, many| if number == 1 { one } else { many };
        if let number @ 1.. = plan.bound.len() {
            page.line(&format!(
                "Checked: {} {}.",
                counted(&plan.bound),
                verb(number, "is Bound to its old volume", "are Bound to their old volumes")
            ));
        }
        for kind in [&kinds::SECRET, &kinds::CONFIG_MAP] {
            let ids = Vec::from_iter(checked.iter().filter(|id| id.kind == *kind));
            if let number @ 1.. = ids.len() {
                page.line(&format!(
                    "Checked: {} {} old content.",
                    counted(ids),
                    verb(number, "has its", "have their")
                ));
            }
        }
        if removed_secrets > 0 {
            page.line(&format!(
                "Removed your private {} of {}.",
                verb(removed_secrets, "copy", "copies"),
                text::count(removed_secrets, "Secret")
            ));
        }
        for private in BTreeSet::from_iter(folder.private.iter().map(|path| files::folder_of(path)))
        {
            page.unwrapped(&format!("The saved Secrets stay in {}", private.display()));
        }
        receipt.iter().for_each(|path| page.unwrapped(&format!("Receipt: {}", path.display())));
        self.obstacles(page, "This is not back:");
        self.unfinished(page);
        self.notes(page);
        self.left_to_the_user(page);
        if let Some(stuck) = plan.awaited.first().filter(|_| ending == Ending::TimedOut) {
            plan::next(page, "To see what holds the old object:", &self.commands.why(stuck));
        }
        if !self.restore.is_whole() {
            plan::next(
                page,
                "Once that has been dealt with, run it again:",
                &self.commands.restore(&folder.path, &[]),
            );
        }
    }

    fn unfinished(&self, page: &mut Page) {
        let plan = &self.restore.plan;
        let failed = self.restore.failures();
        let open = plan
            .steps
            .iter()
            .map(|(_, it)| &it.step)
            .filter(|step| !failed.contains_key(&step.describe()));
        let mut lines = Vec::from_iter(
            (!plan.awaited.is_empty()).then(|| format!("Wait for {} to go", all_of(&plan.awaited))),
        );
        lines.extend(plan::in_brief(open));
        lines.extend(plan.pending.iter().filter(|_| plan.steps.is_empty()).cloned());
        if !lines.is_empty() {
            page.blank();
            page.styled(DOUBT, "This has yet to happen:");
        }
        lines.iter().for_each(|line| page.item(line));
    }

    fn notes(&self, page: &mut Page) {
        let Restore { plan, folder, .. } = self.restore;
        gaps::write(page, &plan.gaps, usize::MAX);
        if !folder.lacking.is_empty() {
            page.blank();
            page.styled(DOUBT, "The rescue may have come too late for this:");
        }
        folder.lacking.iter().for_each(|sentence| page.item(sentence));
        let mut notes = Vec::new();
        for (id, (why, path)) in &plan.left_out {
            notes.push(format!(
                "{id} is left out, because {why}. Its manifest is {}.",
                path.display()
            ));
        }
        for id in &self.restore.new_tokens {
            notes.push(format!("{id} has a new token, since the old one named an account that has gone. Give it to whatever used the old one."));
        }
        let is_made = |id: &ObjectId| self.restore.done.iter().any(|step| step.object.id == *id);
        let saved = |live: &Obj| &folder.items[&live.id];
        let replaced = plan.there.iter().filter(|live| {
            let has_the_old_spec = || {
                manifest::clean(live, None, &[]).get("spec") == saved(live).manifest.0.get("spec")
            };
            needs::Stage::of(live) == needs::Stage::Workload
                && !(saved(live).was_made_from(live) || is_made(&live.id) || has_the_old_spec())
        });
        for live in replaced {
            let (id, path) = (&live.id, saved(live).path.display());
            notes.push(format!("{id} exists again with another spec, and is left as it is. The old one is in {path}."));
        }
        let has_an_address =
            |it: &Obj| it.is(&kinds::SERVICE) && it.peek("/spec/clusterIP").is_none();
        if self.restore.done.iter().any(|step| has_an_address(&step.object)) {
            notes.push("The old cluster IPs of Services are not put back.".to_owned());
        }
        for id in &plan.spare {
            notes.push(format!("{id} was protected on the way, and now has no claim. Delete it if its data is not needed."));
        }
        if !folder.finalizers.is_empty() {
            let names = text::in_words(&Vec::from_iter(&folder.finalizers), "and");
            notes.push(format!("These finalizers are not put back: {names}. A controller that runs adds its own, but one that you chose is yours to add."));
        }
        if !folder.foreign.is_empty() {
            notes.push(format!(
                "The plugin did not write {}, so that is passed over.",
                text::some_of(&folder.foreign, 4)
            ));
        }
        if !notes.is_empty() {
            page.blank();
        }
        notes.iter().for_each(|note| page.line(note));
    }

    fn left_to_the_user(&self, page: &mut Page) {
        let plan = &self.restore.plan;
        let is_suspended =
            |step: &&Step| step.object.is(&kinds::JOB) && matches!(step.action, Action::Create(_));
        let jobs = self.restore.done.iter().filter(is_suspended).map(|step| &step.object.id);
        for command in self.commands.for_each(
            "patch",
            jobs,
            &["--type=merge", "-p", r#"{"spec":{"suspend":false}}"#],
        ) {
            plan::next(
                page,
                "A Job that had not finished is back, and suspended. To run it from the start:",
                &command,
            );
        }
        for (set, replicas) in plan.too_small.iter().filter(|_| self.restore.is_whole()) {
            let command = self
                .commands
                .for_each("scale", [set], &[&format!("--replicas={replicas}")])
                .concat();
            plan::next(
                page,
                &format!("{set} has too few replicas to use its claims. To start them:"),
                &command,
            );
        }
    }

    /// Lists the steps that would undo the rescue's switches, for the user to agree to.
    pub fn offer(&self, page: &mut Page) {
        page.styled(BOLD, "The rescue changed these settings. With the old ones, a later deletion destroys the data again:");
        for (Judged { step, .. }, number) in self.restore.plan.put_back.iter().zip(1..) {
            plan::numbered(page, number, &step.describe());
        }
    }

    /// Gives the same as commands, where nobody has agreed.
    pub fn offer_as_commands(&self, page: &mut Page) {
        page.line("The settings of the rescue are still in place, so a later deletion would leave the data behind. To put the old ones back:");
        let edits =
            self.restore.plan.put_back.iter().flat_map(|Judged { step, .. }| match &step.action {
                Action::Change { edits, .. } => Vec::from_iter(
                    edits.iter().map(|edit| (edit.merge_patch().to_string(), &step.object.id)),
                ),
                _ => Vec::new(),
            });
        for alike in plan::in_groups(edits, |(patch, _)| patch.clone()) {
            let commands = self.commands.for_each(
                "patch",
                alike.iter().map(|(_, id)| *id),
                &["--type=merge", "-p", &alike[0].0],
            );
            commands.iter().for_each(|command| page.bare_command(command));
        }
    }
}
