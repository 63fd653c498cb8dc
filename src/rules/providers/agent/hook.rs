//! The agent provider's pre-terminate hook on a Machine.

use super::binding::Host;
use super::{AGENT_MACHINE, HOOK, MACHINE_SOURCE, live};
use crate::controller::Gone;
use crate::diagnosis::{Cause, Cost, Hold, Remedy, Rule, RuleContext, Step};
use crate::evidence;
use crate::read::Read;
use crate::rules::cluster_api::{MACHINE, MachineSpec, controllers, core, machine};
use crate::rules::support::{Check, Kinds, Phase, controller};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&MACHINE]),
    phase: Phase::Specific,
    rules: &[&ORPHANED, &live::RECLAIMING, &live::NOT_UNBINDING],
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

const IF_NAMED: &str = "Once the hook is off, fixing the provider no longer finishes the job: the \
    AgentMachine's finalizer must then be removed too.";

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
            .detail(evidence::field_manager(machine, &hook))
            .permanent()
            .advise(provider.fix())
            .offer(&RELEASE, provider.gone(), SUMMARY, steps)
    } else {
        live::cause(cx, &hook, &provider, host.as_ref())
    };
    let reached = machine::stands_at(read, machine, &hook).unwrap_or(true);
    cx.report(cause.held_by(hook).name_warning(IF_NAMED).upcoming_if(!reached));
    Ok(())
}
