//! The hook with which KubeadmControlPlane removes a Machine's etcd member.

use super::{MACHINE, controllers, core, machine};
use crate::diagnosis::{Cause, Hold, Leftover, Rule, RuleContext};
use crate::evidence;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase, controller};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&MACHINE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/kcp-cleanup",
    title: "The control plane has not removed the Machine's etcd member",
    explanation: "KubeadmControlPlane does that last among hooks, one Machine at a time. Removing its \
        hook leaves a stale member and can cost etcd its quorum, so that is never offered.",
    fixes: &["Have the kubeadm control-plane controller finish, and check etcd's health."],
    remedies: &[],
    reference: super::MACHINE_DELETION,
};

const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup";

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    let hook = Hold::Hook(HOOK.to_owned());
    if !core::governs(machine, &MACHINE) || !cx.claim(&hook) {
        return Ok(());
    }
    cx.leaves_if_forced(
        &hook,
        [Leftover::new("etcd member", &machine.id, "It stays in etcd, which may cost the quorum.")],
    );
    let is_last = machine::hooks_at(machine, machine::Stage::PreTerminateHooks).len() == 1;
    if is_last && machine::stands_at(read, machine, &hook)? {
        let owner = controllers::KUBEADM_CONTROL_PLANE.serving(read, machine);
        let cause = controller::with_controller(Cause::new(&RULE).fact(owner.sentence()), &owner);
        let cause = controller::with_errors(cause, cx, &owner)
            .detail(evidence::field_manager(machine, &hook));
        cx.report(cause.held_by(hook).outlook(owner.outlook()).advise(owner.fix()));
    }
    Ok(())
}
