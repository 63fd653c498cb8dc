//! A Node's finalizer waits for its drain, and then for its volumes to detach.

use super::awaited::wait_for;
use super::link::Link;
use crate::controller::pods;
use crate::diagnosis::{Cause, Explaining, Reports};
use crate::model::{Filter, Obj, Object, kinds};
use crate::read::{By, Reader};
use crate::rules::unexplained::UNDRAINED;
use crate::text;

/// Returns those that are deleting, and then the others.
fn left_on(read: &Reader, node: &Object) -> (Vec<Obj>, Vec<Obj>) {
    let is_evicted = |pod: &Object| {
        let stays = pod
            .meta
            .owner_references
            .iter()
            .any(|owner| matches!(owner.kind.as_str(), "DaemonSet" | "Node"));
        !stays && !pods::has_ended(pod)
    };
    let on_it =
        kinds::POD.everywhere().filtered(Filter::Field("spec.nodeName", node.name().to_owned()));
    let mut left = read.list(&on_it, is_evicted).unwrap_or_default();
    if left.is_empty() {
        let is_on_it =
            |it: &Object| it.field("/spec/nodeName").is_some_and(|name| name == node.name());
        let ties = [(By::Field("/spec/nodeName"), node.name())];
        left = read
            .list_tied(&kinds::VOLUME_ATTACHMENT.everywhere(), &ties, is_on_it)
            .unwrap_or_default();
    }
    left.into_iter().partition(|it| it.is_deleting())
}

pub fn explains(cx: &mut Explaining) -> bool {
    let node = cx.object;
    let (deleting, not_deleting) = cx.read.quietly(|read| left_on(read, node));
    let Some(first) = not_deleting.first() else {
        return (!deleting.is_empty()).then(|| wait_for(cx, deleting, Link::Listed)).is_some();
    };
    let found = if first.is(&kinds::POD) {
        undrained(&not_deleting)
    } else {
        attached(cx.read, &not_deleting)
    };
    let found = found.with_related(not_deleting.iter().map(|it| it.id.clone()));
    cx.revise(|cause| {
        let is_other_failure =
            cause.inconclusive.as_ref().is_some_and(|it| it.reports == Reports::AFailure)
                && cause.error.as_ref().is_some_and(|it| {
                    !["drain", "evict", "volume"]
                        .iter()
                        .any(|word| it.message.to_lowercase().contains(word))
                });
        if is_other_failure {
            return Some(cause);
        }
        let mut found = found.clone().origin(cause.origin).details(cause.details);
        found.error = cause.error;
        Some(found)
    });
    cx.probably_waits_for(
        &text::count(not_deleting.len() + deleting.len(), &first.id.kind.name),
        [not_deleting.clone(), deleting].concat(),
        true,
    );
    true
}

fn undrained(pods: &[Obj]) -> Cause {
    let refuses = |pod: &Obj| {
        pod.meta
            .annotations
            .keys()
            .find(|key| key.ends_with("/do-not-disrupt") || key.ends_with("/do-not-evict"))
            .cloned()
    };
    let names: Vec<_> =
        pods.iter().map(|pod| format!("{}/{}", pod.namespace(), pod.name())).collect();
    let cause = match pods.iter().find_map(|pod| Some((pod, refuses(pod)?))) {
        Some((pod, key)) => Cause::variant(
            &UNDRAINED,
            &key,
            format!("Annotation {key} keeps a Pod from being evicted"),
        )
        .fact(format!("{} has it", pod.id))
        .fix_with(
            "If the Pod may be stopped, remove the annotation.",
            pod.id.kubectl_with("annotate", &[&format!("{key}-")]),
        ),
        None => Cause::variant(&UNDRAINED, "pods", "The Node's Pods have not been evicted")
            .fix_with(
                "Look for a disruption budget that allows no eviction, and relax it.",
                ["get", "poddisruptionbudgets", "-n", pods[0].namespace()]
                    .map(str::to_owned)
                    .into(),
            ),
    };
    cause.fact(format!("Still on the Node: {}", text::some_of(&names, 3)))
}

fn attached(read: &Reader, attachments: &[Obj]) -> Cause {
    let describe = |it: &Obj| {
        let volume: String = read.view(it, "/spec/source/persistentVolumeName").unwrap_or_default();
        format!("PersistentVolume {volume} is attached, and nothing has asked to detach it")
    };
    Cause::variant(
        &UNDRAINED,
        "volumes",
        "The Node is drained, but a VolumeAttachment is still there",
    )
    .facts(attachments.iter().map(describe))
    .fix("Check that the CSI driver's Pod on the Node runs, and can unmount the volume.")
    .fix_with(
        "Once nothing on the Node has it mounted, delete the VolumeAttachment.",
        attachments[0].id.kubectl("delete"),
    )
}
