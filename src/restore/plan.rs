//! What is left to do, from the folder and from the cluster as it is now.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::callers::{self, Servers};
use super::claims::{self, Binding};
use super::folder::{Folder, Item};
use super::{settings, users};
use crate::abandon::Judged;
use crate::abandon::manifest::runs_once;
use crate::diagnosis::safety::Basis;
use crate::diagnosis::taken::{self, Search, Taken, owners};
use crate::diagnosis::{Loss, Step};
use crate::model::{Gap, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rescue::needs;
use crate::rules::{self, Registry};

/// The steps run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// These steps protect what the rescue did not.
    Keep,
    Stop,
    /// From here on, every old object has gone.
    Free,
    /// Among workloads, those that lay deepest come first.
    Create(needs::Stage, Reverse<usize>),
    Start,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<(Stage, Judged)>,
    /// These old objects are deleting, or are about to be.
    pub awaited: Vec<ObjectId>,
    /// These Pods keep an old claim, and would not come back as they were if they were deleted.
    pub irreplaceable: Vec<ObjectId>,
    /// Each of these sentences tells of something that should come about by itself.
    pub pending: BTreeSet<String>,
    /// These webhook configurations and APIServices are made once their restored servers run.
    pub callers: Vec<ObjectId>,
    /// The volumes with these UIDs are seen to keep their data, even if their objects go.
    pub(super) retained: Vec<String>,
    /// These volumes have lost their claims, and are not protected yet.
    pub(super) late: Vec<ObjectId>,
    /// These objects cannot come back as things stand. Each has a sentence that says why.
    pub blocked: BTreeMap<ObjectId, String>,
    /// These objects are left out on purpose, each with the reason and its file.
    pub left_out: BTreeMap<ObjectId, (&'static str, std::path::PathBuf)>,
    /// These objects exist, and are left as they are.
    pub there: Vec<Obj>,
    /// These claims are Bound to their old volumes.
    pub bound: Vec<ObjectId>,
    /// These StatefulSets have fewer replicas than it takes to use their claims. Each has the number that would.
    pub too_small: BTreeMap<ObjectId, i64>,
    /// These volumes were protected on the way, and belong to no claim that was saved.
    pub spare: Vec<ObjectId>,
    /// These steps undo the switches of the rescue.
    pub put_back: Vec<Judged>,
    pub gaps: BTreeSet<Gap>,
}

const RUNS_ONCE: &str = "it would do its work again";
const DEAD: &str = "its server is not seen to run";

struct Planner<'a> {
    read: &'a Reader<'a>,
    folder: &'a Folder,
    plan: Plan,
    /// These saved objects do not exist, or are on their way out.
    missing: Vec<&'a Item>,
    old: Vec<Obj>,
}

impl Plan {
    /// `failed` are the objects whose steps the server keeps refusing.
    pub(super) fn new(
        read: &Reader,
        folder: &Folder,
        failed: &BTreeSet<ObjectId>,
        rules: &Registry,
    ) -> Self {
        let mut planner =
            Planner { read, folder, plan: Self::default(), missing: Vec::new(), old: Vec::new() };
        for item in folder.items.values() {
            if planner.look_at(item).is_err() {
                planner.block(
                    &item.object.id,
                    format!(
                        "{} is left as it is, because it or its volume could not be read",
                        item.object.id
                    ),
                );
            }
        }
        planner.clear_the_way(rules);
        planner.create(failed);
        planner.find_what_is_lacking();
        planner.plan.spare = settings::spare_volumes(read, folder);
        let undoing = settings::put_back(read, folder, &planner.plan.bound).into_iter();
        let basis = Basis::Restoring { are_volumes_kept: true };
        planner.plan.put_back = undoing.filter_map(|step| Judged::new(step, basis).ok()).collect();
        planner.plan.steps.sort_by_key(|(stage, _)| *stage);
        planner.plan
    }

    /// Returns the steps that may run now, which leaves out those that `is_stalled`.
    pub(super) fn next(&self, is_stalled: impl Fn(&Judged) -> bool) -> Vec<&Judged> {
        // A StatefulSet is stopped no sooner than it must be.
        let is_storage = |id: &ObjectId| [&kinds::PVC, &kinds::PV, &kinds::POD].contains(&&id.kind);
        let is_due = |stage: Stage| match stage {
            Stage::Keep => true,
            Stage::Stop => {
                self.awaited.iter().all(is_storage)
                    && self.steps.iter().all(|(it, _)| *it != Stage::Keep)
            }
            _ => self.awaited.is_empty(),
        };
        let open = || self.steps.iter().filter(|(stage, it)| is_due(*stage) && !is_stalled(it));
        let first = open().next().map(|(stage, _)| *stage);
        open().filter(|(stage, _)| Some(*stage) == first).map(|(_, it)| it).collect()
    }
}

impl<'a> Planner<'a> {
    fn block(&mut self, id: &ObjectId, sentence: String) {
        self.plan.blocked.insert(id.clone(), format!("{}.", sentence.trim_end_matches('.')));
    }

    fn add(&mut self, stage: Stage, step: Step) {
        self.add_if(stage, step, true);
    }

    fn add_if(&mut self, stage: Stage, step: Step, are_volumes_kept: bool) {
        let (id, words) = (step.object.id.clone(), step.describe());
        match Judged::new(step, Basis::Restoring { are_volumes_kept }) {
            Ok(judged) if stage == Stage::Stop => {
                self.plan.steps.push((stage, judged.disruptive()))
            }
            Ok(judged) => self.plan.steps.push((stage, judged)),
            Err(why) => self.block(&id, format!("The step \"{words}\" is withheld, because {why}")),
        }
    }

    /// A deleted volume stays for as long as its old claim does, and so does a saved Pod that uses such a claim.
    fn is_in_the_way(&self, item: &Item, live: &Obj) -> bool {
        let has_a_deleted_volume = |claim: &Obj| {
            claims::volume_of(claim).is_some_and(|id| {
                self.read.get(&id).is_ok_and(|it| it.is_some_and(|it| it.is_deleting()))
            })
        };
        let is_leaving = |id: &ObjectId| {
            let claim =
                self.read.get(id).ok().flatten().filter(|_| self.folder.items.contains_key(id));
            claim.is_some_and(|it| it.is_deleting() || has_a_deleted_volume(&it))
        };
        item.was_made_from(live)
            && (live.is(&kinds::PVC) && has_a_deleted_volume(live)
                || live.is(&kinds::POD)
                    && !runs_once(live)
                    && taken::claims::of_pod(self.read, live).iter().any(is_leaving))
    }

    fn look_at(&mut self, item: &'a Item) -> Read<()> {
        let (read, object) = (self.read, &item.object);
        let mut live = read.get(&object.id)?;
        if let Some(volume) = live.as_ref().filter(|it| it.is(&kinds::PV) && item.was_made_from(it))
        {
            let is_old = |claim: &Object| {
                self.folder.items.get(&claim.id).is_some_and(|it| it.was_made_from(claim))
            };
            let is_retained = taken::claims::is_retained_in_time(read, volume, is_old);
            self.plan.retained.extend(is_retained.then(|| volume.meta.uid.clone()));
        }
        if let Some(old) =
            live.take_if(|it| owners::is_going(read, it) || self.is_in_the_way(item, it))
        {
            self.old.push(old);
        }
        let mut is_wanted = live.is_none();
        if object.is(&kinds::PVC) {
            match claims::binding(read, self.folder, item, live.as_ref())? {
                Binding::Whole => {
                    self.plan.bound.extend(claims::volume_of(object).map(|_| object.id.clone()))
                }
                Binding::Ahead(free) => {
                    self.plan
                        .pending
                        .insert(format!("{} is not yet Bound to its old volume.", object.id));
                    free.into_iter().for_each(|step| self.add(Stage::Free, step));
                }
                Binding::Blocked(why) => {
                    self.block(&object.id, why);
                    is_wanted = false;
                }
            }
        } else if is_wanted && (object.is(&kinds::PV) || object.is(&kinds::SNAPSHOT_CONTENT)) {
            is_wanted = object.is(&kinds::PV) || !claims::is_needless(read, object)?;
            if let Some(why) = claims::refusal(read, self.folder, item)?.filter(|_| is_wanted) {
                self.block(&object.id, why);
                is_wanted = false;
            }
        }
        if let Some(live) = live {
            let account = (live.is(&kinds::SERVICE_ACCOUNT)
                && live.name() == "default"
                && !item.was_made_from(&live))
            .then(|| settings::complete(&live, item));
            account.flatten().into_iter().for_each(|step| {
                self.add(Stage::Create(needs::Stage::Configuration, Reverse(0)), step)
            });
            self.plan.there.push(live);
        }
        self.missing.extend(is_wanted.then_some(item));
        Ok(())
    }

    /// Protects what is still at risk, and stops what keeps the old claims.
    fn clear_the_way(&mut self, rules: &Registry) {
        let read = self.read;
        let namespaces = BTreeSet::from_iter(self.missing.iter().map(|it| it.object.namespace()));
        let namespaces = namespaces.into_iter().filter(|name| !name.is_empty());
        for name in Vec::from_iter(
            namespaces
                .filter(|name| !self.folder.items.contains_key(&kinds::NAMESPACE.id("", name))),
        ) {
            let Ok(live) = read.namespace(name) else { continue };
            if live.as_ref().is_none_or(|it| it.is_deleting()) {
                self.old.extend(live);
                let bare = Folder::namespace(name).map(|it| Step::create(&it.object, &it.manifest));
                bare.into_iter().for_each(|step| {
                    self.add(Stage::Create(needs::Stage::Container, Reverse(0)), step)
                });
            }
        }
        let is_inside = |it: &&Obj| {
            self.old.iter().any(|ns| ns.is(&kinds::NAMESPACE) && ns.name() == it.namespace())
        };
        self.plan.awaited =
            self.old.iter().filter(|it| !is_inside(it)).map(|it| it.id.clone()).collect();

        let is_wanted = |it: &&Obj| it.is(&kinds::PVC) && !self.plan.blocked.contains_key(&it.id);
        let old_claims = Vec::from_iter(self.old.iter().filter(is_wanted).cloned());
        let stop = users::stop(read, self.folder, &old_claims).unwrap_or_else(|irreplaceable| {
            self.plan.irreplaceable = irreplaceable;
            Vec::new()
        });
        let going = self
            .old
            .iter()
            .cloned()
            .chain(stop.iter().map(|it| it.object.clone()).filter(|it| it.is(&kinds::POD)));
        let pods = old_claims
            .iter()
            .flat_map(|claim| rules::pods_of_claim(read, claim).unwrap_or_default());
        let gone =
            self.missing.iter().map(|it| it.object.id.clone()).filter(|id| id.kind == kinds::PVC);
        let taken = Taken::after(gone).and_by(read, going.chain(pods), Search::Data, rules);
        let mut are_volumes_kept = !read.is_incomplete();
        for loss in Loss::of_all(read, &taken, rules)
            .iter()
            .filter(|it| it.is_data && it.setting().is_some())
        {
            match loss.step().and_then(|step| Judged::new(step, Basis::Keeping(loss)).ok()) {
                Some(judged) => {
                    let store = &judged.step.object;
                    let is_late =
                        store.is(&kinds::PV) && taken::claims::has_lost_its_claim(read, store);
                    self.plan.late.extend(is_late.then(|| store.id.clone()));
                    self.plan.steps.push((Stage::Keep, judged));
                }
                None => are_volumes_kept = false,
            }
        }
        stop.into_iter().for_each(|step| self.add_if(Stage::Stop, step, are_volumes_kept));
    }

    fn create(&mut self, failed: &BTreeSet<ObjectId>) {
        let (read, folder) = (self.read, self.folder);
        let is_vital = |id: &&ObjectId| {
            [&kinds::PVC, &kinds::SECRET, &kinds::SNAPSHOT_CONTENT, &kinds::PV].contains(&&id.kind)
        };
        let lacking =
            BTreeSet::from_iter(self.plan.blocked.keys().chain(failed).filter(is_vital).cloned());
        let crds = folder.items.values().filter(|it| it.object.is(&kinds::CRD));
        let defined =
            BTreeSet::from_iter(crds.filter_map(|it| taken::kind_of(read, &it.object).ok()));
        for Item { object, manifest, path, depth, .. } in self.missing.clone() {
            let (id, stage) = (&object.id, needs::Stage::of(object));
            let needed = needs::of(object);
            let content =
                object.peek("/spec/source/volumeSnapshotContentName").and_then(|it| it.as_str());
            // An operator would make an empty claim or a new password, and nothing says which ones it uses.
            let is_needed = |other: &&ObjectId| {
                needed.contains(other) && other.kind == kinds::PVC
                    || other.kind == kinds::SNAPSHOT_CONTENT && Some(&*other.name) == content
                    || stage == needs::Stage::Workload
                        && !id.kind.is_built_in()
                        && !id.namespace.is_empty()
                        && other.namespace == id.namespace
                        && *other != id
            };
            if let Some(other) = lacking.iter().find(is_needed) {
                self.block(id, format!("{id} is not made, because it would start without {other}"));
            } else if read.types().get(&id.kind).is_none() && !defined.contains(&id.kind) {
                self.block(id, format!("{id} is not made, because the cluster does not serve its type. Install that, and run restore again"));
            } else if runs_once(object) {
                self.plan.left_out.insert(id.clone(), (RUNS_ONCE, path.clone()));
            } else if stage != needs::Stage::Caller || self.is_served(object, path) {
                let depth = if stage == needs::Stage::Workload { *depth } else { 0 };
                self.add(Stage::Create(stage, Reverse(depth)), Step::create(object, manifest));
            }
        }
        let claims = Vec::from_iter(folder.items.keys().filter(|id| id.kind == kinds::PVC));
        let mut stopped = BTreeSet::new();
        for (step, used) in users::start(read, &claims) {
            let workload = step.object.id.clone();
            match used.into_iter().find(|claim| lacking.contains(claim)) {
                Some(claim) => self.block(
                    &workload,
                    format!("{workload} stays scaled down, because it would start without {claim}"),
                ),
                None => self.add(Stage::Start, step),
            }
            stopped.insert(workload);
        }
        for (set, spec, place) in
            claims.iter().filter_map(|claim| taken::claims::set_of(read, claim))
        {
            if place >= spec.replicas()
                && !stopped.contains(&set.id)
                && !folder.items.contains_key(&set.id)
            {
                let wanted = self.plan.too_small.entry(set.id.clone()).or_default();
                *wanted = (place + 1).max(*wanted);
            }
        }
    }

    /// Tells whether a webhook configuration or an APIService can be made now, and notes why where it cannot.
    fn is_served(&mut self, caller: &Object, path: &std::path::Path) -> bool {
        let servers = callers::servers_of(self.read, self.folder, caller);
        match servers {
            Servers::Running => {}
            Servers::Coming => {
                self.plan.pending.insert(format!("{} is made once its server runs.", caller.id));
                self.plan.callers.push(caller.id.clone());
            }
            Servers::NotSeen => {
                _ = self.plan.left_out.insert(caller.id.clone(), (DEAD, path.to_owned()))
            }
        }
        servers == Servers::Running
    }

    fn find_what_is_lacking(&mut self) {
        let (read, folder) = (self.read, self.folder);
        let is_lacking = |id: &ObjectId| {
            !folder.items.contains_key(id)
                && read.get(id).is_ok_and(|it| it.is_none_or(|it| owners::is_going(read, &it)))
        };
        for id in folder.unsaved.iter().filter(|id| is_lacking(id)) {
            self.block(id, format!("{id} has no copy in your data folder. If another user ran rescue, have them run restore; otherwise make it again yourself"));
        }
        for item in folder.items.values().filter(|it| !runs_once(&it.object)) {
            // A StatefulSet makes the claims of replicas that had none yet.
            let needed = needs::of(&item.object)
                .into_iter()
                .filter(|id| id.kind != kinds::PVC || !item.object.is(&kinds::STATEFUL_SET));
            for id in needed.filter(|id| is_lacking(id) && !folder.unsaved.contains(id)) {
                self.block(
                    &id,
                    format!(
                        "{} needs {id}, which was not saved. Make it again yourself",
                        item.object.id
                    ),
                );
            }
        }
    }
}
