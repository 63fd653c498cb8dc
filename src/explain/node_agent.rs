//! The kubelet's error may name a network or storage plugin, which a DaemonSet runs on the Pod's Node.

use crate::controller::{is_common, pods};
use crate::diagnosis::{Advice, Cause};
use crate::model::{Filter, Object, kinds};
use crate::read::Reader;

pub fn add(read: &Reader, pod: &Object, mut cause: Cause) -> Cause {
    let is_the_kubelets = pod.is(&kinds::POD) && cause.hold.is_none() && cause.controller.is_none();
    let Some(error) = cause.error.as_ref().filter(|it| is_the_kubelets && !it.is_wait) else {
        return cause;
    };
    let Some(node) = pod.field("/spec/nodeName").and_then(|it| it.as_str()) else { return cause };
    // The error has the Pod's own name too, which may share a word with an agent's.
    let error = error.message.to_lowercase().replace(pod.name(), "").replace(pod.namespace(), "");
    let words = Vec::from_iter(error.split(|it: char| !it.is_ascii_alphanumeric()));
    let is_named = |agent: &Object| {
        let mut own = pods::workload_of(agent.name()).split('-');
        agent.meta.owner_references.iter().any(|owner| owner.kind == kinds::DAEMON_SET.name)
            && own.any(|word| word.len() > 4 && !is_common(word) && words.contains(&word))
    };
    let on_it = kinds::POD.everywhere().filtered(Filter::Field("spec.nodeName", node.to_owned()));
    let Some(agent) = read.quietly(|read| read.list(&on_it, is_named).ok()?.pop()) else {
        return cause;
    };
    let fact = format!("The error names a plugin that {} probably runs on that Node", agent.id);
    let fix = format!(
        "Read the log of {}. If the fault is its own, restart it or undo its last upgrade.",
        agent.id
    );
    let look = agent.id.kubectl_logs();
    cause.advice.insert(0, Advice::new(&fix, Some(look)));
    cause.fact_first(fact)
}
