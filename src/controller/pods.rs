//! What a Pod's status says about the program in it.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ContainerStateTerminated, ContainerStatus, PodStatus};

use crate::model::{Filter, Hint, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::text::{self, duration::between};

/// A run this long resets the kubelet's back-off.
const STABLE: Duration = Duration::from_secs(600);
/// A program may be restarted once or twice for a passing reason, such as an API server that was away.
const RESTARTS_OF_A_LOOP: i32 = 3;
/// For these reasons a container waits on its way up.
const STARTING: [&str; 2] = ["ContainerCreating", "PodInitializing"];

/// Returns the Pods that pass `keep` and may still be running.
pub fn alive_in(read: &Reader, namespace: &str, keep: impl Fn(&Object) -> bool) -> Read<Vec<Obj>> {
    let mut pods = read.list_complete(&kinds::POD.within(namespace), keep)?;
    pods.retain(|pod| {
        let phase = read.status::<PodStatus>(pod).ok().and_then(|status| status.phase);
        !matches!(phase.as_deref(), Some("Succeeded" | "Failed"))
    });
    Ok(pods)
}

/// A Pod is named `WORKLOAD-HASH-SUFFIX`, `WORKLOAD-SUFFIX` or `WORKLOAD-ORDINAL`, and the generated parts have no vowels.
pub fn is_named_after(pod: &str, workload: &str) -> bool {
    let suffix = pod.strip_prefix(workload).and_then(|rest| rest.strip_prefix('-'));
    suffix.is_some_and(|it| it.split('-').count() <= 2 && !it.contains(['a', 'e', 'i', 'o', 'u']))
}

/// A Pod that no workload manages stands for itself.
pub fn belongs_to(pod: &str, workload: &ObjectId) -> bool {
    if workload.kind == kinds::POD {
        pod == workload.name
    } else {
        is_named_after(pod, &workload.name)
    }
}

/// Returns the workload that a Pod of this name would belong to.
pub fn workload_of(pod: &str) -> &str {
    let stems = pod.match_indices('-').map(|(end, _)| &pod[..end]);
    stems.into_iter().find(|stem| is_named_after(pod, stem)).unwrap_or(pod)
}

/// Returns the time of the latest Event about a Pod of a workload whose name fits the pattern. A Lease dates only its
/// last work, and it may have gone on crashing until a moment ago.
pub fn last_trace(read: &Reader, namespace: &str, workload: &str) -> Read<Option<Timestamp>> {
    let about_pods = Filter::Field("involvedObject.kind", kinds::POD.to_string());
    let is_its = |event: &Object| {
        let pod = event.peek("/involvedObject/name").and_then(|name| name.as_str());
        pod.is_some_and(|pod| {
            is_named_after(pod, workload) || text::matches(workload, workload_of(pod))
        }) && event.field("/involvedObject/name").is_some()
    };
    let start = format!("{workload}-");
    let word = start.split('*').max_by_key(|part| part.len()).unwrap_or_default();
    let query = kinds::EVENT.within(namespace).filtered(about_pods);
    let events = read.list(&query.hinted(Hint::Mentions(word.to_owned())), is_its)?;
    let seen = events
        .iter()
        .map(|it| read.view::<Option<Timestamp>>(it, "/lastTimestamp").unwrap_or_default());
    Ok(seen.flatten().max())
}

pub fn is_ready(pod: &Object) -> bool {
    pod.condition("Ready").is_some_and(|ready| ready.is_true())
}

pub fn has_ended(pod: &Object) -> bool {
    pod.field("/status/phase").is_some_and(|phase| phase == "Succeeded" || phase == "Failed")
}

/// Tells whether one of its containers has run and ended, and so has left a log.
pub fn has_exited(pod: &Object) -> bool {
    let status: PodStatus = pod.parse("/status").unwrap_or_default();
    let containers =
        status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
    containers.into_iter().any(|container| {
        let mut states = container.state.iter().chain(&container.last_state);
        container.restart_count > 0 || states.any(|state| state.terminated.is_some())
    })
}

/// Says why one of its containers fails, if one does.
pub fn container_failure(read: &Reader, pod: &Object) -> Option<String> {
    let status: PodStatus = read.status(pod).ok()?;
    let containers =
        status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
    containers.into_iter().find_map(|container| {
        Some(format!(
            "{}, container {}: {}",
            pod.id,
            container.name,
            failure(container, read.now())?
        ))
    })
}

/// Says why a container was stopped from outside, if one that fails was.
pub fn killing(read: &Reader, pod: &Object) -> Option<&'static str> {
    let status: PodStatus = read.status(pod).ok()?;
    let mut failing =
        status.container_statuses.iter().flatten().filter(|it| failure(it, read.now()).is_some());
    let ran_out = failing
        .any(|it| last_exit(it).is_some_and(|exit| exit.reason.as_deref() == Some("OOMKilled")));
    ran_out.then_some("it was killed for using more memory than its limit (OOMKilled)")
}

fn last_exit(container: &ContainerStatus) -> Option<&ContainerStateTerminated> {
    [&container.state, &container.last_state]
        .into_iter()
        .find_map(|it| it.as_ref()?.terminated.as_ref())
}

/// A container in a crash loop may be ready for a while after each back-off. It has come back once it has
/// clearly outlasted its last run.
pub fn is_between_crashes(pod: &Object, now: Timestamp) -> bool {
    let status: PodStatus = pod.parse("/status").unwrap_or_default();
    status.container_statuses.iter().flatten().any(|container| has_yet_to_come_back(container, now))
}

fn has_yet_to_come_back(container: &ContainerStatus, now: Timestamp) -> bool {
    const MARGIN: Duration = Duration::from_secs(30);
    let lasted = last_exit(container)
        .and_then(|exit| Some(between(exit.started_at.as_ref()?.0, exit.finished_at.as_ref()?.0)));
    let started = container
        .state
        .as_ref()
        .and_then(|state| Some(state.running.as_ref()?.started_at.as_ref()?.0));
    let has_run = started.map(|started| between(started, now)).unwrap_or_default();
    container.restart_count > 0
        && lasted.is_some_and(|lasted| lasted < STABLE && has_run < lasted + MARGIN)
}

/// Returns since when its containers have been crashing at the least, and when one last did.
pub fn crash_times(read: &Reader, pod: &Object) -> (Option<Timestamp>, Option<Timestamp>) {
    let status: PodStatus = read.status(pod).unwrap_or_default();
    let containers =
        status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
    let times = containers.filter(|it| failure(it, read.now()).is_some()).map(|container| {
        let exit = last_exit(container);
        let started = exit.and_then(|it| Some(it.started_at.as_ref()?.0));
        let ended = exit.and_then(|it| Some(it.finished_at.as_ref()?.0));
        if exit.is_none() {
            return (pod.meta.creation_timestamp, None);
        }
        let was_stable =
            started.zip(ended).is_some_and(|(started, ended)| between(started, ended) >= STABLE);
        // Only the last crash is stamped. Each earlier one cost a back-off, which doubles up to 5m.
        let earlier = if was_stable { 0 } else { container.restart_count.clamp(1, 1000) - 1 };
        let backoff = (0..earlier).map(|crash| (10u64 << crash.min(5)).min(300)).sum();
        let first = ended.unwrap_or(read.now()).checked_sub(Duration::from_secs(backoff)).ok();
        (first.max(pod.meta.creation_timestamp), ended)
    });
    times.min().unwrap_or_default()
}

fn failure(container: &ContainerStatus, now: Timestamp) -> Option<String> {
    let state = container.state.as_ref()?;
    let exit = last_exit(container).filter(|exit| exit.exit_code != 0).map(|exit| {
        let said =
            exit.message.as_deref().map(|message| format!(": {message}")).unwrap_or_default();
        let reason = exit.reason.as_deref().unwrap_or("Error");
        format!("exited with code {} ({reason}){said}", exit.exit_code)
    });
    // A container in a crash loop runs for a while after each back-off, and may even be ready then.
    let restarts = container.restart_count;
    let is_between_crashes = restarts > 1 && !container.ready
        || restarts >= RESTARTS_OF_A_LOOP && has_yet_to_come_back(container, now);
    let Some(waiting) = &state.waiting else {
        return match state.terminated {
            Some(_) => exit,
            None => exit
                .filter(|_| is_between_crashes)
                .map(|exit| format!("restarted {restarts} times, last {exit}")),
        };
    };
    let reason = waiting.reason.as_deref().filter(|reason| !STARTING.contains(reason))?;
    Some(match exit.as_ref().or(waiting.message.as_ref()) {
        Some(detail) => format!("{reason}, {detail}"),
        None => reason.to_owned(),
    })
}

pub fn not_ready(pod: &Object) -> String {
    match pod.condition("PodScheduled").filter(|scheduled| scheduled.is_false()) {
        Some(unscheduled) => format!("{} is not scheduled: {}", pod.id, unscheduled.message),
        None if pod.is_deleting() => format!("{} is terminating", pod.id),
        None => format!("{} is not ready", pod.id),
    }
}

/// Tells whether the name has the form `WORKLOAD-HASH-SUFFIX`, which a Deployment gives its Pods.
pub fn is_generated(name: &str) -> bool {
    let suffix = &name[workload_of(name).len()..];
    suffix.matches('-').count() == 2
        && suffix.rsplit('-').next().is_some_and(|last| last.len() == 5)
}

/// Returns when the first of these Pods became ready.
pub fn ready_since(pods: &[Obj]) -> Option<Timestamp> {
    let ready = pods.iter().filter_map(|pod| pod.condition("Ready").filter(|it| it.is_true()));
    ready.filter_map(|condition| condition.last_transition_time).min()
}
