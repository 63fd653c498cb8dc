//! The two changes that `restore` makes to objects that stay: it undoes the rescue's switches, and completes a bare account.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::{Folder, Item};
use crate::abandon::index::Switch;
use crate::diagnosis::taken::{claims, owners};
use crate::diagnosis::{Edit, Step};
use crate::model::{Obj, ObjectId, kinds, pointer};
use crate::read::Reader;
use crate::rules;

/// Returns the steps that undo the switches. `bound` are the claims that have their old volumes.
pub fn put_back(read: &Reader, folder: &Folder, bound: &[ObjectId]) -> Vec<Step> {
    let undo = |switch: &Switch| {
        let live = read.get(&switch.object.id()).ok()??;
        let is_safe = match live.is(&kinds::PV) {
            true => {
                rules::claim_of_volume(read, &live).ok()?.iter().any(|it| bound.contains(&it.id))
            }
            // An old snapshot content keeps its policy, since the new one shares its stored snapshot.
            false => live.meta.uid == switch.object.uid && !live.is(&kinds::SNAPSHOT_CONTENT),
        };
        let is_set = live.peek(&switch.path) == Some(&switch.new);
        (is_safe && is_set && !owners::is_going(read, &live)).then(|| undoing(switch, &live))
    };
    let mut seen = BTreeSet::new();
    let first = folder.kept.switches.iter().filter(|it| seen.insert((it.object.id(), &it.path)));
    first.filter_map(undo).collect()
}

/// Returns the protected volumes that the folder has no use for, such as that of an empty claim which was deleted to make way.
pub fn spare_volumes(read: &Reader, folder: &Folder) -> Vec<ObjectId> {
    let switched = folder.kept.switches.iter().map(|it| it.object.id());
    let others = switched.filter(|id| id.kind == kinds::PV && !folder.items.contains_key(id));
    others
        .filter(|id| {
            read.get(id).is_ok_and(|it| it.is_some_and(|it| claims::has_lost_its_claim(read, &it)))
        })
        .collect()
}

fn undoing(switch: &Switch, live: &Obj) -> Step {
    let field = switch.path.trim_start_matches('/').replace('/', ".").replace("~1", "/");
    let (verb, edit) = match &switch.old {
        Some(old) => {
            let shown = old.as_str().map_or_else(|| old.to_string(), str::to_owned);
            (format!("Set {field} back to {shown} on"), Edit::set(&switch.path, old.clone()))
        }
        None => (format!("Remove {field} from"), Edit::remove(&switch.path)),
    };
    let relies_on: &[_] =
        if live.is(&kinds::PV) { &["/spec/claimRef/uid", "/status/phase"] } else { &[] };
    Step::change(live, &verb, relies_on, vec![edit])
}

/// Kubernetes makes a bare default account in each new namespace. This adds what the old one had, and changes nothing that is set.
pub fn complete(account: &Obj, saved: &Item) -> Option<Step> {
    let keys = |of: &'static str, map: &BTreeMap<String, String>| {
        Vec::from_iter(map.keys().map(|key| pointer(["metadata", of, key])))
    };
    let meta = &saved.object.meta;
    let fields =
        ["/imagePullSecrets", "/automountServiceAccountToken"].map(str::to_owned).into_iter();
    let fields =
        fields.chain(keys("labels", &meta.labels)).chain(keys("annotations", &meta.annotations));
    let unset = fields.filter(|field| account.peek(field).is_none());
    let edits = Vec::from_iter(
        unset.filter_map(|field| Some(Edit::set(&field, saved.object.peek(&field)?.clone()))),
    );
    (!edits.is_empty()).then(|| Step::change(account, "Add the old settings to", &[], edits))
}
