//! Why a ClusterDeprovision has not completed, or has not even been made.

use super::blocked::Blocked;
use super::credentials::{self, reported};
use super::switch::{self, Spec};
use super::{DEPLOYMENT_SOURCE, DEPROVISION, FINALIZER, TROUBLESHOOTING, config, uninstall};
use crate::controller::{Controller, Running, pods};
use crate::diagnosis::{Cause, Cost, Hold, Outlook, Premise, Remedy, Rule, RuleContext};
use crate::messages::{Class, Errors, Failing, Failure, Judgement, Message, Repair, Timeline};
use crate::model::Obj;
use crate::read::{Read, Reader, Unread};
use crate::rules::support::controller;

const SWITCH: &str = "Set `spec.preserveOnDelete` and the `abandon-deprovision` annotation, so that Hive lets go by itself.";
static GIVE_UP: Remedy<Failing> = Remedy::new(Cost::Orphan, SWITCH);
static SKIP: Remedy<Running> = Remedy::new(Cost::Orphan, SWITCH);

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
    explanation: "Its Job has failed and no new one runs, its Pod crashes or loops on an error, or cloud resources have resisted deletion for five \
        minutes. Those come from `status.blockedResources` where a build has it, and otherwise from the \
        end of the uninstall log. What blocks them, such as an untagged instance, is often not listed. \
        The remedy needs the errors in that log: the cloud must be refusing, and not throttling or failing.",
    fixes: &["Remove whatever depends on the blocked resources."],
    remedies: &[&GIVE_UP.doc],
    reference: TROUBLESHOOTING,
};

pub static CREDENTIALS: Rule = Rule {
    id: "hive/credentials",
    title: "Hive's cloud credentials do not work",
    explanation: "On AWS, Hive tests them first and starts no Job. On other clouds a missing Secret shows as \
        a Pod that cannot start. Hive reports an outage of AWS as it does a rejected key, so the remedy needs \
        the error in the log of hive-controllers, or a Secret that is missing.",
    fixes: &["Restore the credentials Secret, with credentials that work."],
    remedies: &[&GIVE_UP.doc],
    reference: TROUBLESHOOTING,
};

pub static DISABLED: Rule = Rule {
    id: "hive/deprovisions-disabled",
    title: "Deprovisions are disabled",
    explanation: "With `spec.deprovisionsDisabled` on the HiveConfig, a ClusterDeprovision gets no Job and no condition.",
    fixes: &["Enable them, which starts every waiting deprovision."],
    remedies: &[&SKIP.doc],
    reference: "https://github.com/openshift/hive/blob/master/apis/hive/v1/hiveconfig_types.go",
};

pub static METADATA: Rule = Rule {
    id: "hive/cannot-deprovision",
    title: "Hive cannot build a deprovision for this cluster",
    explanation: "Its platform is not supported, or `spec.clusterMetadata.platform` lacks a field that Hive \
        cannot work out, as with an adopted cluster. Hive reports nothing at all.",
    fixes: &["Fill in the missing field."],
    remedies: &[&SKIP.doc],
    reference: DEPLOYMENT_SOURCE,
};

const SUPPORTED: [&str; 7] = ["aws", "azure", "gcp", "openstack", "vsphere", "ibmcloud", "nutanix"];
const REQUIRED: [(&str, &str); 3] =
    [("aws", "hostedZoneRole"), ("azure", "resourceGroupName"), ("gcp", "networkProjectID")];

enum Progress {
    UnderWay,
    /// With the resources that resist deletion, where those are known.
    Failing(Failure, Vec<String>),
    CannotStart(Premise),
}

fn cannot_start(deployment: &Obj) -> Premise {
    let premise =
        Premise::state("Hive has been unable to start the uninstall", deployment.deleting_since());
    premise.not_before(deployment.spec_written())
}

fn is_completed(read: &Reader, deprovision: &Obj) -> Read<bool> {
    read.view(deprovision, "/status/completed")
}

/// How far the uninstall has come, which matters even while Hive is down.
#[derive(PartialEq)]
pub enum Uninstall {
    /// With the evidence, and its time.
    Completed(String, Option<jiff::Timestamp>),
    /// Its Job runs, and nothing shows it failing.
    AtWork,
    /// Its Job exists, and fails.
    Failing,
    NotAtWork,
}

pub fn explain(cx: &mut RuleContext, spec: &Spec, hive: &Controller) -> Read<Uninstall> {
    let (read, deployment) = (cx.read, cx.object);
    let found = read.get(&DEPROVISION.id(deployment.namespace(), deployment.name()));
    let mut uninstall = Uninstall::NotAtWork;
    let (cause, progress) = match found {
        Ok(Some(deprovision)) if is_completed(read, &deprovision)? => {
            return Ok(Uninstall::Completed(
                format!("{} has completed", deprovision.id),
                deprovision.status_written(),
            ));
        }
        Ok(Some(deprovision)) => {
            let job = uninstall::job(read, &deprovision)?;
            if let Some(job) = job.as_ref().filter(|job| uninstall::has_ended_as(job, "Complete")) {
                let time = job.condition("Complete").and_then(|it| it.last_transition_time);
                return Ok(Uninstall::Completed(format!("{} has completed", job.id), time));
            }
            let (cause, progress) = unfinished(read, deployment, spec, &deprovision, hive)?;
            if job.is_some_and(|job| !uninstall::has_ended_as(&job, "Failed")) {
                uninstall = if matches!(progress, Progress::UnderWay) {
                    Uninstall::AtWork
                } else {
                    Uninstall::Failing
                };
            }
            // The Job goes on without Hive, but nothing else does.
            if uninstall != Uninstall::AtWork && hive.is_shown_down() {
                return Ok(uninstall);
            }
            cx.waits_for("its ClusterDeprovision", [deprovision]);
            (cause, progress)
        }
        Ok(None) if hive.is_shown_down() => return Ok(uninstall),
        Err(unread) if unread != Unread::NotSaved => return Err(unread),
        lacking => match never_started(deployment, spec, hive) {
            Some(cause) => {
                let fact = if lacking.is_ok() {
                    "It has no ClusterDeprovision"
                } else {
                    "The dump has no ClusterDeprovision for it"
                };
                (cause.fact(fact), Progress::CannotStart(cannot_start(deployment)))
            }
            None => return Ok(uninstall),
        },
    };
    let cause = controller::with_controller(cause, hive).held_by(Hold::finalizer(FINALIZER));
    let cause = match uninstall {
        Uninstall::AtWork => cause.force_warning(
            "That deletes the uninstall Job, which is still destroying the cluster.",
        ),
        _ => cause,
    };
    cx.report(match progress {
        Progress::UnderWay => cause,
        Progress::Failing(failure, blocked) => switch::offer(
            cause.stalled_if(failure.may_be_vouched_for() && hive.is_running()),
            &GIVE_UP,
            failure.proof(hive),
            deployment,
            spec.leftovers(&blocked),
        ),
        Progress::CannotStart(premise) => {
            switch::offer(cause, &SKIP, hive.running(premise), deployment, spec.leftovers(&[]))
        }
    });
    Ok(uninstall)
}

fn never_started(deployment: &Obj, spec: &Spec, hive: &Controller) -> Option<Cause> {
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
    let is_missing = deployment.field(&format!("/{}", path.replace('.', "/"))).is_none();
    is_missing.then(|| {
        let (cause, edit) =
            (cause.fact(format!("{path} is not set")), deployment.id.kubectl("edit"));
        if platform != "aws" {
            return cause.fix_with("Set that field.", edit);
        }
        let advice =
            "Set that field. An empty string will do, unless its zone is in another account.";
        cause.fix_with(advice, edit)
    })
}

fn unfinished(
    read: &Reader,
    deployment: &Obj,
    spec: &Spec,
    deprovision: &Obj,
    hive: &Controller,
) -> Read<(Cause, Progress)> {
    let pods = uninstall::pods(read, deployment);
    let job =
        uninstall::job(read, deprovision)?.filter(|it| !uninstall::has_ended_as(it, "Failed"));
    let has_ready_job =
        job.as_ref().is_some_and(|it| it.field("/status/ready").is_some_and(|ready| ready != 0));
    let is_idle = !has_ready_job
        && pods.as_ref().is_ok_and(|pods| !pods.iter().any(|pod| pods::is_ready(pod)));
    let has_no_pod = pods.as_ref().is_ok_and(Vec::is_empty);
    let pods = pods.unwrap_or_default();
    // A Pod that is at work has its credentials, and is newer than any Job that failed.
    if is_idle
        && let Some((cause, failure)) =
            credentials::explain(read, &CREDENTIALS, (deployment, spec), deprovision, hive)
    {
        return Ok((
            cause,
            failure.map_or(Progress::UnderWay, |it| Progress::Failing(it, Vec::new())),
        ));
    }
    if has_no_pod && config(read).is_ok_and(|config| config.deprovisions_disabled) {
        let cause =
            Cause::new(&DISABLED).fact("HiveConfig hive has spec.deprovisionsDisabled: true");
        let premise = cannot_start(deployment)
            .not_before(super::config_change(read).map(|change| change.time));
        return Ok((cause.permanent().documented_fix(), Progress::CannotStart(premise)));
    }
    let blocked = Blocked::of(read, deprovision, &pods)?;
    let has_new_attempt = pods.iter().any(|pod| {
        let has_ended =
            pod.field("/status/phase").is_some_and(|it| it == "Failed" || it == "Succeeded");
        !has_ended && pods::container_failure(read, pod).is_none()
    });
    let crashes = pods.iter().filter_map(|pod| {
        let (since, last) = pods::crash_times(read, pod);
        let crash = pods::container_failure(read, pod)?;
        let class = blocked.class_of_crash(&crash);
        Some(Message::seen_now(crash, since).last_at(last).classed_as(class))
    });
    // That condition stays while the next Job runs, and a missed deadline says nothing about that Job.
    let restarted = job.as_ref().and_then(|it| it.meta.creation_timestamp);
    let failed = reported(deprovision, "DeprovisionFailed")
        .filter(|it| {
            it.class.passing().is_none() && (restarted.is_none() || it.since() > restarted)
        })
        .map(|report| report.classed_as(Class::Untold));
    let mut reports: Vec<_> =
        failed.into_iter().chain(crashes).filter(|_| !has_new_attempt).collect();
    let blockage = blocked.report();
    let is_blocked = blockage.is_some();
    reports.extend(blockage);
    let judgement =
        Timeline::new(read, deployment, reports).reported_on(deprovision).judge_without_settings();
    let change = || credentials::last_changed(read, deployment, spec);
    let judgement = judgement.despite_repair(read.now(), change);
    // A Pod that loops has read its credentials once, as it started.
    let stale = || {
        let (error, started) = (blocked.denial()?, pods::ready_since(&pods)?);
        let change = change().filter(|change| change.time > started)?;
        Some(Box::new(Repair { change, error: Message::seen_now(error.to_owned(), None) }))
    };
    let (cause, progress) = match judgement {
        Judgement::Repaired(repair) => {
            return Ok((repaired(read, &repair, job).facts(&blocked.evidence), Progress::UnderWay));
        }
        Judgement::Failing(_) if let Some(repair) = stale() => {
            let id = &repair.change.id;
            let summary = format!(
                "{id} was changed after the uninstaller started, so that still fails with the old credentials"
            );
            let cause = repaired(read, &repair, job).retitled(format!("stale {id}"), summary);
            return Ok((cause, Progress::UnderWay));
        }
        Judgement::Failing(failure) => (
            Cause::new(&FAILING).facts(failure.lines()),
            Progress::Failing(failure, blocked.resources),
        ),
        _ => (Cause::new(&RUNNING).progressed_at(blocked.last_removal), Progress::UnderWay),
    };
    let (rule, cause) = (cause.rule, cause.facts(&blocked.evidence).refused(blocked.refusals));
    let quoted =
        blocked.looping_on.as_ref().map(|error| Errors::quoting(error, "the uninstall log"));
    let cause = quoted
        .iter()
        .fold(cause, |cause, error| error.lead(read, deployment, cause, "the uninstaller"));
    let cause = cause
        .fact(format!("{} has not completed", deprovision.id))
        .with_related([deprovision.id.clone()]);
    let is_broken = matches!(progress, Progress::Failing(..)) && (!is_blocked || quoted.is_some());
    let cause = match pods.first() {
        Some(pod) => cause.fix_with(
            if is_broken { "Fix what the uninstall log reports." } else { rule.fix() },
            pod.id.kubectl_with("logs", &["-c", uninstall::CONTAINER, "--tail=100"]),
        ),
        None => cause.documented_fix(),
    };
    Ok((cause, progress))
}

/// Hive's own guide has the Job deleted, so that Hive starts another.
fn repaired(read: &Reader, repair: &Repair, job: Option<Obj>) -> Cause {
    let cause = repair.seen(&RUNNING, "the uninstaller", read.now());
    match job {
        Some(job) => cause.fix_with(
            "Delete the uninstall Job. Hive then starts another, which reads the new credentials.",
            job.id.kubectl("delete"),
        ).destroying("the cluster's cloud resources, as the uninstall goes on"),
        None => cause.fix("Wait: Hive starts another uninstall Job."),
    }
}
