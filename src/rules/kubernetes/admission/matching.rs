//! Which requests a webhook or a policy applies to, and whether it can tell who makes them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use crate::model::{Object, kinds};
use crate::read::Reader;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub operation: &'a str,
    pub object: &'a Object,
    /// It is empty for the object itself.
    pub subresource: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceRule {
    api_groups: Vec<String>,
    operations: Vec<String>,
    resources: Vec<String>,
    /// Only a policy has these.
    resource_names: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Expression {
    expression: String,
}

impl Expression {
    /// Whether it can give a controller another answer than it gives the user.
    pub fn sees_who_asks(&self) -> bool {
        ["userInfo", "authorizer"].iter().any(|variable| self.expression.contains(variable))
    }

    /// Whether it can give a real request another answer than it gives a dry run.
    pub fn sees_dry_runs(&self) -> bool {
        self.expression.contains("dryRun")
    }
}

impl Request<'_> {
    pub fn is_listed_in(&self, read: &Reader, rules: &[ResourceRule]) -> bool {
        let id = &self.object.id;
        let plural = read.types().get(&id.kind).map_or("", |resource| &resource.plural);
        let fits = |pattern: &str, word: &str| pattern == word || pattern == "*";
        let names_the_resource = |listed: &String| {
            let (resource, subresource) = listed.split_once('/').unwrap_or((listed, ""));
            fits(resource, plural) && fits(subresource, self.subresource)
        };
        rules.iter().any(|rule| {
            rule.operations.iter().any(|listed| fits(listed, self.operation))
                && rule.api_groups.iter().any(|listed| fits(listed, &id.kind.group))
                && rule.resources.iter().any(names_the_resource)
                && (rule.resource_names.is_empty() || rule.resource_names.contains(&id.name))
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
