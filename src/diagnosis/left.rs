//! Searches a whole cluster for what uninstalls have left, whether or not it holds anything yet.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use super::{Cause, Diagnosis, Fate, Part, RuleSet, Sighting, Thing, walk};
use crate::model::{Filter, Gap, GapReason, Obj, ObjectId, kinds};
use crate::read::{Reader, Snapshot, Unread};

/// Where the controller of a finalizer is there in this many namespaces, it is taken to serve the rest too.
const FIRST_NAMESPACES: usize = 8;

#[derive(Default)]
pub struct Left {
    /// Each cause has a part whose program is absent, and the objects that have that part.
    pub(super) found: Vec<(Cause, Vec<Obj>)>,
    /// These are kept from the diagnosis's own gaps, because the search changes no verdict.
    pub gaps: BTreeSet<Gap>,
    pub(super) sampled: Vec<ObjectId>,
}

impl Diagnosis {
    pub fn has_found_leftovers(&self) -> bool {
        self.left.as_ref().is_some_and(|left| !left.found.is_empty())
    }

    pub async fn find_what_is_left(&mut self, snapshot: &Snapshot<'_>, rules: &dyn RuleSet) {
        self.left = Some(snapshot.run_to_fixpoint(|| search(snapshot, rules)).await);
        // A finalizer whose controller is merely not seen is too weak a sign by itself.
        let mut weak = BTreeSet::new();
        for project in self.projects() {
            let is_weak = |it: &Sighting| !it.is_in_the_way && is_a_guess(it.part);
            if project.sightings.iter().all(is_weak) {
                weak.extend(project.parts().cloned());
            }
        }
        if let Some(left) = &mut self.left {
            left.found.retain(|(cause, _)| !cause.parts.iter().all(|part| weak.contains(part)));
        }
    }
}

/// Half the cluster may update a built-in kind, so the absence of a role shows nothing about its controller.
fn is_a_guess(part: &Part) -> bool {
    match (&part.thing, &part.fate) {
        (Thing::Finalizer(..), Fate::Doubted) => true,
        (Thing::Finalizer(_, kind), Fate::ProbablyGone) => {
            kind.is_built_in() && !part.signs.is_known && part.signs.home.is_none()
        }
        _ => false,
    }
}

fn search(snapshot: &Snapshot, rules: &dyn RuleSet) -> Left {
    let (read, mut left) = (snapshot.reader(), Left::default());
    // An older recording has not saved this search, and must not be asked for its fields.
    let first =
        read.list(&kinds::NAMESPACE.everywhere().metadata().filtered(Filter::Held), |_| true);
    if !matches!(first, Err(Unread::NotSaved | Unread::Pending)) {
        let callers = rules.dead_callers(&read, None).into_iter();
        left.found.extend(callers.map(|(object, cause)| (cause, vec![object])));
        if read.has_server() {
            finalizers(snapshot, &read, rules, &mut left);
        }
    }
    left.gaps.extend(read.finish().gaps);
    // Nobody is meant to list credentials, and a dump is not meant to have everything.
    left.gaps.retain(|gap| gap.reason != GapReason::NotInDump && !gap.is_about_credentials());
    left
}

fn finalizers(snapshot: &Snapshot, read: &Reader, rules: &dyn RuleSet, left: &mut Left) {
    let held = super::stranded::all_held(read);
    let mut alike = IndexMap::<_, IndexMap<&str, Vec<Obj>>>::new();
    for object in held.iter().filter(|_| read.settled().is_ok()) {
        for name in object.operators_finalizers() {
            let by_namespace = alike.entry((&object.id.kind, name)).or_default();
            by_namespace.entry(object.namespace()).or_default().push(object.clone());
        }
    }
    for ((_, name), by_namespace) in alike {
        // This costs far fewer reads than the rules, which have the last word.
        let may_be_absent =
            |objects: &&Vec<Obj>| rules.may_lack_controller(read, &objects[0], name);
        // Each is asked about before any decides, so that they are read together.
        if by_namespace.values().take(FIRST_NAMESPACES).filter(may_be_absent).count() == 0 {
            continue;
        }
        for (objects, place) in by_namespace.into_values().zip(1..) {
            let visit = walk::visit(snapshot, &objects[0], &HashSet::new(), rules);
            left.sampled.push(objects[0].id.clone());
            let is_its = |cause: &Cause| {
                cause.hold.as_ref().is_some_and(|hold| hold.key() == name)
                    && cause.parts.iter().any(Part::is_absent)
            };
            // A rule that knows the finalizer may say at once that nothing is wrong.
            let is_claimed = visit.controllers().iter().all(|(hold, _)| hold.key() != name);
            left.gaps.extend(
                visit
                    .log
                    .gaps
                    .iter()
                    .filter(|gap| gap.permission.as_ref().is_none_or(|it| it.verb != "patch"))
                    .cloned(),
            );
            match visit.finding.causes.into_iter().find(is_its) {
                Some(cause) => left.found.push((cause, objects)),
                None if is_claimed && place >= FIRST_NAMESPACES => break,
                None => {}
            }
        }
    }
}
