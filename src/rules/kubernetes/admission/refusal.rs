//! From a refusal's words to the configuration behind it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::removal::{self, Blocked};
use super::webhook::{self, BACKEND, GROUP, MUTATING, VALIDATING, Webhook};
use crate::diagnosis::{Cause, Hold, Origin, ReportedError, Rule};
use crate::model::{Kind, Obj, Object, ObjectId};
use crate::read::Reader;
use crate::rules::support::errors::{Errors, Meaning};
use crate::rules::support::liveness::{State, backend};

const WEBHOOKS: &str =
    "https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/";

pub static DOWN: Rule = Rule {
    id: "admission/webhook-down",
    title: "An admission webhook is down",
    explanation: "While a webhook that fails closed cannot be called, the updates or deletes that it \
        covers are refused for everyone, controllers included. Updates are tested with a dry-run \
        patch; refused deletes are read from the namespace's conditions.",
    fixes: &["Fix its backend, or delete the configuration if its project was uninstalled."],
    remedies: &[&removal::REMOVE.doc],
    reference: WEBHOOKS,
};

pub static DENIED: Rule = Rule {
    id: "admission/denied",
    title: "A webhook or policy refuses",
    explanation: "A webhook or a ValidatingAdmissionPolicy denies the update or delete, or a mutating \
        webhook puts the finalizer back. The dry run is made as you: a controller may be exempt.",
    fixes: &["Meet its demand, or have its owner exempt the object."],
    remedies: &[],
    reference: WEBHOOKS,
};

pub static INVALID: Rule = Rule {
    id: "admission/invalid",
    title: "The object no longer passes its schema",
    explanation: "Its CRD has gained a rule at the root of the schema that the stored object breaks, \
        so every update is refused, the removal of a finalizer included.",
    fixes: &["Edit the object until it is valid."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/",
};

static POLICY: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicy");
static BINDING: Kind = Kind::of(GROUP, "ValidatingAdmissionPolicyBinding");

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"failed calling webhook "(?<down>[^"]+)"|admission webhook "(?<denying>[^"]+)""#,
        r"|ValidatingAdmissionPolicy '(?<policy>[^']+)' with binding '(?<binding>[^']+)'",
    ))
    .expect("the pattern is fixed and covered by tests")
});

pub fn of_update(read: &Reader, object: &Obj, message: &str) -> Option<Cause> {
    let cause = match REFUSAL.captures(message) {
        Some(refusal) => named(
            read,
            &refusal,
            Blocked { is_delete: false, objects: std::slice::from_ref(object) },
        )?,
        None if let Some(cause) = of_mutation(read, object, message) => cause,
        None => Cause::new(&INVALID).waiting_for("a valid spec").documented_fix().permanent(),
    };
    let errors = Errors::quoting(message, "a dry-run patch");
    let is_for_a_missing_object =
        errors.best().is_some_and(|it| matches!(it.meaning, Some(Meaning::Missing { .. })));
    Some(match cause.rule.id == DENIED.id {
        true if is_for_a_missing_object => {
            errors.lead(read, object, cause.without_advice(), "admission")
        }
        _ => errors.explain_without_fix(read, object, cause),
    })
}

pub fn of_deletes(read: &Reader, last_error: &str, blocked: Blocked) -> Vec<Cause> {
    let mut seen = BTreeSet::new();
    let refusals =
        REFUSAL.captures_iter(last_error).filter(|refusal| seen.insert(refusal[0].to_owned()));
    let causes = refusals.filter_map(|refusal| named(read, &refusal, blocked));
    causes
        .map(|cause| {
            let (message, sources) =
                (crate::text::excerpt(last_error), vec!["the namespace's conditions".to_owned()]);
            cause
                .reporting(ReportedError { is_wait: false, message, sources, last_seen: None })
                .permanent()
        })
        .collect()
}

/// `None` where the configuration is shown to be gone, and the error is stale.
fn named(read: &Reader, refusal: &regex::Captures, blocked: Blocked) -> Option<Cause> {
    let requests = blocked.requests();
    if let (Some(policy), Some(binding)) = (refusal.name("policy"), refusal.name("binding")) {
        let (policy, binding) = (POLICY.id("", policy.as_str()), BINDING.id("", binding.as_str()));
        if read.is_absent(&binding).unwrap_or(false) {
            return None;
        }
        let cause = Cause::variant(&DENIED, requests, format!("{policy} refuses {requests}"))
            .waiting_for("admission")
            .origin(&policy);
        return Some(
            cause
                .fix_with(DENIED.fix(), binding.kubectl("describe"))
                .with_related([policy, binding]),
        );
    }
    let down = refusal.name("down");
    let name = down.or(refusal.name("denying"))?.as_str();
    // The message names the webhook, not its configuration, and does not say which sort it is.
    let found = webhook::all(read, &[&VALIDATING, &MUTATING], |webhook| webhook.name == name);
    if found.as_ref().is_ok_and(Vec::is_empty) && !read.is_dump() {
        return None;
    }
    let found = found.unwrap_or_default();
    Some(match down {
        Some(_) => removal::offer(read, of_outage(read, name, requests, &found), &found, blocked),
        None => {
            let cause = Cause::variant(
                &DENIED,
                requests,
                format!("Admission webhook {name} refuses {requests}"),
            );
            configured_in(cause, name, &found).documented_fix()
        }
    })
}

pub fn of_outage(
    read: &Reader,
    name: &str,
    requests: &str,
    found: &[(ObjectId, Webhook)],
) -> Cause {
    let cause = Cause::variant(
        &DOWN,
        requests,
        format!("Admission webhook {name} is down, which blocks {requests}"),
    );
    let mut cause = configured_in(cause, name, found);
    for (configuration, webhook) in found {
        if webhook.is_down_on_purpose(configuration) {
            cause = cause.fact_first("HyperShift added it with no backend on purpose, while it cleans up this cluster").fix("Leave it in place; it goes with the cluster.");
            continue;
        }
        let backend = webhook.service(read).map(|service| backend::of(read, BACKEND, &service));
        if let Some(backend) = backend.filter(|it| !read.is_dump() || it.state != State::NotKnown) {
            cause = cause
                .facts(&backend.evidence)
                .controller_exists(backend.exists())
                .outlook(backend.outlook())
                .advise(backend.fix());
            if matches!(backend.state, State::Crashing) {
                continue;
            }
        }
        cause = if webhook.has_other_tenants {
            let patch =
                serde_json::json!({"webhooks": [{"name": name, "$patch": "delete"}]}).to_string();
            let advice = "If its project was uninstalled, remove that webhook. That lifts its checks for the whole cluster.";
            cause.fix_with(advice, configuration.kubectl_with("patch", &["-p", &patch]))
        } else {
            let advice = "If its project was uninstalled, delete the configuration. That lifts its checks for the whole cluster.";
            cause.fix_with(advice, configuration.kubectl("delete"))
        };
    }
    if found.is_empty() { cause.documented_fix() } else { cause }
}

fn configured_in(cause: Cause, name: &str, found: &[(ObjectId, Webhook)]) -> Cause {
    let configurations = found.iter().map(|(configuration, _)| configuration);
    cause
        .facts(configurations.clone().map(|configuration| format!("It belongs to {configuration}")))
        .with_related(configurations.cloned())
        .waiting_for("admission")
        .origin(Origin::Webhook(name.to_owned()))
}

/// The server does not say which webhook changed an object, so all that could have are named.
pub fn of_undoing(read: &Reader, object: &Object, hold: &Hold) -> Cause {
    let covers = |webhook: &Webhook| webhook.covers(read, "UPDATE", object);
    let candidates = webhook::all(read, &[&MUTATING], covers).unwrap_or_default();
    Cause::variant(&DENIED, hold.key(), format!("A mutating webhook puts {hold} back"))
        .waiting_for("admission")
        .fact("A dry-run patch that removes it is accepted, but the result still has it")
        .facts(candidates.iter().map(|(configuration, webhook)| {
            format!("Webhook {} of {configuration} covers it", webhook.name)
        }))
        .with_related(candidates.into_iter().map(|(configuration, _)| configuration))
        .fix("Have its owner leave deleting objects alone.")
}

/// Removing a finalizer changes no fixed field, so a refusal for that means that a webhook did.
pub fn of_mutation(read: &Reader, object: &Object, message: &str) -> Option<Cause> {
    const SIGNS: [&str; 3] = ["updates may not", "is immutable", "updates to statefulset spec"];
    if !message.contains(" is invalid: ") || !SIGNS.iter().any(|it| message.contains(it)) {
        return None;
    }
    let mut found =
        webhook::all(read, &[&MUTATING], |it| it.covers(read, "UPDATE", object)).ok()?;
    // An injector is mostly asked for by an annotation or a label in its own domain.
    let is_asked_for = |(_, webhook): &(ObjectId, Webhook)| {
        let mut keys = object.meta.annotations.keys().chain(object.meta.labels.keys());
        keys.any(|key| {
            key.contains(crate::model::family_of(&webhook.name))
                && (object.annotation(key).is_some() || object.label(key).is_some())
        })
    };
    if found.iter().any(is_asked_for) {
        found.retain(is_asked_for);
    }
    let names: Vec<_> = found.iter().map(|(_, webhook)| webhook.name.as_str()).collect();
    let summary = format!(
        "Mutating webhook {} probably changes it on every update, which is then refused",
        crate::text::in_words(&names, "or")
    );
    let cause = configured_in(Cause::variant(&DENIED, "mutates", summary), names.first()?, &found);
    Some(found.iter().fold(cause, |cause, (configuration, _)| {
        cause.fix_with(
            "If it is meant only for new objects, take UPDATE out of the webhook's operations.",
            configuration.kubectl("edit"),
        )
    }))
}

/// The API server names only the first webhook that fails. These would be next.
pub fn next_in_line(read: &Reader, named: &[Cause], blocked: Blocked) -> Vec<Cause> {
    if named.iter().all(|cause| cause.offers.is_empty()) {
        return Vec::new();
    }
    let others = webhook::all(read, &[&MUTATING, &VALIDATING], |it| blocked.by(read, it))
        .unwrap_or_default();
    let causes = others.iter().map(|found| {
        let alone = std::slice::from_ref(found);
        removal::offer(
            read,
            of_outage(read, &found.1.name, blocked.requests(), alone),
            alone,
            blocked,
        )
    });
    let step = |cause: &Cause| Some(cause.offers.first()?.steps.first()?.id());
    let is_new =
        |cause: &Cause| step(cause).is_some() && named.iter().all(|it| step(it) != step(cause));
    causes.filter(is_new).map(|cause| cause.upcoming_if(true)).collect()
}
