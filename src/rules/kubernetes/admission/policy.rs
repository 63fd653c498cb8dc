//! ValidatingAdmissionPolicies as they are configured.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::matching::{Expression, Request, ResourceRule};
use super::webhook::GROUP;
use crate::model::{Kind, ObjectId};
use crate::read::{Read, Reader};

pub static POLICY: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicy");
pub static BINDING: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicyBinding");

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    match_constraints: MatchResources,
    match_conditions: Vec<Expression>,
    variables: Vec<Expression>,
    validations: Vec<Expression>,
    /// Each binding that denies has one of these.
    #[serde(skip)]
    bound_to: Vec<MatchResources>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Binding {
    policy_name: String,
    validation_actions: Vec<String>,
    match_resources: MatchResources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MatchResources {
    resource_rules: Vec<ResourceRule>,
    exclude_resource_rules: Vec<ResourceRule>,
    namespace_selector: LabelSelector,
    object_selector: LabelSelector,
}

impl MatchResources {
    fn include(&self, read: &Reader, request: Request) -> bool {
        (self.resource_rules.is_empty() || request.is_listed_in(read, &self.resource_rules))
            && !request.is_listed_in(read, &self.exclude_resource_rules)
            && request.is_selected_by(read, &self.namespace_selector, &self.object_selector)
    }
}

impl Policy {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.match_conditions.iter().chain(&self.variables).chain(&self.validations)
    }

    pub fn may_deny(&self, read: &Reader, request: Request) -> bool {
        self.match_constraints.include(read, request)
            && self.bound_to.iter().any(|bound| bound.include(read, request))
    }
}

/// Every policy, with its bindings.
pub fn all(read: &Reader) -> Read<Vec<(ObjectId, Policy)>> {
    let [policies, bindings] =
        [&POLICY, &BINDING].map(|kind| read.list(&kind.everywhere(), |_| true));
    let mut all = Vec::new();
    for policy in policies? {
        all.push((policy.id.clone(), read.spec::<Policy>(&policy)?));
    }
    for binding in bindings? {
        let binding: Binding = read.spec(&binding)?;
        if binding.validation_actions.iter().any(|action| action == "Deny")
            && let Some((_, policy)) = all.iter_mut().find(|(id, _)| id.name == binding.policy_name)
        {
            policy.bound_to.push(binding.match_resources);
        }
    }
    Ok(all)
}
