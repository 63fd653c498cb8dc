//! Where no dry run can be made, a dead webhook is told from its configuration and its backend.

use super::matching::{Match, Request};
use super::refusal;
use super::webhook::{self, MUTATING, VALIDATING, Webhook};
use crate::controller::backend;
use crate::diagnosis::{Cause, RuleContext, Withheld};
use crate::model::{ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check { kinds: Kinds::Any, phase: Phase::Admission, rules: &[], run };

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if read.takes_dry_runs()
        || !object.is_deleting()
        || cx.holds.is_empty()
        || cx.awaited_now().any(|it| it.is_deleting())
    {
        return Ok(());
    }
    for error in cx.reported_errors() {
        if let Some(cause) =
            read.unreported(|read| refusal::of_mutation(read, object, &error.message))
        {
            cx.overrule(cause.reporting(error), Withheld::AdmissionRefuses);
        }
    }
    let closed = read.shared("webhooks that fail closed", |read| {
        webhook::all(read, &[&VALIDATING, &MUTATING], Webhook::fails_closed)
    });
    let covering =
        closed.iter().flatten().filter(|(_, webhook)| webhook.covers(read, "UPDATE", object));
    for found @ (_, webhook) in covering {
        let Some(cause) = read.unreported(|read| outage(read, found)) else { continue };
        if webhook.matches(read, Request::of("UPDATE", object)) == Match::Maybe {
            let summary =
                format!("Admission webhook {} seems down, and may block updates", webhook.name);
            let doubt = "Only the API server can tell whether it is called for this object";
            cx.report_obstacle(
                cause.retitled("maybe", summary).fact(doubt),
                Withheld::AdmissionRefuses,
            );
            continue;
        }
        // A controller that serves its own webhook is one cause.
        let backend =
            webhook.service(read).map(|it| read.unreported(|read| backend::of(read, &it)).origin());
        let fact =
            format!("Its webhook {} is down with it, and refuses every update", webhook.name);
        if !backend
            .is_some_and(|origin| cx.obstructed_by(&origin, &fact, Withheld::AdmissionRefuses))
        {
            cx.overrule(cause, Withheld::AdmissionRefuses);
        }
    }
    Ok(())
}

fn outage(read: &Reader, found: &(ObjectId, Webhook)) -> Option<Cause> {
    let service = found.1.service(read)?;
    let cause = || refusal::of_outage(read, &found.1.name, "updates", std::slice::from_ref(found));
    if backend::of(read, &service).is_down() {
        return Some(cause());
    }
    let lacks = |id: &ObjectId| read.get(id).is_err();
    let has_pods =
        !read.list(&kinds::POD.within(&service.namespace).metadata(), |_| true).ok()?.is_empty();
    // A dump of a few namespaces has neither Services from all over, nor a full list of namespaces.
    let has_all = !lacks(&kinds::SERVICE.id("default", "kubernetes"))
        && !lacks(&kinds::NAMESPACE.id("", "kube-public"));
    let is_there_to_see = has_all
        && (has_pods
            || lacks(&kinds::NAMESPACE.id("", &service.namespace))
            || !lacks(&kinds::SERVICE_ACCOUNT.id(&service.namespace, "default")));
    let fact = match lacks(&service) {
        true if read.is_terminating(&service.namespace) => {
            format!("{service} is not in the dump, and its namespace is terminating")
        }
        true if is_there_to_see => format!("{service} is not among the dump's Services"),
        _ => return None,
    };
    Some(
        cause()
            .retitled(
                "probably",
                format!(
                    "Admission webhook {} is probably down, which blocks updates",
                    found.1.name
                ),
            )
            .fact_first(fact),
    )
}
