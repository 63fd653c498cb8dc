//! What a Pod's status says about the program in it.

use k8s_openapi::api::core::v1::{ContainerStatus, PodStatus};

use crate::model::{Obj, Object, kinds};
use crate::read::{Read, Reader};

/// Reasons for which a container waits on its way up.
const STARTING: [&str; 2] = ["ContainerCreating", "PodInitializing"];

/// The Pods that pass `keep` and may still be running.
pub fn alive_in(read: &Reader, namespace: &str, keep: impl Fn(&Object) -> bool) -> Read<Vec<Obj>> {
    let mut pods = read.list_complete(&kinds::POD.within(namespace), keep)?;
    pods.retain(|pod| {
        let phase = read.status::<PodStatus>(pod).ok().and_then(|status| status.phase);
        !matches!(phase.as_deref(), Some("Succeeded" | "Failed"))
    });
    Ok(pods)
}

/// `WORKLOAD-HASH-SUFFIX`, `WORKLOAD-SUFFIX` or `WORKLOAD-ORDINAL`. Generated parts have no vowels.
pub fn is_named_after(pod: &str, workload: &str) -> bool {
    let suffix = pod.strip_prefix(workload).and_then(|rest| rest.strip_prefix('-'));
    suffix.is_some_and(|it| it.split('-').count() <= 2 && !it.contains(['a', 'e', 'i', 'o', 'u']))
}

/// The workload that a Pod of this name would belong to.
pub fn workload_of(pod: &str) -> &str {
    let stems = pod.match_indices('-').map(|(end, _)| &pod[..end]);
    stems.into_iter().find(|stem| is_named_after(pod, stem)).unwrap_or(pod)
}

pub fn is_ready(pod: &Object) -> bool {
    pod.condition("Ready").is_some_and(|ready| ready.is_true())
}

/// Why one of its containers fails, if one does.
pub fn container_failure(read: &Reader, pod: &Object) -> Option<String> {
    let status: PodStatus = read.status(pod).ok()?;
    let containers =
        status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
    containers.into_iter().find_map(|container| {
        Some(format!("{}, container {}: {}", pod.id, container.name, failure(container)?))
    })
}

fn failure(container: &ContainerStatus) -> Option<String> {
    let state = container.state.as_ref()?;
    let last = container.last_state.as_ref().and_then(|last| last.terminated.as_ref());
    let exit = state.terminated.as_ref().or(last).filter(|exit| exit.exit_code != 0).map(|exit| {
        let said =
            exit.message.as_deref().map(|message| format!(": {message}")).unwrap_or_default();
        let reason = exit.reason.as_deref().unwrap_or("Error");
        format!("exited with code {} ({reason}){said}", exit.exit_code)
    });
    let Some(waiting) = &state.waiting else { return exit.filter(|_| state.terminated.is_some()) };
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

/// `WORKLOAD-HASH-SUFFIX`, as a Deployment names its Pods.
pub fn is_generated(name: &str) -> bool {
    let suffix = &name[workload_of(name).len()..];
    suffix.matches('-').count() == 2
        && suffix.rsplit('-').next().is_some_and(|last| last.len() == 5)
}

/// When the first of these that is ready became so.
pub fn ready_since(pods: &[Obj]) -> Option<jiff::Timestamp> {
    let ready = pods.iter().filter_map(|pod| pod.condition("Ready").filter(|it| it.is_true()));
    ready.filter_map(|condition| condition.last_transition_time).min()
}
