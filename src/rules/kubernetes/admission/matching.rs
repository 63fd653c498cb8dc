//! Which requests a webhook or a policy applies to, by the API server's rules.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use crate::model::{Kind, Object, ResourceType, kinds};
use crate::read::Reader;

/// Both of these API groups serve the same Events.
const EVENT_GROUPS: [&str; 2] = ["", "events.k8s.io"];

/// This names what tells a dry run from the real request under `matchPolicy: Exact`.
pub const BY_VERSION: &str = "its API version";

/// What a configuration shows. Tests that must all pass are joined with `min`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// Only the server can tell.
    Maybe,
    Yes,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}

impl Match {
    pub fn is_possible(self) -> bool {
        self != Self::No
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub operation: &'a str,
    pub object: &'a Object,
    /// It is empty for the object itself.
    pub subresource: &'a str,
    /// The object is deleted with its whole collection, so the request has no name.
    pub is_for_collection: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum MatchPolicy {
    Exact,
    /// A rule for one version or group of a resource is for all of them.
    #[default]
    Equivalent,
}

#[derive(Default, Deserialize)]
enum Scope {
    Cluster,
    Namespaced,
    #[default]
    #[serde(rename = "*")]
    Any,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceRule {
    pub api_groups: Vec<String>,
    api_versions: Vec<String>,
    operations: Vec<String>,
    resources: Vec<String>,
    scope: Scope,
    /// Only a policy has these.
    resource_names: Vec<String>,
}

fn fits(pattern: &str, word: &str) -> bool {
    pattern == word || pattern == "*"
}

impl ResourceRule {
    /// Whether it is for such requests, whatever object and version they name.
    pub fn lists(&self, read: &Reader, operation: &str, kind: &Kind, subresource: &str) -> bool {
        read.types().get(kind).is_some_and(|resource| {
            self.api_groups.iter().any(|listed| fits(listed, &kind.group))
                && self.lists_in_any_group(operation, resource, subresource)
        })
    }

    fn lists_in_any_group(&self, operation: &str, of: &ResourceType, subresource: &str) -> bool {
        let names_the_resource = |listed: &String| {
            let (resource, below) = listed.split_once('/').unwrap_or((listed, ""));
            fits(resource, &of.plural) && fits(below, subresource)
        };
        let is_in_scope = match self.scope {
            Scope::Cluster => !of.namespaced,
            Scope::Namespaced => of.namespaced,
            Scope::Any => true,
        };
        is_in_scope
            && self.operations.iter().any(|listed| fits(listed, operation))
            && self.resources.iter().any(names_the_resource)
    }

    /// The server accepts no rule without versions, so only an older recording has one.
    fn lists_version(&self, version: &str) -> bool {
        self.api_versions.is_empty() || self.api_versions.iter().any(|listed| fits(listed, version))
    }
}

impl<'a> Request<'a> {
    pub fn of(operation: &'a str, object: &'a Object) -> Self {
        Self { operation, object, subresource: "", is_for_collection: false }
    }

    pub fn match_rules(&self, read: &Reader, rules: &[ResourceRule], policy: MatchPolicy) -> Match {
        let Some(resource) = read.types().get(&self.object.id.kind) else { return Match::No };
        let rules = self.rules_in_any_version(resource, rules, policy);
        let is_listed = |version: &String| rules.iter().any(|rule| rule.lists_version(version));
        if rules.is_empty() || is_listed(&"*".to_owned()) {
            return (!rules.is_empty()).into();
        }
        let served = resource.versions.as_slice();
        match policy {
            MatchPolicy::Equivalent if served.iter().any(is_listed) => Match::Yes,
            // A dump shows only the versions that its objects were saved in.
            _ if !read.has_server()
                && (policy == MatchPolicy::Exact || resource.kind.is_built_in()) =>
            {
                Match::Maybe
            }
            MatchPolicy::Equivalent => match unserved_versions(read, resource) {
                Some(versions) => versions.iter().any(is_listed).into(),
                None => Match::Maybe,
            },
            MatchPolicy::Exact => {
                // Kubernetes and kubectl delete in the preferred version, and a controller may update in any.
                let used =
                    served.iter().take(if self.operation == "DELETE" { 1 } else { usize::MAX });
                match used.clone().any(is_listed) {
                    true if !used.clone().all(is_listed) => Match::Maybe,
                    matches => matches.into(),
                }
            }
        }
    }

    /// Whether the rules miss the dry run of this request, which is made in the version that the object was read in.
    pub fn is_tried_in_vain(
        &self,
        read: &Reader,
        rules: &[ResourceRule],
        policy: MatchPolicy,
    ) -> bool {
        let misses = |resource| {
            let rules = self.rules_in_any_version(resource, rules, policy);
            !rules.iter().any(|rule| rule.lists_version(&self.object.version))
        };
        policy == MatchPolicy::Exact
            && !self.is_for_collection
            && read.types().get(&self.object.id.kind).is_some_and(misses)
    }

    fn rules_in_any_version<'r>(
        &self,
        resource: &ResourceType,
        rules: &'r [ResourceRule],
        policy: MatchPolicy,
    ) -> Vec<&'r ResourceRule> {
        let own = [&*resource.kind.group];
        let is_an_event = resource.kind.name == kinds::EVENT.name && EVENT_GROUPS.contains(&own[0]);
        let groups: &[&str] =
            if is_an_event && policy == MatchPolicy::Equivalent { &EVENT_GROUPS } else { &own };
        let applies = |rule: &&ResourceRule| {
            let is_named =
                !self.is_for_collection && rule.resource_names.contains(&self.object.id.name);
            rule.api_groups.iter().any(|listed| groups.iter().any(|group| fits(listed, group)))
                && rule.lists_in_any_group(self.operation, resource, self.subresource)
                && (rule.resource_names.is_empty() || is_named)
        };
        rules.iter().filter(applies).collect()
    }

    pub fn match_selectors(
        &self,
        read: &Reader,
        namespaces: &LabelSelector,
        objects: &LabelSelector,
    ) -> Match {
        let object = self.object;
        match object.namespace() {
            _ if !object.is_selected_by(objects) => Match::No,
            _ if *namespaces == LabelSelector::default() => Match::Yes,
            "" => (!object.is(&kinds::NAMESPACE) || object.is_selected_by(namespaces)).into(),
            name => (read.if_saved(|read| read.namespace(name)).ok().flatten())
                .map_or(Match::Maybe, |namespace| namespace.is_selected_by(namespaces).into()),
        }
    }
}

/// A custom resource is equivalent to every version in its CRD, even to one that is no longer served.
fn unserved_versions(read: &Reader, resource: &ResourceType) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct Version {
        name: String,
    }
    if resource.kind.is_built_in() {
        return Some(Vec::new());
    }
    let id = kinds::CRD.id("", &format!("{}.{}", resource.plural, resource.kind.group));
    let crd = read.if_saved(|read| read.get(&id)).ok()??;
    let versions: Vec<Version> = read.view(&crd, "/spec/versions").ok()?;
    Some(versions.into_iter().map(|version| version.name).collect())
}
