//! One aggregated API that does not answer holds every terminating namespace.

use std::collections::BTreeSet;

use super::{ServiceReference, namespace};
use crate::cluster::{Read, Reader, kinds};
use crate::diagnosis::liveness::backend;
use crate::diagnosis::{Cause, Cost, Exam, Leftover, Rule, Step, symptoms};
use crate::rules::{Check, order};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "namespace/api-unavailable",
    title: "An aggregated API does not answer",
    explanation: "Kubernetes cannot show a namespace to be empty while any API group fails discovery. \
        Whatever that API stores cannot be listed or deleted.",
    remedies: &[
        (Cost::Manual, "Mend the Service and the workload behind it."),
        (Cost::Disrupt, "Delete the APIService, for the whole cluster, if its backend is gone."),
    ],
    reference: "https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/apiserver-aggregation/",
};

fn run(exam: &mut Exam) -> Read<()> {
    if namespace::would_be_emptied(exam) {
        served_from_inside(exam);
    } else if !namespace::is_being_emptied(exam) {
        return Ok(());
    }
    let read = exam.read;
    let mut failing: BTreeSet<_> =
        read.types().stale.iter().map(|(group, version)| format!("{version}.{group}")).collect();
    if read.is_dump() {
        let complaint = namespace::complaint(exam.object, "NamespaceDeletionDiscoveryFailure");
        let versions =
            complaint.split_whitespace().filter_map(|word| word.strip_suffix(':')?.split_once('/'));
        failing.extend(versions.map(|(group, version)| format!("{version}.{group}")));
        let is_down =
            |it: &crate::cluster::Object| it.condition("Available").is_some_and(|it| it.is_false());
        failing.extend(
            read.seen(&kinds::API_SERVICE.everywhere(), is_down)?
                .iter()
                .map(|it| it.name().to_owned()),
        );
    }
    for name in failing {
        exam.report_apart(|| explain(read, &name));
    }
    Ok(())
}

fn served_from_inside(exam: &mut Exam) {
    let read = exam.read;
    for registration in
        read.aside(|| read.seen(&kinds::API_SERVICE.everywhere(), |_| true)).unwrap_or_default()
    {
        if let Ok(Some(service)) =
            read.view::<Option<ServiceReference>>(&registration, "/spec/service")
            && service.namespace == exam.object.name()
        {
            exam.report(order::backend_goes_first(&registration.id, &service.id()));
        }
    }
}

fn explain(read: &Reader, name: &str) -> Read<Option<Cause>> {
    let id = kinds::API_SERVICE.id("", name);
    let cause = Cause::new(&RULE, format!("{id} does not answer"))
        .waiting_for(id.to_string())
        .origin(&id)
        .foreboding()
        .blaming([id.clone()]);
    let registration = match read.get(&id) {
        Ok(Some(registration)) => registration,
        Ok(None) => return Ok(None),
        Err(_) => {
            let cause = cause.fact("Its discovery fails");
            return Ok(Some(
                cause.repair_with("Ask an administrator to look at it.", id.kubectl("describe")),
            ));
        }
    };
    let cause = cause.facts(symptoms::condition(&registration, "Available"));
    let Some(service) = read.view::<Option<ServiceReference>>(&registration, "/spec/service")?
    else {
        return Ok(Some(cause.repair("It is served by kube-apiserver itself, so check that.")));
    };
    let backend = backend::of(read, "its backend", &service.id());
    let cause = cause.facts(&backend.evidence).outlook(backend.outlook()).advise(backend.repair());
    let is_unavailable = registration.condition("Available").is_some_and(|it| it.is_false());
    if !(is_unavailable && backend.is_gone()) {
        return Ok(Some(cause));
    }
    let note =
        "Whatever its server had stored stays there. The receipt keeps the APIService's spec.";
    let keep = [
        "/spec/service",
        "/spec/group",
        "/spec/version",
        "/spec/groupPriorityMinimum",
        "/spec/versionPriority",
    ];
    let step = Step::delete(&registration, &keep).leaving([Leftover::new("API", name, note)]);
    Ok(Some(cause.remedy(
        Cost::Disrupt,
        "Deletes the APIService, for the whole cluster.",
        vec![step],
    )))
}
