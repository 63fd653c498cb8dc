//! The Placements that keep putting a work or an add-on on a cluster, and the taints that they tolerate.

use serde::Deserialize;

use super::work::{self, WorkOrigin};
use crate::model::{Kind, Obj, Object, ObjectId};
use crate::read::{Read, Reader};

static PLACEMENT: Kind = Kind::of("cluster.open-cluster-management.io", "Placement");
static DECISION: Kind = Kind::of("cluster.open-cluster-management.io", "PlacementDecision");
static ADD_ON_DEFINITION: Kind =
    Kind::of("addon.open-cluster-management.io", "ClusterManagementAddOn");

const DECISION_LABEL: &str = "cluster.open-cluster-management.io/placement";
const LIFECYCLE: &str = "addon.open-cluster-management.io/lifecycle";
pub const EFFECT: &str = "NoSelect";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Strategy {
    #[serde(rename = "type")]
    name: String,
    placements: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    namespace: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
    toleration_seconds: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Decision {
    cluster_name: String,
}

/// Returns those that keep a ManifestWork or a ManagedClusterAddOn on its cluster. It is `None` if no Placement decides
/// that, and empty for an add-on that is no longer selected, which its manager is about to delete.
pub fn behind(read: &Reader, object: &Object) -> Read<Option<Vec<Obj>>> {
    if object.is(&super::WORK) {
        return match work::origin(object) {
            WorkOrigin::Placed { namespace, placement, .. } if !placement.is_empty() => {
                Ok(read.get(&PLACEMENT.id(namespace, placement))?.map(|found| vec![found]))
            }
            _ => Ok(None),
        };
    }
    let definition = read.get(&ADD_ON_DEFINITION.id("", object.name()))?;
    let Some(definition) =
        definition.filter(|it| it.annotation(LIFECYCLE).is_none_or(|by| by == "addon-manager"))
    else {
        return Ok(None);
    };
    let strategy: Strategy = read.view(&definition, "/spec/installStrategy")?;
    if strategy.name != "Placements" {
        return Ok(None);
    }
    let mut selecting = Vec::new();
    for Named { namespace, name } in &strategy.placements {
        let id = PLACEMENT.id(namespace, name);
        if selects(read, &id, object.namespace())? != Some(false) {
            selecting.extend(read.get(&id)?);
        }
    }
    Ok(Some(selecting))
}

/// `None` where no decision is seen.
pub fn selects(read: &Reader, placement: &ObjectId, cluster: &str) -> Read<Option<bool>> {
    let decisions = read.list(&DECISION.within(&placement.namespace), |it| {
        it.label(DECISION_LABEL) == Some(&placement.name)
    })?;
    let decided: Read<Vec<Vec<Decision>>> =
        decisions.iter().map(|it| read.view(it, "/status/decisions")).collect();
    let is_chosen = decided?.iter().flatten().any(|it| it.cluster_name == cluster);
    Ok((!decisions.is_empty()).then_some(is_chosen))
}

/// For good: a toleration that runs out only delays. fleetconfig's taints have no value.
pub fn tolerates(read: &Reader, placement: &Object, taint: &str) -> Read<bool> {
    let tolerations: Vec<Toleration> = read.view(placement, "/spec/tolerations")?;
    Ok(tolerations.iter().any(|it| {
        (it.effect.is_empty() || it.effect == EFFECT)
            && (it.key.is_empty() || it.key == taint)
            && (it.operator == "Exists" || it.value.is_empty())
            && it.toleration_seconds.is_none()
    }))
}
