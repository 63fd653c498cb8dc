//! What `rescue` saved and protected, and what the user has left to do.

mod way_back;

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use super::page::{BAD, BOLD, DOUBT};
use super::{Commands, Page, gaps, losses, plan};
use crate::abandon::Protections;
use crate::diagnosis::Loss;
use crate::model::{Obj, kinds};
use crate::rescue::{Folder, Rescue};
use crate::text::{self, duration};

pub struct RescueReport<'a> {
    pub rescue: &'a Rescue,
    pub folder: &'a Folder,
    pub commands: &'a Commands<'a>,
    pub is_dry: bool,
    pub now: Timestamp,
}

impl RescueReport<'_> {
    /// All that comes before the question.
    pub fn opening(&self, page: &mut Page) {
        let Rescue { target, root, losses, .. } = self.rescue;
        let age =
            duration::brief(duration::between(root.deleting_since().unwrap_or(self.now), self.now));
        let state = match root.id == target.id {
            true => format!("{} has been deleting for {age}.", target.id),
            false => {
                format!("{} goes with {}, which has been deleting for {age}.", target.id, root.id)
            }
        };
        page.styled(BAD, &format!("{state} A deletion cannot be cancelled."));
        page.line("It will go, and can then be made again from its manifests.");
        if !target.is(&kinds::PVC) && !target.is(&kinds::PV) {
            page.line("Whatever the deletion has taken already cannot be saved, and must come from a backup or from where it is defined.");
        }
        self.saved(page);
        self.secrets(page);
        losses::write(page, "Unless it is protected, the deletion destroys:", losses, usize::MAX);
        let steps: Vec<_> = losses.iter().filter_map(|it| it.setting()?.step()).collect();
        if !steps.is_empty() {
            page.blank();
            page.styled(BOLD, "Plan:");
        }
        for (step, number) in steps.iter().zip(1..) {
            page.hanging(&format!("{number:3}. "), 5, super::page::PLAIN, &step.describe());
        }
        gaps::write(page, &self.rescue.gaps, usize::MAX);
    }

    fn saved(&self, page: &mut Page) {
        let files = &self.folder.files;
        let count = |pick: fn(&&crate::rescue::File) -> bool| files.iter().filter(pick).count();
        let verb = if self.is_dry { "Would save" } else { "Saved" };
        page.blank();
        page.unwrapped(&format!(
            "{verb} {} in {}",
            text::count(count(|it| it.is_applied), "manifest"),
            self.folder.path.display()
        ));
        if let others @ 1.. = count(|it| !it.is_applied) {
            page.unwrapped(&format!(
                "{verb} {others} more, which their controllers make again, in {}",
                self.folder.for_reference().display()
            ));
        }
        if let earlier @ 1.. = count(|it| it.is_earlier) {
            page.line(&format!(
                "An earlier run saved {earlier} of these, and those are left as they are."
            ));
        }
    }

    fn secrets(&self, page: &mut Page) {
        let mut by_namespace = BTreeMap::<_, Vec<&Obj>>::new();
        self.rescue
            .secrets
            .iter()
            .for_each(|it| by_namespace.entry(it.namespace()).or_default().push(it));
        if !by_namespace.is_empty() {
            let names: Vec<_> = self.rescue.secrets.iter().map(|it| it.id.to_string()).collect();
            page.blank();
            page.styled(
                DOUBT,
                &format!(
                    "A Secret is never saved. Save {} yourself, now:",
                    text::some_of(&names, 8)
                ),
            );
        }
        for (namespace, secrets) in by_namespace {
            let get = self
                .commands
                .for_each(
                    "get",
                    secrets.iter().map(|it| &it.id),
                    &["--ignore-not-found", "-o", "yaml"],
                )
                .concat();
            // With its old owner's UID, the garbage collector would delete the new one.
            let is_owned = secrets.iter().any(|it| !it.meta.owner_references.is_empty());
            let disown = if is_owned {
                r#" | kubectl patch --local -f - --type=merge -p '{"metadata":{"ownerReferences":null}}' -o yaml"#
            } else {
                ""
            };
            let path = self.folder.for_secrets(namespace).display().to_string();
            page.bare_command(&losses::into_new_file(&(get + disown), &path));
        }
    }

    pub fn closing(&self, page: &mut Page, protections: &Protections, receipt: Option<&Path>) {
        plan::in_brief(protections.done())
            .iter()
            .for_each(|line| page.line(&format!("Done: {line}")));
        protections
            .failures()
            .for_each(|(step, why)| page.styled(BAD, &format!("Failed: {step}: {why}")));
        receipt.iter().for_each(|path| page.unwrapped(&format!("Receipt: {}", path.display())));
        let exposed: Vec<_> =
            self.rescue.losses.iter().filter(|it| !protections.keeps(it)).collect();
        if self.is_dry {
            page.styled(BOLD, "Dry run: nothing was saved or changed.");
        } else if !exposed.is_empty() {
            page.styled(
                BAD,
                &format!("Not protected: {}.", super::counted(exposed.iter().map(|it| &it.object))),
            );
        } else if self.rescue.losses.is_empty() {
            page.line("Nothing in the cluster was changed: no switch is left to set.");
        }
        self.limits(page, protections);
        if !self.is_dry {
            way_back::write(page, self, &exposed);
        }
        self.who(page);
    }

    fn limits(&self, page: &mut Page, protections: &Protections) {
        let lacking: Vec<_> = self
            .rescue
            .losses
            .iter()
            .filter(|it| it.protection.is_none())
            .map(|it| it.object.to_string())
            .collect();
        if !lacking.is_empty() {
            page.styled(
                DOUBT,
                &format!(
                    "No switch is known that keeps the data of {}. Back that up by other means.",
                    text::some_of(&lacking, 8)
                ),
            );
        }
        let cleanups = Vec::from_iter(&self.rescue.cleanups);
        if !cleanups.is_empty() {
            page.styled(
                DOUBT,
                &format!(
                    "Whatever is behind {} is cleaned up as usual, unless a switch is set already.",
                    text::some_of(&cleanups, 6)
                ),
            );
        }
        let under_way: Vec<_> = self.rescue.under_way.iter().map(ToString::to_string).collect();
        if !under_way.is_empty() {
            let names = text::some_of(&under_way, 8);
            page.styled(
                DOUBT,
                &format!("It is not known whether a switch saves the data of {names}: the cleanup may have begun, and may not stop. Check what is left."),
            );
        }
        let has_lost_its_claim = |loss: &&Loss| {
            loss.object.kind == kinds::PV
                && self.rescue.claims_in_the_way.is_empty()
                && !self.rescue.under_way.contains(&loss.object)
        };
        let kept = self.rescue.losses.iter().filter(|loss| protections.keeps(loss));
        let released: Vec<_> =
            kept.filter(has_lost_its_claim).map(|loss| loss.object.to_string()).collect();
        if !released.is_empty() {
            page.styled(DOUBT, &format!("The cleanup of {} may have begun before the switch was set. Check what is left.", text::some_of(&released, 8)));
        }
    }

    fn who(&self, page: &mut Page) {
        let root = &self.rescue.root;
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
