//! What `rescue` saved and protected, and what it could not.

use std::path::Path;

use jiff::Timestamp;

use super::page::{BAD, BOLD, DOUBT, GOOD};
use super::{Commands, Page, gaps, losses, plan};
use crate::abandon::index::FOR_REFERENCE;
use crate::messages;
use crate::model::{Obj, ObjectId, kinds};
use crate::rescue::{Rescue, Verdict};
use crate::text::{self, duration};

pub struct RescueReport<'a> {
    pub rescue: &'a Rescue,
    pub commands: &'a Commands<'a>,
    pub is_dry: bool,
    pub now: Timestamp,
}

/// Consent and losses are about these very objects, so none is left out.
pub(super) fn all_of<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    text::in_words(&Vec::from_iter(ids.into_iter().map(ToString::to_string)), "and")
}

impl RescueReport<'_> {
    /// Writes all that comes before the question.
    pub fn opening(&self, page: &mut Page) {
        let Rescue { target, root, gone_root, protections, .. } = self.rescue;
        let state = match (root.as_ref().map(|it| (&it.id, it.deleting_since())), gone_root) {
            (_, Some(gone)) if gone == target => format!("{target} has been deleted."),
            (_, Some(gone)) => format!("{target} goes with {gone}, which has gone."),
            (Some((root, Some(since))), _) => {
                let age = duration::brief(duration::between(since, self.now));
                let subject = if root == target {
                    target.to_string()
                } else {
                    format!("{target} goes with {root}, which")
                };
                format!("{subject} has been deleting for {age}.")
            }
            (Some(_), None) if target.kind == kinds::PV => format!("{target} has lost its claim."),
            (Some((root, _)), None) if root.kind == kinds::PV => {
                format!("{target} stays, but a claim of it has been deleted.")
            }
            (Some(_), None) => format!("{target} is about to be deleted."),
            (None, None) => format!("{target} is being scaled down, and that deletes claims."),
        };
        page.styled(BAD, &format!("{state} A deletion cannot be cancelled."));
        self.saved(page);
        losses::write(
            page,
            "Unless it is protected, the deletion destroys:",
            &protections.losses,
            usize::MAX,
        );
        if !protections.steps.is_empty() {
            page.blank();
            page.styled(BOLD, "Plan:");
        }
        for (judged, number) in protections.steps.iter().zip(1..) {
            let purpose = if judged.step.removes_finalizer() {
                ", so that what it deployed stays"
            } else {
                ""
            };
            plan::numbered(page, number, &format!("{}{purpose}", judged.step.describe()));
        }
    }

    fn saved(&self, page: &mut Page) {
        let Rescue { folder, secrets, private_folder, rebuilt, .. } = self.rescue;
        let verb = if self.is_dry { "Would save" } else { "Saved" };
        page.blank();
        page.unwrapped(&format!(
            "{verb} {} in {}",
            text::count(folder.applied.len(), "manifest"),
            folder.path.display()
        ));
        if let others @ 1.. = folder.for_reference.len() {
            page.line(&format!(
                "{verb} {others} more in its subfolder {FOR_REFERENCE}. Those have finished, or their controllers make them again."
            ));
        }
        if let earlier @ 1.. = folder.earlier.len() {
            page.line(&format!(
                "An earlier run saved {earlier} of these, and those are left as they are."
            ));
        }
        let left_over = Vec::from_iter(folder.left_over().iter().map(ToString::to_string));
        if !left_over.is_empty() {
            page.line(&format!(
                "The folder also has {} from an earlier deletion of that name, which `restore` brings back too. To leave that out, rescue into another folder.",
                text::some_of(&left_over, 4)
            ));
        }
        if let Some(private) = private_folder {
            page.unwrapped(&format!(
                "{verb} {} apart, for you alone, in {}",
                super::counted(secrets),
                private.display()
            ));
        }
        let absolute = std::path::absolute(&folder.path);
        if private_folder
            .iter()
            .any(|private| absolute.as_ref().is_ok_and(|it| private.starts_with(it)))
        {
            page.styled(DOUBT, "That lies inside the folder of manifests, so share only the files at the top of it.");
        }
        if !rebuilt.is_empty() {
            page.line(&format!(
                "Rebuilt {} from what the volumes record. The old labels and annotations cannot be had.",
                all_of(rebuilt)
            ));
        }
    }

    pub fn closing(&self, page: &mut Page, receipt: Option<&Path>) {
        let Rescue { protections, folder, .. } = self.rescue;
        for line in plan::in_brief(protections.done().filter(|_| !self.is_dry)) {
            page.line(&format!("Done: {line}"));
        }
        for (step, why) in protections.failures() {
            page.styled(BAD, &format!("Failed: {step}: {why}"));
        }
        receipt.iter().for_each(|path| page.unwrapped(&format!("Receipt: {}", path.display())));
        page.blank();
        let are = if self.is_dry { "would be" } else { "is" };
        match self.rescue.verdict() {
            Verdict::Whole => page
                .styled(GOOD, &format!("All that the deletion takes {are} saved and protected.")),
            Verdict::InDoubt => page.styled(
                DOUBT,
                &format!("It is not known whether everything {are} saved and protected."),
            ),
            Verdict::Incomplete => {
                page.styled(BAD, &format!("Not everything {are} saved and protected."))
            }
        }
        self.the_rest(page);
        gaps::write(page, &self.rescue.gaps, usize::MAX);
        if self.is_dry {
            return plan::result(page, "Dry run: nothing was saved or changed.");
        }
        let keep = losses::keep(protections.exposed(), self.commands);
        if !keep.is_empty() {
            page.blank();
            let mut failures = protections.failures();
            page.line(match failures.any(|(_, why)| messages::is_webhook_down(why)) {
                true => losses::PAST_A_WEBHOOK,
                false => {
                    "To protect the rest, run this, or have it run by someone who has the right:"
                }
            });
        }
        keep.iter().for_each(|command| page.bare_command(command));
        plan::next(
            page,
            "To bring back what was saved:",
            &self.commands.restore(&folder.path, &[]),
        );
        self.rescue
            .root
            .iter()
            .filter(|root| root.is_deleting())
            .for_each(|root| self.who(page, root));
    }

    fn the_rest(&self, page: &mut Page) {
        let Rescue { protections, unsaved, lacking, unknown_cleanups, .. } = self.rescue;
        let (switchable, others): (Vec<_>, Vec<_>) =
            protections.exposed().partition(|it| it.protection.is_some());
        if !switchable.is_empty() {
            page.item(&format!(
                "Not protected: {}.",
                all_of(switchable.iter().map(|it| &it.object))
            ));
        }
        for loss in others {
            page.item(&format!("No switch is known for {}, so the deletion destroys {}. Back that up by other means.", loss.object, loss.what));
        }
        for (why, ids) in unsaved {
            page.item(&format!("Not saved, because {why}: {}.", all_of(ids)));
        }
        lacking.iter().for_each(|sentence| page.item(sentence));
        if !lacking.is_empty() {
            page.item(
                "What has gone must come from an earlier rescue, a backup, or where it is defined.",
            );
        }
        protections.warning().iter().for_each(|sentence| page.item(sentence));
        for id in &self.rescue.neighbours {
            page.item(&format!("The data of {id} is being deleted too, and is not covered. If that is part of the same mistake:"));
            page.bare_command(&self.commands.plugin("rescue", id, &[]));
        }
        for (name, ids) in unknown_cleanups {
            page.item(&format!(
                "It is not known what the cleanup behind finalizer {name} destroys, and nothing stops it. It is on {}.",
                text::some_of(&Vec::from_iter(ids.iter().map(ToString::to_string)), 4)
            ));
        }
    }

    fn who(&self, page: &mut Page, root: &Obj) {
        let resource = self.commands.types.get(&root.id.kind).map_or("", |it| &it.plural);
        let time = root.deleting_since().unwrap_or(self.now).strftime("%FT%TZ");
        page.blank();
        page.styled(BOLD, "Who deleted it:");
        page.item(&format!(
            "Only the API server's audit log records that. Look near {time} for the verb delete or deletecollection on {resource} {}, and read user.username.",
            root.id.short()
        ));
        for owner in &root.meta.owner_references {
            page.item(&format!(
                "It belongs to {} {}, whose deletion or controller may have taken it.",
                owner.kind, owner.name
            ));
        }
        let keys = || root.meta.labels.keys().chain(root.meta.annotations.keys());
        for (prefix, tool) in [
            ("argocd.argoproj.io/", "Argo CD"),
            ("kustomize.toolkit.fluxcd.io/", "Flux"),
            ("meta.helm.sh/", "Helm"),
        ] {
            if keys().any(|it| it.starts_with(prefix)) {
                page.item(&format!("{tool} manages it, and may have pruned it. Correct its source, or it will be deleted again."));
            }
        }
    }
}
