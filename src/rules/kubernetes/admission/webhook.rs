//! Admission webhooks as they are configured.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::expression::Expression;
use super::matching::{Request, ResourceRule};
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

    /// By its rules and selectors. `matchConditions` may still exempt the object.
    pub fn covers(&self, read: &Reader, operation: &str, object: &Object) -> bool {
        self.matches(read, Request { operation, object, subresource: "", is_for_collection: false })
    }

    pub fn matches(&self, read: &Reader, request: Request) -> bool {
        request.is_listed_in(read, &self.rules)
            && request.is_selected_by(read, &self.namespace_selector, &self.object_selector)
    }

    /// Whether it may be called for some object of the same type in the same namespace.
    pub fn matches_collection(&self, read: &Reader, request: Request) -> bool {
        request.is_listed_in(read, &self.rules)
            && request.is_selected_by(read, &self.namespace_selector, &LabelSelector::default())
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
