//! One aggregated API that does not answer holds every terminating namespace.

use std::collections::BTreeSet;

use super::{ServiceReference, caller, namespace};
use crate::controller::{Gone, State, backend};
use crate::diagnosis::{Cause, Cost, Leftover, Remedy, Rule, RuleContext, Step, Thing};
use crate::evidence;
use crate::model::{Object, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::NAMESPACE]),
    phase: Phase::Specific,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "namespace/api-unavailable",
    title: "An aggregated API does not answer",
    explanation: "Kubernetes cannot show a namespace to be empty while any API group fails discovery. \
        Whatever that API stores cannot be listed or deleted.",
    fixes: &["Fix the Service and the workload behind it."],
    remedies: &[&DELETE.doc],
    reference: "https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/apiserver-aggregation/",
};

static DELETE: Remedy<Gone> = Remedy::new(
    Cost::Disrupt,
    "Delete the APIService, for the whole cluster, if its backend is gone.",
);

fn run(cx: &mut RuleContext) -> Read<()> {
    if !namespace::would_be_emptied(cx) && !namespace::is_being_emptied(cx) {
        return Ok(());
    }
    let failing = cx.read.undiscovered_apis().map_or_else(|| reported_as_failing(cx), Ok)?;
    for name in failing {
        cx.report_isolated(|read| explain(read, &name));
    }
    Ok(())
}

/// Where discovery cannot tell which APIs fail, the namespace and the APIServices do.
fn reported_as_failing(cx: &RuleContext) -> Read<BTreeSet<String>> {
    let last_error = namespace::reported_error(cx.object, "NamespaceDeletionDiscoveryFailure");
    let versions =
        last_error.split_whitespace().filter_map(|word| word.strip_suffix(':')?.split_once('/'));
    let is_down = |api: &Object| api.condition("Available").is_some_and(|it| it.is_false());
    let down = cx.read.list(&kinds::API_SERVICE.everywhere(), is_down)?;
    let named = versions.map(|(group, version)| format!("{version}.{group}"));
    Ok(named.chain(down.iter().map(|api| api.name().to_owned())).collect())
}

pub(super) fn explain(read: &Reader, name: &str) -> Read<Option<Cause>> {
    let id = kinds::API_SERVICE.id("", name);
    let cause = Cause::variant(&RULE, "", format!("{id} does not answer"))
        .waiting_for("an API that does not answer")
        .origin(&id)
        .warn_before_delete()
        .with_related([id.clone()]);
    let registration = match read.get(&id) {
        Ok(Some(registration)) => registration,
        Ok(None) => return Ok(None),
        Err(_) => {
            let cause = cause.fact("Its discovery fails");
            return Ok(Some(
                cause.fix_with("Ask an administrator to look at it.", id.kubectl("describe")),
            ));
        }
    };
    let cause = cause.facts(evidence::condition(&registration, "Available"));
    let Some(service) = read.view::<Option<ServiceReference>>(&registration, "/spec/service")?
    else {
        return Ok(Some(cause.fix("It is served by kube-apiserver itself, so check that.")));
    };
    let outage = registration.condition("Available").filter(|it| it.is_false());
    let lacks_its_service = outage.as_ref().is_some_and(|it| it.reason == "ServiceNotFound");
    let cause = match lacks_its_service {
        true => cause.retitled("", format!("{id} does not answer, because its Service is gone")),
        false => cause,
    };
    let backend = backend::assuming(read, &service.id(), &read.assumed_gone());
    let thing = || Thing::ApiService(id.clone());
    let is_missing = lacks_its_service && !backend.exists();
    let by_its_condition = || is_missing.then(|| backend::part_without(&service.id(), thing()));
    let part = backend.part(thing()).or_else(by_its_condition).map(|mut part| {
        part.signs.defines.extend(name.split_once('.').map(|(_, group)| group.to_owned()));
        caller::with_signs_of(part, &registration)
    });
    let cause = cause
        .controller_exists(backend.exists())
        .facts(&backend.evidence)
        .outlook(backend.outlook())
        .advise(backend::fix(&backend, &service.id()))
        .part_of(part);
    let Some(outage) = outage else { return Ok(Some(cause)) };
    let cause = if backend.is_proved_gone() && !backend.is_assumed_gone() {
        cause
    } else {
        cause.run_by(backend.as_reported())
    };
    if backend.state == State::NotKnown && cause.vouchable_backend().is_none() {
        let advice =
            "If its project was uninstalled, delete the APIService. That is for the whole cluster.";
        return Ok(Some(cause.fix_with(advice, id.kubectl("delete"))));
    }
    if !backend.is_gone() {
        return Ok(Some(cause));
    }
    let note =
        "Whatever its server had stored stays there. The receipt keeps the APIService's manifest.";
    let step =
        Step::delete_keeping_manifest(&registration).leaving([Leftover::new("API", name, note)]);
    let summary = "Deletes the APIService, for the whole cluster.";
    let proof =
        backend.gone().map(|it| it.unavailable_since(&backend.title, outage.last_transition_time));
    Ok(Some(cause.offer(&DELETE, proof, summary, vec![step])))
}
