//! Stops what keeps an old claim from going, and starts it again once the new claim is there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::folder::Folder;
use crate::abandon::manifest::{has_finished, runs_once};
use crate::diagnosis::taken::{claims, owners};
use crate::diagnosis::{Edit, Step};
use crate::model::{Obj, ObjectId, kinds};
use crate::read::Reader;
use crate::rescue::needs;
use crate::rules;

/// A workload that was scaled down carries its old settings in this annotation, so any later run can put them back.
const STOPPED: &str = "kubectl-deprovision/stopped";
const REPLICAS: &str = "/spec/replicas";
const WHEN_SCALED: &str = "/spec/persistentVolumeClaimRetentionPolicy/whenScaled";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stopped {
    replicas: i64,
    deletes_when_scaled: bool,
}

fn stopped(workload: &Obj) -> Option<Stopped> {
    serde_json::from_str(workload.annotation(STOPPED)?).ok()
}

fn replicas(workload: &Obj) -> i64 {
    workload.peek(REPLICAS).and_then(|it| it.as_i64()).unwrap_or(1)
}

/// Returns the StatefulSet or the Deployment that would replace this Pod.
fn workload_of(read: &Reader, pod: &Obj) -> Option<Obj> {
    let controller = |it: &Obj| {
        let reference = it.meta.owner_references.iter().find(|it| it.controller)?;
        owners::find(read, it, reference).ok()?
    };
    let mut above = std::iter::successors(controller(pod), controller).take(2);
    above.find(|it| it.is(&kinds::STATEFUL_SET) || it.is(&kinds::DEPLOYMENT))
}

/// Returns the steps that let these old claims go. If a Pod would not come back as it was, it returns such Pods instead.
pub fn stop(
    read: &Reader,
    folder: &Folder,
    old_claims: &[Obj],
) -> Result<Vec<Step>, Vec<ObjectId>> {
    let (mut workloads, mut deleted, mut irreplaceable) = (BTreeMap::new(), Vec::new(), Vec::new());
    let mut scale = |workload: Obj, down_to: i64| {
        let (_, lowest) = workloads.entry(workload.id.clone()).or_insert((workload, down_to));
        *lowest = down_to.min(*lowest);
    };
    for claim in old_claims.iter().filter(|it| !read.is_terminating(it.namespace())) {
        // A StatefulSet would make an empty claim of the same name, whether or not its Pod is there.
        let set = claims::set_of(read, &claim.id)
            .filter(|(set, _, place)| *place >= 0 && !owners::is_going(read, set));
        let pods = rules::pods_of_claim(read, claim).unwrap_or_default();
        for pod in pods.iter().filter(|pod| !owners::is_going(read, pod)) {
            let is_made_again = pod.meta.owner_references.iter().any(|it| it.controller)
                || folder.items.get(&pod.id).is_some_and(|saved| saved.was_made_from(pod));
            match (&set, workload_of(read, pod)) {
                (Some((set, ..)), _) if pod.is_owned_by(set) => {}
                _ if has_finished(pod) => deleted.push(pod.clone()),
                (_, Some(workload)) => scale(workload, 0),
                _ if is_made_again && !runs_once(pod) => deleted.push(pod.clone()),
                _ => irreplaceable.push(pod.id.clone()),
            }
        }
        set.into_iter().for_each(|(set, _, place)| scale(set, place));
        deleted.extend((!owners::is_going(read, claim)).then(|| claim.clone()));
    }
    crate::model::dedup_by_uid(&mut deleted);
    let steps =
        workloads.into_values().filter_map(scale_down).chain(deleted.iter().map(Step::delete));
    if irreplaceable.is_empty() { Ok(steps.collect()) } else { Err(irreplaceable) }
}

fn scale_down((workload, down_to): (Obj, i64)) -> Option<Step> {
    let (replicas, deletes_when_scaled) =
        (replicas(&workload), workload.peek(WHEN_SCALED).is_some_and(|it| it == "Delete"));
    let before = stopped(&workload).unwrap_or(Stopped { replicas, deletes_when_scaled });
    let note = Edit::set(Edit::annotation(STOPPED), serde_json::to_string(&before).ok()?);
    let mut edits = vec![Edit::set(REPLICAS, down_to), note];
    edits.extend(deletes_when_scaled.then(|| Edit::set(WHEN_SCALED, "Retain")));
    let verb = format!("Set replicas from {replicas} to {down_to} on");
    (down_to < replicas).then(|| Step::change(&workload, &verb, &[], edits))
}

/// Returns the step that undoes each scaling down, with those of these claims that its workload uses.
pub fn start<'a>(read: &Reader, saved: &[&'a ObjectId]) -> Vec<(Step, Vec<&'a ObjectId>)> {
    let undo = |workload: Obj| {
        let Stopped { replicas: before, deletes_when_scaled } = stopped(&workload)?;
        let (wanted, needed) = (before.max(replicas(&workload)), needs::of(&workload));
        let is_used = |claim: &&ObjectId| {
            needed.contains(claim)
                || claims::set_of(read, claim).is_some_and(|(set, ..)| set.id == workload.id)
        };
        let used = Vec::from_iter(saved.iter().copied().filter(is_used));
        let mut edits = vec![Edit::set(REPLICAS, wanted), Edit::remove(Edit::annotation(STOPPED))];
        edits.extend(deletes_when_scaled.then(|| Edit::set(WHEN_SCALED, "Delete")));
        let step =
            Step::change(&workload, &format!("Set replicas back to {wanted} on"), &[], edits);
        (!used.is_empty()).then_some((step, used))
    };
    let namespaces = BTreeSet::from_iter(saved.iter().map(|claim| &claim.namespace));
    let lists = namespaces
        .into_iter()
        .flat_map(|it| [kinds::STATEFUL_SET.within(it), kinds::DEPLOYMENT.within(it)]);
    lists
        .flat_map(|query| read.list(&query, |_| true).unwrap_or_default())
        .filter_map(undo)
        .collect()
}
