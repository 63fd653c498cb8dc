//! The agent provider's pre-terminate hook on a Machine.

use super::binding::Host;
use super::{AGENT_MACHINE, HOOK, MACHINE_SOURCE};
use crate::diagnosis::{Cause, Cost, Hold, Remedy, Rule, RuleContext, Step};
use crate::read::Read;
use crate::rules::cluster_api::{MACHINE, MachineSpec, controllers, core, machine};
use crate::rules::support::liveness::{Gone, Liveness};
use crate::rules::support::{Check, Kinds, Phase, controller, evidence};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&MACHINE]),
    phase: Phase::Specific,
    rules: &[&ORPHANED, &RECLAIMING],
    run,
};

static ORPHANED: Rule = Rule {
    id: "capi/orphaned-hook",
    title: "Nothing is left to remove the hook",
    explanation: "The agent provider holds each Machine with a pre-terminate hook until it has unbound \
        the Agent. The provider is gone, so the Machine and all above it wait for ever, and the Agent \
        stays labelled and lost to the pool.",
    fixes: &["Bring the provider back."],
    remedies: &[&RELEASE.doc],
    reference: MACHINE_SOURCE,
};

static RELEASE: Remedy<Gone> = Remedy::new(
    Cost::Orphan,
    "Unbind the Agent as the provider would have, then remove that one hook.",
);

static RECLAIMING: Rule = Rule {
    id: "agent/reclaiming",
    title: "The provider is waiting for hosts to reboot",
    explanation: "A live provider unbinds the Agent, then waits with no timeout for its host to return \
        to discovery. Removing the hook now would turn that wait into a deadlock.",
    fixes: &["Wait, or boot the host from the discovery image."],
    remedies: &[],
    reference: MACHINE_SOURCE,
};

const SUMMARY: &str = "Unbinds this cluster's Agents, which another cluster may then claim, and removes \
    only what the provider put there. The hosts run their old node until they are rebooted into discovery.";

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    let hook = Hold::Hook(HOOK.to_owned());
    if !core::governs(machine, &MACHINE) || !cx.claim(&hook) {
        return Ok(());
    }
    let provider = controllers::AGENT.serving(read, machine);
    let infrastructure =
        read.spec::<MachineSpec>(machine)?.infrastructure_ref.follow(read, machine);
    let agent_machine = infrastructure.unwrap_or_default().filter(|it| it.is(&AGENT_MACHINE));
    let host = agent_machine.and_then(|it| Host::of(read, &it).unwrap_or_default());
    cx.leaves_if_forced(&hook, host.iter().flat_map(Host::if_forced));

    let cause = if provider.is_gone() {
        let release =
            Step::release(machine, hook.clone()).leaving(host.iter().flat_map(Host::if_released));
        let steps = host.iter().filter_map(Host::unbind).chain([release]).collect();
        controller::with_controller(Cause::new(&ORPHANED), &provider)
            .fact(evidence::field_manager(machine, &hook))
            .permanent()
            .advise(provider.fix())
            .offer(&RELEASE, provider.gone(), SUMMARY, steps)
    } else {
        match host.as_ref().filter(|host| provider.is_running() && !host.has_returned()) {
            Some(host) => reclaiming(&provider, host).fact(evidence::field_manager(machine, &hook)),
            None => controller::cause(cx, &hook, &provider),
        }
    };
    let reached = machine::stands_at(read, machine, &hook).unwrap_or(true);
    cx.report(cause.held_by(hook).upcoming_if(!reached));
    Ok(())
}

pub(super) fn reclaiming(provider: &Liveness, host: &Host) -> Cause {
    controller::with_controller(Cause::new(&RECLAIMING), provider)
        .fact(host.describe())
        .fix("Wait, or boot the hosts from the discovery image. Leave the hook: removing it makes a deadlock.")
}
