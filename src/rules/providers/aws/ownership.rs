//! The evidence that an AWS resource is an object's own, and was meant to be deleted with it.
//! Whatever has none may be lent, shared or retained, and gets no command that deletes it.

use serde_json::Value;

use super::{AWS_MACHINE, ENDPOINT_SERVICE};
use crate::model::{Object, kinds};
use crate::read::{Read, Reader};
use crate::text;

/// The controllers behind these finalizers always delete the resource that their object names.
const ALWAYS_DELETE: [&str; 7] = [
    "ingress.eks.amazonaws.com/resources",
    "ingress.k8s.aws/resources",
    "karpenter.sh/termination",
    "machine.machine.openshift.io",
    "service.eks.amazonaws.com/resources",
    "service.k8s.aws/resources",
    "service.kubernetes.io/load-balancer-cleanup",
];

const ACK_POLICY: &str = "services.k8s.aws/deletion-policy";

pub fn deletes_what_it_names(read: &Reader, object: &Object) -> Read<bool> {
    let group = &*object.id.kind.group;
    if let Some(service) = group.strip_suffix(".services.k8s.aws") {
        ack_deletes(read, object, service)
    } else if object.has_finalizer("finalizer.managedresource.crossplane.io") {
        crossplane_deletes(read, object)
    } else if group == "hive.openshift.io" {
        Ok(!read.view::<bool>(object, "/spec/preserveOnDelete")?)
    } else {
        Ok(object.is(&AWS_MACHINE)
            || object.is(&ENDPOINT_SERVICE)
            || ALWAYS_DELETE.iter().any(|finalizer| object.has_finalizer(finalizer)))
    }
}

/// The API server fills in Crossplane's defaults, so an object that deletes says so in one of these fields.
fn crossplane_deletes(read: &Reader, object: &Object) -> Read<bool> {
    let policy: Option<String> = read.view(object, "/spec/deletionPolicy")?;
    let actions: Option<Vec<String>> = read.view(object, "/spec/managementPolicies")?;
    let verdicts = [
        policy.map(|policy| policy == "Delete"),
        actions.map(|actions| actions.iter().any(|action| action == "*" || action == "Delete")),
    ];
    Ok(verdicts.contains(&Some(true)) && !verdicts.contains(&Some(false)))
}

/// ACK takes the policy from the object, or else from its namespace, or else from the controller's flag.
fn ack_deletes(read: &Reader, object: &Object, service: &str) -> Read<bool> {
    let is_set =
        |key| object.annotation(key).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    if is_set("services.k8s.aws/read-only") {
        return Ok(false);
    }
    if let Some(policy) = object.annotation(ACK_POLICY) {
        return Ok(policy == "delete");
    }
    // Somebody else made an adopted resource, so no default speaks for it.
    if is_set("services.k8s.aws/adopted")
        || object.annotation("services.k8s.aws/adoption-policy").is_some()
    {
        return Ok(false);
    }
    let namespace = read.namespace(object.namespace())?;
    let key = format!("{service}.{ACK_POLICY}");
    if let Some(policy) = namespace.as_ref().and_then(|namespace| namespace.annotation(&key)) {
        return Ok(policy == "delete");
    }
    let image = format!("*/{service}-controller*");
    let deployments = read.list(&kinds::DEPLOYMENT.everywhere(), |_| true)?;
    let containers = deployments
        .iter()
        .filter_map(|deployment| deployment.peek("/spec/template/spec/containers")?.as_array());
    Ok(containers
        .flatten()
        .filter(|container| {
            container["image"].as_str().is_some_and(|name| text::matches(&image, name))
        })
        .all(|container| policy_flag(container).is_none_or(|policy| policy == "delete")))
}

/// A variable that the container does not set itself is returned as it is written.
fn policy_flag(container: &Value) -> Option<&str> {
    let words = container["args"].as_array()?.iter().filter_map(Value::as_str);
    let mut words = words.flat_map(|word| word.splitn(2, '='));
    let written = words.find(|word| *word == "--deletion-policy").and(words.next())?;
    let of_variable = || {
        let name = written.strip_prefix("$(")?.strip_suffix(')')?;
        container["env"].as_array()?.iter().find(|variable| variable["name"] == name)?["value"]
            .as_str()
    };
    Some(of_variable().unwrap_or(written))
}
