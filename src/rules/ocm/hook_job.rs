//! How a pre-delete hook's Job or Pod fares on the spoke.

use super::MANAGED_CLUSTER;
use crate::controller::pods;
use crate::diagnosis::{Advice, Cause, RuleContext};
use crate::evidence;
use crate::model::{Obj, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::text::duration;

enum Progress {
    Running,
    /// With what shows it.
    Failing(Vec<String>),
    Complete,
}

pub fn follow(cx: &mut RuleContext, spoke: &str, shipped: &[ObjectId], cause: Cause) -> Cause {
    let read = cx.read;
    let remote = read.remote_for(&MANAGED_CLUSTER.id("", spoke));
    let runs = shipped.iter().find(|id| id.kind.name == "Job" || id.kind == kinds::POD);
    let Some((cluster, id)) = remote.zip(runs) else { return cause };
    let found = read.on(cluster, |read| {
        read.get(id)?.map(|hook| Ok((progress(read, &hook)?, hook, read.now()))).transpose()
    });
    let (progress, hook, now) = match found {
        Ok(Some(found)) => found,
        Ok(None) => return cause.fact_first(format!("{} does not exist", id.on(cluster))),
        Err(_) => return cause,
    };
    cx.continues_on(cluster, "its pre-delete hook", vec![hook.clone()], "to succeed");
    let (there, log) = (id.on(cluster), Some(id.kubectl_logs()));
    let mut cause = cause.without_advice().with_related([there.clone()]);
    cause.details.append(&mut cause.evidence);
    match progress {
        Progress::Failing(facts) => cause
            .retitled(&there, format!("The pre-delete hook, {there}, has failed"))
            .facts(facts)
            .advise(
                Advice::new(
                    "Fix what its log reports. The add-on stays until the hook succeeds.",
                    log,
                )
                .on(cluster),
            ),
        Progress::Running => {
            let age =
                hook.meta.creation_timestamp.map(|it| duration::brief(duration::between(it, now)));
            cause
                .retitled(&there, format!("The pre-delete hook, {there}, has not finished"))
                .facts(age.map(|age| format!("It began {age} ago, and nothing shows it failing")))
                .advise(Advice::new("Wait, or see what it is doing.", log).on(cluster))
        }
        Progress::Complete => cause
            .retitled(
                &there,
                format!("The pre-delete hook, {there}, has succeeded, but the hub has not heard"),
            )
            .fix("Wait for the agent's next report, and then check the add-on's manager."),
    }
}

fn progress(read: &Reader, hook: &Obj) -> Read<Progress> {
    let has = |name| hook.condition(name).filter(|it| it.is_true());
    if has("Complete").is_some() || hook.field("/status/phase").is_some_and(|it| it == "Succeeded")
    {
        return Ok(Progress::Complete);
    }
    let own = read.list(&kinds::POD.within(hook.namespace()), |pod| {
        pod.id == hook.id || pod.is_owned_by(hook)
    })?;
    let newest = own.iter().max_by_key(|pod| pod.meta.creation_timestamp);
    let unscheduled =
        newest.filter(|pod| pod.condition("PodScheduled").is_some_and(|it| it.is_false()));
    let failure = newest
        .and_then(|pod| pods::container_failure(read, pod))
        .or(unscheduled.map(|it| pods::not_ready(it)));
    let facts: Vec<_> =
        failure.into_iter().chain(has("Failed").map(|it| evidence::describe(hook, &it))).collect();
    Ok(if facts.is_empty() { Progress::Running } else { Progress::Failing(facts) })
}
