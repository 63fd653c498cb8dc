//! Manifests that bring back the same data, where a plain copy would make an empty volume or a new snapshot.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::abandon::manifest::clean;
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;

pub(super) struct Manifest {
    pub id: ObjectId,
    /// Of the object that it was made from.
    pub uid: String,
    pub body: Value,
    /// Otherwise something else makes it again, and it is saved only to be looked at.
    pub is_applied: bool,
}

impl Manifest {
    fn new(object: &Object, is_applied: bool) -> Option<Self> {
        let body = clean(object, &[])?;
        Some(Self { id: object.id.clone(), uid: object.meta.uid.clone(), body, is_applied })
    }
}

/// By its controller, or by Kubernetes for every namespace or Service.
pub(super) fn is_made_again(object: &Object) -> bool {
    let kind = &object.id.kind;
    object.meta.owner_references.iter().any(|it| it.controller)
        || kind.is_built_in()
            && matches!(
                (&*kind.name, object.name()),
                ("Lease", _) | ("ConfigMap", "kube-root-ca.crt")
            )
        || kind.name == "Endpoints" && object.label("endpoints.kubernetes.io/managed-by").is_some()
}

/// Its own, and that of the volume or snapshot content behind it. `None` for what holds a Secret.
pub(super) fn of(read: &Reader, object: &Obj, is_applied: bool) -> Option<Vec<Manifest>> {
    let mut own = Manifest::new(object, is_applied)?;
    let behind = |kind: &crate::model::Kind, pointer| {
        read.get(&kind.id("", object.peek(pointer)?.as_str().filter(|it| !it.is_empty())?)).ok()?
    };
    let store = if object.is(&kinds::PVC) {
        behind(&kinds::PV, "/spec/volumeName").and_then(|it| volume(&it, is_applied))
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
        return Some(volume(object, is_applied).into_iter().collect());
    } else if object.is(&kinds::SNAPSHOT_CONTENT) {
        own = snapshot_content(object, is_applied).unwrap_or(Manifest { is_applied: false, ..own });
        None
    } else {
        None
    };
    Some([own].into_iter().chain(store).collect())
}

/// With `Retain`, or applying it would undo the protection.
fn volume(object: &Object, is_applied: bool) -> Option<Manifest> {
    let mut manifest = Manifest::new(object, is_applied)?;
    *manifest.body.pointer_mut("/spec/persistentVolumeReclaimPolicy")? = "Retain".into();
    Some(manifest)
}

/// A content cannot be bound twice, so a new one names the same stored snapshot.
fn snapshot_content(object: &Object, is_applied: bool) -> Option<Manifest> {
    let handle =
        object.peek("/status/snapshotHandle").or(object.peek("/spec/source/snapshotHandle"))?;
    let mut manifest = Manifest::new(object, is_applied)?;
    let snapshot = object.peek("/spec/volumeSnapshotRef")?;
    manifest.id.name += "-rescued";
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
    claim_ref: Option<ObjectReference>,
    access_modes: Option<Vec<String>>,
    capacity: Option<BTreeMap<String, Quantity>>,
    storage_class_name: Option<String>,
    volume_mode: Option<String>,
}

/// For a volume whose claim has gone already.
pub(super) fn claim_for(read: &Reader, volume: &Object) -> Option<Manifest> {
    let spec: VolumeSpec = read.spec(volume).ok()?;
    let claim = spec.claim_ref?;
    let id = kinds::PVC.id(&claim.namespace?, &claim.name?);
    let body = json!({
        "apiVersion": "v1",
        "kind": id.kind.name,
        "metadata": {"name": id.name, "namespace": id.namespace},
        "spec": {
            "accessModes": spec.access_modes,
            "resources": {"requests": spec.capacity},
            "storageClassName": spec.storage_class_name.unwrap_or_default(),
            "volumeMode": spec.volume_mode.as_deref().unwrap_or("Filesystem"),
            "volumeName": volume.name(),
        },
    });
    Some(Manifest { id, uid: claim.uid.unwrap_or_default(), body, is_applied: true })
}
