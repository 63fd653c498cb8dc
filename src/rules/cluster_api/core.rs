//! The finalizers of Cluster API's own kinds, and the controllers that remove them.

use super::controllers::{self, Controller};
use super::{
    CLUSTER, KUBEADM_CONTROL_PLANE, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, machine,
};
use crate::cluster::{Kind, Object, Read, Reader};
use crate::diagnosis::{Exam, Hold, Leftover};
use crate::rules::Check;
use crate::rules::controller::Guard;

pub static CHECK: Check = Check { rules: &[], run };

static FINALIZERS: [(&Kind, &str, &Controller); 8] = [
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
pub fn finalizers_on(object: &Object) -> Vec<(Hold, &'static Controller)> {
    let present =
        FINALIZERS.iter().filter(|(kind, name, _)| object.is(kind) && object.has_finalizer(name));
    present.map(|(_, name, controller)| (Hold::finalizer(name), *controller)).collect()
}

/// Whether Cluster API's order of deletion applies: without its finalizer, an object waits for nothing.
pub fn governs(object: &Object, kind: &Kind) -> bool {
    object.is(kind) && !finalizers_on(object).is_empty()
}

/// What stays if the finalizer comes off after all that the object waits for has gone.
pub fn leftovers(read: &Reader, object: &Object) -> Read<Vec<Leftover>> {
    let node = if object.is(&MACHINE) { machine::node_name(read, object)? } else { None };
    let note = "It was not drained, and stays in the workload cluster for as long as that does.";
    Ok(node.map(|name| Leftover::new("Node", name, note)).into_iter().collect())
}

fn run(exam: &mut Exam) -> Read<()> {
    for (hold, controller) in finalizers_on(exam.object) {
        if exam.claim(&hold) {
            let controller = controller.serving(exam.read, exam.object);
            Guard { hold, controller: &controller, leftovers: leftovers(exam.read, exam.object)? }
                .explain(exam);
        }
    }
    Ok(())
}
