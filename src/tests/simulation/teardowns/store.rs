//! The cluster in memory as its controllers use it, with Kubernetes' own part in a deletion.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::model::{ObjectId, kinds};
use crate::tests::cluster::{Cluster, type_of};

pub struct Store<'a> {
    pub cluster: &'a mut Cluster,
}

pub fn id(kind: &str, namespace: &str, name: &str) -> ObjectId {
    type_of(kind).kind.id(namespace, name)
}

impl Store<'_> {
    pub fn now(&self) -> Timestamp {
        self.cluster.now()
    }

    /// Makes or changes objects, which are written as in a fixture.
    pub fn draw(&mut self, sketches: &str) {
        self.cluster.apply(&serde_saphyr::from_str(sketches).unwrap());
    }

    /// Makes an object now, unless it exists.
    pub fn create(&mut self, id: &ObjectId, sketch: &str) {
        if !self.has(id) {
            self.draw(&format!("{} {}: {sketch}", id.kind.name, id.short()));
            self.patch(id, json!({"metadata": {"creationTimestamp": self.now()}}));
        }
    }

    pub fn has(&self, id: &ObjectId) -> bool {
        self.cluster.objects.contains_key(id)
    }

    pub fn field(&self, id: &ObjectId, pointer: &str) -> &Value {
        self.cluster.objects.get(id).and_then(|it| it.pointer(pointer)).unwrap_or(&Value::Null)
    }

    pub fn list(&self, kind: &str, namespace: &str) -> Vec<ObjectId> {
        let scope = id(kind, namespace, "");
        let ids = self.cluster.objects.range(&scope..).map(|(id, _)| id);
        ids.take_while(|id| id.kind == scope.kind && id.namespace == namespace).cloned().collect()
    }

    pub fn deleting(&self, kind: &str, namespace: &str) -> Vec<ObjectId> {
        self.list(kind, namespace).into_iter().filter(|id| self.is_deleting(id)).collect()
    }

    pub fn is_deleting(&self, id: &ObjectId) -> bool {
        self.field(id, "/metadata/deletionTimestamp").is_string()
    }

    pub fn holds(&self, id: &ObjectId, finalizer: &str) -> bool {
        let finalizers = self.field(id, "/metadata/finalizers").as_array();
        finalizers.is_some_and(|all| all.iter().any(|it| it == finalizer))
    }

    pub fn annotation(&self, id: &ObjectId, key: &str) -> Option<&str> {
        self.field(id, "/metadata/annotations")[key].as_str()
    }

    /// Returns how many seconds ago the time in this field was.
    pub fn age(&self, time: &Value) -> Option<i64> {
        Some(self.now().duration_since(time.as_str()?.parse().ok()?).as_secs())
    }

    pub fn condition(&self, id: &ObjectId, name: &str) -> &Value {
        let mut all = self.field(id, "/status/conditions").as_array().into_iter().flatten();
        all.find(|it| it["type"] == name).unwrap_or(&Value::Null)
    }

    pub fn patch(&mut self, id: &ObjectId, patch: Value) {
        let Some(mut object) = self.cluster.objects.get(id).cloned() else { return };
        json_patch::merge(&mut object, &patch);
        self.cluster.store(id, object);
    }

    /// The server records the time only of a write that changes something.
    pub fn set_status(&mut self, id: &ObjectId, status: Value) {
        let before = self.field(id, "/status").clone();
        self.patch(id, json!({"status": status}));
        if before != *self.field(id, "/status") {
            let write = json!({"manager": "manager", "subresource": "status", "time": self.now(), "fieldsV1": {"f:status": {}}});
            self.patch(id, json!({"metadata": {"managedFields": [write]}}));
        }
    }

    /// The condition's time changes only with its status.
    pub fn report(&mut self, id: &ObjectId, name: &str, status: bool, reason: &str, message: &str) {
        self.report_as(id, name, if status { "True" } else { "False" }, reason, message);
    }

    pub fn report_as(
        &mut self,
        id: &ObjectId,
        name: &str,
        status: &str,
        reason: &str,
        message: &str,
    ) {
        let old = self.condition(id, name);
        let time = if old["status"] == status {
            old["lastTransitionTime"].clone()
        } else {
            json!(self.now())
        };
        let new = json!({"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": time});
        let mut all = self.field(id, "/status/conditions").as_array().cloned().unwrap_or_default();
        match all.iter_mut().find(|it| it["type"] == name) {
            Some(old) => *old = new,
            None => all.push(new),
        }
        self.set_status(id, json!({"conditions": all}));
    }

    /// Starts the deletion of each, and says whether any was still there.
    pub fn delete_all(&mut self, ids: impl IntoIterator<Item = ObjectId>) -> bool {
        let present = Vec::from_iter(ids.into_iter().filter(|id| self.has(id)));
        for id in &present {
            if !self.is_deleting(id) {
                let generation = self.field(id, "/metadata/generation").as_i64().unwrap_or(1) + 1;
                let metadata = json!({"deletionTimestamp": self.now(), "generation": generation});
                self.patch(id, json!({"metadata": metadata}));
            }
        }
        !present.is_empty()
    }

    pub fn delete(&mut self, id: &ObjectId) -> bool {
        self.delete_all([id.clone()])
    }

    pub fn release(&mut self, id: &ObjectId, finalizer: &str) {
        let all = self.field(id, "/metadata/finalizers").as_array().into_iter().flatten();
        let others = Vec::from_iter(all.filter(|it| *it != finalizer).cloned());
        self.patch(id, json!({"metadata": {"finalizers": others}}));
    }

    pub fn owned_by(&self, kind: &str, owner: &ObjectId) -> Vec<ObjectId> {
        let mut all = self.list(kind, &owner.namespace);
        all.retain(|id| self.owner(id).as_ref() == Some(owner));
        all
    }

    fn owner(&self, dependent: &ObjectId) -> Option<ObjectId> {
        let reference = self.field(dependent, "/metadata/ownerReferences/0");
        Some(id(reference["kind"].as_str()?, &dependent.namespace, reference["name"].as_str()?))
    }

    /// This is one pass of the garbage collector and the namespace controller.
    pub fn collect_garbage(&mut self) {
        let terminating = self.deleting("Namespace", "");
        let is_due = |id: &&ObjectId| {
            terminating.iter().any(|namespace| namespace.name == id.namespace)
                || self.owner(id).is_some_and(|owner| !self.has(&owner))
        };
        let due = Vec::from_iter(self.cluster.objects.keys().filter(is_due).cloned());
        for namespace in terminating {
            if !due.iter().any(|id| id.namespace == namespace.name) {
                self.cluster.objects.remove(&kinds::NAMESPACE.id("", &namespace.name));
            }
        }
        self.delete_all(due);
    }
}
