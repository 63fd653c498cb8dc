//! Serves a set of objects as an API server would. One of them can be made unreadable.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wiremock::{Request, Respond, ResponseTemplate};

use super::graph::TYPES;
use crate::server::{ok, status};

pub struct Model {
    pub objects: Vec<Value>,
    /// Every read that would return this object fails with this code.
    pub unreadable: Option<(usize, u16)>,
}

fn plural(kind: &str) -> String {
    format!("{}s", kind.to_lowercase())
}

fn discovery(core: bool) -> ResponseTemplate {
    let api_versions: BTreeSet<_> =
        TYPES.iter().map(|it| it.0).filter(|it| (*it == "v1") == core).collect();
    let groups = api_versions.into_iter().map(|api_version| {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let resources = TYPES.iter().filter(|it| it.0 == api_version).map(|(_, kind, namespaced)| {
            json!({"resource": plural(kind), "responseKind": {"kind": kind}, "scope": if *namespaced { "Namespaced" } else { "Cluster" }, "verbs": ["list", "delete"]})
        });
        json!({"metadata": {"name": group}, "versions": [{"version": version, "resources": Vec::from_iter(resources)}]})
    });
    ok(json!({"kind": "APIGroupDiscoveryList", "items": Vec::from_iter(groups)}))
}

fn is_selected(object: &Value, request: &Request) -> bool {
    request.url.query_pairs().all(|(parameter, selector)| {
        let (key, value) =
            selector.split_once('=').map_or((&*selector, None), |(key, value)| (key, Some(value)));
        let found = match &*parameter {
            "labelSelector" => object["metadata"]["labels"].get(key),
            "fieldSelector" if !key.ends_with('!') => {
                object.pointer(&format!("/{}", key.replace('.', "/")))
            }
            _ => return true,
        };
        found.is_some_and(|found| value.is_none_or(|value| found == value))
    })
}

impl Respond for Model {
    fn respond(&self, request: &Request) -> ResponseTemplate {
        let path: Vec<_> = request.url.path_segments().unwrap().collect();
        let (namespace, resource, name) = match path.get(if path[0] == "api" { 2 } else { 3 }..) {
            _ if request.method != "GET" => return status(409, "Conflict", json!({})),
            Some(["namespaces", namespace, resource, name @ ..]) => {
                (Some(*namespace), *resource, name.first())
            }
            Some([resource, name @ ..]) => (None, *resource, name.first()),
            _ => return discovery(path[0] == "api"),
        };
        let is_asked_for = |object: &&Value| {
            plural(object["kind"].as_str().unwrap()) == resource
                && namespace.is_none_or(|it| object["metadata"]["namespace"] == it)
                && name.is_none_or(|it| object["metadata"]["name"] == *it)
                && is_selected(object, request)
        };
        let found: Vec<_> = self.objects.iter().filter(is_asked_for).collect();
        match (self.unreadable, name, found.first()) {
            (Some((index, code)), ..) if found.contains(&&self.objects[index]) => {
                status(code, "Fault", json!({}))
            }
            (_, None, _) => ok(json!({"items": found})),
            (_, _, Some(object)) => ok((*object).clone()),
            (_, Some(name), None) => {
                status(404, "NotFound", json!({"kind": resource, "name": name}))
            }
        }
    }
}
