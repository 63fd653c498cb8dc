//! The agent provider's pre-terminate hook on a Machine.

use super::binding::Host;
use super::{AGENT_MACHINE, HOOK, MACHINE_SOURCE};
use crate::cluster::Read;
use crate::diagnosis::liveness::Liveness;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule, Step, symptoms};
use crate::rules::cluster_api::{MACHINE, controllers, core, machine};
use crate::rules::{Check, controller};

pub static CHECK: Check = Check { rules: &[&ORPHANED, &RECLAIMING], run };

static ORPHANED: Rule = Rule {
    id: "capi/orphaned-hook",
    title: "Nothing is left to remove the hook",
    explanation: "The agent provider holds each Machine with a pre-terminate hook until it has unbound \
        the Agent. The provider is gone, so the Machine and all above it wait for ever, and the Agent \
        stays labelled and lost to the pool.",
    remedies: &[
        (Cost::Manual, "Bring the provider back."),
        (Cost::Orphan, "Unbind the Agent as the provider would have, then remove that one hook."),
    ],
    reference: MACHINE_SOURCE,
};

static RECLAIMING: Rule = Rule {
    id: "agent/reclaiming",
    title: "The provider is waiting for hosts to reboot",
    explanation: "A live provider unbinds the Agent, then waits with no timeout for its host to return \
        to discovery. Removing the hook now would turn that wait into a deadlock.",
    remedies: &[(Cost::Manual, "Wait, or boot the host from the discovery image.")],
    reference: MACHINE_SOURCE,
};

fn run(exam: &mut Exam) -> Read<()> {
    let (read, machine) = (exam.read, exam.object);
    let hook = Hold::Hook(HOOK.to_owned());
    if !core::governs(machine, &MACHINE) || !exam.claim(&hook) {
        return Ok(());
    }
    let provider = controllers::AGENT.serving(read, machine);
    let infrastructure =
        read.spec::<machine::Spec>(machine)?.infrastructure_ref.follow(read, machine);
    let agent_machine = infrastructure.unwrap_or_default().filter(|it| it.is(&AGENT_MACHINE));
    let host = agent_machine.and_then(|it| Host::of(read, &it).unwrap_or_default());
    exam.at_stake(&hook, host.iter().flat_map(Host::if_forced));

    let cause = if provider.is_gone() {
        let release =
            Step::release(machine, hook.clone()).leaving(host.iter().flat_map(Host::if_released));
        controller::with_controller(Cause::new(&ORPHANED, ORPHANED.title), &provider)
            .fact(symptoms::provenance(machine, &hook))
            .hopeless()
            .advise(provider.repair())
            .remedy(
                Cost::Orphan,
                "Unbinds this cluster's Agents, which another cluster may then claim, and removes only what the \
                 provider put there. The hosts run their old node until they are rebooted into discovery.",
                host.iter().filter_map(Host::unbind).chain([release]).collect(),
            )
    } else {
        match host.as_ref().filter(|host| provider.is_running() && !host.has_returned()) {
            Some(host) => reclaiming(&provider, host).fact(symptoms::provenance(machine, &hook)),
            None => controller::cause(exam, &hook, &provider),
        }
    };
    let reached = machine::stands_at(read, machine, &hook).unwrap_or(true);
    exam.report(cause.held_by(hook).upcoming_if(!reached));
    Ok(())
}

pub(super) fn reclaiming(provider: &Liveness, host: &Host) -> Cause {
    controller::with_controller(Cause::new(&RECLAIMING, RECLAIMING.title), provider)
        .fact(host.describe())
        .repair("Wait, or boot the hosts from the discovery image. Leave the hook: removing it makes a deadlock.")
}
