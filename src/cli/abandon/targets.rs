//! Which objects a run is for.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::cli::Exit;
use crate::diagnosis::{Diagnosis, Presence, Query, Target};
use crate::model::{Gap, Obj};
use crate::report::Commands;

pub struct Targets {
    /// Each is deleting, or is a webhook configuration or an APIService that an uninstall has left.
    pub deleting: Vec<Obj>,
    /// The arguments that choose the same again.
    pub arguments: Vec<String>,
    /// They were chosen by more than one name.
    pub are_several: bool,
    /// Each named object that is left alone, and why.
    pub passed_over: Vec<String>,
    /// The exit code even if all of `deleting` go.
    pub at_best: Exit,
}

impl Targets {
    /// Records that this gap may hide more targets.
    pub fn may_be_more(&mut self, gap: &Gap) {
        let Gap { what, message, .. } = gap;
        self.passed_over.push(format!("There may be more, since {what} cannot be read: {message}"));
        self.at_best = self.at_best.or(Exit::Unknown);
    }
}

/// A mistyped selector must not pass for a finished job.
pub fn refuse_an_empty_selection(query: &Query, diagnosis: &Diagnosis) -> Result<()> {
    if let (Query::Scan(scan), Some(coverage)) = (query, &diagnosis.coverage)
        && let Some(selector) = &scan.selector
        && coverage.gaps.is_empty()
        && diagnosis.targets.is_empty()
    {
        bail!(
            "nothing that is deleting {} has the labels {}; check -l, and -n or -A",
            coverage.place,
            selector.as_str()
        );
    }
    Ok(())
}

pub fn choose(
    diagnosis: &Diagnosis,
    rules: &BTreeSet<String>,
    commands: &Commands,
) -> Result<Targets> {
    let ids = diagnosis.targets.iter().map(|target| &target.id);
    let mut targets = Targets {
        deleting: Vec::new(),
        arguments: commands.arguments(ids).concat(),
        are_several: diagnosis.is_an_overview() || diagnosis.targets.len() > 1,
        passed_over: Vec::new(),
        at_best: Exit::Fine,
    };
    if let Some(coverage) = &diagnosis.coverage {
        coverage.gaps.iter().take(1).for_each(|gap| targets.may_be_more(gap));
        let chosen = diagnosis
            .targets
            .iter()
            .filter(|it| rules.is_empty() || is_held_under(rules, diagnosis, it));
        targets.deleting = chosen.filter_map(Target::object).cloned().collect();
        targets.arguments = coverage.arguments.clone();
        return Ok(targets);
    }
    for target in &diagnosis.targets {
        let (why, exit) = match &target.presence {
            Presence::Present { .. } if target.may_be_ambiguous => bail!(
                "another API group that could not be read may hold this name too; to mean this one, run: {}",
                commands.plugin("abandon", &target.id, &[])
            ),
            Presence::Present { object, .. }
                if object.is_deleting() || diagnosis.is_of_one_project =>
            {
                if targets.deleting.iter().all(|it| it.id != object.id) {
                    targets.deleting.push(object.clone());
                }
                continue;
            }
            Presence::Present { .. } if !targets.are_several => {
                bail!(not_deleting(target, commands))
            }
            Presence::Present { .. } => (not_deleting(target, commands), Exit::StillThere),
            Presence::Absent(_) if diagnosis.is_of_one_project => continue,
            Presence::Absent(_) => (format!("{} does not exist", target.id), Exit::Fine),
            Presence::Unreadable => (format!("{} cannot be read", target.id), Exit::Unknown),
        };
        targets.passed_over.extend(targets.are_several.then_some(why));
        targets.at_best = targets.at_best.or(exit);
    }
    Ok(targets)
}

fn is_held_under(rules: &BTreeSet<String>, diagnosis: &Diagnosis, target: &Target) -> bool {
    diagnosis
        .chain_of(target)
        .iter()
        .flat_map(|node| node.current_causes())
        .any(|it| it.is_chosen_by(rules))
}

fn not_deleting(target: &Target, commands: &Commands) -> String {
    let id = &target.id;
    match target.root() {
        Some(root) => format!(
            "{id} is not deleting yet, and abandon never starts a deletion; it is queued behind {}, so run: {}",
            root.id,
            commands.plugin("why", &root.id, &[])
        ),
        None => format!(
            "{id} is not deleting, and abandon never starts a deletion; delete it with kubectl first"
        ),
    }
}
