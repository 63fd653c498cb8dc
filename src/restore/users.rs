//! Stops what keeps an old claim from going, and starts it again once the new claim is there.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::folder::Folder;
use crate::abandon::manifest::{has_finished, runs_once};
use crate::diagnosis::taken::{claims, owners};
use crate::diagnosis::{Edit, Step};
use crate::model::{Obj, ObjectId};
use crate::read::Reader;
use crate::rules;

/// A StatefulSet that was scaled down carries its old settings in this annotation, so any later run can put them back.
const STOPPED: &str = "kubectl-deprovision/stopped";
const REPLICAS: &str = "/spec/replicas";
const WHEN_SCALED: &str = "/spec/persistentVolumeClaimRetentionPolicy/whenScaled";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stopped {
    replicas: i64,
    deletes_when_scaled: bool,
}

fn stopped(set: &Obj) -> Option<Stopped> {
    serde_json::from_str(set.annotation(STOPPED)?).ok()
}

/// Returns the steps that let these old claims go, and the Pods that use them and that nothing would bring back.
pub fn stop(read: &Reader, folder: &Folder, old_claims: &[Obj]) -> (Vec<Step>, Vec<ObjectId>) {
    let (mut sets, mut steps, mut irreplaceable) = (BTreeMap::new(), Vec::new(), Vec::new());
    for claim in old_claims.iter().filter(|it| !read.is_terminating(it.namespace())) {
        let set = claims::set_of(read, &claim.id)
            .filter(|(set, _, place)| *place >= 0 && !owners::is_going(read, set));
        let pods = rules::pods_of_claim(read, claim).unwrap_or_default();
        for pod in pods.iter().filter(|pod| !owners::is_going(read, pod)) {
            let is_replaced = pod.meta.owner_references.iter().any(|it| it.controller)
                || has_finished(pod)
                || folder
                    .items
                    .get(&pod.id)
                    .is_some_and(|saved| saved.was_made_from(pod) && !runs_once(pod));
            match &set {
                Some((set, ..)) if pod.is_owned_by(set) => {}
                _ if is_replaced => steps.push(Step::delete(pod)),
                _ => irreplaceable.push(pod.id.clone()),
            }
        }
        if let Some((set, spec, place)) = set {
            let (_, _, lowest) =
                sets.entry(set.id.clone()).or_insert((set, spec.replicas(), place));
            *lowest = place.min(*lowest);
        }
        steps.extend((!owners::is_going(read, claim)).then(|| Step::delete(claim)));
    }
    // A StatefulSet would make an empty claim of the same name, so it is scaled down until the real one is back.
    let scale_down = |(set, replicas, down_to): (Obj, i64, i64)| {
        let deletes_when_scaled = set.peek(WHEN_SCALED).is_some_and(|it| it == "Delete");
        let before = stopped(&set).unwrap_or(Stopped { replicas, deletes_when_scaled });
        let mut edits = vec![
            Edit::set(REPLICAS, down_to),
            Edit::set(Edit::annotation(STOPPED), serde_json::to_string(&before).ok()?),
        ];
        edits.extend(deletes_when_scaled.then(|| Edit::set(WHEN_SCALED, "Retain")));
        (down_to < replicas).then(|| {
            Step::change(&set, &format!("Set replicas from {replicas} to {down_to} on"), &[], edits)
        })
    };
    steps.splice(..0, sets.into_values().filter_map(scale_down));
    let mut seen = std::collections::HashSet::new();
    steps.retain(|step| seen.insert(step.id()));
    (steps, irreplaceable)
}

/// Returns the step that undoes the scaling down of this claim's StatefulSet, if it has been scaled down.
pub fn start(read: &Reader, claim: &ObjectId) -> Option<Step> {
    let (set, spec, _) = claims::set_of(read, claim)?;
    let Stopped { replicas, deletes_when_scaled } = stopped(&set)?;
    let replicas = replicas.max(spec.replicas());
    let mut edits = vec![Edit::set(REPLICAS, replicas), Edit::remove(Edit::annotation(STOPPED))];
    edits.extend(deletes_when_scaled.then(|| Edit::set(WHEN_SCALED, "Delete")));
    Some(Step::change(&set, &format!("Set replicas back to {replicas} on"), &[], edits))
}
