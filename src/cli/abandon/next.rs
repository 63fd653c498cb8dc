//! The command to run after one that did not finish.

use std::path::PathBuf;

use super::terms;
use crate::abandon::Plan;
use crate::cli::args::{AbandonFlags, DryRun};
use crate::diagnosis::{Cost, Readiness};
use crate::report::Commands;

pub struct Suggestion {
    pub sentence: &'static str,
    pub command: String,
}

pub struct Next<'a> {
    pub flags: &'a AbandonFlags,
    pub commands: &'a Commands<'a>,
    /// Those that chose the targets.
    pub arguments: &'a [String],
}

fn path_flag(name: &str, path: &Option<PathBuf>) -> Option<String> {
    path.as_ref().map(|path| format!("--{name}={}", path.display()))
}

impl Next<'_> {
    /// The command with the consent that this one lacked, if it lacked any.
    pub fn with_more_consent(&self, plan: &Plan, add_yes: bool) -> Option<Suggestion> {
        let flags = self.flags;
        let (given, mut grant) = (terms::grant(flags), terms::grant(flags));
        let withheld = plan
            .steps
            .iter()
            .filter(|it| it.readiness == Readiness::NotAllowed && it.excluded.is_none());
        grant.costs.extend(
            withheld.flat_map(|planned| planned.costs()).filter(|cost| *cost != Cost::None),
        );
        let is_too_young = !plan.can_start() && plan.shortest_wait().is_some();
        let more: &[_] = match flags.dry_run {
            _ if add_yes => &["--yes"],
            DryRun::None if grant != given => &[],
            DryRun::Client if grant != given => &["--dry-run=client"],
            DryRun::Server if grant != given => &["--dry-run=server"],
            DryRun::None if is_too_young && flags.save_plan.is_none() && flags.yes => {
                &["--when-stuck", "--yes"]
            }
            DryRun::None if is_too_young && flags.save_plan.is_none() => &["--when-stuck"],
            _ => return None,
        };
        let words = (grant.flags().into_iter())
            .chain(path_flag("plan", &flags.plan))
            .chain(path_flag("save-plan", &flags.save_plan))
            .chain(self.guards())
            .chain(more.iter().map(|word| (*word).to_owned()));
        let sentence = match more {
            _ if grant != given => "To allow the steps that were withheld:",
            ["--when-stuck", ..] => "To wait until a step may run:",
            _ => "To run the plan:",
        };
        Some(Suggestion {
            sentence,
            command: self.commands.abandon(self.arguments, &Vec::from_iter(words)),
        })
    }

    pub fn to_run_saved_plan(&self) -> Suggestion {
        let words = path_flag("plan", &self.flags.save_plan).into_iter().chain(self.guards());
        let command = self.commands.abandon(&[], &Vec::from_iter(words));
        Suggestion { sentence: "Once it is reviewed, run it:", command }
    }

    fn guards(&self) -> impl Iterator<Item = String> {
        let limit = self.flags.max_objects.map(|it| format!("--max-objects={it}"));
        [limit, path_flag("backup", &self.flags.backup), path_flag("receipt", &self.flags.receipt)]
            .into_iter()
            .flatten()
    }
}
