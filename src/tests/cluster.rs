//! What the cluster in memory holds, and what its controllers do.

use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, Mutex};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::sketch::{Behaviour, Report, Sketch, Sketches, WorkloadState, ago};
use crate::model::{Kind, ObjectId, ResourceType, kinds, split_api_version};

/// By `GROUP/VERSIONS`, the stored version last. A `*` marks a cluster-scoped kind.
static TYPES: LazyLock<Vec<ResourceType>> = LazyLock::new(|| {
    let listed: BTreeMap<String, Vec<String>> =
        serde_saphyr::from_str(include_str!("../../tests/rules/types.yaml")).unwrap();
    let types = listed.iter().flat_map(|(api, names)| {
        let (group, versions) = split_api_version(api);
        names.iter().map(move |name| ResourceType {
            versions: versions.split(',').map(str::to_owned).collect(),
            ..ResourceType::guessed(
                Kind::new(group, name.trim_start_matches('*')),
                !name.starts_with('*'),
            )
        })
    });
    types.collect()
});

/// A kind that is written `Kind.group` needs no entry in that file. Its first use declares it, with its scope.
static DECLARED: Mutex<Vec<&'static ResourceType>> = Mutex::new(Vec::new());

/// What a controller does, once, when it sees a change.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reaction {
    /// An object.
    when: String,
    /// A JSON Pointer that is now set.
    has: Option<String>,
    /// One that no longer is. With neither, the object is gone.
    lacks: Option<String>,
    then: Sketches,
}

pub struct Cluster {
    started: Instant,
    /// The built-in types, and the groups that any object has belonged to.
    pub types: Vec<&'static ResourceType>,
    pub objects: BTreeMap<ObjectId, Value>,
    pub logs: HashMap<ObjectId, String>,
    pub behaviours: HashMap<ObjectId, Behaviour>,
    pub reactions: Vec<Reaction>,
    pub forbidden: Vec<String>,
}

pub fn type_of(kind: &str) -> &'static ResourceType {
    let found = match kind.split_once('.') {
        Some((name, group)) => known(&Kind::new(group, name), None),
        None => TYPES.iter().find(|resource| resource.kind.name == kind),
    };
    found.unwrap_or_else(|| panic!("tests/rules/types.yaml has no {kind}"))
}

/// With a scope, it declares a kind that is not known yet.
fn known(kind: &Kind, is_namespaced: Option<bool>) -> Option<&'static ResourceType> {
    let mut declared = DECLARED.lock().unwrap();
    let found = TYPES.iter().chain(declared.iter().copied()).find(|it| it.kind == *kind);
    found.or_else(|| {
        let guessed = ResourceType::guessed(kind.clone(), is_namespaced?);
        declared.push(Box::leak(Box::new(ResourceType { versions: vec!["v1".into()], ..guessed })));
        declared.last().copied()
    })
}

pub fn id_of(key: &str) -> ObjectId {
    let (kind, name) = key.split_once(' ').unwrap_or_else(|| panic!("{key:?} is not KIND NAME"));
    let (namespace, name) = name.split_once('/').unwrap_or(("", name));
    if let Some((name, group)) = kind.split_once('.') {
        known(&Kind::new(group, name), Some(!namespace.is_empty()));
    }
    assert_eq!(type_of(kind).namespaced, !namespace.is_empty(), "the scope of {key} is wrong");
    type_of(kind).kind.id(namespace, name)
}

pub fn crd_of(resource: &ResourceType) -> ObjectId {
    kinds::CRD.id("", &format!("{}.{}", resource.plural, resource.kind.group))
}

pub fn api_version(kind: &Kind) -> String {
    let version = known(kind, None).unwrap_or_else(|| type_of(&kind.name)).versions.last().unwrap();
    format!("{}/{version}", kind.group).trim_start_matches('/').to_owned()
}

impl Cluster {
    pub fn new() -> Self {
        let types = TYPES.iter().filter(|resource| resource.kind.is_built_in()).collect();
        let (objects, logs, behaviours, reactions, forbidden) = Default::default();
        Self { started: Instant::now(), types, objects, logs, behaviours, reactions, forbidden }
    }

    /// It follows tokio's clock, which tests pause.
    pub fn now(&self) -> Timestamp {
        static START: LazyLock<Timestamp> =
            LazyLock::new(|| "2026-03-02T12:00:00Z".parse().unwrap());
        *START + std::time::Duration::from_secs(self.started.elapsed().as_secs())
    }

    pub fn apply(&mut self, sketches: &Sketches) {
        for (key, sketch) in sketches {
            let id = id_of(key);
            match sketch {
                Some(sketch) => self.draw(&id, sketch),
                None => {
                    self.objects.remove(&pod_of(&id));
                    assert!(self.objects.remove(&id).is_some(), "there is no {key} to remove");
                }
            }
        }
    }

    pub fn insert(&mut self, object: &Value) -> ObjectId {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap();
        let id =
            type_of(text("/kind")).kind.id(text("/metadata/namespace"), text("/metadata/name"));
        json_patch::merge(self.manifest(&id), object);
        id
    }

    /// Stores a new object, with a UID that no earlier one of its name had.
    pub fn create(&mut self, id: &ObjectId, mut manifest: Value) -> &mut Value {
        let [a, b] = [(); 2].map(|()| format!("{:016x}", fastrand::u64(..)));
        let uid = format!("{}-{}-{}-{}-{}", &a[..8], &a[8..12], &a[12..], &b[..4], &b[4..]);
        json_patch::merge(
            &mut manifest,
            &json!({"metadata": {"uid": uid, "creationTimestamp": self.now()}}),
        );
        let stored = self.manifest(id);
        if id.kind != kinds::NAMESPACE {
            stored.as_object_mut().unwrap().remove("spec");
        }
        json_patch::merge(stored, &manifest);
        stored
    }

    /// Makes it if need be, with its namespace and its group's CRDs.
    fn manifest(&mut self, id: &ObjectId) -> &mut Value {
        if !self.types.iter().any(|resource| resource.kind == id.kind) {
            let group = TYPES.iter().filter(|resource| resource.kind.group == id.kind.group);
            for resource in group.chain(known(&id.kind, None)) {
                if self.types.iter().all(|served| served.kind != resource.kind) {
                    self.types.push(resource);
                    self.manifest(&crd_of(resource));
                }
            }
        }
        if !id.namespace.is_empty() && !self.objects.contains_key(id) {
            self.manifest(&kinds::NAMESPACE.id("", &id.namespace));
        }
        let created = ago("24h", self.now());
        self.objects.entry(id.clone()).or_insert_with(|| {
            let mut metadata = json!({"name": id.name, "uid": uid_of(id), "creationTimestamp": created});
            if !id.namespace.is_empty() {
                metadata["namespace"] = json!(id.namespace);
            }
            let spec = if id.kind == kinds::NAMESPACE { json!({"finalizers": ["kubernetes"]}) } else { json!({}) };
            json!({"apiVersion": api_version(&id.kind), "kind": id.kind.name, "metadata": metadata, "spec": spec})
        })
    }

    fn draw(&mut self, id: &ObjectId, sketch: &Sketch) {
        let now = self.now();
        if let Some(state) = sketch.state {
            self.run(id, state);
        }
        sketch.draw_on(self.manifest(id), now);
        if let Some(owners) = &sketch.owners {
            let references = owners.iter().map(|owner| {
                let (kind, name) = owner.split_once(' ').unwrap();
                let ResourceType { kind, namespaced, .. } = type_of(kind);
                let uid = uid_of(&kind.id(if *namespaced { &id.namespace } else { "" }, name));
                json!({"apiVersion": api_version(kind), "kind": kind.name, "name": name, "uid": uid, "controller": true, "blockOwnerDeletion": true})
            });
            self.manifest(id)["metadata"]["ownerReferences"] = references.collect();
        }
        if let Some(warnings) = &sketch.warnings {
            self.warn(id, warnings);
        }
        let pod = if id.kind == kinds::POD { id.clone() } else { pod_of(id) };
        self.logs.extend(sketch.log.clone().map(|log| (pod, log)));
        self.behaviours.extend(sketch.server.clone().map(|behaviour| (id.clone(), behaviour)));
    }

    fn run(&mut self, workload: &ObjectId, state: WorkloadState) {
        let labels = json!({"app": workload.name});
        let (wanted, ready) =
            (state != WorkloadState::ScaledToZero, state == WorkloadState::Running);
        let spec = json!({"replicas": u8::from(wanted), "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}});
        json_patch::merge(
            self.manifest(workload),
            &json!({"spec": spec, "status": {"readyReplicas": u8::from(ready)}}),
        );
        self.objects.remove(&pod_of(workload));
        if !wanted {
            return;
        }
        let mut container = json!({"name": "manager", "state": {"running": {}}});
        if !ready {
            container["state"] = json!({"waiting": {"reason": "CrashLoopBackOff"}});
            container["lastState"] = json!({"terminated": {"exitCode": 1}});
        }
        let conditions = json!([{"type": "Ready", "status": if ready { "True" } else { "False" }}]);
        let pod = self.manifest(&pod_of(workload));
        pod["metadata"]["labels"] = labels;
        pod["spec"] = json!({"nodeName": "node-1", "containers": [{"name": "manager"}]});
        pod["status"] =
            json!({"phase": "Running", "conditions": conditions, "containerStatuses": [container]});
    }

    fn warn(&mut self, id: &ObjectId, warnings: &[String]) {
        self.objects.retain(|_, event| event["involvedObject"]["uid"] != uid_of(id));
        let namespace = if id.namespace.is_empty() { "default" } else { &id.namespace };
        for (number, written) in warnings.iter().enumerate() {
            let Report { reason, message, time, .. } = Report::parse(written, self.now());
            let about = json!({"kind": id.kind.name, "name": id.name, "uid": uid_of(id)});
            let event = json!({"type": "Warning", "reason": reason, "message": message, "firstTimestamp": ago("24h", self.now()), "lastTimestamp": time, "involvedObject": about});
            json_patch::merge(
                self.manifest(
                    &kinds::EVENT.id(namespace, &format!("{}.{}.{number}", id.name, id.kind)),
                ),
                &event,
            );
        }
    }

    /// Stores a write, and lets the API server and the controllers act on it.
    pub fn store(&mut self, id: &ObjectId, manifest: Value) {
        let holds = ["/metadata/finalizers/0", "/spec/finalizers/0"]
            .iter()
            .any(|first| manifest.pointer(first).is_some());
        if manifest["metadata"]["deletionTimestamp"].is_string() && !holds {
            self.objects.remove(id);
        } else {
            self.objects.insert(id.clone(), manifest);
        }
        while let Some(place) = self.reactions.iter().position(|reaction| self.is_due(reaction)) {
            let reaction = self.reactions.remove(place);
            self.apply(&reaction.then);
        }
    }

    fn is_due(&self, reaction: &Reaction) -> bool {
        match (self.objects.get(&id_of(&reaction.when)), &reaction.has, &reaction.lacks) {
            (Some(object), Some(field), _) => object.pointer(field).is_some(),
            (Some(object), _, Some(field)) => object.pointer(field).is_none(),
            (found, has, lacks) => found.is_none() && has.is_none() && lacks.is_none(),
        }
    }
}

/// Removals are locked by UID, so tests that run at once must not share any.
fn uid_of(id: &ObjectId) -> String {
    format!("{}-{:?}-{}", std::process::id(), std::thread::current().id(), id.path())
}

fn pod_of(workload: &ObjectId) -> ObjectId {
    let suffix = if kinds::WORKLOADS.contains(&&workload.kind) { "-5d9-x2k" } else { "/none" };
    kinds::POD.id(&workload.namespace, &format!("{}{suffix}", workload.name))
}
