//! What would stay after a deletion, and lack the controller or the backend that it needs.

use super::ServiceReference;
use super::admission::webhook::{self, Webhook};
use crate::controller::rights;
use crate::controller::{Workload, backend};
use crate::diagnosis::taken::Taken;
use crate::diagnosis::{Cause, Confidence, Evidence, Hold, ReportedController, Rule};
use crate::model::{Obj, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::controller::FINALIZERS;

pub static RULES: &[&Rule] = &[&STRANDS, &LOSES_BACKEND, &super::access::RULE];

static STRANDS: Rule = Rule {
    id: "order/strands-objects",
    title: "Objects would be left with a finalizer that nothing removes",
    explanation: "The deletion takes a controller, and not the objects that it holds. Their cleanup would \
        never run, and they and their namespaces would hang when deleted. Reported only before the deletion.",
    fixes: &[
        "If they are meant to go, delete them first and wait. Otherwise keep the controller, or replace it.",
    ],
    remedies: &[],
    reference: FINALIZERS,
};

static LOSES_BACKEND: Rule = Rule {
    id: "order/backend-goes-first",
    title: "A webhook or API would lose its backend",
    explanation: "The deletion takes the Service or the workload behind an APIService, a conversion webhook or a \
        webhook that fails closed, and leaves that in place. What depends on it then fails in the whole \
        cluster. Reported only before the deletion.",
    fixes: &["Uninstall its project first, with its APIService or webhook configuration."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/namespaces/",
};

pub fn without_controller(
    read: &Reader,
    object: &Obj,
    hold: &Hold,
    controller: &ReportedController,
) -> Option<Cause> {
    let workload = controller.workload.as_ref()?;
    let is_a_guess = controller.confidence == Some(Confidence::Guess);
    if is_a_guess && rights::to_update(read, workload, object).unwrap_or_default().is_empty() {
        return None;
    }
    let verb = if is_a_guess { "probably need" } else { "need" };
    let summary =
        format!("{workload} would go, and objects that stay {verb} it to remove their finalizer");
    let owner = read.unreported(|read| {
        let found = read.get(workload).ok().flatten();
        let owners = found.iter().flat_map(|it| &it.meta.owner_references);
        owners
            .map(|it| {
                format!(
                    "It belongs to {} {}, which makes it again unless that goes too",
                    it.kind, it.name
                )
            })
            .collect::<Evidence>()
    });
    let cause =
        Cause::variant(&STRANDS, verb, summary).origin(workload).with_related([workload.clone()]);
    let cause = cause.fact(format!("{} has {hold}", object.id)).showing(owner);
    Some(
        cause
            .held_by(hold.clone())
            .run_by(controller.clone())
            .warn_before_delete()
            .documented_fix(),
    )
}

pub fn without_backend(read: &Reader, taken: &Taken) -> Vec<(Obj, Cause)> {
    let may_serve = |it: &&Obj| {
        it.is(&kinds::SERVICE)
            || it.is(&kinds::NAMESPACE)
            || kinds::WORKLOADS.contains(&&it.id.kind)
    };
    if !taken.objects().any(|it| may_serve(&it)) {
        return Vec::new();
    }
    let mut callers = callers(read);
    callers.retain(|it| !taken.includes(&it.object.id));
    let warn = |Caller { object, service, effect }| {
        let what = what_goes(read, &service, taken).ok()??;
        // `admission/webhook-down` says more about one that has lost it already.
        if object.id.kind.group == webhook::GROUP && backend::of(read, &service).is_down() {
            return None;
        }
        let cause =
            Cause::variant(&LOSES_BACKEND, "", format!("{} would lose its backend", object.id));
        let cause =
            cause.origin(&object.id).fact(format!("It calls {service}, {what}")).fact(effect);
        Some((object, cause.permanent().documented_fix()))
    };
    callers.into_iter().filter_map(warn).collect()
}

/// Something through which the API server calls a Service.
struct Caller {
    object: Obj,
    service: ObjectId,
    effect: &'static str,
}

fn callers(read: &Reader) -> Vec<Caller> {
    let mut callers = Vec::new();
    let webhooks =
        webhook::all(read, &[&kinds::VALIDATING, &kinds::MUTATING], Webhook::fails_closed);
    for (id, webhook) in webhooks.unwrap_or_default() {
        let effect = "The requests that it covers would be refused, in the whole cluster";
        let found = read.get(&id).ok().flatten().zip(webhook.service(read));
        callers.extend(found.map(|(object, service)| Caller { object, service, effect }));
    }
    for (kind, pointer, effect) in [
        (
            &kinds::API_SERVICE,
            "/spec/service",
            "No namespace in the cluster could then finish deleting",
        ),
        (
            &kinds::CRD,
            "/spec/conversion/webhook/clientConfig/service",
            "Its instances could then not be converted to another version",
        ),
    ] {
        for object in read.list(&kind.everywhere(), |_| true).unwrap_or_default() {
            let service = read.view::<Option<ServiceReference>>(&object, pointer).ok().flatten();
            callers.extend(service.map(|it| Caller { object, service: it.id(), effect }));
        }
    }
    callers
}

/// Reads well after the Service's name.
fn what_goes(read: &Reader, service: &ObjectId, taken: &Taken) -> Read<Option<String>> {
    if taken.includes(service) {
        return Ok(Some("which would be deleted".to_owned()));
    }
    if !taken
        .objects()
        .any(|it| it.namespace() == service.namespace && kinds::WORKLOADS.contains(&&it.id.kind))
    {
        return Ok(None);
    }
    let Some(found) = read.get(service)? else { return Ok(None) };
    let selector: std::collections::BTreeMap<String, String> =
        read.view(&found, "/spec/selector")?;
    let mut behind = Workload::all_in(read, &service.namespace)?;
    behind.retain(|it| {
        !selector.is_empty()
            && selector.iter().all(|(key, value)| it.pod_labels.get(key) == Some(value))
    });
    let all_go = behind.iter().all(|it| taken.includes(&it.object.id));
    Ok(behind.first().filter(|_| all_go).map(|it| format!("which is served by {}", it.object.id)))
}
