//! Cloud credentials that are missing or refused, and those that have changed since.

use std::time::Duration;

use jiff::Timestamp;

use super::FINALIZER;
use super::switch::Spec;
use crate::diagnosis::{Cause, Hold, Rule};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::support::failure::{self, Failure, Report};
use crate::text::duration::between;

/// Hive does not watch the Secret, and tests it again 1000 s after a refusal.
const RETEST: Duration = Duration::from_secs(1200);

/// A condition that is True when something has failed.
pub fn reported(object: &Object, name: &str) -> Option<Report> {
    object.condition(name).filter(|it| it.is_true()).map(|it| Report::of_condition(object, &it))
}

fn secret_of(deployment: &Object, spec: &Spec) -> Option<ObjectId> {
    let name = &spec.platform()?.1.credentials_secret_ref.name;
    (!name.is_empty()).then(|| kinds::SECRET.id(deployment.namespace(), name))
}

pub fn last_changed(read: &Reader, deployment: &Object, spec: &Spec) -> Option<Timestamp> {
    let id = secret_of(deployment, spec)?;
    let secret = read.if_saved(|read| read.get(&id)).ok()??;
    secret.last_write().max(secret.meta.creation_timestamp)
}

/// The failure is `None` where Hive has yet to test new credentials.
pub fn explain(
    read: &Reader,
    rule: &'static Rule,
    (deployment, spec): (&Obj, &Spec),
    deprovision: &Obj,
) -> Option<(Cause, Option<Failure>)> {
    let refusal = reported(deprovision, "AuthenticationFailure")
        .or(reported(deployment, "DeprovisionLaunchError"));
    let id = secret_of(deployment, spec);
    let missing = id.as_ref().filter(|id| read.is_absent(id).unwrap_or(false));
    let written = last_changed(read, deployment, spec);
    let refused = refusal.as_ref().and_then(Report::since);
    let is_untested = written.zip(refused).is_some_and(|(written, refused)| {
        written > refused && between(written, read.now()) < RETEST
    });

    let absence = missing.map(|id| Report::seen_now(format!("{id} does not exist"), None));
    let reports = absence.into_iter().chain(refusal).collect();
    let failure =
        failure::judge(read, deployment, &Hold::finalizer(FINALIZER), reports).failure()?;
    let secret = id.as_ref().map_or("its Secret".to_owned(), ToString::to_string);
    let touch = format!("{}/retry={}", crate::PROGRAM, read.now().as_second());
    let retry = deprovision.id.kubectl_with("annotate", &["--overwrite", &touch]);
    if is_untested {
        let cause = Cause::variant(
            rule,
            "changed",
            "Hive's credentials have changed since they were refused",
        )
        .facts(&failure.lines)
        .fact(format!("{secret} was written after that"))
        .fix_with("Annotate the ClusterDeprovision, so that Hive tests them again at once.", retry);
        return Some((cause.forceable(), None));
    }
    let cause = match missing {
        Some(_) => Cause::variant(rule, "missing", "Hive's credentials Secret is missing"),
        None => Cause::new(rule),
    };
    let cause = cause
        .facts(&failure.lines)
        .permanent()
        .fix(format!("Put working credentials in {secret}."));
    let then = "Then annotate the ClusterDeprovision. Hive does not watch the Secret, and waits 17m between tests.";
    Some((cause.fix_with(then, retry), Some(failure)))
}
