//! The API server's side of each request, so that the real client code runs in every test.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use http::{Method, Request};
use json_patch::PatchOperation;
use serde_json::{Value, json};

use super::cluster::{Cluster, crd_of};
use crate::client::discovery::storage_hash;
use crate::model::{ObjectId, kinds};

/// A request for a resource, as the server understood it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub method: String,
    pub uri: String,
    pub group: String,
    pub plural: String,
    pub namespace: String,
    pub name: String,
    /// It lists only metadata, and there is nothing of that type.
    pub finds_no_metadata: bool,
}

impl Call {
    pub fn is_write(&self) -> bool {
        self.method != "GET" && !self.uri.contains("dryRun")
    }
}

/// The status code with which to refuse a call, if any.
pub type Fault = Box<dyn FnMut(&Call) -> Option<u16> + Send>;

type AfterWrite = Box<dyn FnMut(&mut Cluster, usize) + Send>;

pub struct Server {
    pub cluster: Cluster,
    pub fault: Fault,
    /// An API group that discovery leaves out.
    pub hidden: Option<String>,
    pub allows_watches: bool,
    pub calls: Vec<Call>,
    /// Called with the number of writes that have landed.
    pub after_write: AfterWrite,
    /// This lets controllers catch up with the clock.
    pub before_request: Box<dyn FnMut(&mut Cluster) + Send>,
    pub latency: std::time::Duration,
}

type Answer = Result<Value, (u16, Value)>;

fn refusal(code: u16, message: &str) -> (u16, Value) {
    (code, json!({"kind": "Status", "message": message}))
}

fn not_found(plural: &str, name: &str) -> (u16, Value) {
    (
        404,
        json!({"kind": "Status", "reason": "NotFound", "details": {"kind": plural, "name": name}}),
    )
}

impl Server {
    pub fn new(cluster: Cluster) -> Self {
        Self {
            cluster,
            fault: Box::new(|_| None),
            hidden: None,
            allows_watches: false,
            calls: Vec::new(),
            after_write: Box::new(|_, _| {}),
            before_request: Box::new(|_| {}),
            latency: std::time::Duration::ZERO,
        }
    }

    pub fn respond(&mut self, request: &Request<Vec<u8>>) -> http::Response<kube::client::Body> {
        (self.before_request)(&mut self.cluster);
        let (code, body) = match self.answer(request) {
            Ok(Value::String(log)) => (200, log),
            Ok(body) => (200, body.to_string()),
            Err((code, status)) => (code, status.to_string()),
        };
        let date = jiff::fmt::rfc2822::DateTimePrinter::new()
            .timestamp_to_rfc9110_string(&self.cluster.now());
        http::Response::builder()
            .status(code)
            .header("date", date.unwrap())
            .body(body.into_bytes().into())
            .unwrap()
    }

    /// A watch here reports nothing, and ends once the type that it is on has changed.
    pub fn watch_is_over(&self, uri: &http::Uri) -> bool {
        let kinds =
            self.cluster.types.iter().filter(|it| uri.path().ends_with(&format!("/{}", it.plural)));
        let mut current =
            kinds.map(|it| format!("resourceVersion={}", self.version_of(&it.kind.id("", ""))));
        !current.any(|it| uri.query().unwrap().contains(&it))
    }

    fn answer(&mut self, request: &Request<Vec<u8>>) -> Answer {
        let path: Vec<_> = request.uri().path().split('/').skip(1).collect();
        let (group, version, rest) = match path[..] {
            [.., "selfsubjectreviews"] => {
                return Ok(json!({"status": {"userInfo": {"username": "ann"}}}));
            }
            [root] => return Ok(self.discovery(root == "api")),
            ["api", version, ref rest @ ..] => ("", version, rest),
            [_, group, version, ref rest @ ..] => (group, version, rest),
            _ => return Err(refusal(404, "no such path")),
        };
        let (namespace, plural, name) = match rest {
            [] => return Ok(self.storage_hashes(group)),
            ["namespaces", name, "finalize" | "status"] => ("", "namespaces", *name),
            ["namespaces", namespace, plural, rest @ ..] => {
                (*namespace, *plural, rest.first().copied().unwrap_or_default())
            }
            [plural, rest @ ..] => ("", *plural, rest.first().copied().unwrap_or_default()),
        };
        let (method, uri) = (request.method().to_string(), request.uri().to_string());
        let is_metadata = request
            .headers()
            .get("accept")
            .is_some_and(|it| it.to_str().unwrap().contains("MetadataList"));
        let is_empty = || {
            let kind = self
                .cluster
                .types
                .iter()
                .find(|it| it.kind.group == group && it.plural == plural)
                .map(|it| &it.kind);
            self.cluster.objects.keys().all(|id| Some(&id.kind) != kind)
        };
        let call = Call {
            finds_no_metadata: is_metadata && !uri.contains("Selector") && is_empty(),
            method,
            uri,
            group: group.into(),
            plural: plural.into(),
            namespace: namespace.into(),
            name: name.into(),
        };
        self.calls.push(call.clone());
        if let Some(code) =
            (self.fault)(&call).or(self.cluster.forbidden.contains(&call.plural).then_some(403))
        {
            return Err(refusal(code, "a fault"));
        }
        let resource = *self
            .cluster
            .types
            .iter()
            .find(|it| it.kind.group == group && it.plural == plural)
            .unwrap();
        let conversion = self
            .cluster
            .behaviours
            .get(&crd_of(resource))
            .and_then(|it| it.conversion_fails.as_ref());
        if let Some(error) = conversion.filter(|_| resource.versions.last().unwrap() != version) {
            return Err(refusal(500, error));
        }
        let id = resource.kind.id(namespace, name);
        if request.method() == Method::POST {
            return self.create(&id, request, call.is_write());
        }
        if name.is_empty() {
            if request.method() == Method::DELETE {
                self.admit_collection_delete(&id, request)?;
            }
            return Ok(self.list(&id, request));
        }
        let stored = self.cluster.objects.get(&id).ok_or_else(|| not_found(plural, name))?.clone();
        match *request.method() {
            Method::GET if path.last() == Some(&"log") => {
                Ok(json!(self.cluster.logs.get(&id).cloned().unwrap_or_default()))
            }
            Method::GET => Ok(stored),
            _ => {
                let written = self.written(&id, stored, request)?;
                if call.is_write() {
                    self.cluster.store(&id, written.clone());
                    let landed = self.calls.iter().filter(|call| call.is_write()).count();
                    (self.after_write)(&mut self.cluster, landed);
                }
                Ok(written)
            }
        }
    }

    /// `scope` has the kind and the namespace.
    fn create(&mut self, scope: &ObjectId, request: &Request<Vec<u8>>, is_real: bool) -> Answer {
        let manifest: Value = serde_json::from_slice(request.body()).unwrap();
        let id = scope.kind.id(&scope.namespace, manifest["metadata"]["name"].as_str().unwrap());
        match self.cluster.objects.get(&kinds::NAMESPACE.id("", &id.namespace)) {
            None if !id.namespace.is_empty() => return Err(not_found("namespaces", &id.namespace)),
            Some(home) if home["metadata"]["deletionTimestamp"].is_string() => {
                return Err(refusal(403, "the namespace is being terminated"));
            }
            _ if self.cluster.objects.contains_key(&id) => {
                return Err((409, json!({"kind": "Status", "reason": "AlreadyExists"})));
            }
            _ => {}
        }
        if let Some(message) = self.cluster.behaviours.get(&id).and_then(|it| it.refuses.as_ref()) {
            return Err(refusal(400, message));
        }
        Ok(if is_real { self.cluster.create(&id, manifest).clone() } else { manifest })
    }

    fn discovery(&self, core: bool) -> Value {
        let mut groups = indexmap::IndexMap::<(&str, &str), Vec<Value>>::new();
        for resource in &self.cluster.types {
            let scope = if resource.namespaced { "Namespaced" } else { "Cluster" };
            let listed = json!({"resource": resource.plural, "responseKind": {"kind": resource.kind.name}, "scope": scope, "verbs": ["list", "delete"]});
            for version in &resource.versions {
                groups.entry((&resource.kind.group, version)).or_default().push(listed.clone());
            }
        }
        let is_down = |object: &Value| object["status"]["conditions"][0]["status"] == "False";
        let down = self
            .cluster
            .objects
            .iter()
            .filter(|(id, object)| id.kind == kinds::API_SERVICE && is_down(object));
        for (version, group) in down.filter_map(|(id, _)| id.name.split_once('.')) {
            groups.insert((group, version), Vec::new());
        }
        groups.retain(|(group, _), _| {
            group.is_empty() == core && self.hidden.as_deref() != Some(group)
        });
        let items = groups.iter().map(|((group, version), resources)| {
            let freshness = if resources.is_empty() { "Stale" } else { "Current" };
            json!({"metadata": {"name": group}, "versions": [{"version": version, "freshness": freshness, "resources": resources}]})
        });
        json!({"kind": "APIGroupDiscoveryList", "items": Vec::from_iter(items)})
    }

    fn storage_hashes(&self, group: &str) -> Value {
        let types = self.cluster.types.iter().filter(|resource| resource.kind.group == group);
        let hashes = types.map(
            |it| json!({"storageVersionHash": storage_hash(&it.kind, it.versions.last().unwrap())}),
        );
        json!({"resources": Vec::from_iter(hashes)})
    }

    /// `scope` has the kind and the namespace.
    fn list(&self, scope: &ObjectId, request: &Request<Vec<u8>>) -> Value {
        let query: HashMap<_, _> =
            form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()).collect();
        let is_selected = |object: &&Value| {
            let by_label =
                query.get("labelSelector").is_none_or(|selector| match selector.split_once('=') {
                    Some((key, value)) => object["metadata"]["labels"][key] == value,
                    None => object["metadata"]["labels"].get(&**selector).is_some(),
                });
            let selectors = query.get("fieldSelector").into_iter().flat_map(|it| it.split(','));
            let by_field = selectors.filter_map(|it| it.split_once('=')).all(|(path, value)| {
                let field =
                    object.pointer(&format!("/{}", path.trim_end_matches('!').replace('.', "/")));
                field.is_some_and(|field| field == value) != path.ends_with('!')
            });
            by_label && by_field
        };
        let in_scope = |id: &ObjectId| {
            id.kind == scope.kind && (scope.namespace.is_empty() || id.namespace == scope.namespace)
        };
        let found = self
            .cluster
            .objects
            .range(scope..)
            .take_while(|(id, _)| in_scope(id))
            .map(|(_, object)| object);
        let is_partial =
            request.headers()["accept"].to_str().unwrap().contains("PartialObjectMetadata");
        let items = found
            .filter(is_selected)
            .map(|it| if is_partial { json!({"metadata": it["metadata"]}) } else { it.clone() });
        let items = Value::from_iter(items);
        json!({"metadata": {"resourceVersion": self.version_of(scope)}, "items": items})
    }

    /// Admission is asked about each object, and the first refusal is the answer.
    fn admit_collection_delete(
        &self,
        scope: &ObjectId,
        request: &Request<Vec<u8>>,
    ) -> Result<(), (u16, Value)> {
        let body: Value = serde_json::from_slice(request.body()).unwrap();
        assert!(
            body["dryRun"] == json!(["All"]) && request.uri().to_string().contains("dryRun=All")
        );
        assert!(!scope.namespace.is_empty());
        let members = (self.cluster.objects.keys())
            .filter(|id| id.kind == scope.kind && id.namespace == scope.namespace);
        let refused = members.filter_map(|id| self.cluster.behaviours.get(id)).find_map(|member| {
            member.refuses_collection.as_ref().or(member.refuses_deletes.as_ref())
        });
        refused.map_or(Ok(()), |message| Err(refusal(400, message)))
    }

    /// It changes with any object of that kind.
    fn version_of(&self, scope: &ObjectId) -> String {
        let all = self
            .cluster
            .objects
            .iter()
            .filter(|(id, _)| self.allows_watches && id.kind == scope.kind);
        BuildHasherDefault::<DefaultHasher>::new().hash_one(Vec::from_iter(all)).to_string()
    }

    /// The object as a write would leave it.
    fn written(&self, id: &ObjectId, stored: Value, request: &Request<Vec<u8>>) -> Answer {
        let (mut written, body) =
            (stored.clone(), serde_json::from_slice::<Value>(request.body()).unwrap());
        let behaviour = self.cluster.behaviours.get(id).cloned().unwrap_or_default();
        match *request.method() {
            Method::DELETE => {
                // The real server goes by the body, and `Call::is_write` goes by the URL.
                let is_dry = body["dryRun"] == json!(["All"]);
                assert_eq!(is_dry, request.uri().to_string().contains("dryRun=All"));
                if !is_dry && body["preconditions"]["uid"] != stored["metadata"]["uid"] {
                    return Err(refusal(409, "the UID differs"));
                }
                if let Some(message) = &behaviour.refuses_deletes {
                    return Err(refusal(400, message));
                }
                written["metadata"]["deletionTimestamp"] = json!(self.cluster.now());
                return Ok(written);
            }
            Method::PUT => written = body,
            _ => {
                let mut operations: Vec<PatchOperation> = serde_json::from_value(body).unwrap();
                // Kubernetes takes a test for null as a test for absence.
                operations.retain(|it| {
                    !matches!(it, PatchOperation::Test(test) if test.value.is_null() && stored.pointer(test.path.as_str()).is_none())
                });
                json_patch::patch(&mut written, &operations)
                    .map_err(|_| refusal(422, "the patch does not apply"))?;
            }
        }
        if !id.namespace.is_empty()
            && !self.cluster.objects.contains_key(&kinds::NAMESPACE.id("", &id.namespace))
        {
            return Err(not_found("namespaces", &id.namespace));
        }
        if behaviour.refuses_dry_runs && request.uri().to_string().contains("dryRun") {
            return Err(refusal(
                400,
                "admission webhook \"guard.example.com\" does not support dry run",
            ));
        }
        if let Some(message) = &behaviour.refuses {
            return Err((
                422,
                json!({"kind": "Status", "message": message, "details": {"causes": [{}]}}),
            ));
        }
        for field in &behaviour.ignores {
            let field = json_patch::jsonptr::Pointer::parse(field).unwrap();
            match stored.pointer(field.as_str()) {
                Some(old) => drop(field.assign(&mut written, old.clone())),
                None => drop(field.delete(&mut written)),
            }
        }
        Ok(written)
    }
}
