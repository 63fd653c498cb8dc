//! A conversion webhook that is down hides a type from the namespace controller and the garbage collector.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{FOREGROUND, ORPHAN, ServiceReference, caller, namespace};
use crate::controller::{Gone, backend};
use crate::diagnosis::{Cause, Cost, NO_CONVERSION, Remedy, Rule, RuleContext, Step, Thing};
use crate::model::{Hint, Kind, Obj, Probe, Reply, ResourceType, kinds};
use crate::read::{Read, Reader, Unread};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check { kinds: Kinds::Any, phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "kubernetes/conversion-webhook",
    title: "A conversion webhook is down",
    explanation: "Kubernetes' controllers read a type in its preferred version. While that needs a \
        webhook that fails, they can neither delete its objects nor see their dependents. The stored \
        version still works.",
    fixes: &["Fix the webhook. As a last resort, set the CRD's conversion strategy to None."],
    remedies: &[&DELETE.doc],
    reference: "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
};

static DELETE: Remedy<Gone> = Remedy::new(
    Cost::Disrupt,
    "In a terminating namespace, delete the objects in their stored version, if the webhook is gone.",
);

const STOP_CONVERTING: &str = "As a last resort, turn the conversion off. That is for the whole cluster, and no field is converted from then on.";
const SERVICE: &str = "/spec/conversion/webhook/clientConfig/service";

#[derive(Deserialize)]
struct Version {
    name: String,
    #[serde(default)]
    storage: bool,
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if namespace::is_being_emptied(cx) {
        let last_error = namespace::reported_error(object, "NamespaceDeletionContentFailure");
        let remaining = read.contents(object.name(), None);
        let kinds: BTreeSet<&Kind> = remaining.iter().map(|it| &it.id.kind).collect();
        for resource in read.types().iter().filter(|it| !it.kind.is_built_in()) {
            let named = format!(", Kind={} failed", resource.kind);
            let reported = last_error.contains(&named)
                && last_error.contains(&format!("webhook for {}/", resource.kind.group));
            let stranded: Vec<_> =
                remaining.iter().filter(|it| it.is(&resource.kind)).cloned().collect();
            if reported || kinds.contains(&resource.kind) && read.may_convert(resource) {
                let report = reported.then_some(last_error.as_str());
                cx.report_isolated(|read| {
                    explain(read, resource, object.name(), &stranded, report)
                });
            }
        }
    } else if object.is_deleting()
        && [FOREGROUND, ORPHAN].iter().any(|it| object.has_finalizer(it))
        && let Some(resource) = read.types().get(&object.id.kind).filter(|it| read.may_convert(it))
    {
        cx.report_isolated(|read| explain(read, resource, object.namespace(), &[], None));
    }
    Ok(())
}

/// One anywhere in the cluster whose backend is down. The reads must be optional.
pub fn any_dead(read: &Reader) -> Option<Cause> {
    all_dead(read).into_iter().next().map(|(_, cause)| cause)
}

/// Returns each with its CRD.
pub fn all_dead(read: &Reader) -> Vec<(Obj, Cause)> {
    let convertible = read.types().iter().filter(|resource| read.may_convert(resource));
    // A dump has no discovery to tell which types convert, and its CRDs are too large to parse them all.
    let with_a_client = kinds::CRD.everywhere().hinted(Hint::Mentions("clientConfig".to_owned()));
    let saved = match (!read.has_server()).then(|| read.list(&with_a_client, |_| true)) {
        Some(Err(Unread::Pending)) => return Vec::new(),
        saved => saved.and_then(Result::ok),
    };
    let check = |resource: &ResourceType| {
        let id = kinds::CRD.id("", &format!("{}.{}", resource.plural, resource.kind.group));
        saved.as_ref().is_none_or(|saved| saved.iter().any(|it| it.id == id)).then_some(())?;
        let crd = read.get(&id).ok()??;
        let service: Option<ServiceReference> = read.view(&crd, SERVICE).ok()?;
        let service = service?.id();
        let is_down = backend::of(read, &service).is_down() || read.seems_absent(&service).ok()?;
        Some((crd, is_down.then(|| explain(read, resource, "", &[], Some("")).ok()?)??))
    };
    convertible.filter_map(check).collect()
}

/// `report` is set where something else shows the failure, and stands in for a list that was not saved.
fn explain(
    read: &Reader,
    resource: &ResourceType,
    namespace: &str,
    remaining: &[Obj],
    report: Option<&str>,
) -> Read<Option<Cause>> {
    let probe = Probe::Conversion { kind: resource.kind.clone(), namespace: namespace.to_owned() };
    read.has_facts()?;
    let failure = match (read.if_saved(|read| read.probe(&probe).map(Some))?, report) {
        (Some(Reply::Refused(failure)), _) => failure,
        (None, Some(report)) => report.to_owned(),
        _ => return Ok(None),
    };
    let id = kinds::CRD.id("", &format!("{}.{}", resource.plural, resource.kind.group));
    let cause = Cause::variant(&RULE, "", format!("The conversion webhook of {} is down", id.name))
        .waiting_for("a conversion webhook")
        .origin(&id)
        .with_related(remaining.iter().map(|object| object.id.clone()).chain([id.clone()]))
        .facts(
            (!failure.is_empty())
                .then(|| format!("Listing {} fails: {failure}", resource.kind.within(namespace))),
        );
    let Ok(Some(crd)) = read.get(&id) else { return Ok(Some(cause.fix("Fix the webhook."))) };
    let service: Option<ServiceReference> = read.view(&crd, SERVICE)?;
    let Some(service) = service else {
        let has_webhook = crd.field("/spec/conversion/webhook").is_some();
        return Ok(has_webhook.then(|| cause.fix("Fix the server at the webhook's URL.")));
    };
    let backend = backend::of(read, &service.id());
    let part = backend.part(Thing::Conversion(id.clone())).map(|mut part| {
        part.signs.defines.insert(resource.kind.group.to_string());
        caller::with_signs_of(part, &crd)
    });
    let cause = cause
        .controller_exists(backend.exists())
        .facts(&backend.evidence)
        .outlook(backend.outlook())
        .part_of(part)
        .advise(backend::fix(&backend, &service.id()))
        .fix_with(
            STOP_CONVERTING,
            id.kubectl_with("patch", &["--type=merge", "-p", NO_CONVERSION]),
        );
    let versions: Vec<Version> = read.view(&crd, "/spec/versions")?;
    let is_writable =
        |object: &&Obj| versions.iter().any(|it| it.storage && it.name == object.version);
    let steps: Vec<_> = remaining
        .iter()
        .filter(|it| !it.is_deleting())
        .filter(is_writable)
        .map(Step::delete)
        .collect();
    Ok(Some(match backend.is_gone() && !steps.is_empty() {
        true => cause.offer(
            &DELETE,
            backend.gone(),
            "Deletes them in their stored version. The CRD is not touched.",
            steps,
        ),
        false => cause,
    }))
}
