//! Admission webhooks as they are configured.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::expression::{Differences, Expression};
use super::matching::{BY_VERSION, Match, MatchPolicy, Request, ResourceRule};
use crate::controller::Controller;
use crate::diagnosis::{Part, Thing};
pub use crate::model::kinds::{MUTATING, VALIDATING};
use crate::model::{Kind, Object, ObjectId};
use crate::read::{Read, Reader};
use crate::rules::kubernetes::{ServiceReference, caller};

pub const GROUP: &str = "admissionregistration.k8s.io";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Webhook {
    pub name: String,
    client_config: ClientConfig,
    pub rules: Vec<ResourceRule>,
    pub match_conditions: Vec<Expression>,
    match_policy: MatchPolicy,
    failure_policy: String,
    namespace_selector: LabelSelector,
    object_selector: LabelSelector,
    /// Its configuration has others, which call another backend.
    #[serde(skip)]
    pub has_other_tenants: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClientConfig {
    service: Option<ServiceReference>,
}

impl Webhook {
    /// `None` for one that is called by URL.
    pub fn service(&self, read: &Reader) -> Option<ObjectId> {
        self.client_config.service.as_ref().map(|service| service.final_destination(read))
    }

    /// HyperShift keeps anything new from being made in a guest that it is cleaning, by calling a Service that never exists.
    pub fn is_down_on_purpose(&self, configuration: &ObjectId) -> bool {
        let service = self.client_config.service.as_ref().map(ServiceReference::id);
        configuration.name == "hosted-cluster-resource-cleanup"
            || service.is_some_and(|it| it.name == "xxx-invalid-service-xxx")
    }

    /// Returns it as a part of its backend's project, if that backend does not work.
    pub fn as_part(
        &self,
        read: &Reader,
        configuration: &ObjectId,
        backend: &Controller,
    ) -> Option<Part> {
        let mut part = backend.part(Thing::Webhook(self.name.clone(), configuration.clone()))?;
        let groups = self.rules.iter().flat_map(|rule| &rule.api_groups);
        if groups.clone().all(|group| group != "*" && !Kind::new(group, "").is_built_in()) {
            part.signs.guards.extend(groups.cloned());
        }
        part.signs.names.push(self.name.clone());
        Some(caller::with_signs_of(part, &*read.get(configuration).ok()??))
    }

    pub fn fails_closed(&self) -> bool {
        self.failure_policy != "Ignore"
    }

    /// Whether it may be called for that operation on the object itself.
    pub fn covers(&self, read: &Reader, operation: &str, object: &Object) -> bool {
        self.matches(read, Request::of(operation, object)).is_possible()
    }

    pub fn matches(&self, read: &Reader, request: Request) -> Match {
        self.matches_with(read, request, &self.object_selector)
    }

    /// Whether it is called for some object of the same type in the same namespace.
    pub fn matches_collection(&self, read: &Reader, request: Request) -> Match {
        self.matches_with(read, request, &LabelSelector::default())
    }

    fn matches_with(&self, read: &Reader, request: Request, objects: &LabelSelector) -> Match {
        let by_rules = request.match_rules(read, &self.rules, self.match_policy);
        // No webhook is called for the objects that configure admission, so those can always be repaired.
        if by_rules == Match::No || request.object.id.kind.group == GROUP {
            return Match::No;
        }
        // Only the server evaluates CEL.
        let by_conditions =
            if self.match_conditions.is_empty() { Match::Yes } else { Match::Maybe };
        by_rules.min(by_conditions).min(request.match_selectors(
            read,
            &self.namespace_selector,
            objects,
        ))
    }

    /// Returns what can make the server skip it for a dry run, and call it for the real request.
    pub fn unproven_read(
        &self,
        read: &Reader,
        request: Request,
        differs: Differences,
    ) -> Option<&str> {
        let by_version = request.is_tried_in_vain(read, &self.rules, self.match_policy);
        (self.match_conditions.iter().find_map(|condition| condition.unproven_read(differs)))
            .or(by_version.then_some(BY_VERSION))
            .filter(|_| self.matches(read, request).is_possible())
    }

    /// Whether the server may skip it for a controller, and call it for the user.
    pub fn depends_on_who_asks(&self) -> bool {
        self.match_conditions.iter().any(Expression::sees_who_asks)
    }
}

/// Those that pass `keep`, each with its configuration.
pub fn all(
    read: &Reader,
    kinds: &[&Kind],
    keep: impl Fn(&Webhook) -> bool,
) -> Read<Vec<(ObjectId, Webhook)>> {
    let listed: Vec<_> = kinds.iter().map(|kind| read.list(&kind.everywhere(), |_| true)).collect();
    let mut found = Vec::new();
    for configuration in listed.into_iter().collect::<Read<Vec<_>>>()?.concat() {
        let mut webhooks: Vec<Webhook> = read.view(&configuration, "/webhooks")?;
        let backend = |it: &Webhook| it.client_config.service.as_ref().map(ServiceReference::id);
        let is_shared = webhooks
            .windows(2)
            .any(|it| backend(&it[0]).is_none() || backend(&it[0]) != backend(&it[1]));
        webhooks.iter_mut().for_each(|it| it.has_other_tenants = is_shared);
        found.extend(
            webhooks.into_iter().filter(&keep).map(|webhook| (configuration.id.clone(), webhook)),
        );
    }
    Ok(found)
}
