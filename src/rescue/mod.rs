//! For a deletion that was a mistake: what it has yet to take, and what is needed to bring that back.

mod folder;
mod manifests;
mod users;

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use indexmap::IndexMap;
use k8s_openapi::api::core::v1::ObjectReference;
use serde::Deserialize;

pub use folder::{File, Folder};
pub use users::User;

use crate::diagnosis::taken::{Search, Taken};
use crate::diagnosis::{ControllerState, Diagnosis, Hold, Loss, Presence, RuleSet};
use crate::model::{Gap, Obj, Object, ObjectId, kinds};
use crate::read::{Reader, Snapshot};
use crate::{rules, text};
use manifests::Manifest;

pub struct Rescue {
    pub target: Obj,
    /// The deletion that takes it: its own, its owner's or its namespace's.
    pub root: Obj,
    pub losses: Vec<Loss>,
    manifests: Vec<Manifest>,
    /// The Secrets, and the objects that carry one. They are not saved.
    pub secrets: Vec<Obj>,
    /// What must have gone before the manifests are applied.
    pub awaited: BTreeSet<ObjectId>,
    /// Claims that nobody has deleted, and that keep a deleting volume.
    pub claims_in_the_way: Vec<ObjectId>,
    /// Volumes that outlast their claims, and must be freed for the new ones.
    pub volumes: Vec<ObjectId>,
    /// What keeps the claims, by running Pods on them.
    pub users: BTreeSet<User>,
    /// Finalizers for whose cleanup no switch is known.
    pub cleanups: BTreeSet<String>,
    /// The objects whose controller may be destroying their data already, and may not stop for a switch.
    pub under_way: BTreeSet<ObjectId>,
    pub gaps: BTreeSet<Gap>,
}

impl Rescue {
    pub async fn of(
        snapshot: &Snapshot<'_>,
        diagnosis: &Diagnosis,
        rules: &dyn RuleSet,
    ) -> Result<Self> {
        let target = &diagnosis.targets[0];
        let id = &target.id;
        let (object, root) = match &target.presence {
            Presence::Present { object, deletion: Some(root) } => (object, root),
            Presence::Present { object, .. } => {
                let find = || users::scaled_away_beside(&snapshot.reader(), object);
                match snapshot.run_to_fixpoint(find).await {
                    Some(pod) => bail!(
                        "{id} is not deleting, but a scale-down is deleting claims; to keep their data, run rescue on pod/{} -n {}",
                        pod.name(),
                        pod.namespace()
                    ),
                    None => bail!(
                        "{id} is not deleting, so there is nothing to rescue; `why` says what a deletion would destroy"
                    ),
                }
            }
            Presence::Unreadable => {
                let cause = target.gaps.first().map(|it| it.message.as_str()).unwrap_or_default();
                bail!("{id} cannot be read ({cause}); ask someone who may read it to run this")
            }
            Presence::Absent(notes) => {
                let left = snapshot.run_to_fixpoint(|| volumes_left(&snapshot.reader(), id)).await;
                let left: Vec<_> = left.iter().map(|it| it.name()).collect();
                let hint = match left.as_slice() {
                    [] => "restore it from a backup, or from where it is defined".to_owned(),
                    left => format!(
                        "its data may still be on PersistentVolume {}, so check that the reclaim policy there is Retain",
                        text::in_words(left, "and")
                    ),
                };
                bail!("{id} is gone, so nothing of it can be saved; {hint}\n{}", notes.join("\n"))
            }
        };
        // The chain is the root's, and only part of it is the target's business.
        let chain: Vec<_> =
            diagnosis.graph.going().filter(|_| object.id == root.id).cloned().collect();
        let find = || {
            let read = snapshot.reader();
            let rescue = Self::find(&read, object, root, &chain, rules);
            let under_way =
                rescue.losses.iter().filter(|loss| may_have_begun(&read, loss, diagnosis));
            let under_way = under_way.map(|loss| loss.object.clone()).collect();
            Self { under_way, gaps: read.finish().gaps.into_iter().collect(), ..rescue }
        };
        Ok(snapshot.run_to_fixpoint(find).await)
    }

    /// Whether anything is left in doubt once every switch has been set.
    pub fn is_in_doubt(&self) -> bool {
        !self.gaps.is_empty() || !self.under_way.is_empty()
    }

    fn find(read: &Reader, target: &Obj, root: &Obj, chain: &[Obj], rules: &dyn RuleSet) -> Self {
        let claims = if target.is(&kinds::PV) {
            rules::claim_of_volume(read, target).unwrap_or_default()
        } else {
            Vec::new()
        };
        let mut released =
            if target.is(&kinds::PVC) { Vec::new() } else { volumes_left(read, &target.id) };
        released.sort_by_key(|it| it.meta.creation_timestamp);
        let first = [std::slice::from_ref(target), &claims, &released].concat();
        let own = Taken::by(read, first.clone(), Search::Everything);
        let all =
            Taken::by(read, first.into_iter().chain(chain.iter().cloned()), Search::Everything);
        let mut losses = Loss::of_all(read, &all, rules);
        // Whoever names an ephemeral claim cares about its data.
        if rules::is_ephemeral(read, target) {
            losses.extend(rules::stored_data(read, target).unwrap_or_default());
        }

        // A Secret's values are never read.
        let whole = |it: &Obj| {
            if it.is(&kinds::SECRET) { Some(it.clone()) } else { read.whole(it).ok()? }
        };
        let mut objects: IndexMap<_, _> =
            all.objects().filter_map(whole).map(|it| (it.id.clone(), it)).collect();
        let claims_taken: Vec<_> =
            objects.values().filter(|it| it.is(&kinds::PVC)).cloned().collect();
        let users = users::of(read, &claims_taken, &all);
        let namespace = read
            .is_terminating(target.namespace())
            .then(|| read.namespace(target.namespace()).ok()?)
            .flatten();
        let bare_pods = users.iter().filter_map(|it| read.get(it.bare_pod()?).ok()?);
        let companions: Vec<_> = namespace.iter().cloned().chain(bare_pods).collect();
        objects.extend(companions.iter().map(|it| (it.id.clone(), it.clone())));

        let is_applied = |it: &Object| {
            let holds_data = [&kinds::PVC, &kinds::SNAPSHOT].contains(&&it.id.kind)
                && !rules::is_ephemeral(read, it);
            let is_wanted = it.id == target.id || holds_data || !manifests::is_made_again(it);
            own.includes(&it.id) && is_wanted || companions.iter().any(|other| other.id == it.id)
        };
        let (mut saved, mut secrets) = (Vec::new(), Vec::new());
        for object in objects.values() {
            match manifests::of(read, object, is_applied(object)) {
                Some(manifests) => saved.extend(manifests),
                None => secrets.push(object.clone()),
            }
        }
        // Of several volumes that have had a claim of one name, the newest gets it.
        saved.extend(released.iter().rev().filter_map(|it| manifests::claim_for(read, it)));
        let mut seen = BTreeSet::new();
        saved.retain(|it| seen.insert(it.id.clone()));

        let is_kept = |volume: Obj| {
            let policy = volume.field("/spec/persistentVolumeReclaimPolicy");
            let is_protected = losses.iter().filter_map(Loss::setting).any(|it| it.id == volume.id);
            !volume.is_deleting()
                && (is_protected || policy.is_none_or(|policy| policy == "Retain"))
        };
        let stays = |it: &&Manifest| {
            it.id.kind == kinds::PV && read.get(&it.id).is_ok_and(|it| it.is_some_and(is_kept))
        };
        let unread = losses
            .iter()
            .filter_map(Loss::setting)
            .filter(|it| it.object.is_none() && it.id.kind == kinds::PV);
        let volumes = saved
            .iter()
            .filter(stays)
            .map(|it| it.id.clone())
            .chain(unread.map(|it| it.id.clone()))
            .collect();
        let outermost =
            [target, root].into_iter().chain(&namespace).chain(&claims_taken).map(|it| &it.id);
        let is_known = |object: &Obj, name: &str| {
            losses.iter().any(|it| {
                it.object == object.id && it.done_by.iter().all(|(_, hold)| hold.key() == name)
            })
        };
        let cleanups = objects.values().flat_map(|object| {
            object.operators_finalizers().filter(|name| !is_known(object, name))
        });
        Self {
            awaited: outermost
                .filter(|it| {
                    !all.empties(&it.namespace)
                        && (namespace.is_none() || it.namespace != target.namespace())
                })
                .cloned()
                .collect(),
            claims_in_the_way: claims
                .iter()
                .filter(|it| !it.is_deleting())
                .map(|it| it.id.clone())
                .collect(),
            cleanups: cleanups.map(str::to_owned).collect(),
            target: target.clone(),
            root: root.clone(),
            manifests: saved,
            under_way: BTreeSet::new(),
            gaps: BTreeSet::new(),
            losses,
            secrets,
            volumes,
            users,
        }
    }
}

/// A controller acts as soon as its object is deleting, and for a volume as soon as the claim has gone too.
fn may_have_begun(read: &Reader, loss: &Loss, diagnosis: &Diagnosis) -> bool {
    let Some(object) = loss.setting().and_then(|setting| setting.object.as_ref()) else {
        return false;
    };
    let is_claimed = || {
        object.is(&kinds::PV)
            && rules::claim_of_volume(read, object).is_ok_and(|claims| !claims.is_empty())
    };
    let node = diagnosis.graph.index_of(&object.id).map(|index| &diagnosis.graph.nodes[index]);
    let is_stopped = |hold: &Hold| {
        use ControllerState::{Gone, ScaledToZero};
        let mut controllers = node.iter().flat_map(|node| &node.controllers);
        controllers.any(|(held, by)| held == hold && matches!(by.state, ScaledToZero | Gone))
    };
    loss.is_data
        && object.is_deleting()
        && !is_claimed()
        && !loss.done_by.iter().any(|(_, hold)| is_stopped(hold))
}

/// The volumes that have lost this claim, or a claim of this namespace or StatefulSet.
fn volumes_left(read: &Reader, id: &ObjectId) -> Vec<Obj> {
    if ![&kinds::PVC, &kinds::NAMESPACE, &kinds::STATEFUL_SET].contains(&&id.kind) {
        return Vec::new();
    }
    let set = (id.kind == kinds::STATEFUL_SET).then(|| read.get(id).ok()?).flatten();
    let templates: Vec<ClaimTemplate> =
        set.and_then(|it| read.view(&it, "/spec/volumeClaimTemplates").ok()).unwrap_or_default();
    let is_a_replicas = |claim: &str| {
        let Some((stem, ordinal)) = claim.rsplit_once('-') else { return false };
        let mut names = templates.iter().flat_map(|it| &it.metadata.name);
        ordinal.parse::<u32>().is_ok() && names.any(|it| stem == format!("{it}-{}", id.name))
    };
    let was_its = |volume: &Object| {
        let claim: ObjectReference = read.view(volume, "/spec/claimRef").unwrap_or_default();
        let (namespace, name) =
            (claim.namespace.unwrap_or_default(), claim.name.unwrap_or_default());
        let names_it =
            [kinds::NAMESPACE.id("", &namespace), kinds::PVC.id(&namespace, &name)].contains(id);
        // A new claim of that name has a volume of its own.
        let is_replaced =
            || read.get(&kinds::PVC.id(&namespace, &name)).is_ok_and(|it| it.is_some());
        claim.uid.is_some()
            && (names_it || namespace == id.namespace && is_a_replicas(&name))
            && !is_replaced()
    };
    read.list(&kinds::PV.everywhere(), was_its).unwrap_or_default()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClaimTemplate {
    metadata: TemplateMetadata,
}

#[derive(Default, Deserialize)]
struct TemplateMetadata {
    name: Option<String>,
}
