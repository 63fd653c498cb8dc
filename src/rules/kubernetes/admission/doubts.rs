//! What the webhooks and policies of a cluster say about a request, where a dry run cannot show it.

use super::expression::Differences;
use super::matching::{Match, Request};
use super::policy::{self, Policy};
use super::refusal;
use super::webhook::{self, MUTATING, VALIDATING, Webhook};
use crate::controller::backend;
use crate::diagnosis::Cause;
use crate::diagnosis::taken::Taken;
use crate::model::{Gap, Kind, ObjectId};
use crate::read::Reader;

pub struct Configured {
    webhooks: Vec<(ObjectId, Webhook)>,
    policies: Vec<(ObjectId, Policy)>,
}

impl Configured {
    pub fn read(read: &Reader, taken: &Taken) -> Self {
        Self {
            webhooks: webhook::all(read, &[&VALIDATING, &MUTATING], |_| true).unwrap_or_default(),
            policies: read.if_saved(|read| policy::all(read, taken)).unwrap_or_default(),
        }
    }

    /// Whether any rule is for deletes of this kind, whatever its selectors say.
    pub fn lists_deletes_of(&self, read: &Reader, kind: &Kind) -> bool {
        let of_webhooks = self.webhooks.iter().flat_map(|(_, webhook)| &webhook.rules);
        let of_policies = self.policies.iter().flat_map(|(_, policy)| policy.rules());
        of_webhooks.chain(of_policies).any(|rule| rule.lists(read, "DELETE", kind, ""))
    }

    pub fn covers(&self, read: &Reader, request: Request) -> bool {
        self.webhooks.iter().any(|(_, webhook)| webhook.matches(read, request).is_possible())
            || self.policies.iter().any(|(_, policy)| policy.covers(read, request))
    }

    /// An accepted dry run proves nothing where admission can tell it from the real request.
    pub fn record_doubts(&self, read: &Reader, request: Request, differs: Differences) {
        let doubt = |name: String, why: String| {
            read.record_gap(Gap::unchecked(format!("whether {name} blocks the deletion"), &why));
        };
        let reads = |path: &str| {
            format!(
                "it accepted your dry run, but it can tell that from the real request by {path}"
            )
        };
        for (id, policy) in &self.policies {
            if let Some(lost) = policy.lost_parameter(read, request, differs) {
                let why =
                    format!("it denies requests without its parameter {lost}, which may go first");
                doubt(id.to_string(), why);
            } else if let Some(path) = policy.unproven_read(read, request, differs) {
                doubt(id.to_string(), reads(path));
            }
        }
        for (_, webhook) in &self.webhooks {
            if let Some(path) = webhook.unproven_read(read, request, differs) {
                doubt(format!("webhook {}", webhook.name), reads(path));
            }
        }
    }

    /// Whether the refusal comes from a policy or a webhook that may answer the real request otherwise.
    pub fn may_relent(
        &self,
        read: &Reader,
        message: &str,
        request: Request,
        differs: Differences,
    ) -> bool {
        self.policies.iter().any(|(id, policy)| {
            refusal::policy_in(message) == Some(&id.name)
                && policy.unproven_read(read, request, differs).is_some()
        }) || self.webhooks.iter().any(|(_, webhook)| {
            refusal::webhook_in(message) == Some(&webhook.name)
                && webhook.unproven_read(read, request, differs).is_some()
        })
    }

    /// The server does not say what changed an object, so this names all that could have.
    pub fn mutators(&self, read: &Reader, request: Request) -> Vec<String> {
        let webhooks = (self.webhooks.iter())
            .filter(|(id, webhook)| {
                id.kind == MUTATING && webhook.matches(read, request).is_possible()
            })
            .map(|(_, webhook)| format!("webhook {}", webhook.name));
        let policies = (self.policies.iter())
            .filter(|(_, policy)| policy.mutates() && policy.covers(read, request))
            .map(|(id, _)| id.to_string());
        webhooks.chain(policies).collect()
    }

    /// Without an answer from the server, a dead webhook is told from its configuration and its backend.
    pub fn outages(&self, read: &Reader, request: Request) -> Vec<Cause> {
        let requests = if request.operation == "DELETE" { "deletes" } else { "updates" };
        let blocks = |(_, webhook): &&(ObjectId, Webhook)| {
            let is_down = |service| backend::of(read, &service).is_down();
            webhook.fails_closed()
                && webhook.matches(read, request) == Match::Yes
                && webhook.service(read).is_some_and(is_down)
        };
        let warning = |found: &(ObjectId, Webhook)| {
            refusal::of_outage(read, &found.1.name, requests, std::slice::from_ref(found))
                .warn_before_delete()
        };
        self.webhooks.iter().filter(blocks).map(warning).collect()
    }
}
