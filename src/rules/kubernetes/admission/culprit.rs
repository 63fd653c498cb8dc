//! From a refusal's words to the configuration behind it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::cluster::{Kind, Object, ObjectId, Read, Reader};
use crate::diagnosis::liveness::backend;
use crate::diagnosis::{Cause, Cost, Hold, Rule};
use crate::rules::kubernetes::ServiceReference;

const WEBHOOKS: &str =
    "https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/";

pub static DOWN: Rule = Rule {
    id: "admission/webhook-down",
    title: "An admission webhook is down",
    explanation: "While a webhook that fails closed cannot be called, the updates or deletes that it \
        covers are refused for everyone, controllers included. Updates are tested with a dry-run \
        patch; refused deletes are read from the namespace's conditions.",
    remedies: &[(
        Cost::Manual,
        "Mend its backend, or delete the configuration if its project was uninstalled.",
    )],
    reference: WEBHOOKS,
};

pub static DENIED: Rule = Rule {
    id: "admission/denied",
    title: "A webhook or policy refuses",
    explanation: "A webhook or a ValidatingAdmissionPolicy denies the update or delete, or a mutating \
        webhook puts the finalizer back. The dry run is made as you: a controller may be exempt.",
    remedies: &[(Cost::Manual, "Meet its demand, or have its owner exempt the object.")],
    reference: WEBHOOKS,
};

pub static INVALID: Rule = Rule {
    id: "admission/invalid",
    title: "The object no longer passes its schema",
    explanation: "Its CRD has gained a rule at the root of the schema that the stored object breaks, \
        so every update is refused, the removal of a finalizer included.",
    remedies: &[(Cost::Manual, "Edit the object until it is valid.")],
    reference: "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/",
};

const GROUP: &str = "admissionregistration.k8s.io";
static VALIDATING: Kind = Kind::of(GROUP, "ValidatingWebhookConfiguration");
static MUTATING: Kind = Kind::of(GROUP, "MutatingWebhookConfiguration");
static POLICY: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicy");
static BINDING: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicyBinding");

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"failed calling webhook "(?<down>[^"]+)"|admission webhook "(?<denying>[^"]+)""#,
        r"|ValidatingAdmissionPolicy '(?<policy>[^']+)' with binding '(?<binding>[^']+)'",
    ))
    .expect("the pattern is fixed and covered by tests")
});

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Webhook {
    name: String,
    client_config: ClientConfig,
    rules: Vec<Coverage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ClientConfig {
    service: Option<ServiceReference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Coverage {
    api_groups: Vec<String>,
    operations: Vec<String>,
    resources: Vec<String>,
}

pub fn of_update(read: &Reader, message: &str) -> Option<Cause> {
    let cause = match REFUSAL.captures(message) {
        Some(refusal) => named(read, &refusal, "updates")?,
        None => Cause::new(&INVALID, INVALID.title)
            .waiting_for("a valid spec")
            .repair(INVALID.remedies[0].1)
            .hopeless(),
    };
    Some(cause.fact_first(format!("A dry-run patch is refused: {message}")))
}

pub fn of_deletes(read: &Reader, complaint: &str) -> Vec<Cause> {
    let mut seen = BTreeSet::new();
    let refusals =
        REFUSAL.captures_iter(complaint).filter(|refusal| seen.insert(refusal[0].to_owned()));
    let causes = refusals.filter_map(|refusal| named(read, &refusal, "deletes"));
    causes
        .map(|cause| {
            cause.fact_first(format!("The namespace controller reports: {complaint}")).hopeless()
        })
        .collect()
}

/// `None` where the configuration is shown to be gone, and the complaint is stale.
fn named(read: &Reader, refusal: &regex::Captures, requests: &str) -> Option<Cause> {
    if let (Some(policy), Some(binding)) = (refusal.name("policy"), refusal.name("binding")) {
        let (policy, binding) = (POLICY.id("", policy.as_str()), BINDING.id("", binding.as_str()));
        if matches!(read.quietly(|read| read.get(&binding)), Ok(None)) {
            return None;
        }
        let cause = Cause::new(&DENIED, format!("{policy} refuses {requests}"))
            .waiting_for("admission")
            .origin(&policy);
        return Some(
            cause
                .repair_with(DENIED.remedies[0].1, binding.kubectl("describe"))
                .blaming([policy, binding]),
        );
    }
    let down = refusal.name("down");
    let name = down.or(refusal.name("denying"))?.as_str();
    // The message names the webhook, not its configuration, and does not say which sort it is.
    let found = webhooks(read, &[&VALIDATING, &MUTATING], |webhook| webhook.name == name);
    if found.as_ref().is_ok_and(Vec::is_empty) && !read.is_dump() {
        return None;
    }
    let mut cause = match down {
        Some(_) => {
            Cause::new(&DOWN, format!("Admission webhook {name} is down, which blocks {requests}"))
        }
        None => Cause::new(&DENIED, format!("Admission webhook {name} refuses {requests}"))
            .repair(DENIED.remedies[0].1),
    };
    for (configuration, webhook) in found.unwrap_or_default() {
        cause =
            cause.fact(format!("It belongs to {configuration}")).blaming([configuration.clone()]);
        if down.is_none() {
            continue;
        }
        if let Some(service) = webhook.client_config.service {
            let backend =
                backend::of(read, "the webhook's backend", &service.final_destination(read));
            cause =
                cause.facts(&backend.evidence).outlook(backend.outlook()).advise(backend.repair());
        }
        let advice = "If its project was uninstalled, delete the configuration. That lifts its checks for the whole cluster.";
        cause = cause.repair_with(advice, configuration.kubectl("delete"));
    }
    if cause.advice.is_empty() {
        cause = cause.repair(DOWN.remedies[0].1);
    }
    Some(cause.waiting_for("admission").origin(format!("webhook {name}")))
}

/// The server does not say which webhook changed an object, so all that could have are named.
pub fn of_undoing(read: &Reader, object: &Object, hold: &Hold) -> Cause {
    let plural = read.types().get(&object.id.kind).map_or("", |resource| &resource.plural);
    let lists =
        |list: &[String], item: &str| list.iter().any(|it| it == item || it.starts_with('*'));
    let covers = |it: &Coverage| {
        lists(&it.operations, "UPDATE")
            && lists(&it.api_groups, &object.id.kind.group)
            && lists(&it.resources, plural)
    };
    let suspects = webhooks(read, &[&MUTATING], |webhook| webhook.rules.iter().any(covers))
        .unwrap_or_default();
    Cause::new(&DENIED, format!("A mutating webhook puts {hold} back"))
        .waiting_for("admission")
        .fact("A dry-run patch that removes it is accepted, but the result still has it")
        .facts(suspects.iter().map(|(configuration, webhook)| {
            format!("Webhook {} of {configuration} covers it", webhook.name)
        }))
        .blaming(suspects.into_iter().map(|(configuration, _)| configuration))
        .repair("Have its owner leave deleting objects alone.")
}

fn webhooks(
    read: &Reader,
    kinds: &[&Kind],
    keep: impl Fn(&Webhook) -> bool,
) -> Read<Vec<(ObjectId, Webhook)>> {
    let listed: Vec<_> = kinds.iter().map(|kind| read.seen(&kind.everywhere(), |_| true)).collect();
    let mut found = Vec::new();
    for configuration in listed.into_iter().collect::<Read<Vec<_>>>()?.concat() {
        let webhooks: Vec<Webhook> = read.view(&configuration, "/webhooks")?;
        found.extend(
            webhooks.into_iter().filter(&keep).map(|webhook| (configuration.id.clone(), webhook)),
        );
    }
    Ok(found)
}
