//! What a Machine's drain does with each Pod, by the Pod's label and by the MachineDrainRules.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::{GROUP, cluster_id};
use crate::controller::pods;
use crate::model::kinds::DAEMON_SET;
use crate::model::{Kind, Obj, Object};
use crate::read::{Read, Reader};

static DRAIN_RULE: Kind = Kind::of(GROUP, "MachineDrainRule");

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum Behavior {
    #[default]
    Drain,
    Skip,
    /// The drain waits for the Pod to end, and never evicts it.
    WaitCompleted,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    drain: Drain,
    machines: Vec<Selection>,
    pods: Vec<Selection>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Drain {
    behavior: Behavior,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Selection {
    selector: LabelSelector,
    /// It selects the Machine's Cluster, or the Pod's Namespace.
    #[serde(rename = "clusterSelector", alias = "namespaceSelector")]
    container: LabelSelector,
}

/// An empty list selects every object.
fn selects(
    selections: &[Selection],
    object: &Object,
    container: impl Fn() -> Read<Option<Obj>>,
) -> Read<bool> {
    for selection in selections.iter().filter(|one| object.is_selected_by(&one.selector)) {
        if selection.container == LabelSelector::default()
            || container()?.is_some_and(|found| found.is_selected_by(&selection.container))
        {
            return Ok(true);
        }
    }
    Ok(selections.is_empty())
}

/// The rules that apply to one Machine, in the order of their names. The first that selects a Pod decides.
pub struct DrainRules(Vec<Spec>);

impl DrainRules {
    pub fn of(read: &Reader, machine: &Object) -> Read<Self> {
        let cluster = || cluster_id(machine).map_or(Ok(None), |id| read.get(&id));
        let mut rules = Vec::new();
        for rule in read.list_complete(&DRAIN_RULE.within(machine.namespace()), |_| true)? {
            let spec: Spec = read.spec(&rule)?;
            if selects(&spec.machines, machine, cluster)? {
                rules.push(spec);
            }
        }
        Ok(Self(rules))
    }

    /// `guest` reads the cluster that the Pod is in.
    pub fn behavior(&self, guest: &Reader, pod: &Object) -> Read<Behavior> {
        if stays_with_its_node(guest, pod)? {
            return Ok(Behavior::Skip);
        }
        if let Some(behavior) = labelled(pod) {
            return Ok(behavior);
        }
        for rule in &self.0 {
            if selects(&rule.pods, pod, || guest.namespace(pod.namespace()))? {
                return Ok(rule.drain.behavior);
            }
        }
        Ok(Behavior::Drain)
    }
}

/// A static Pod is never drained. Nor is a DaemonSet's, unless it has ended or that DaemonSet has gone.
fn stays_with_its_node(guest: &Reader, pod: &Object) -> Read<bool> {
    if pod.annotation("kubernetes.io/config.mirror").is_some() {
        return Ok(true);
    }
    let controller = pod.meta.owner_references.iter().find(|owner| owner.controller);
    let Some(owner) = controller.filter(|owner| owner.kind == DAEMON_SET.name) else {
        return Ok(false);
    };
    if pods::has_ended(pod) {
        return Ok(false);
    }
    let is_its = |set: &Object| set.namespace() == pod.namespace() && set.name() == owner.name;
    let is_orphaned = guest.if_saved(|guest| {
        Ok(guest.list_complete(&DAEMON_SET.everywhere().metadata(), is_its)?.is_empty())
    });
    Ok(!is_orphaned?)
}

/// The Pod's label comes before every rule.
pub fn labelled(pod: &Object) -> Option<Behavior> {
    match pod.label("cluster.x-k8s.io/drain")?.to_lowercase().as_str() {
        "skip" => Some(Behavior::Skip),
        "wait-completed" | "waitcompleted" => Some(Behavior::WaitCompleted),
        _ => None,
    }
}
