//! One Kubernetes object: typed metadata, and typed views of the rest on demand.

mod accessed;
mod lenient;
mod saved;
mod writes;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::SelectorExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use accessed::AccessedFields;
use lenient::Lenient;
use saved::Omissions;
pub use saved::SavedObject;
use writes::{ManagedFields, Write, managers_by_key};

use super::{Kind, ObjectId, kinds};

pub type Obj = Arc<Object>;

/// Annotations that repeat the whole object, a Secret's data included.
const EMBEDDED_COPIES: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "cluster.x-k8s.io/conversion-data",
    "kapp.k14s.io/original",
];

/// The usual place, then the two where Cluster API keeps its other style.
const CONDITIONS: [&str; 3] =
    ["/status/conditions", "/status/v1beta2/conditions", "/status/deprecated/v1beta1/conditions"];

#[derive(Debug)]
pub struct Object {
    pub id: ObjectId,
    /// The API version that it was read in, without the group.
    pub version: String,
    pub meta: Meta,
    /// Only the metadata was read.
    pub partial: bool,
    /// Only some fields were saved, and not those that explain the object itself.
    pub pruned: bool,
    writes: Vec<Write>,
    /// Field manager by finalizer or annotation.
    managers: BTreeMap<String, String>,
    writers: Vec<String>,
    /// Parsed from `packed` when it is first needed, if it is not set.
    json: OnceLock<Value>,
    packed: Box<[u8]>,
    accessed: AccessedFields,
    /// Only an object from a recording has these.
    omissions: Option<Box<Omissions>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    name: String,
    namespace: String,
    pub uid: String,
    pub resource_version: Option<String>,
    pub generation: Option<i64>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub finalizers: Vec<String>,
    pub owner_references: Vec<OwnerReference>,
    pub creation_timestamp: Option<Timestamp>,
    pub deletion_timestamp: Option<Timestamp>,
    pub deletion_grace_period_seconds: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub block_owner_deletion: bool,
    pub controller: bool,
}

impl OwnerReference {
    pub fn kind(&self) -> Kind {
        Kind::from_api_version(&self.api_version, &self.kind)
    }

    /// By UID, as the garbage collector does; by name only in a dump that lacks UIDs.
    pub fn points_at(&self, owner: &Object) -> bool {
        if self.uid.is_empty() || owner.meta.uid.is_empty() {
            self.name == owner.id.name && self.kind == owner.id.kind.name
        } else {
            self.uid == owner.meta.uid
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Option<Timestamp>,
    pub observed_generation: Option<i64>,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub fn is_false(&self) -> bool {
        self.status == "False"
    }
}

/// In a view: a map of which only the presence matters. Unlike `IgnoredAny`, that much is saved.
#[derive(Deserialize)]
pub struct Opaque {}

impl Object {
    /// Secret values and embedded copies are dropped here, so no later code can leak them.
    pub fn new(kind: Kind, version: &str, mut json: Value, partial: bool) -> Result<Self, String> {
        let fields = json.as_object_mut().ok_or("it is not an object")?;
        fields.remove("apiVersion");
        fields.remove("kind");
        if kind == kinds::SECRET {
            fields.remove("data");
            fields.remove("stringData");
        }
        let metadata = fields.get_mut("metadata").and_then(Value::as_object_mut);
        let metadata = metadata.ok_or("it has no metadata")?;
        let managed = metadata.remove("managedFields").unwrap_or_default();
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !EMBEDDED_COPIES.contains(&key.as_str()));
        }
        let meta = Meta::deserialize(Lenient(&json["metadata"]))
            .map_err(|error| format!("its metadata is malformed: {error}"))?;
        if meta.name.is_empty() {
            return Err("it has no name".to_owned());
        }
        let managed: Vec<ManagedFields> = serde_json::from_value(managed).unwrap_or_default();
        Ok(Self {
            id: kind.id(&meta.namespace, &meta.name),
            version: version.to_owned(),
            writes: managed.iter().filter_map(ManagedFields::write).collect(),
            managers: managers_by_key(&managed),
            writers: managed.into_iter().map(|entry| entry.manager).collect(),
            meta,
            partial,
            pruned: false,
            json: json.into(),
            packed: Box::default(),
            accessed: AccessedFields::default(),
            omissions: None,
        })
    }

    /// As text it takes a tenth of the memory, and most objects in a dump are never looked into.
    pub fn packed(self) -> Self {
        Self { packed: self.json().to_string().into_bytes().into(), json: OnceLock::new(), ..self }
    }

    /// A copy to look into once, so that this one stays packed.
    pub fn unpacked(&self) -> Self {
        Self { json: self.json.clone(), packed: self.packed.clone(), ..self.metadata() }
    }

    /// Looks into it once, and leaves it packed if it is.
    pub fn glance<T>(&self, look: impl FnOnce(&Self) -> T) -> T {
        if self.json.get().is_some() { look(self) } else { look(&self.unpacked()) }
    }

    /// Its metadata, for showing it beside another cluster's objects.
    pub fn on(&self, cluster: &str) -> Obj {
        Arc::new(Self { id: self.id.on(cluster), ..self.metadata() })
    }

    /// A copy with only its metadata, as a server gives it in a list of metadata.
    pub fn metadata(&self) -> Self {
        Self {
            id: self.id.clone(),
            version: self.version.clone(),
            meta: self.meta.clone(),
            partial: true,
            pruned: self.pruned,
            writes: self.writes.clone(),
            managers: self.managers.clone(),
            writers: self.writers.clone(),
            json: OnceLock::new(),
            packed: Box::default(),
            accessed: AccessedFields::default(),
            omissions: None,
        }
    }

    fn json(&self) -> &Value {
        self.json.get_or_init(|| serde_json::from_slice(&self.packed).unwrap_or_default())
    }

    /// A rule has used more of it than its metadata.
    pub fn was_looked_into(&self) -> bool {
        !self.accessed.is_empty()
    }

    pub fn is(&self, kind: &Kind) -> bool {
        self.id.kind == *kind
    }

    pub fn api_version(&self) -> String {
        match &*self.id.kind.group {
            "" => self.version.clone(),
            group => format!("{group}/{}", self.version),
        }
    }

    pub fn name(&self) -> &str {
        &self.id.name
    }

    pub fn namespace(&self) -> &str {
        &self.id.namespace
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.accessed.label(key);
        self.meta.labels.get(key).map(String::as_str)
    }

    /// A recording keeps every label of an object for which this was called.
    pub fn all_labels(&self) -> &BTreeMap<String, String> {
        self.meta.labels.keys().for_each(|key| self.accessed.label(key));
        &self.meta.labels
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        let (value, at) =
            (self.meta.annotations.get(key), pointer(["metadata", "annotations", key]));
        match value {
            Some(_) => self.accessed.at(&at),
            None => self.accessed.in_vain(&at),
        }
        value.map(String::as_str)
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.meta.finalizers.iter().any(|finalizer| finalizer == name)
    }

    /// The finalizers that some operator must remove, as opposed to Kubernetes and its drivers.
    pub fn operators_finalizers(&self) -> impl Iterator<Item = &str> {
        self.meta.finalizers.iter().map(String::as_str).filter(|name| {
            let domain = name.split('/').next().unwrap_or_default();
            let is_own = [
                "foregroundDeletion",
                "orphan",
                "external-attacher",
                "kubernetes.io",
                "networking.k8s.io",
            ]
            .contains(&domain);
            !is_own
                && !domain.ends_with(".kubernetes.io")
                && !domain.ends_with(".apiextensions.k8s.io")
        })
    }

    pub fn is_deleting(&self) -> bool {
        self.meta.deletion_timestamp.is_some()
    }

    /// When deletion was requested: the timestamp itself is the end of the grace period.
    pub fn deleting_since(&self) -> Option<Timestamp> {
        let grace = SignedDuration::from_secs(self.meta.deletion_grace_period_seconds.unwrap_or(0));
        self.meta.deletion_timestamp.map(|due| due.checked_sub(grace).unwrap_or(due))
    }

    pub fn is_owned_by(&self, owner: &Object) -> bool {
        self.meta.owner_references.iter().any(|reference| reference.points_at(owner))
    }

    pub fn is_selected_by(&self, selector: &LabelSelector) -> bool {
        let in_expressions = selector.match_expressions.iter().flatten().map(|term| &term.key);
        let keys = selector.match_labels.iter().flat_map(BTreeMap::keys).chain(in_expressions);
        keys.for_each(|key| self.accessed.label(key));
        let selector = kube::core::Selector::try_from(selector.clone());
        selector.is_ok_and(|selector| selector.matches(&self.meta.labels))
    }

    pub fn conditions(&self) -> Vec<Condition> {
        conditions_in(CONDITIONS.map(|place| self.field(place)))
    }

    /// The same without having them saved, for code that looks at every object.
    pub fn peek_conditions(&self) -> Vec<Condition> {
        conditions_in(CONDITIONS.map(|place| self.peek(place)))
    }

    pub fn condition(&self, name: &str) -> Option<Condition> {
        self.conditions().into_iter().find(|condition| condition.name == name)
    }

    /// The value at a JSON Pointer, for guarding and checking a write.
    pub fn field(&self, pointer: &str) -> Option<&Value> {
        let value = self.json().pointer(pointer);
        match value {
            Some(_) => self.accessed.at(pointer),
            None => self.accessed.in_vain(pointer),
        }
        value
    }

    /// Has a recording keep the text at this JSON Pointer, although it may look like a secret.
    pub fn mark_as_identifier(&self, pointer: &str) {
        self.accessed.as_identifier(pointer);
    }

    /// Returns the value at a JSON Pointer. A recording that was saved without it gives `None`, and no gap.
    pub fn field_if_saved(&self, pointer: &str) -> Option<&Value> {
        self.peek(pointer).and_then(|_| self.field(pointer))
    }

    /// For a search. What it finds must be read again with `field`, or it is not saved.
    pub fn peek(&self, pointer: &str) -> Option<&Value> {
        self.json().pointer(pointer)
    }

    /// The value at a JSON Pointer as a `T`, and `T`'s default where there is none.
    pub fn parse<T: DeserializeOwned + Default>(&self, at: &str) -> serde_json::Result<T> {
        // A search asks each object of a long list one thing, which must not unpack them all for good.
        self.glance(|object| match object.peek(at) {
            None | Some(Value::Null) => {
                self.accessed.in_vain(at);
                Ok(T::default())
            }
            Some(value) => {
                if value.is_object() && !self.accessed.is_empty() {
                    // This one is of interest, and will be asked again.
                    self.json();
                }
                self.accessed.through::<T>(at);
                accessed::decode(value, &mut |_| ())
            }
        })
    }
}

fn conditions_in(lists: [Option<&Value>; 3]) -> Vec<Condition> {
    let listed = lists.into_iter().filter_map(|list| list?.as_array()).flatten();
    // Entries without a type are a history, as on a ClusterServiceVersion, and say nothing about now.
    let parsed = listed.filter_map(|condition| Condition::deserialize(Lenient(condition)).ok());
    parsed.filter(|condition| !condition.name.is_empty()).collect()
}

pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Keeps the first of each: some objects are served in two groups.
pub fn dedup_by_uid(objects: &mut Vec<Obj>) {
    let mut uids = HashSet::new();
    objects.retain(|it| it.meta.uid.is_empty() || uids.insert(it.meta.uid.clone()));
}

/// The JSON Pointer for these keys.
pub fn pointer<'a>(keys: impl IntoIterator<Item = &'a str>) -> String {
    json_patch::jsonptr::PointerBuf::from_tokens(keys).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_keeps_nothing_secret() {
        let secret = json!({
            "metadata": {"name": "a", "annotations": {EMBEDDED_COPIES[0]: "hunter2"}},
            "data": {"key": "hunter2"},
            "stringData": {"key": "hunter2"},
        });
        let object = Object::new(kinds::SECRET.clone(), "v1", secret, false).unwrap();
        assert!(!format!("{object:?}").contains("hunter2"));
    }

    #[test]
    fn a_pod_has_been_deleting_since_its_grace_began() {
        let pod = json!({"metadata": {
            "name": "a",
            "deletionTimestamp": "2026-01-01T00:10:00Z",
            "deletionGracePeriodSeconds": 600,
        }});
        let pod = Object::new(kinds::POD.clone(), "v1", pod, false).unwrap();
        assert_eq!(pod.deleting_since(), "2026-01-01T00:00:00Z".parse().ok());
    }
}
