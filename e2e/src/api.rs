//! The administrator's access to the API server, for fixtures and stand-in controllers.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use http::{Method, Request};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::gate::{Gate, Held};
use crate::kinds::{CAPI, Kind, Ref};

const DEADLINE: Duration = Duration::from_secs(40);
const WAIT_LIMIT: Duration = Duration::from_secs(240);
/// The pause between a stand-in's passes.
pub const PASS: Duration = Duration::from_millis(300);
/// This is the field manager of a scenario's own writes.
const SCENARIO: &str = "e2e";
const POLL: Duration = Duration::from_millis(150);

#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    /// The only version in which this cluster serves Cluster API's kinds.
    pub capi_version: &'static str,
    manager: &'static str,
    /// It is told of each write through this client or a copy, apart from those to Leases.
    changes: watch::Sender<()>,
    gate: Arc<OnceLock<Arc<Gate>>>,
}

/// An object as the server returned it.
#[derive(Clone, Debug)]
pub struct Object {
    pub at: Ref,
    pub json: Value,
}

impl Object {
    pub fn text(&self, pointer: &str) -> &str {
        self.json.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.text("/metadata/uid")
    }

    pub fn is_deleting(&self) -> bool {
        !self.text("/metadata/deletionTimestamp").is_empty()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.json["metadata"]["annotations"][key].as_str()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.json["metadata"]["labels"][key].as_str()
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.json.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn is_owned_by(&self, owner: &Self) -> bool {
        self.items("/metadata/ownerReferences")
            .iter()
            .any(|reference| reference["uid"] == owner.uid())
    }

    pub fn condition(&self, list: &str, name: &str) -> &Value {
        self.items(list).iter().find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
    }

    /// Cluster API's `Deleting`, wherever this API version keeps it.
    pub fn deleting_condition(&self) -> &Value {
        let in_v1beta1 = self.condition("/status/v1beta2/conditions", "Deleting");
        if in_v1beta1.is_null() {
            self.condition("/status/conditions", "Deleting")
        } else {
            in_v1beta1
        }
    }

    /// For a dependent's `ownerReferences`.
    pub fn as_owner(&self) -> Value {
        json!([{
            "apiVersion": self.json["apiVersion"], "kind": self.at.kind.name, "name": self.at.name,
            "uid": self.uid(), "controller": true, "blockOwnerDeletion": true,
        }])
    }
}

impl Api {
    pub fn new(client: kube::Client, capi_version: &'static str) -> Self {
        Self {
            client,
            capi_version,
            manager: SCENARIO,
            changes: watch::Sender::new(()),
            gate: Arc::default(),
        }
    }

    /// Returns a copy whose writes wake only its own stand-ins.
    pub fn for_one_scenario(&self) -> Self {
        Self::new(self.client.clone(), self.capi_version)
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Has the stand-ins look again, as a write does.
    pub fn wake(&self) {
        self.changes.send_replace(());
    }

    /// From now on, these writes of the scenario's stand-ins wait for the gate.
    pub fn hold(&self, held: Held) -> Arc<Gate> {
        self.gate.get_or_init(|| Gate::new(held)).clone()
    }

    /// Writes under another field manager.
    pub fn managed_by(&self, manager: &'static str) -> Self {
        Self { manager, ..self.clone() }
    }

    fn api_version(&self, kind: &Kind) -> String {
        let version = if kind.group == CAPI { self.capi_version } else { kind.version };
        format!("{}/{version}", kind.group).trim_start_matches('/').to_owned()
    }

    fn collection(&self, kind: &Kind, namespace: &str) -> String {
        let root = if kind.group.is_empty() { "api" } else { "apis" };
        let scope =
            if namespace.is_empty() { String::new() } else { format!("/namespaces/{namespace}") };
        format!("/{root}/{}{scope}/{}", self.api_version(kind), kind.plural)
    }

    pub fn path(&self, at: &Ref) -> String {
        format!("{}/{}", self.collection(at.kind, &at.namespace), at.name)
    }

    /// `None` for a 404.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Option<Value>> {
        if let Some(gate) =
            self.gate.get().filter(|_| method != Method::GET && self.manager != SCENARIO)
        {
            gate.pass(self.manager, path).await?;
        }
        let content_type = match (&method, body) {
            (&Method::PATCH, Some(Value::Array(_))) => "application/json-patch+json",
            (&Method::PATCH, _) => "application/merge-patch+json",
            _ => "application/json",
        };
        let request = Request::builder()
            .method(&method)
            .uri(path)
            .header("content-type", content_type)
            .header("user-agent", self.manager)
            .body(body.map(|body| body.to_string().into_bytes()).unwrap_or_default())?;
        let reply = tokio::time::timeout(DEADLINE, self.client.request_text(request)).await;
        if method != Method::GET && !path.contains("/leases") && !path.contains("dryRun") {
            self.wake();
        }
        match reply.with_context(|| format!("{method} {path}"))? {
            Ok(text) => Ok(Some(serde_json::from_str(&text).unwrap_or(Value::String(text)))),
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            Err(error) => bail!("{method} {path}: {error}"),
        }
    }

    pub async fn get(&self, at: &Ref) -> Result<Option<Object>> {
        let json = self.call(Method::GET, &self.path(at), None).await?;
        Ok(json.map(|json| Object { at: at.clone(), json }))
    }

    pub async fn must_get(&self, at: &Ref) -> Result<Object> {
        self.get(at).await?.with_context(|| format!("{at} does not exist"))
    }

    pub async fn list(&self, kind: &'static Kind, namespace: &str) -> Result<Vec<Object>> {
        let list = self
            .call(Method::GET, &self.collection(kind, namespace), None)
            .await?
            .unwrap_or_default();
        let object = |json: &Value| {
            let field = |name: &str| json["metadata"][name].as_str().unwrap_or_default();
            Object { at: kind.at(field("namespace"), field("name")), json: json.clone() }
        };
        Ok(list["items"].as_array().into_iter().flatten().map(object).collect())
    }

    /// Fills in the type and name. A `status` is written afterwards, as its own controller would.
    pub async fn create(&self, at: &Ref, mut body: Value) -> Result<Object> {
        body["apiVersion"] = self.api_version(at.kind).into();
        body["kind"] = at.kind.name.into();
        body["metadata"]["name"] = at.name.as_str().into();
        let status = body.as_object_mut().and_then(|fields| fields.remove("status"));
        let path = format!("{}?fieldValidation=Strict", self.collection(at.kind, &at.namespace));
        let json = self.call(Method::POST, &path, Some(&body)).await?;
        let json =
            json.with_context(|| format!("cannot create {at}: its type or namespace is missing"))?;
        if let Some(status) = status {
            self.set_status(at, status).await?;
        }
        Ok(Object { at: at.clone(), json })
    }

    /// For objects that scenarios share.
    pub async fn ensure(&self, at: &Ref, body: Value) -> Result<Object> {
        match self.create(at, body).await {
            Ok(created) => Ok(created),
            Err(error) => self.get(at).await?.ok_or(error),
        }
    }

    /// A merge patch, or a JSON Patch if it is an array.
    pub async fn patch(&self, at: &Ref, patch: Value) -> Result<()> {
        self.call(Method::PATCH, &self.path(at), Some(&patch)).await.map(drop)
    }

    pub async fn annotate(&self, at: &Ref, key: &str, value: Option<&str>) -> Result<()> {
        self.patch(at, json!({"metadata": {"annotations": {key: value}}})).await
    }

    pub async fn set_status(&self, at: &Ref, status: Value) -> Result<()> {
        let path = format!("{}/status?fieldValidation=Strict", self.path(at));
        self.call(Method::PATCH, &path, Some(&json!({"status": status}))).await.map(drop)
    }

    /// Sets one condition, unless it says so already, and keeps the others as they are.
    pub async fn report(&self, object: &Object, condition: Value) -> Result<()> {
        let name = condition["type"].as_str().unwrap_or_default();
        let old = object.condition("/status/conditions", name);
        if ["status", "reason", "message"].iter().all(|field| old[field] == condition[field]) {
            return Ok(());
        }
        let current = self.must_get(&object.at).await?;
        let others = current.items("/status/conditions").iter().filter(|it| it["type"] != name);
        let conditions = Vec::from_iter(others.chain([&condition]));
        self.set_status(&object.at, json!({"conditions": conditions})).await
    }

    pub async fn delete(&self, at: &Ref) -> Result<()> {
        self.delete_with(at, json!({})).await
    }

    pub async fn delete_with(&self, at: &Ref, options: Value) -> Result<()> {
        self.call(Method::DELETE, &self.path(at), Some(&options)).await.map(drop)
    }

    /// Starts the deletion of each, and says whether any was still there.
    pub async fn delete_all(&self, objects: impl IntoIterator<Item = Object>) -> Result<bool> {
        let mut any = false;
        for object in objects {
            any = true;
            if !object.is_deleting() {
                self.delete(&object.at).await?;
            }
        }
        Ok(any)
    }

    /// Removes one finalizer, as a controller does.
    pub async fn release(&self, object: &Object, finalizer: &str) -> Result<()> {
        let Some(index) =
            object.items("/metadata/finalizers").iter().position(|it| it == finalizer)
        else {
            return Ok(());
        };
        let path = format!("/metadata/finalizers/{index}");
        let patch = json!([{"op": "test", "path": path, "value": finalizer}, {"op": "remove", "path": path}]);
        self.patch(&object.at, patch).await
    }

    pub async fn until(
        &self,
        at: &Ref,
        what: &str,
        holds: impl Fn(Option<&Object>) -> bool,
    ) -> Result<()> {
        eventually(&format!("{at} {what}"), async || Ok(holds(self.get(at).await?.as_ref()))).await
    }

    pub async fn until_gone(&self, at: &Ref) -> Result<()> {
        self.until(at, "is gone", |found| found.is_none()).await
    }

    pub async fn until_deleting(&self, at: &Ref) -> Result<()> {
        self.until(at, "is deleting", |found| found.is_some_and(Object::is_deleting)).await
    }

    /// Waits until the object's `deletionTimestamp` is this old.
    pub async fn until_deleting_for(&self, at: &Ref, seconds: i64) -> Result<()> {
        until_aged(self.must_get(at).await?.text("/metadata/deletionTimestamp"), seconds).await
    }
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let end = tokio::time::Instant::now() + WAIT_LIMIT;
    loop {
        match holds().await {
            Ok(true) => return Ok(()),
            last if tokio::time::Instant::now() > end => {
                bail!("gave up waiting until {what} (last: {last:?})")
            }
            _ => tokio::time::sleep(POLL).await,
        }
    }
}

/// Waits until a timestamp is this old.
pub async fn until_aged(stamp: &str, seconds: i64) -> Result<()> {
    let then: jiff::Timestamp = stamp.parse().with_context(|| format!("{stamp:?} is no time"))?;
    let left =
        jiff::Timestamp::now().duration_until(then + jiff::SignedDuration::from_secs(seconds));
    tokio::time::sleep(left.try_into().unwrap_or_default()).await;
    Ok(())
}

/// A time in the past, as `metav1.Time` writes it.
pub fn ago(seconds: i64) -> String {
    (jiff::Timestamp::now() - jiff::SignedDuration::from_secs(seconds))
        .strftime("%FT%TZ")
        .to_string()
}

/// A condition that has been so for hours.
pub fn old_condition(name: &str, status: &str, reason: &str, message: &str) -> Value {
    let mut old = condition(name, status, reason, message);
    old["lastTransitionTime"] = ago(3 * 3600).into();
    old
}

pub fn condition(name: &str, status: &str, reason: &str, message: &str) -> Value {
    json!({"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": ago(0)})
}
