//! The hook with which KubeadmControlPlane removes a Machine's etcd member.

use super::{MACHINE, controllers, core, machine};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::{Check, controller};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/kcp-cleanup",
    title: "The control plane has not removed the Machine's etcd member",
    explanation: "KubeadmControlPlane does that last among hooks, one Machine at a time. Removing its \
        hook leaves a stale member and can cost etcd its quorum, so that is never offered.",
    remedies: &[(
        Cost::Manual,
        "Have the kubeadm control-plane controller finish, and check etcd's health.",
    )],
    reference: super::MACHINE_DELETION,
};

const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup";

fn run(exam: &mut Exam) -> Read<()> {
    let (read, machine) = (exam.read, exam.object);
    let hook = Hold::Hook(HOOK.to_owned());
    if !core::governs(machine, &MACHINE) || !exam.claim(&hook) {
        return Ok(());
    }
    exam.at_stake(
        &hook,
        [Leftover::new("etcd member", &machine.id, "It stays in etcd, which may cost the quorum.")],
    );
    let is_last = machine::hooks_at(machine, machine::Stage::PreTerminateHooks).len() == 1;
    if is_last && machine::stands_at(read, machine, &hook)? {
        let owner = controllers::KUBEADM_CONTROL_PLANE.serving(read, machine);
        let cause = controller::with_controller(
            Cause::new(&RULE, RULE.title).fact(owner.sentence()),
            &owner,
        );
        let cause = cause
            .fact(symptoms::provenance(machine, &hook))
            .facts(controller::troubles(exam, &owner));
        exam.report(cause.held_by(hook).outlook(owner.outlook()).advise(owner.repair()));
    }
    Ok(())
}
