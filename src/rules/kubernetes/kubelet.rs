//! Before a deletion, finds the Pods that only a kubelet can release, and whether it is there to do so.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Taint;

use super::pod::{NODE_DOWN, OUT_OF_SERVICE};
use crate::diagnosis::Cause;
use crate::diagnosis::taken::Taken;
use crate::evidence;
use crate::model::{Obj, ObjectId, kinds};
use crate::read::{Read, Reader};

/// Returns the Pods that would wait for their kubelet, each with its Node.
pub fn awaited_for(read: &Reader, taken: &Taken) -> Vec<(Obj, ObjectId)> {
    let going = taken.objects().filter(|object| object.is(&kinds::POD));
    let (listed, mut pods): (Vec<_>, Vec<_>) = going.cloned().partition(|pod| pod.partial);
    let ids: BTreeSet<_> = listed.iter().map(|pod| &pod.id).collect();
    for namespace in BTreeSet::from_iter(listed.iter().map(|pod| pod.namespace())) {
        let whole = read.list(&kinds::POD.within(namespace), |pod| ids.contains(&pod.id));
        pods.extend(whole.unwrap_or_default());
    }
    let with_node = |pod: Obj| node_awaited(read, &pod).ok().flatten().map(|node| (pod, node));
    pods.into_iter().filter_map(with_node).collect()
}

/// The API server removes a Pod at once if it has no Node, has ended or has no grace period.
fn node_awaited(read: &Reader, pod: &Obj) -> Read<Option<ObjectId>> {
    let node: String = read.view(pod, "/spec/nodeName")?;
    let phase: String = read.view(pod, "/status/phase")?;
    let grace: Option<i64> = read.view(pod, "/spec/terminationGracePeriodSeconds")?;
    let goes_at_once =
        node.is_empty() || matches!(phase.as_str(), "Succeeded" | "Failed") || grace == Some(0);
    Ok((!goes_at_once).then(|| kinds::NODE.id("", &node)))
}

/// Returns a warning for each Pod whose Node is not ready.
pub fn absences(read: &Reader, taken: &Taken) -> Vec<(Obj, Cause)> {
    let warning = |(pod, id): (Obj, ObjectId)| {
        // The walk through its namespace explains a Pod that is past its grace period.
        let is_overdue = pod.meta.deletion_timestamp.is_some_and(|due| due <= read.earliest());
        if is_overdue && taken.empties(pod.namespace()) || taken.includes(&id) {
            return None;
        }
        // The Pod garbage collector stands in for a Node that is gone or out of service.
        let node = read.if_saved(|read| read.get(&id)).ok()??;
        if node.condition("Ready").is_some_and(|ready| ready.is_true()) {
            return None;
        }
        let taints: Vec<Taint> = read.view(&node, "/spec/taints").ok()?;
        if taints.iter().any(|taint| taint.key == OUT_OF_SERVICE) {
            return None;
        }
        let summary =
            format!("{id} is not ready, and only its kubelet can confirm that a Pod has stopped");
        let cause = Cause::variant(&NODE_DOWN, "ahead", summary)
            .facts(evidence::condition(&node, "Ready"))
            .origin(&id)
            .fix_with("Bring the Node back before you delete.", id.kubectl("describe"))
            .with_related([id]);
        Some((pod, cause.warn_before_delete()))
    };
    awaited_for(read, taken).into_iter().filter_map(warning).collect()
}
