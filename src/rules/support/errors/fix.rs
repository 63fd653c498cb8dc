//! The usual fix for each kind of error.

use super::Meaning;
use crate::diagnosis::Cause;
use crate::model::Object;
use crate::read::Reader;
use crate::rules::support::references;
use crate::text;

/// Where the cleanup may never be able to run, naming the finalizer becomes the last resort.
pub fn add(read: &Reader, object: &Object, cause: Cause, meaning: &Meaning) -> Cause {
    let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
    match meaning {
        Meaning::Forbidden { user, verb, resource, namespace } => {
            let is_closed = namespace.as_ref().is_some_and(|it| read.is_terminating(it));
            let how = if is_closed { ", with a ClusterRoleBinding: a terminating namespace admits no new RoleBinding" } else { "" };
            let (resource_type, part) = resource.split_once('/').unwrap_or((resource, ""));
            let mut check = words(&["auth", "can-i", verb, resource_type, &format!("--as={user}")]);
            check.extend((!part.is_empty()).then(|| format!("--subresource={part}")));
            check.extend(namespace.as_ref().map_or(words(&["-A"]), |it| words(&["-n", it])));
            cause.fix_with(format!("Give {user} the right to {verb} {resource}{how}."), check)
        }
        Meaning::NamespaceTerminating(_) => cause
            .fix("Do that cleanup by hand: nothing can be created there any more. Next time, delete such objects before their namespace.")
            .forceable(),
        Meaning::WebhookDown(webhook) => cause.fix_with(
            format!("Fix the backend of webhook {webhook}, or delete its configuration if its project was uninstalled."),
            words(&["get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"]),
        ),
        Meaning::Missing { kind, name, webhook } => {
            // A URL names nothing in this cluster.
            let types = if name.contains("://") { Vec::new() } else { read.types().matching(kind) };
            let kind = types.first().map_or(kind.as_str(), |it| &it.kind.name);
            let is_namespaced = types.first().is_some_and(|it| it.namespaced);
            let namespace = name.split_once('/').map_or(object.namespace(), |(namespace, _)| namespace);
            let advice = match is_namespaced && read.is_terminating(namespace) {
                true => format!("If {kind} {name} went with the namespace, it cannot be created there again, so do the cleanup by hand."),
                false => format!("Restore {kind} {name}; the controller then tries again."),
            };
            // The same webhook would refuse the removal.
            cause.fix(advice).forceable_if(webhook.is_none())
        }
        Meaning::WebhookDenies(webhook) => {
            let missing = references::missing(read, object);
            match missing.lines().first() {
                Some(id) => cause.fix(format!("Restore {id}, if that is what webhook {webhook} objects to.")),
                None => cause.fix(format!("Change what the error objects to, or have the owner of webhook {webhook} exempt the object.")),
            }
        }
        Meaning::NoSuchType(kind) => cause.fix(format!("Install the CRD for {} again; the controller then tries again.", text::plural(kind))).forceable(),
        Meaning::Denied(Some(permission)) => cause.fix(format!("Grant {permission} to the controller's cloud identity; it then tries again.")),
        Meaning::Denied(None) => cause.fix("Give the controller's identity the permission that it is denied; it then tries again."),
        Meaning::BadCredentials => cause.fix("Renew the controller's credentials; it then tries again."),
        Meaning::Protected => cause.fix("If it is really meant to go, with its data, lift the protection that the error names."),
        Meaning::InUse => cause.fix("Remove what still uses it or is left in it; the controller keeps trying."),
        Meaning::Unreachable => cause.fix("Bring back the server that it cannot reach; the controller keeps trying.").forceable(),
        Meaning::NotFound => cause.fix("Restore what it cannot find, or check that nothing is left to clean up.").forceable(),
        Meaning::Paused => cause.fix("Lift the pause, once you know why it was set."),
        Meaning::Throttled => cause.fix("Wait: it finishes by itself once the throttling ends."),
        Meaning::InProgress | Meaning::TimedOut | Meaning::Conflict => cause,
    }
}
