//! For a deletion that was a mistake: saves all that it has yet to take, and keeps its data.

mod folder;
mod found;
mod installers;
mod lacks;
mod manifests;
pub mod needs;
mod protect;
pub mod secrets;
mod start;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use futures::{StreamExt, stream};
use serde_json::Value;

pub use folder::Folder;
pub use manifests::RESCUED;
pub use protect::{Protections, late_warning};

use crate::abandon::{Cluster, Identity, Writer, manifest};
use crate::client::MAX_IN_FLIGHT;
use crate::diagnosis::taken::{Taken, claims};
use crate::diagnosis::{self, Presence, Request, Target};
use crate::model::{Gap, Obj, Object, ObjectId, kinds};
use crate::read::{Reader, Snapshot};
use crate::rules::Registry;
use crate::source::Live;
use crate::{files, text};
use found::{Found, find, reach};
use start::Start;

pub struct Options {
    pub to: Option<PathBuf>,
    /// Secrets are kept below this folder. Without one, this says why they are not.
    pub secrets: Result<PathBuf, &'static str>,
    pub is_dry: bool,
}

pub struct Rescue {
    pub target: ObjectId,
    /// The receipt and the folder are named after it. It is the target, unless that has gone.
    pub anchor: Obj,
    /// This is the outermost deletion that takes the target, unless its object has gone.
    pub root: Option<Obj>,
    /// The deletion took this object first, and it has gone.
    pub gone_root: Option<ObjectId>,
    pub folder: Folder,
    pub protections: Protections,
    /// These are Secrets or carry one, and have been saved in `private_folder`.
    pub secrets: BTreeSet<ObjectId>,
    pub private_folder: Option<PathBuf>,
    /// These Secrets have not been saved, each for the reason that it stands under.
    pub unsaved: BTreeMap<String, BTreeSet<ObjectId>>,
    /// These claims had gone, and were rebuilt from their volumes.
    pub rebuilt: BTreeSet<ObjectId>,
    /// Each of these sentences tells of something that went before it could be saved.
    pub lacking: BTreeSet<String>,
    /// No rule knows what the cleanup behind each of these finalizers destroys.
    pub unknown_cleanups: BTreeMap<String, Vec<ObjectId>>,
    /// These claims and volumes of the same namespace are losing their data too, and nothing shows whether by the same mistake.
    pub neighbours: Vec<ObjectId>,
    pub gaps: BTreeSet<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Everything within the deletion's reach is saved and protected.
    Whole,
    InDoubt,
    Incomplete,
}

impl Rescue {
    /// Saves all that can vanish, and changes nothing in the cluster.
    pub async fn save(
        live: &Live,
        snapshot: &Snapshot<'_>,
        request: &Request,
        rules: &Registry,
        options: &Options,
    ) -> Result<Self> {
        let look = async {
            let target =
                snapshot.run_to_fixpoint(|| diagnosis::locate(snapshot, request, rules)).await?;
            let (start, gaps) = snapshot.settle(|read| Start::of(read, &target, rules)).await;
            anyhow::Ok((start?, target, gaps))
        };
        let (looked, cluster) = futures::join!(look, Cluster::of(live));
        let (start, target, unseen) = looked?;
        let (taken, unlisted) = snapshot.settle(|read| reach(read, &start, &[], rules)).await;
        let own = target.object().filter(|it| taken.includes(&it.id));
        let Some(anchor) = own.or(taken.objects().next()).cloned() else {
            return nothing_to_rescue(snapshot, &target, unseen.iter().chain(&unlisted).next())
                .await;
        };
        let path =
            options.to.clone().map_or_else(|| Folder::default_path(&target.id, &anchor), Ok)?;
        let mut rescue = Self {
            folder: Folder::open(path, live, cluster, &anchor, options.is_dry)?,
            root: start.root().cloned(),
            gone_root: start.gone.last().cloned(),
            target: target.id,
            anchor,
            protections: Protections::default(),
            secrets: BTreeSet::new(),
            private_folder: None,
            unsaved: BTreeMap::new(),
            rebuilt: BTreeSet::new(),
            lacking: BTreeSet::new(),
            unknown_cleanups: BTreeMap::new(),
            neighbours: Vec::new(),
            gaps: unseen.into_iter().chain(unlisted).collect(),
        };
        let mut found = rescue.keep(live, snapshot, &taken, rules, options).await?;

        // A project's own rules know what its controllers delete, and asking them takes longer.
        let is_unknown =
            |it: &&Obj| rescue.unknown_cleanups.values().flatten().any(|id| *id == it.id);
        let held = Vec::from_iter(found.objects.iter().filter(is_unknown).cloned());
        let chain = diagnosis::awaited_by(snapshot, &held, rules).await;
        if chain.iter().any(|object| !taken.includes(&object.id)) {
            let (wider, unlisted) =
                snapshot.settle(|read| reach(read, &start, &chain, rules)).await;
            rescue.gaps.extend(unlisted);
            found = rescue.keep(live, snapshot, &wider, rules, options).await?;
        }
        rescue.protections = snapshot
            .run_to_fixpoint(|| Protections::plan(&snapshot.reader(), &found.losses, rules))
            .await;
        Ok(rescue)
    }

    async fn keep(
        &mut self,
        live: &Live,
        snapshot: &Snapshot<'_>,
        taken: &Taken,
        rules: &Registry,
        options: &Options,
    ) -> Result<Found> {
        let is_new = |it: &&Obj| it.is(&kinds::SECRET) && !self.secrets.contains(&it.id);
        let secrets = stream::iter(taken.objects().filter(is_new))
            .map(async |listed| match &options.secrets {
                Ok(_) => (listed, Some(live.secret(&listed.id).await)),
                Err(_) => (listed, None),
            })
            .buffered(MAX_IN_FLIGHT)
            .collect::<Vec<_>>();
        let look = snapshot.run_to_fixpoint(|| find(snapshot.reader(), taken, &self.target, rules));
        let (secrets, found) = futures::join!(secrets, look);
        let read_at = live.api.now();

        for (listed, read) in secrets {
            let manifest = match read {
                Some(Ok(Some((whole, values)))) => Ok(manifest::clean(&whole, Some(&values), &[])),
                Some(Ok(None)) => Err("it went while it was being read".to_owned()),
                Some(Err(gap)) => Err(format!("it could not be read ({})", gap.message)),
                None => Ok(Value::Null),
            };
            self.keep_private(listed, manifest, options);
        }
        for object in &found.private {
            self.keep_private(object, Ok(manifest::clean(object, None, &[])), options);
        }
        let depth_of =
            |it: &Object| taken.above(&it.id).count() + it.meta.owner_references.len().min(1);
        self.folder.add(&found.manifests, depth_of)?;

        let claims = found.manifests.iter().filter(|it| it.is_rebuilt && it.id.kind == kinds::PVC);
        self.rebuilt = claims.map(|it| it.id.clone()).collect();
        let (lacking, unread) = snapshot
            .settle(|read| lacks::of(read, taken, &found.objects, &self.rebuilt, read_at))
            .await;
        // An earlier run may have saved what has gone since.
        if self.folder.earlier.is_empty() {
            self.folder.index.lacking.extend(lacking.clone());
        }
        self.lacking = lacking;
        self.gaps.extend(found.gaps.iter().cloned().chain(unread));
        self.unknown_cleanups.clear();
        for object in &found.objects {
            let is_unknown = |name: &&str| !rules.knows_cleanup(&snapshot.reader(), object, name);
            for name in object.operators_finalizers().filter(is_unknown) {
                self.unknown_cleanups.entry(name.to_owned()).or_default().push(object.id.clone());
            }
        }
        self.folder.add(&[], depth_of)?;
        Ok(found)
    }

    fn keep_private(&mut self, object: &Obj, manifest: Result<Value, String>, options: &Options) {
        let (index, identity) = (&mut self.folder.index, Identity::of(object));
        let save = |home: &Path, manifest: Value| {
            let path = secrets::path(home, index, &identity);
            let saved = if options.is_dry { Ok(()) } else { secrets::save(&path, &manifest) };
            saved.map(|()| secrets::folder(home, index)).map_err(|error| {
                format!("{} cannot be written ({})", home.display(), files::why_unwritable(&error))
            })
        };
        let home = options.secrets.as_ref().map_err(|why| (*why).to_owned());
        match home.and_then(|home| save(home, manifest?)) {
            Ok(folder) => {
                self.private_folder = Some(folder);
                self.secrets.insert(object.id.clone());
            }
            Err(why) => _ = self.unsaved.entry(why).or_default().insert(object.id.clone()),
        }
        if !index.secrets.contains(&identity) {
            index.secrets.push(identity);
        }
    }

    pub async fn protect(&mut self, live: &Live, writer: &mut Writer<'_>) -> Result<()> {
        let made = self.protections.make(live, writer).await;
        self.folder.index.kept.add_from(&writer.file.receipt);
        made
    }

    /// Checks that the writes came in time, and notes that in the folder. The snapshot must be newer than the writes.
    pub async fn check(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        self.protections.check(snapshot).await;
        let known =
            HashSet::from_iter(self.folder.applied.iter().chain(&self.folder.for_reference));
        self.neighbours =
            snapshot.settle(|read| lacks::neighbours(read, &self.target.namespace, &known)).await.0;
        let index = &mut self.folder.index;
        let retained = |read: &Reader| {
            let saved = index.manifests.iter().map(|it| &it.object);
            let stores =
                saved.filter(|it| [&kinds::PV, &kinds::SNAPSHOT_CONTENT].contains(&&it.id().kind));
            let live = stores
                .filter_map(|it| read.get(&it.id()).ok()?.filter(|live| live.meta.uid == it.uid));
            Vec::from_iter(
                live.filter(|it| claims::is_retained_in_time(read, it, |_| true))
                    .map(|it| it.meta.uid.clone()),
            )
        };
        let (retained, _) = snapshot.settle(retained).await;
        index.kept.retained.extend(retained);
        index.lacking.extend(self.protections.warning());
        let path = self.folder.path.display();
        self.folder
            .save_index()
            .with_context(|| format!("cannot note in {path} what was protected"))
    }

    pub fn verdict(&self) -> Verdict {
        let protections = &self.protections;
        if !self.lacking.is_empty()
            || !self.unsaved.is_empty()
            || protections.exposed().next().is_some()
        {
            Verdict::Incomplete
        } else if !self.gaps.is_empty()
            || !self.unknown_cleanups.is_empty()
            || !self.neighbours.is_empty()
            || !protections.too_late.is_empty()
        {
            Verdict::InDoubt
        } else {
            Verdict::Whole
        }
    }
}

async fn nothing_to_rescue<T>(
    snapshot: &Snapshot<'_>,
    target: &Target,
    gap: Option<&Gap>,
) -> Result<T> {
    let id = &target.id;
    let Presence::Absent(notes) = &target.presence else {
        bail!(
            "{id} is not deleting, so there is nothing to rescue; `why` says what a deletion would destroy"
        )
    };
    if let Some(Gap { what, message, .. }) = gap {
        bail!(
            "{id} is gone, and what it left cannot be seen, because {what} cannot be read: {message}"
        );
    }
    let deleting = |read: &Reader| {
        let query = kinds::PVC.within(&id.namespace).metadata();
        read.list(&query, |claim| claim.is_deleting() && !id.namespace.is_empty())
            .unwrap_or_default()
    };
    let claims = snapshot.settle(deleting).await.0;
    let hint = match Vec::from_iter(claims.iter().map(|it| format!("pvc/{}", it.name()))).as_slice()
    {
        [] => "if you ran rescue before it went, restore that folder, and otherwise use a backup"
            .to_owned(),
        names => format!(
            "if these deleting claims were its own, run rescue on {}",
            text::some_of(names, 4)
        ),
    };
    bail!(
        "{id} is gone, and has left no volume or dependent that could be saved; {hint}\n{}",
        notes.join("\n")
    )
}
