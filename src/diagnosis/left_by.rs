//! Chooses the targets of `--left-by`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::{Diagnosis, Project, Target, Thing};
use crate::model::{Gap, Obj};
use crate::text;

pub struct LeftBy {
    pub name: String,
    pub things: BTreeSet<Thing>,
    /// These are its webhook configurations and APIServices, and the deleting objects that it holds.
    pub objects: Vec<Obj>,
    /// This read has failed, so the project may have left more.
    pub gap: Option<Gap>,
}

impl LeftBy {
    /// `scan` has found what is deleting, and has searched the cluster for leftovers.
    pub fn find(typed: &str, scan: &Diagnosis) -> Result<Self> {
        let mut projects = scan.projects();
        projects.retain(Project::is_uninstalled);
        let of_scan = scan.coverage.iter().flat_map(|coverage| &coverage.gaps);
        let mut gaps = of_scan.chain(scan.left.iter().flat_map(|left| &left.gaps));
        let gap = gaps.find(|gap| !projects.iter().any(|it| it.explains(gap))).cloned();
        let exact = projects.iter().find(|project| project.name == typed);
        let called = Vec::from_iter(projects.iter().filter(|project| project.is_called(typed)));
        let names = |all: &[&Project]| {
            text::some_of(&Vec::from_iter(all.iter().map(|it| &it.name)), usize::MAX)
        };
        let project = match (exact, called.as_slice(), &gap) {
            (Some(project), ..) | (None, &[project], _) => project,
            (None, [], Some(gap)) => bail!(
                "nothing is seen that {typed} left, but {} cannot be read: {}",
                gap.what,
                gap.message
            ),
            (None, [], None) if projects.is_empty() => bail!(
                "no uninstall has left anything on {}; if {typed} is installed but down, run why on what it holds",
                scan.place
            ),
            (None, [], None) => bail!(
                "nothing is seen that {typed} left; the uninstalled projects are {}",
                names(&Vec::from_iter(&projects))
            ),
            (None, several, _) => bail!("{typed} could mean {}; name one of them", names(several)),
        };
        let things = BTreeSet::from_iter(project.things().into_iter().cloned());
        let is_held = |target: &&Target| {
            let mut causes = scan.chain_of(target).into_iter().flat_map(|node| &node.causes);
            causes.any(|cause| cause.is_among(&things))
        };
        let held = scan.targets.iter().filter(is_held).filter_map(|target| target.object());
        let objects =
            BTreeMap::from_iter(held.chain(project.callers()).map(|it| (&it.id, it.clone())));
        Ok(Self {
            name: project.name.clone(),
            objects: objects.into_values().collect(),
            things,
            gap,
        })
    }
}
