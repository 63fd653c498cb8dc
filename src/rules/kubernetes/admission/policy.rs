//! Admission policies as they are configured.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::expression::{Differences, Expression};
use super::matching::{BY_VERSION, Match, MatchPolicy, Request, ResourceRule};
use super::webhook::GROUP;
use crate::diagnosis::taken::Taken;
use crate::model::{Kind, Obj, ObjectId};
use crate::read::{Read, Reader};

pub static POLICY: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicy");
pub static BINDING: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicyBinding");
pub static MUTATING_POLICY: Kind = Kind::of(GROUP, "MutatingAdmissionPolicy");
pub static MUTATING_BINDING: Kind = Kind::of(GROUP, "MutatingAdmissionPolicyBinding");

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    match_constraints: MatchResources,
    match_conditions: Vec<Expression>,
    variables: Vec<Expression>,
    validations: Vec<Expression>,
    mutations: Vec<Mutation>,
    failure_policy: String,
    param_kind: Option<ParamKind>,
    #[serde(skip)]
    bindings: Vec<Binding>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Mutation {
    apply_configuration: Expression,
    json_patch: Expression,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ParamKind {
    api_version: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ParamRef {
    name: String,
    /// Where it is empty, a namespaced parameter is looked for in the namespace of each request.
    namespace: String,
    selector: LabelSelector,
    parameter_not_found_action: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Binding {
    policy_name: String,
    validation_actions: Vec<String>,
    match_resources: MatchResources,
    param_ref: Option<ParamRef>,
    /// These are the parameters that the deletion would take.
    #[serde(skip)]
    going: Vec<ObjectId>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MatchResources {
    resource_rules: Vec<ResourceRule>,
    exclude_resource_rules: Vec<ResourceRule>,
    match_policy: MatchPolicy,
    namespace_selector: LabelSelector,
    object_selector: LabelSelector,
}

impl MatchResources {
    fn may_include(&self, read: &Reader, request: Request) -> bool {
        let by = |rules| request.match_rules(read, rules, self.match_policy);
        (self.resource_rules.is_empty() || by(&self.resource_rules).is_possible())
            && by(&self.exclude_resource_rules) != Match::Yes
            && request
                .match_selectors(read, &self.namespace_selector, &self.object_selector)
                .is_possible()
    }

    fn miss_the_dry_run(&self, read: &Reader, request: Request) -> bool {
        !self.resource_rules.is_empty()
            && request.is_tried_in_vain(read, &self.resource_rules, self.match_policy)
    }
}

impl ParamRef {
    fn chooses(&self, of: &ParamKind, object: &Obj) -> bool {
        object.is(&Kind::from_api_version(&of.api_version, &of.kind))
            && (self.name.is_empty() || self.name == object.name())
            && (self.namespace.is_empty() || self.namespace == object.namespace())
            && object.is_selected_by(&self.selector)
    }
}

impl Binding {
    /// Returns a parameter for this request that may be deleted before the request is made.
    fn going_for(&self, request: Request, differs: Differences) -> Option<&ObjectId> {
        let is_fixed = !self.param_ref.as_ref()?.namespace.is_empty();
        self.going.iter().find(|id| {
            let applies = is_fixed || ["", request.object.namespace()].contains(&&*id.namespace);
            applies && (differs.object || **id != request.object.id)
        })
    }
}

impl Policy {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let mutations = (self.mutations.iter())
            .flat_map(|mutation| [&mutation.apply_configuration, &mutation.json_patch]);
        self.match_conditions
            .iter()
            .chain(&self.variables)
            .chain(&self.validations)
            .chain(mutations)
    }

    pub fn rules(&self) -> &[ResourceRule] {
        &self.match_constraints.resource_rules
    }

    pub fn mutates(&self) -> bool {
        !self.mutations.is_empty()
    }

    pub fn covers(&self, read: &Reader, request: Request) -> bool {
        !self.bindings_for(read, request).is_empty()
    }

    fn bindings_for(&self, read: &Reader, request: Request) -> Vec<&Binding> {
        // A delete has no object to mutate, and no policy applies to policies or their bindings.
        if self.mutates() && request.operation == "DELETE"
            || [&POLICY, &BINDING, &MUTATING_POLICY, &MUTATING_BINDING]
                .contains(&&request.object.id.kind)
            || !self.match_constraints.may_include(read, request)
        {
            return Vec::new();
        }
        let applies = |binding: &&Binding| binding.match_resources.may_include(read, request);
        self.bindings.iter().filter(applies).collect()
    }

    /// Returns what it reads, in deciding on this request, that a dry run does not reproduce.
    pub fn unproven_read(
        &self,
        read: &Reader,
        request: Request,
        differs: Differences,
    ) -> Option<&str> {
        let decides = |binding: &&Binding| {
            self.mutates() || binding.validation_actions.iter().any(|action| action == "Deny")
        };
        self.bindings_for(read, request).into_iter().filter(decides).find_map(|binding| {
            let parameters = binding.going_for(request, differs).is_some();
            let differs = Differences { parameters, ..differs };
            let by_version = [&self.match_constraints, &binding.match_resources]
                .iter()
                .any(|resources| resources.miss_the_dry_run(read, request));
            (self.expressions().find_map(|expression| expression.unproven_read(differs)))
                .or(by_version.then_some(BY_VERSION))
        })
    }

    /// Returns a parameter that may go first, and without which the request is denied.
    /// That is a failure of the policy, so it denies even where the binding would only warn.
    pub fn lost_parameter(
        &self,
        read: &Reader,
        request: Request,
        differs: Differences,
    ) -> Option<&ObjectId> {
        let needs_one = |binding: &&Binding| {
            let allows = |chosen: &ParamRef| chosen.parameter_not_found_action == "Allow";
            self.failure_policy != "Ignore" && !binding.param_ref.as_ref().is_none_or(allows)
        };
        let mut strict = self.bindings_for(read, request).into_iter().filter(needs_one);
        strict.find_map(|binding| binding.going_for(request, differs))
    }
}

/// Every policy, with its bindings and the parameters of theirs that are among `taken`.
pub fn all(read: &Reader, taken: &Taken) -> Read<Vec<(ObjectId, Policy)>> {
    let validating = of_kind(read, taken, [&POLICY, &BINDING]);
    let mutating = match read.types().get(&MUTATING_POLICY) {
        Some(_) => of_kind(read, taken, [&MUTATING_POLICY, &MUTATING_BINDING])?,
        None => Vec::new(),
    };
    Ok(validating?.into_iter().chain(mutating).collect())
}

fn of_kind(read: &Reader, taken: &Taken, kinds: [&Kind; 2]) -> Read<Vec<(ObjectId, Policy)>> {
    let [policies, bindings] = kinds.map(|kind| read.list(&kind.everywhere(), |_| true));
    let mut all = Vec::new();
    for policy in policies? {
        all.push((policy.id.clone(), read.spec::<Policy>(&policy)?));
    }
    for binding in bindings? {
        let mut binding: Binding = read.spec(&binding)?;
        let Some((_, policy)) = all.iter_mut().find(|(id, _)| id.name == binding.policy_name)
        else {
            continue;
        };
        if let (Some(kind), Some(chosen)) = (&policy.param_kind, &binding.param_ref) {
            let going = taken.objects().filter(|object| chosen.chooses(kind, object));
            binding.going = going.map(|object| object.id.clone()).collect();
        }
        policy.bindings.push(binding);
    }
    Ok(all)
}
