//! The finalizers of Cluster API's own kinds, and the controllers that remove them.

use super::controllers::{self, Copies};
use super::{
    CLUSTER, GROUP, KUBEADM_CONTROL_PLANE, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET,
    node_name,
};
use crate::diagnosis::{Hold, Leftover, RuleContext};
use crate::model::{Kind, Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::InGroups(&[GROUP]), phase: Phase::Controller, rules: &[], run };

static FINALIZERS: [(&Kind, &str, &Copies); 8] = [
    (&CLUSTER, "cluster.cluster.x-k8s.io", &controllers::CORE),
    (&MACHINE_DEPLOYMENT, "cluster.x-k8s.io/machinedeployment", &controllers::CORE),
    (&MACHINE_DEPLOYMENT, "machinedeployment.topology.cluster.x-k8s.io", &controllers::CORE),
    (&MACHINE_SET, "cluster.x-k8s.io/machineset", &controllers::CORE),
    (&MACHINE_SET, "machineset.topology.cluster.x-k8s.io", &controllers::CORE),
    (&MACHINE, "machine.cluster.x-k8s.io", &controllers::CORE),
    (&MACHINE_POOL, "machinepool.cluster.x-k8s.io", &controllers::CORE),
    (
        &KUBEADM_CONTROL_PLANE,
        "kubeadm.controlplane.cluster.x-k8s.io",
        &controllers::KUBEADM_CONTROL_PLANE,
    ),
];

/// Those that the object has now.
pub fn finalizers_on(object: &Object) -> Vec<(Hold, &'static Copies)> {
    let present =
        FINALIZERS.iter().filter(|(kind, name, _)| object.is(kind) && object.has_finalizer(name));
    present.map(|(_, name, controller)| (Hold::finalizer(name), *controller)).collect()
}

/// Whether Cluster API's order of deletion applies: without its finalizer, an object waits for nothing.
pub fn governs(object: &Object, kind: &Kind) -> bool {
    object.is(kind) && !finalizers_on(object).is_empty()
}

/// What stays if the finalizer comes off after all that the object waits for has gone.
pub fn leftovers(read: &Reader, object: &Obj) -> Read<Vec<Leftover>> {
    let node = if object.is(&MACHINE) { node_name(read, object)? } else { None };
    let note = "It was not drained, and stays in the workload cluster for as long as that does.";
    Ok(node.map(|name| Leftover::new("Node", name, note)).into_iter().collect())
}

fn run(cx: &mut RuleContext) -> Read<()> {
    for (hold, controller) in finalizers_on(cx.object) {
        if cx.claim(&hold) {
            cx.knows_all_waits();
            let controller = controller.serving(cx.read, cx.object);
            OwnedFinalizer {
                hold,
                controller: &controller,
                leftovers: leftovers(cx.read, cx.object)?,
            }
            .explain(cx);
        }
    }
    Ok(())
}
