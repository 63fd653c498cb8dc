//! Which requests a webhook or a policy applies to.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use crate::model::{Kind, Object, kinds};
use crate::read::Reader;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub operation: &'a str,
    pub object: &'a Object,
    /// It is empty for the object itself.
    pub subresource: &'a str,
    /// The object is deleted with its whole collection, so the request has no name.
    pub is_for_collection: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceRule {
    pub api_groups: Vec<String>,
    operations: Vec<String>,
    resources: Vec<String>,
    /// Only a policy has these.
    resource_names: Vec<String>,
}

impl ResourceRule {
    /// Whether it is for such requests, whatever object they name.
    pub fn lists(&self, read: &Reader, operation: &str, kind: &Kind, subresource: &str) -> bool {
        let plural = read.types().get(kind).map_or("", |resource| &resource.plural);
        let fits = |pattern: &str, word: &str| pattern == word || pattern == "*";
        let names_the_resource = |listed: &String| {
            let (resource, below) = listed.split_once('/').unwrap_or((listed, ""));
            fits(resource, plural) && fits(below, subresource)
        };
        self.operations.iter().any(|listed| fits(listed, operation))
            && self.api_groups.iter().any(|listed| fits(listed, &kind.group))
            && self.resources.iter().any(names_the_resource)
    }
}

impl Request<'_> {
    pub fn is_listed_in(&self, read: &Reader, rules: &[ResourceRule]) -> bool {
        let id = &self.object.id;
        rules.iter().any(|rule| {
            let is_named = !self.is_for_collection && rule.resource_names.contains(&id.name);
            rule.lists(read, self.operation, &id.kind, self.subresource)
                && (rule.resource_names.is_empty() || is_named)
        })
    }

    /// A namespace that cannot be read is taken to be selected.
    pub fn is_selected_by(
        &self,
        read: &Reader,
        namespaces: &LabelSelector,
        objects: &LabelSelector,
    ) -> bool {
        let object = self.object;
        let selects_namespace = || match object.namespace() {
            "" => !object.is(&kinds::NAMESPACE) || object.is_selected_by(namespaces),
            name => (read.if_saved(|read| read.namespace(name)).ok().flatten())
                .is_none_or(|namespace| namespace.is_selected_by(namespaces)),
        };
        object.is_selected_by(objects) && selects_namespace()
    }
}
