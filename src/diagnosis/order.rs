//! The order in which to delete a manifest, so that nothing goes before what needs it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::json;

use super::stranded::Stranded;
use super::taken::Taken;
use super::{Graph, Hold};
use crate::model::{Obj, Object, ObjectId, kinds};

/// This merge patch takes the conversion webhook off a CRD.
pub const NO_CONVERSION: &str = r#"{"spec":{"conversion":{"strategy":"None","webhook":null}}}"#;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// Their controller is about to go.
    Held,
    /// Each owns a controller that the earlier ones need.
    HeldOwners,
    /// Such as a Secret that an operator keeps until its own objects have gone.
    HeldBuiltIn,
    /// An aggregated API or a conversion webhook may be needed to delete them.
    CustomResources,
    /// Webhooks, APIServices and CRDs, while their backends answer.
    Extensions,
    Rest,
    /// A volume waits for its claim, which may be in any namespace.
    Last,
    /// What stays is released once no controller can put its finalizer or its webhook back.
    Stranded,
}

/// Each must have gone before the next begins.
pub struct Stage {
    pub turn: Turn,
    pub listed: BTreeSet<ObjectId>,
    /// Not in the manifest, and so someone else's.
    pub outsiders: BTreeSet<ObjectId>,
    /// These objects stay, and each takes this patch.
    pub patches: BTreeMap<ObjectId, String>,
}

pub(super) fn of(targets: &[Obj], taken: &Taken, chain: &Graph, stranded: &Stranded) -> Vec<Stage> {
    let going_controllers = |node: &super::Node| {
        let workloads = node.controllers.iter().filter_map(|(_, it)| it.workload.clone());
        workloads
            .filter(|it| taken.includes(it) || stranded.disabled.contains(it))
            .collect::<Vec<_>>()
    };
    let controllers: HashSet<_> = chain.nodes.iter().flat_map(going_controllers).collect();
    let above = controllers.iter().flat_map(|it| taken.above(it)).map(|(it, _)| &it.id);
    let leads_to_a_controller: HashSet<_> = above.chain(&controllers).collect();
    let targeted: HashSet<_> = targets.iter().map(|it| &it.id).collect();

    let turn = |object: &Object| {
        let (id, kind) = (&object.id, &object.id.kind);
        let is_held = object.operators_finalizers().next().is_some();
        let loses_its_controller =
            || chain.index_of(id).is_some_and(|it| !going_controllers(&chain.nodes[it]).is_empty());
        Some(match () {
            _ if kinds::cannot_be_deleted(id) => return None,

            _ if is_held && !kind.is_built_in() && leads_to_a_controller.contains(id) => {
                Turn::HeldOwners
            }
            _ if is_held && !kind.is_built_in() => Turn::Held,
            _ if loses_its_controller() && !leads_to_a_controller.contains(id) => Turn::HeldBuiltIn,
            _ if !targeted.contains(id) => return None,
            _ if [&kinds::VALIDATING, &kinds::MUTATING, &kinds::API_SERVICE, &kinds::CRD]
                .contains(&kind) =>
            {
                Turn::Extensions
            }
            _ if [&kinds::NAMESPACE, &kinds::PV].contains(&kind) => Turn::Last,
            _ if !kind.is_built_in() => Turn::CustomResources,
            _ => Turn::Rest,
        })
    };

    // An owner would make its dependent again, so it goes in the same turn at the latest.
    let by_uid: HashMap<_, _> = taken.objects().map(|it| (&it.meta.uid, it)).collect();
    let mut turns: HashMap<_, _> =
        taken.objects().filter_map(|it| Some((&it.id, turn(it)?))).collect();
    for object in taken.objects() {
        let Some(own) = turns.get(&object.id).copied().filter(|it| *it <= Turn::HeldBuiltIn) else {
            continue;
        };
        let owner_of = |it: &&Obj| {
            it.meta
                .owner_references
                .iter()
                .find(|it| it.controller)
                .and_then(|it| by_uid.get(&it.uid).copied())
        };
        let owners = std::iter::successors(Some(object), owner_of).skip(1).take(by_uid.len());
        for owner in owners
            .take_while(|it| !leads_to_a_controller.contains(&it.id) && !it.is(&kinds::NAMESPACE))
        {
            turns.entry(&owner.id).and_modify(|it| *it = own.min(*it)).or_insert(own);
        }
    }

    let mut stages = BTreeMap::new();
    let new = |turn| {
        let (listed, outsiders, patches) = Default::default();
        Stage { turn, listed, outsiders, patches }
    };
    for (id, turn) in turns {
        let stage = stages.entry(turn).or_insert_with(|| new(turn));
        if targeted.contains(id) { &mut stage.listed } else { &mut stage.outsiders }
            .insert(id.clone());
    }
    // Each warning about an object that stays gets a step of its own.
    let deletable = HashSet::<_>::from_iter(stranded.deletable.iter().map(|it| &it.id));
    let mut staying = BTreeMap::<_, (&Obj, BTreeSet<_>)>::new();
    for (object, cause) in stranded.causes.iter().filter(|(it, _)| !taken.includes(&it.id)) {
        staying
            .entry(&object.id)
            .or_insert((object, BTreeSet::new()))
            .1
            .extend(cause.hold.as_ref().map(Hold::key));
    }
    for (id, (object, finalizers)) in staying {
        let steps = match () {
            _ if deletable.contains(id) => vec![(Turn::Held, None)],
            _ if !finalizers.is_empty() => {
                vec![(Turn::Stranded, Some(removing(object, &finalizers)))]
            }
            _ if object.is(&kinds::CRD) => vec![(Turn::Extensions, Some(NO_CONVERSION.to_owned()))],
            _ => vec![(Turn::Extensions, None), (Turn::Stranded, None)],
        };
        for (turn, patch) in steps {
            let stage = stages.entry(turn).or_insert_with(|| new(turn));
            match patch {
                Some(patch) => _ = stage.patches.insert(id.clone(), patch),
                None => _ = stage.outsiders.insert(id.clone()),
            }
        }
    }
    stages.into_values().collect()
}

/// Returns a JSON Patch that removes these finalizers, and fails if the list has changed.
pub fn removing(object: &Object, names: &BTreeSet<&str>) -> String {
    let places = object.meta.finalizers.iter().enumerate().rev();
    let operations =
        places.filter(|(_, name)| names.contains(name.as_str())).flat_map(|(place, name)| {
            let path = format!("/metadata/finalizers/{place}");
            [
                json!({"op": "test", "path": path, "value": name}),
                json!({"op": "remove", "path": path}),
            ]
        });
    serde_json::Value::from_iter(operations).to_string()
}

/// The release's name and namespace, if it is the same for all.
pub(super) fn helm_release(targets: &[Obj]) -> Option<(String, String)> {
    let release = |it: &Obj| {
        let part = |key| it.annotation(key).map(str::to_owned);
        part(super::target::HELM_RELEASE).zip(part("meta.helm.sh/release-namespace"))
    };
    let first = release(targets.first()?)?;
    targets.iter().all(|it| release(it).as_ref() == Some(&first)).then_some(first)
}
