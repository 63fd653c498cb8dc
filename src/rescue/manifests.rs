//! Manifests that bring back the same data, where a plain copy would make an empty volume or a new snapshot.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Deserialize;
use serde_json::{Value, json};

use super::needs;
use crate::abandon::manifest::{clean, has_finished};
use crate::diagnosis::taken::claims::ClaimRef;
use crate::diagnosis::taken::owners;
use crate::model::{Kind, Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules;

/// A new snapshot content has the old one's name, with this ending.
pub const RESCUED: &str = "-rescued";

pub struct Manifest {
    pub id: ObjectId,
    /// It was made from this object.
    pub source: Obj,
    pub body: Value,
    /// Otherwise it is saved only to be looked at.
    pub is_applied: bool,
    /// Its object has gone, so it is a guess.
    pub is_rebuilt: bool,
}

impl Manifest {
    fn new(object: &Obj, is_applied: bool) -> Self {
        let body = clean(object, None, &[]);
        Self { id: object.id.clone(), source: object.clone(), body, is_applied, is_rebuilt: false }
    }

    /// Returns the manifest of an object that has gone.
    fn rebuilt(id: ObjectId, uid: &str, spec: Value) -> Option<Self> {
        let json = json!({"metadata": {"name": id.name, "namespace": id.namespace, "uid": uid}, "spec": spec});
        let object = Arc::new(Object::new(id.kind, "v1", json, false).ok()?);
        let mut manifest = Self { is_rebuilt: true, ..Self::new(&object, true) };
        manifest.body["metadata"].as_object_mut()?.retain(|_, value| value != "");
        Some(manifest)
    }
}

/// Tells whether only this manifest can bring the object back. `is_wanted` overrules a controller that would make a new one.
pub(super) fn is_applied(read: &Reader, object: &Object, is_wanted: bool) -> bool {
    let kind = &object.id.kind;
    let controller = object.meta.owner_references.iter().find(|it| it.controller);
    let has_own_content =
        [&kinds::PVC, &kinds::SNAPSHOT, &kinds::CONFIG_MAP, &kinds::SECRET].contains(&kind);
    let is_made_again = match (controller, &*kind.name) {
        (Some(_), "Pod" | "ReplicaSet" | "ControllerRevision" | "EndpointSlice") => {
            kind.is_built_in()
        }
        (Some(owner), _) => {
            !has_own_content && !is_wanted && !matches!(owners::find(read, object, owner), Ok(None))
        }
        (None, "Endpoints") => object.label("endpoints.kubernetes.io/managed-by").is_some(),
        (None, _) => needs::is_made_by_kubernetes(&object.id),
    };
    !is_made_again && !has_finished(object) && (is_wanted || !rules::is_ephemeral(read, object))
}

/// Returns its own, and that of the volume or snapshot content behind it.
pub(super) fn of(read: &Reader, object: &Obj, is_applied: bool) -> Vec<Manifest> {
    let mut own = Manifest::new(object, is_applied);
    let behind = |kind: &Kind, pointer| {
        read.get(&kind.id("", object.peek(pointer)?.as_str().filter(|it| !it.is_empty())?)).ok()?
    };
    let store = if object.is(&kinds::PVC) {
        behind(&kinds::PV, "/spec/volumeName").map(|it| volume(&it, is_applied))
    } else if object.is(&kinds::SNAPSHOT) {
        let content = behind(&kinds::SNAPSHOT_CONTENT, "/status/boundVolumeSnapshotContentName");
        let content = content.and_then(|it| snapshot_content(&it, is_applied));
        match &content {
            Some(content) => {
                own.body["spec"]["source"] = json!({"volumeSnapshotContentName": content.id.name})
            }
            // As it is, it would take a new snapshot.
            None => own.is_applied = false,
        }
        content
    } else if object.is(&kinds::PV) {
        return vec![volume(object, is_applied)];
    } else if object.is(&kinds::SNAPSHOT_CONTENT) {
        own = snapshot_content(object, is_applied).unwrap_or(Manifest { is_applied: false, ..own });
        None
    } else {
        None
    };
    [own].into_iter().chain(store).collect()
}

/// With `Retain`, or applying it would undo the protection.
fn volume(object: &Obj, is_applied: bool) -> Manifest {
    let mut manifest = Manifest::new(object, is_applied);
    json_patch::merge(
        &mut manifest.body,
        &json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}),
    );
    manifest
}

/// A content cannot be bound twice, so a new one names the same stored snapshot.
fn snapshot_content(object: &Obj, is_applied: bool) -> Option<Manifest> {
    let handle =
        object.peek("/status/snapshotHandle").or(object.peek("/spec/source/snapshotHandle"))?;
    let mut manifest = Manifest::new(object, is_applied);
    let snapshot = object.peek("/spec/volumeSnapshotRef")?;
    manifest.id.name += RESCUED;
    manifest.body["metadata"] = json!({"name": manifest.id.name, "labels": object.meta.labels});
    let spec = manifest.body.get_mut("spec")?.as_object_mut()?;
    spec.insert("deletionPolicy".to_owned(), "Retain".into());
    spec.insert("source".to_owned(), json!({"snapshotHandle": handle}));
    spec.insert(
        "volumeSnapshotRef".to_owned(),
        json!({"namespace": snapshot["namespace"], "name": snapshot["name"]}),
    );
    Some(manifest)
}

/// The part of a PersistentVolume's spec that its claim must agree with.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VolumeSpec {
    access_modes: Option<Vec<String>>,
    capacity: Option<BTreeMap<String, Quantity>>,
    storage_class_name: Option<String>,
    volume_mode: Option<String>,
    volume_attributes_class_name: Option<String>,
}

/// This is for a volume whose claim has gone already.
pub(super) fn claim_for(read: &Reader, volume: &Object) -> Option<Manifest> {
    let (spec, claim): (VolumeSpec, _) = (read.spec(volume).ok()?, ClaimRef::of(read, volume));
    let mut spec = json!({
        "accessModes": spec.access_modes,
        "resources": {"requests": spec.capacity},
        "storageClassName": spec.storage_class_name.unwrap_or_default(),
        "volumeAttributesClassName": spec.volume_attributes_class_name,
        "volumeMode": spec.volume_mode.as_deref().unwrap_or("Filesystem"),
        "volumeName": volume.name(),
    });
    crate::model::drop_nulls(&mut spec);
    Manifest::rebuilt(claim.id(), claim.uid.as_ref()?, spec)
}

pub(super) fn namespace(name: &str) -> Option<Manifest> {
    Manifest::rebuilt(kinds::NAMESPACE.id("", name), "", json!({}))
}
