//! From a refusal's words to the configuration behind it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::expression::Expression;
use super::matching::{Match, Request};
use super::policy::{BINDING, MUTATING_BINDING, MUTATING_POLICY, POLICY, Policy};
use super::removal::{self, Blocked};
use super::webhook::{self, MUTATING, VALIDATING, Webhook};
use super::{first_finalizer, probe_update};
use crate::controller::{State, backend};
use crate::diagnosis::{Cause, Hold, Origin, ReportedError, Rule};
use crate::messages::Errors;
use crate::model::{Gap, Obj, Object, ObjectId, Reply};
use crate::read::Reader;

const WEBHOOKS: &str =
    "https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/";

pub static DOWN: Rule = Rule {
    id: "admission/webhook-down",
    title: "An admission webhook is down",
    explanation: "While a webhook that fails closed cannot be called, the updates or deletes that it \
        covers are refused for everyone, controllers included. Updates are tested with a dry-run \
        patch. Deletes are tested with a dry run before a deletion, and read from the namespace's \
        conditions during one.",
    fixes: &["Fix its backend, or delete the configuration if its project was uninstalled."],
    remedies: &[&removal::REMOVE.doc],
    reference: WEBHOOKS,
};

pub static DENIED: Rule = Rule {
    id: "admission/denied",
    title: "A webhook or policy refuses",
    explanation: "A webhook or an admission policy denies the update or delete, or a mutating \
        webhook puts the finalizer back. A dry run is made as you, so the answer says where the controller \
        is not shown to be refused too, and then gives the controller's own state as well.",
    fixes: &[
        "Mend what its message objects to, or have its owner exempt objects that are deleting.",
    ],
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

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"failed calling webhook "(?<down>[^"]+)"|admission webhook "(?<denying>[^"]+)""#,
        r#"|(?:ValidatingAdmissionPolicy|(?<mutating>\bpolicy)) ['"](?<policy>[^'"]+)['"]"#,
        r"(?: with binding '(?<binding>[^']+)')? denied request",
    ))
    .expect("the pattern is fixed and covered by tests")
});

/// Returns the policy that a refusal names, and its binding. A misconfigured policy refuses before any binding is looked at.
fn policy_of(refusal: &regex::Captures) -> Option<(ObjectId, Option<ObjectId>)> {
    let (policy, binding) = match refusal.name("mutating") {
        Some(_) => (&MUTATING_POLICY, &MUTATING_BINDING),
        None => (&POLICY, &BINDING),
    };
    let binding = refusal.name("binding").map(|name| binding.id("", name.as_str()));
    Some((policy.id("", refusal.name("policy")?.as_str()), binding))
}

/// Whom a refusal of the user's dry run is shown to apply to.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Everyone,
    OnlyTheUser,
}

/// A webhook's own logic cannot be read, so only the controller can show that it is denied too.
/// `reported` are the controller's errors.
pub fn reach(read: &Reader, message: &str, reported: &[ReportedError]) -> Reach {
    let Some(refusal) = REFUSAL.captures(message) else { return Reach::Everyone };
    let treats_all_alike = |read: &Reader| {
        if let Some((policy, binding)) = policy_of(&refusal) {
            let policy: Policy = read.spec(&*read.get(&policy).ok()??).ok()?;
            return Some(binding.is_none() || !policy.expressions().any(Expression::sees_who_asks));
        }
        let name = refusal.name("down")?.as_str();
        let found = webhook::all(read, &[&VALIDATING, &MUTATING], |webhook| webhook.name == name);
        Some(!found.ok()?.iter().any(|(_, webhook)| webhook.depends_on_who_asks()))
    };
    let is_confirmed = reported.iter().any(|error| error.message.contains(&refusal[0]));
    match is_confirmed || treats_all_alike(read) == Some(true) {
        true => Reach::Everyone,
        false => Reach::OnlyTheUser,
    }
}

fn worded_for(reach: Reach, requests: &str, cause: Cause) -> Cause {
    if reach == Reach::Everyone {
        return cause;
    }
    let summary = format!("{} from you, but the controller may be exempt", cause.summary);
    cause.retitled(format!("your {requests}"), summary)
}

/// The warning for a dry run that was refused before the deletion has begun.
pub fn ahead(read: &Reader, request: Request, message: &str, reach: Reach) -> Cause {
    let (object, is_delete) = (request.object, request.operation == "DELETE");
    let blocked = Blocked { is_delete, objects: &[] };
    let requests = blocked.requests();
    // A collection is refused for any one of its objects, so the labels of this one rule nothing out.
    let applies = |webhook: &Webhook| match request.is_for_collection {
        true => webhook.matches_collection(read, request).is_possible(),
        false => webhook.matches(read, request).is_possible(),
    };
    let cause =
        REFUSAL.captures(message).and_then(|refusal| named_among(read, &refusal, blocked, applies));
    let cause = cause.unwrap_or_else(|| unnamed(read, object, message, blocked));
    let source = match is_delete {
        true if request.is_for_collection => "a dry-run delete of the whole collection",
        true => "a dry-run delete",
        false => "a dry-run update",
    };
    let (message, sources) = (message.to_owned(), vec![source.to_owned()]);
    worded_for(reach, requests, cause)
        .reporting(ReportedError { is_wait: false, message, sources, last_seen: None })
        .warn_before_delete()
}

/// The cause for a refusal that names no webhook or policy. Only the server's words for it show a broken schema.
fn unnamed(read: &Reader, object: &Object, message: &str, blocked: Blocked) -> Cause {
    let requests = blocked.requests();
    of_mutation(read, object, message).unwrap_or_else(|| {
        match !blocked.is_delete && message.contains(" is invalid: ") {
            true => Cause::new(&INVALID).waiting_for("a valid spec").permanent(),
            false => Cause::variant(&DENIED, requests, format!("Admission refuses {requests}"))
                .waiting_for("admission"),
        }
        .documented_fix()
    })
}

/// Whether the refusal says that a webhook could not be called.
pub fn is_an_outage(message: &str) -> bool {
    REFUSAL.captures(message).is_some_and(|refusal| refusal.name("down").is_some())
}

/// Returns the name of the policy that gave this refusal, if one did.
pub fn policy_in(message: &str) -> Option<&str> {
    Some(REFUSAL.captures(message)?.name("policy")?.as_str())
}

/// Returns the name of the webhook that gave this refusal or could not be called, if there is one.
pub fn webhook_in(message: &str) -> Option<&str> {
    let refusal = REFUSAL.captures(message)?;
    Some(refusal.name("down").or(refusal.name("denying"))?.as_str())
}

/// Whether two refusals name the same webhook or policy, or both name none.
pub fn have_one_source(one: &str, other: &str) -> bool {
    let [one, other] =
        [one, other].map(|message| REFUSAL.find(message).map(|found| found.as_str()));
    one == other
}

pub fn of_update(read: &Reader, object: &Obj, message: &str, reach: Reach) -> Option<Cause> {
    let blocked = Blocked { is_delete: false, objects: std::slice::from_ref(object) };
    let cause = match REFUSAL.captures(message) {
        Some(refusal) => worded_for(reach, blocked.requests(), named(read, &refusal, blocked)?),
        None => unnamed(read, object, message, blocked),
    };
    let errors = Errors::quoting(message, "a dry-run patch");
    let is_for_a_missing_object = errors.best().is_some_and(|it| it.names().contains_key("name"));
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
    named_among(read, refusal, blocked, |webhook| blocked.is_covered_by(read, webhook))
}

/// Several configurations may have a webhook of one name, and `applies` tells which can have been called.
fn named_among(
    read: &Reader,
    refusal: &regex::Captures,
    blocked: Blocked,
    applies: impl Fn(&Webhook) -> bool,
) -> Option<Cause> {
    let requests = blocked.requests();
    if let Some((policy, binding)) = policy_of(refusal) {
        let (deciding, fix) = match &binding {
            Some(binding) => (binding, DENIED.fix()),
            None => {
                (&policy, "The policy is misconfigured. Have its owner correct it or remove it.")
            }
        };
        if read.is_absent(deciding).unwrap_or(false) {
            return None;
        }
        let cause = Cause::variant(&DENIED, requests, format!("{policy} refuses {requests}"))
            .waiting_for("admission")
            .origin(&policy)
            .fix_with(fix, deciding.kubectl("describe"));
        return Some(cause.with_related([policy].into_iter().chain(binding)));
    }
    let down = refusal.name("down");
    let name = down.or(refusal.name("denying"))?.as_str();
    // The message names the webhook, not its configuration, and does not say which sort it is.
    let found = webhook::all(read, &[&VALIDATING, &MUTATING], |webhook| webhook.name == name);
    let gap = Gap::not_in_dump(format!("the configuration of webhook {name}"));
    if found.as_ref().is_ok_and(Vec::is_empty) && read.rely_on_absence(gap).is_ok() {
        return None;
    }
    let mut found = found.unwrap_or_default();
    if found.len() > 1 && found.iter().any(|(_, webhook)| applies(webhook)) {
        found.retain(|(_, webhook)| applies(webhook));
    }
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
        if let Some(service) = webhook.service(read) {
            let backend = backend::of(read, &service);
            cause = cause
                .facts(&backend.evidence)
                .controller_exists(backend.exists())
                .outlook(backend.outlook())
                .part_of(webhook.as_part(read, configuration, &backend))
                .advise(backend::fix(&backend, &service));
            if matches!(backend.state, State::Crashing | State::Running) {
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
        .waiting_for("a webhook")
        .origin(Origin::Webhook(name.to_owned()))
}

/// The server does not say which webhook changed an object, so all that could have are named.
pub fn of_undoing(read: &Reader, object: &Object, hold: &Hold) -> Cause {
    let covers = |webhook: &Webhook| webhook.covers(read, "UPDATE", object);
    let candidates = webhook::all(read, &[&MUTATING], covers).unwrap_or_default();
    Cause::variant(&DENIED, hold.key(), format!("A mutating webhook puts {hold} back when you remove it, but the controller may be exempt"))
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

fn may_be_removed(cause: &Cause) -> bool {
    !cause.offers.is_empty() || cause.vouchable_backend().is_some()
}

/// Returns the dead webhooks that these requests are known to meet.
pub fn ahead_of(read: &Reader, blocked: Blocked) -> Vec<Cause> {
    // Only a refusal can show that a webhook at a URL is down.
    let is_in_the_way = |it: &Webhook| blocked.by(read, it) && it.service(read).is_some();
    let all = webhook::all(read, &[&MUTATING, &VALIDATING], is_in_the_way);
    let of_one = |found @ (_, webhook): &(ObjectId, Webhook)| {
        let alone = std::slice::from_ref(found);
        let outage = of_outage(read, &webhook.name, blocked.requests(), alone);
        let cause = removal::offer(read, outage, alone, blocked).upcoming_if(true);
        let is_called = |object| is_called_for(read, webhook, blocked, object);
        (may_be_removed(&cause) && blocked.objects.iter().any(is_called)).then_some(cause)
    };
    all.unwrap_or_default().iter().filter_map(of_one).collect()
}

/// Where the configuration of a dead webhook does not tell, the server must name it. For a delete it
/// does so in the namespace's conditions, once the webhook is reached. For an update it is asked.
fn is_called_for(read: &Reader, webhook: &Webhook, blocked: Blocked, object: &Obj) -> bool {
    let is_named_in = |message: &str| {
        let down = REFUSAL.captures(message).and_then(|refusal| refusal.name("down"));
        down.is_some_and(|name| name.as_str() == webhook.name)
    };
    match webhook.matches(read, Request::of(blocked.operation(), object)) {
        Match::Maybe if !blocked.is_delete => {
            let reply = read.quietly(|read| probe_update(read, object, first_finalizer(object)));
            matches!(reply, Ok(Reply::Refused(message)) if is_named_in(&message))
        }
        known => known == Match::Yes,
    }
}

/// The API server names only the first webhook that fails. These would be next.
pub fn next_in_line(read: &Reader, named: &[Cause], blocked: Blocked) -> Vec<Cause> {
    if !named.iter().any(may_be_removed) {
        return Vec::new();
    }
    let is_the_same = |one: &Cause, other: &Cause| {
        one.origin == other.origin && other.related.iter().all(|id| one.related.first() == Some(id))
    };
    let mut next = ahead_of(read, blocked);
    next.retain(|cause| !named.iter().any(|it| is_the_same(it, cause)));
    next
}

#[test]
fn each_wording_of_a_policy_names_it() {
    for (words, policy, binding) in [
        ("ValidatingAdmissionPolicy 'a' with binding 'b'", &POLICY, Some(&BINDING)),
        ("ValidatingAdmissionPolicy 'a'", &POLICY, None),
        ("policy 'a' with binding 'b'", &MUTATING_POLICY, Some(&MUTATING_BINDING)),
        ("policy \"a\"", &MUTATING_POLICY, None),
    ] {
        let message = format!("{words} denied request: it failed");
        let named = policy_of(&REFUSAL.captures(&message).unwrap());
        assert_eq!(named, Some((policy.id("", "a"), binding.map(|kind| kind.id("", "b")))));
    }
}
