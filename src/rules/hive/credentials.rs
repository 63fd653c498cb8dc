//! Cloud credentials that are missing or refused, and those that have changed since.

use super::switch::Spec;
use crate::controller::Controller;
use crate::diagnosis::{Cause, Rule};
use crate::messages::{self, Class, Failure, Judgement, Message, Timeline, Topic};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::references::Change;

/// A condition that is True when something has failed.
pub fn reported(object: &Object, name: &str) -> Option<Message> {
    object.condition(name).filter(|it| it.is_true()).map(|it| Message::of_condition(object, &it))
}

fn secret_of(deployment: &Object, spec: &Spec) -> Option<ObjectId> {
    let name = &spec.platform()?.1.credentials_secret_ref.name;
    (!name.is_empty()).then(|| kinds::SECRET.id(deployment.namespace(), name))
}

pub fn last_changed(read: &Reader, deployment: &Object, spec: &Spec) -> Option<Change> {
    let id = secret_of(deployment, spec)?;
    let secret = read.if_saved(|read| read.get(&id)).ok()??;
    Change::last_of(&secret)
}

/// The failure is `None` where the error passes, or Hive has yet to test new credentials.
pub fn explain(
    read: &Reader,
    rule: &'static Rule,
    (deployment, spec): (&Obj, &Spec),
    deprovision: &Obj,
    hive: &Controller,
) -> Option<(Cause, Option<Failure>)> {
    // Hive sets these for any error of its test, an outage included, and only its log has the error.
    let failed_test = reported(deprovision, "AuthenticationFailure")
        .or(reported(deployment, "DeprovisionLaunchError"))
        .map(|report| report.classed_as(Class::Untold));
    let id = secret_of(deployment, spec);
    let missing = id.as_ref().filter(|id| read.is_absent(id).unwrap_or(false));
    let absence = missing.map(|id| {
        let report = Message::seen_now(format!("{id} does not exist"), None);
        report.classed_as(Class::Lasting(Topic::Missing))
    });
    let signs = absence.into_iter().chain(failed_test).collect();
    let timeline =
        Timeline::new(read, deployment, signs).reported_on(deprovision).with_words_of(hive);

    let secret = id.as_ref().map_or("its Secret".to_owned(), ToString::to_string);
    let retry = messages::wake(deprovision, read.now());
    let judgement = timeline
        .judge_without_settings()
        .despite_repair(read.now(), || last_changed(read, deployment, spec));
    let (note, lines) = (judgement.note(), judgement.lines());
    let failure = match judgement {
        Judgement::NoReport | Judgement::Over => return None,
        Judgement::Waiting(..) => {
            let cause =
                Cause::variant(rule, "passing", "Hive could not test its cloud credentials");
            return Some((
                cause.facts(lines).facts(note).fix("Wait: Hive tests them again."),
                None,
            ));
        }
        Judgement::Repaired(repair) => {
            let fix = "Annotate the ClusterDeprovision, so that Hive tests its credentials again at once.";
            return Some((repair.seen(rule, "Hive", read.now()).fix_with(fix, retry), None));
        }
        Judgement::Failing(failure) => failure,
    };
    if failure.doubt.is_some() {
        let summary = "Hive's test of its cloud credentials fails, and they may be the cause";
        let cause = Cause::variant(rule, "unproved", summary).facts(lines).fix_with(
            "Annotate the ClusterDeprovision, so that Hive tests them again and logs the error. Then ask again.",
            retry,
        );
        return Some((cause, Some(failure)));
    }
    let cause = match missing {
        Some(_) => Cause::variant(rule, "missing", "Hive's credentials Secret is missing"),
        None => Cause::new(rule),
    };
    let cause = cause.facts(lines).permanent().fix(format!("Put working credentials in {secret}."));
    let then = "Then annotate the ClusterDeprovision. Hive does not watch the Secret, and waits 17m between tests.";
    Some((cause.fix_with(then, retry), Some(failure)))
}
