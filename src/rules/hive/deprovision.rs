//! Why a ClusterDeprovision has not completed, or has not even been made.

use super::blocked::Blocked;
use super::switch::{self, Spec};
use super::{DEPLOYMENT_SOURCE, DEPROVISION, FINALIZER, TROUBLESHOOTING, config, uninstall};
use crate::diagnosis::{Cause, Cost, Hold, Outlook, Remedy, Rule, RuleContext};
use crate::model::{Obj, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::liveness::{Liveness, Running, pods};
use crate::rules::support::{controller, evidence};

static GIVE_UP: Remedy<Running> = Remedy::new(
    Cost::Orphan,
    "Set `spec.preserveOnDelete` and the `abandon-deprovision` annotation, so that Hive lets go by itself.",
);

pub static RUNNING: Rule = Rule {
    id: "hive/deprovisioning",
    title: "The uninstall Job has not finished",
    explanation: "Nothing shows it to be failing. Its first failures to delete a resource are routine, and \
        its Job is replaced every hour, so the Job's age says nothing.",
    fixes: &["Wait, and follow the uninstall log."],
    remedies: &[],
    reference: TROUBLESHOOTING,
};

pub static FAILING: Rule = Rule {
    id: "hive/destroyer-failing",
    title: "The uninstaller keeps failing",
    explanation: "Its Job has failed, its Pod crashes, or cloud resources have resisted deletion for five \
        minutes. Those come from `status.blockedResources` where a build has it, and otherwise from the \
        end of the uninstall log. What blocks them, such as an untagged instance, is often not listed.",
    fixes: &["Remove whatever depends on the blocked resources."],
    remedies: &[&GIVE_UP.doc],
    reference: TROUBLESHOOTING,
};

pub static CREDENTIALS: Rule = Rule {
    id: "hive/credentials",
    title: "Hive's cloud credentials do not work",
    explanation: "On AWS, Hive tests them first and starts no Job. On other clouds a missing Secret shows as \
        a Pod that cannot start.",
    fixes: &["Restore the credentials Secret, with credentials that work."],
    remedies: &[&GIVE_UP.doc],
    reference: TROUBLESHOOTING,
};

pub static DISABLED: Rule = Rule {
    id: "hive/deprovisions-disabled",
    title: "Deprovisions are disabled",
    explanation: "With `spec.deprovisionsDisabled` on the HiveConfig, a ClusterDeprovision gets no Job and no condition.",
    fixes: &["Enable them, which starts every waiting deprovision."],
    remedies: &[&GIVE_UP.doc],
    reference: "https://github.com/openshift/hive/blob/master/apis/hive/v1/hiveconfig_types.go",
};

pub static METADATA: Rule = Rule {
    id: "hive/cannot-deprovision",
    title: "Hive cannot build a deprovision for this cluster",
    explanation: "Its platform is not supported, or `spec.clusterMetadata.platform` lacks a field that Hive \
        cannot work out, as with an adopted cluster. Hive reports nothing at all.",
    fixes: &["Fill in the missing field."],
    remedies: &[&GIVE_UP.doc],
    reference: DEPLOYMENT_SOURCE,
};

const SUPPORTED: [&str; 7] = ["aws", "azure", "gcp", "openstack", "vsphere", "ibmcloud", "nutanix"];
const REQUIRED: [(&str, &str); 3] =
    [("aws", "hostedZoneRole"), ("azure", "resourceGroupName"), ("gcp", "networkProjectID")];

enum Progress {
    UnderWay,
    /// With the resources that resist deletion, where those are known.
    Stopped {
        blocked: Vec<String>,
    },
}

impl Progress {
    const STOPPED: Self = Self::Stopped { blocked: Vec::new() };
}

fn is_completed(read: &Reader, deprovision: &Obj) -> Read<bool> {
    read.view(deprovision, "/status/completed")
}

pub fn explain(cx: &mut RuleContext, spec: &Spec, hive: &Liveness) -> Read<()> {
    let (read, deployment) = (cx.read, cx.object);
    let found = read.get(&DEPROVISION.id(deployment.namespace(), deployment.name()));
    let (cause, progress) = match found {
        Ok(Some(deprovision)) if is_completed(read, &deprovision)? => return Ok(()),
        Ok(Some(deprovision)) => {
            cx.waits_for("its ClusterDeprovision", [deprovision.clone()]);
            unfinished(read, deployment, spec, &deprovision)?
        }
        Err(unread) if !read.is_dump() => return Err(unread),
        _ => match never_started(deployment, spec, hive) {
            Some(cause) if read.is_dump() => {
                (cause.fact("The dump has no ClusterDeprovision for it"), Progress::STOPPED)
            }
            Some(cause) => (cause.fact("It has no ClusterDeprovision"), Progress::STOPPED),
            None => return Ok(()),
        },
    };
    let cause = controller::with_controller(cause, hive).held_by(Hold::finalizer(FINALIZER));
    cx.report(match progress {
        Progress::UnderWay => cause,
        Progress::Stopped { blocked } => {
            switch::offer(cause, &GIVE_UP, hive, deployment, spec.leftovers(&blocked))
        }
    });
    Ok(())
}

fn never_started(deployment: &Obj, spec: &Spec, hive: &Liveness) -> Option<Cause> {
    let (platform, _) = spec.platform()?;
    let outlook = if hive.is_running() { Outlook::Permanent } else { Outlook::Undetermined };
    let cause =
        Cause::new(&METADATA).waiting_for("a deprovision that cannot start").outlook(outlook);
    if !SUPPORTED.contains(&platform) {
        return Some(
            cause
                .fact(format!("Hive cannot deprovision on the platform {platform}"))
                .fix("Remove its resources by hand."),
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
            .fix_with(format!("Set that field.{hint}"), deployment.id.kubectl("edit"))
    })
}

fn unfinished(
    read: &Reader,
    deployment: &Obj,
    spec: &Spec,
    deprovision: &Obj,
) -> Read<(Cause, Progress)> {
    let pods = uninstall::pods(read, deployment);
    let is_idle = pods.as_ref().is_ok_and(|pods| !pods.iter().any(|pod| pods::is_ready(pod)));
    let has_no_pod = pods.as_ref().is_ok_and(Vec::is_empty);
    let pods = pods.unwrap_or_default();
    let reported = |object: &Obj, name| {
        object.condition(name).filter(|it| it.is_true()).map(|it| evidence::describe(object, &it))
    };

    let named = spec
        .platform()
        .map(|(_, platform)| &platform.credentials_secret_ref.name)
        .filter(|name| !name.is_empty());
    let secret = named.map(|name| kinds::SECRET.id(deployment.namespace(), name));
    // Few may read Secrets, and this cause is found only where the read succeeds.
    let missing = read.unreported(|read| {
        let id = secret.as_ref().filter(|id| read.is_absent(id).unwrap_or(false))?;
        let cause = Cause::variant(&CREDENTIALS, "missing", "Hive's credentials Secret is missing");
        Some(cause.fact(format!("{id} does not exist")))
    });
    let rejected = reported(deprovision, "AuthenticationFailure")
        .or(reported(deployment, "DeprovisionLaunchError"));
    // A Pod that is already at work has its credentials.
    if rejected.is_some() || (missing.is_some() && is_idle) {
        let cause = missing.unwrap_or_else(|| Cause::new(&CREDENTIALS)).facts(rejected);
        let fix = secret.map_or("Restore its credentials.".to_owned(), |id| {
            format!("Put working credentials in {id}.")
        });
        return Ok((cause.permanent().fix(fix), Progress::STOPPED));
    }
    if has_no_pod && config(read).is_ok_and(|config| config.deprovisions_disabled) {
        let cause =
            Cause::new(&DISABLED).fact("HiveConfig hive has spec.deprovisionsDisabled: true");
        return Ok((cause.permanent().documented_fix(), Progress::STOPPED));
    }

    let blocked = Blocked::of(read, deprovision, &pods)?;
    let failures: Vec<_> = reported(deprovision, "DeprovisionFailed")
        .into_iter()
        .chain(pods.iter().filter_map(|pod| pods::container_failure(read, pod)))
        .collect();
    let is_failing = !failures.is_empty() || blocked.persists;
    let (rule, progress) = match is_failing {
        true => (&FAILING, Progress::Stopped { blocked: blocked.resources }),
        false => (&RUNNING, Progress::UnderWay),
    };
    let cause = Cause::new(rule).facts(failures).facts(&blocked.evidence);
    let cause = cause
        .fact(format!("{} has not completed", deprovision.id))
        .with_related([deprovision.id.clone()]);
    let cause = match pods.first() {
        Some(pod) => cause.fix_with(
            rule.fix(),
            pod.id.kubectl_with("logs", &["-c", uninstall::CONTAINER, "--tail=100"]),
        ),
        None => cause.documented_fix(),
    };
    Ok((cause, progress))
}
