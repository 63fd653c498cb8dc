//! Why a ClusterDeprovision has not completed, or has not even been made.

use super::blocked::Blocked;
use super::switch::{self, Spec};
use super::{DEPLOYMENT_SOURCE, DEPROVISION, FINALIZER, TROUBLESHOOTING, config, uninstall};
use crate::cluster::{Obj, Read, Reader, kinds};
use crate::diagnosis::liveness::{Liveness, pods};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Outlook, Rule, symptoms};
use crate::rules::controller;

const GIVE_UP: (Cost, &str) = (
    Cost::Orphan,
    "Set `spec.preserveOnDelete` and the `abandon-deprovision` annotation, so that Hive lets go by itself.",
);

pub static RUNNING: Rule = Rule {
    id: "hive/deprovisioning",
    title: "The uninstall Job has not finished",
    explanation: "Nothing shows it to be failing. Its first failures to delete a resource are routine, and \
        its Job is replaced every hour, so the Job's age says nothing.",
    remedies: &[(Cost::Manual, "Wait, and follow the uninstall log.")],
    reference: TROUBLESHOOTING,
};

pub static FAILING: Rule = Rule {
    id: "hive/destroyer-failing",
    title: "The uninstaller keeps failing",
    explanation: "Its Job has failed, its Pod crashes, or cloud resources have resisted deletion for five \
        minutes. Those come from `status.blockedResources` where a build has it, and otherwise from the \
        end of the uninstall log. What blocks them, such as an untagged instance, is often not listed.",
    remedies: &[(Cost::Manual, "Remove whatever depends on the blocked resources."), GIVE_UP],
    reference: TROUBLESHOOTING,
};

pub static CREDENTIALS: Rule = Rule {
    id: "hive/credentials",
    title: "Hive's cloud credentials do not work",
    explanation: "On AWS, Hive tests them first and starts no Job. On other clouds a missing Secret shows as \
        a Pod that cannot start.",
    remedies: &[
        (Cost::Manual, "Restore the credentials Secret, with credentials that work."),
        GIVE_UP,
    ],
    reference: TROUBLESHOOTING,
};

pub static DISABLED: Rule = Rule {
    id: "hive/deprovisions-disabled",
    title: "Deprovisions are disabled",
    explanation: "With `spec.deprovisionsDisabled` on the HiveConfig, a ClusterDeprovision gets no Job and no condition.",
    remedies: &[(Cost::Manual, "Enable them, which starts every waiting deprovision."), GIVE_UP],
    reference: "https://github.com/openshift/hive/blob/master/apis/hive/v1/hiveconfig_types.go",
};

pub static METADATA: Rule = Rule {
    id: "hive/cannot-deprovision",
    title: "Hive cannot build a deprovision for this cluster",
    explanation: "Its platform is not supported, or `spec.clusterMetadata.platform` lacks a field that Hive \
        cannot work out, as with an adopted cluster. Hive reports nothing at all.",
    remedies: &[(Cost::Manual, "Fill in the missing field."), GIVE_UP],
    reference: DEPLOYMENT_SOURCE,
};

const SUPPORTED: [&str; 7] = ["aws", "azure", "gcp", "openstack", "vsphere", "ibmcloud", "nutanix"];
const REQUIRED: [(&str, &str); 3] =
    [("aws", "hostedZoneRole"), ("azure", "resourceGroupName"), ("gcp", "networkProjectID")];

pub fn is_completed(read: &Reader, deprovision: &Obj) -> Read<bool> {
    read.view(deprovision, "/status/completed")
}

pub fn explain(exam: &mut Exam, spec: &Spec, hive: &Liveness) -> Read<()> {
    let (read, deployment) = (exam.read, exam.object);
    let found = read.get(&DEPROVISION.id(deployment.namespace(), deployment.name()));
    let (cause, blocked) = match found {
        Ok(Some(deprovision)) if is_completed(read, &deprovision)? => return Ok(()),
        Ok(Some(deprovision)) => {
            exam.waits_for("its ClusterDeprovision", [deprovision.clone()]);
            unfinished(read, deployment, spec, &deprovision)?
        }
        Err(unread) if !read.is_dump() => return Err(unread),
        _ => match never_started(deployment, spec, hive) {
            Some(cause) if read.is_dump() => {
                (cause.fact("The dump has no ClusterDeprovision for it"), Vec::new())
            }
            Some(cause) => (cause.fact("It has no ClusterDeprovision"), Vec::new()),
            None => return Ok(()),
        },
    };
    let cause = controller::with_controller(cause, hive).held_by(Hold::finalizer(FINALIZER));
    exam.report(if cause.rule.id == RUNNING.id {
        cause
    } else {
        switch::offer(cause, deployment, spec.leftovers(&blocked))
    });
    Ok(())
}

fn never_started(deployment: &Obj, spec: &Spec, hive: &Liveness) -> Option<Cause> {
    let (platform, _) = spec.platform()?;
    let outlook = if hive.is_running() { Outlook::Hopeless } else { Outlook::Open };
    let cause = Cause::new(&METADATA, METADATA.title)
        .waiting_for("a deprovision that cannot start")
        .outlook(outlook);
    if !SUPPORTED.contains(&platform) {
        return Some(
            cause
                .fact(format!("Hive cannot deprovision on the platform {platform}"))
                .repair("Remove its resources by hand."),
        );
    }
    let (_, field) = REQUIRED.iter().find(|(name, _)| *name == platform)?;
    let path = format!("spec.clusterMetadata.platform.{platform}.{field}");
    let hint = if platform == "aws" {
        " An empty string will do, unless its zone is in another account."
    } else {
        ""
    };
    let is_missing = deployment.field(&format!("/{}", path.replace('.', "/"))).is_none();
    is_missing.then(|| {
        cause
            .fact(format!("{path} is not set"))
            .repair_with(format!("Set that field.{hint}"), deployment.id.kubectl("edit"))
    })
}

/// The cause, and the blocked resources.
fn unfinished(
    read: &Reader,
    deployment: &Obj,
    spec: &Spec,
    deprovision: &Obj,
) -> Read<(Cause, Vec<String>)> {
    let pods = read.aside(|| uninstall::pods(read, deployment));
    let is_working = !pods.as_ref().is_ok_and(|pods| !pods.iter().any(|pod| pods::is_ready(pod)));
    let pods = pods.unwrap_or_default();
    let reported = |object: &Obj, name| {
        object.condition(name).filter(|it| it.is_true()).map(|it| symptoms::describe(object, &it))
    };

    let named = spec
        .platform()
        .map(|(_, platform)| &platform.credentials_secret_ref.name)
        .filter(|name| !name.is_empty());
    let secret = named.map(|name| kinds::SECRET.id(deployment.namespace(), name));
    let missing =
        secret.as_ref().filter(|id| matches!(read.quietly(|read| read.get(id)), Ok(None)));
    let rejected = reported(deprovision, "AuthenticationFailure")
        .or(reported(deployment, "DeprovisionLaunchError"));
    // A Pod that is already at work has its credentials.
    if rejected.is_some() || (missing.is_some() && !is_working) {
        let summary = if missing.is_some() {
            "Hive's credentials Secret is missing"
        } else {
            CREDENTIALS.title
        };
        let cause = Cause::new(&CREDENTIALS, summary)
            .facts(missing.map(|id| format!("{id} does not exist")))
            .facts(rejected);
        let repair = secret.map_or("Restore its credentials.".to_owned(), |id| {
            format!("Put working credentials in {id}.")
        });
        return Ok((cause.hopeless().repair(repair), Vec::new()));
    }
    if pods.is_empty() && config(read).is_ok_and(|config| config.deprovisions_disabled) {
        let cause = Cause::new(&DISABLED, DISABLED.title)
            .fact("HiveConfig hive has spec.deprovisionsDisabled: true");
        return Ok((cause.hopeless().repair(DISABLED.remedies[0].1), Vec::new()));
    }

    let blocked = Blocked::of(read, deprovision, &pods)?;
    let failures: Vec<_> = reported(deprovision, "DeprovisionFailed")
        .into_iter()
        .chain(pods.iter().filter_map(|pod| pods::trouble(read, pod)))
        .collect();
    let is_failing = !failures.is_empty() || blocked.persists;
    let rule = if is_failing { &FAILING } else { &RUNNING };
    let cause = Cause::new(rule, rule.title).facts(failures).facts(&blocked.evidence);
    let cause = cause
        .fact(format!("{} has not completed", deprovision.id))
        .blaming([deprovision.id.clone()]);
    let cause = match pods.first() {
        Some(pod) => cause.repair_with(
            rule.remedies[0].1,
            pod.id.kubectl_with("logs", &["-c", uninstall::CONTAINER, "--tail=100"]),
        ),
        None => cause.repair(rule.remedies[0].1),
    };
    Ok((cause, blocked.resources))
}
