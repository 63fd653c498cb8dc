//! The agent provider's finalizer on an AgentMachine.

use super::binding::Host;
use super::{AGENT_MACHINE, HOOK, MACHINE_SOURCE, is_paused, live};
use crate::controller::{Gone, Running};
use crate::diagnosis::{Cause, Cost, Premise, Remedy, Rule, RuleContext, Step};
use crate::evidence;
use crate::model::Obj;
use crate::read::Read;
use crate::rules::cluster_api::machine::{Stage, reported_stage, stage};
use crate::rules::cluster_api::{controllers, groups, owning_machine, paused_by};
use crate::rules::support::{Check, Kinds, Phase, controller};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AGENT_MACHINE]),
    phase: Phase::Specific,
    rules: &[&ORPHANED, &DEADLOCK],
    run,
};

static ORPHANED: Rule = Rule {
    id: "agent/orphaned-machine",
    title: "Nothing is left to release the AgentMachine",
    explanation: "The provider removes this finalizer together with its hook, and the provider is gone.",
    fixes: &["Bring the provider back, while the Machine still has the hook."],
    remedies: &[&RELEASE.doc],
    reference: MACHINE_SOURCE,
};

static RELEASE: Remedy<Gone> = Remedy::new(
    Cost::Orphan,
    "Unbind the Agent if it is still bound, then remove that one finalizer.",
);

static DEADLOCK: Rule = Rule {
    id: "agent/hook-removed",
    title: "The hook was removed, so the provider will never release the AgentMachine",
    explanation: "A live provider acts only while the Machine waits at its hook. Once someone else has \
        removed the hook, the Machine waits for the AgentMachine and the provider waits for the Machine.",
    fixes: &[],
    remedies: &[&BREAK_DEADLOCK.doc],
    reference: MACHINE_SOURCE,
};

static BREAK_DEADLOCK: Remedy<Running> = Remedy::new(
    Cost::Orphan,
    "Unbind the Agent if it is still bound, then remove that one finalizer.",
);

const FINALIZER: &str = "agentmachine.agent-install.openshift.io/deprovision";

const SUMMARY: &str = "Unbinds any Agents that are still bound, and removes only the provider's \
    finalizer. The hosts run their old node until they are rebooted into discovery.";

const PAST_REPAIR: &str = "The Machine's hook is off, so fixing the provider will not finish this by itself. Once the \
    provider runs, or is gone, `abandon --allow=orphan` unbinds the Agents and removes the finalizer.";

const MACHINE_FIRST: &str =
    "The provider lets go only when the Machine is deleted, which drains its Node first.";

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, agent_machine) = (cx.read, cx.object);
    let provider = controllers::AGENT.serving(read, agent_machine);
    let host = Host::of(read, agent_machine).unwrap_or_default();
    let machine =
        owning_machine(read, agent_machine).unwrap_or_default().and_then(|(_, machine)| machine);
    cx.leaves_if_forced(&hold, host.iter().flat_map(Host::if_forced));

    // HyperShift deletes a NodePool's AgentMachines at once, long before their turn. The provider lets
    // go of one together with its Machine's hook, so until then it has no cause of its own.
    let ahead = match machine.as_ref().filter(|_| agent_machine.is_deleting()) {
        Some(machine) if !machine.is_deleting() => groups::deleting_above(read, machine)?,
        Some(machine) => Some(machine.clone()).filter(|_| !has_passed_hooks(cx, machine)),
        None => None,
    };
    if let Some(ahead) = &ahead {
        cx.waits_for(&format!("its {}", ahead.id.kind), [ahead.clone()]);
        cx.note_controller(&hold, provider.as_reported());
        if !provider.is_gone() {
            return Ok(());
        }
    }
    let is_unhooked = machine
        .as_ref()
        .is_some_and(|it| it.is_deleting() && !it.meta.annotations.contains_key(HOOK));
    let release =
        Step::release(agent_machine, hold.clone()).leaving(host.iter().flat_map(Host::if_released));
    let steps = host.iter().filter_map(Host::unbind).chain([release]).collect();
    let stuck = |rule: &'static Rule| {
        controller::with_controller(Cause::new(rule), &provider)
            .detail(evidence::field_manager(agent_machine, &hold))
            .permanent()
    };
    let cause = match &machine {
        // Its host still carries a node that nobody has asked to drain.
        Some(machine)
            if !machine.is_deleting() && agent_machine.is_deleting() && ahead.is_none() =>
        {
            controller::cause(cx, &hold, &provider)
                .fix_with(MACHINE_FIRST, machine.id.kubectl("delete"))
                .destroying("the node")
        }
        _ if provider.is_gone() => {
            let is_behind_hook = machine.as_ref().is_some_and(|it| !has_passed_hooks(cx, it));
            let cause = stuck(&ORPHANED).offer(&RELEASE, provider.gone(), SUMMARY, steps);
            let cause = if is_unhooked { cause } else { cause.advise(provider.fix()) };
            cause.upcoming_if(is_behind_hook)
        }
        Some(machine)
            if provider.is_running()
                && agent_machine.is_deleting()
                && !is_paused(agent_machine) =>
        {
            let is_deadlocked = is_unhooked && reported_stage(machine) != Stage::PreTerminateHooks;
            if is_deadlocked && has_passed_hooks(cx, machine) {
                let passed =
                    machine.condition("PreTerminateDeleteHookSucceeded").filter(|it| it.is_true());
                let unhooked = Premise::state(
                    "the hook has been gone",
                    passed.and_then(|it| it.last_transition_time),
                );
                stuck(&DEADLOCK)
                    .offer(&BREAK_DEADLOCK, provider.running(unhooked), SUMMARY, steps)
                    .fact(format!("The Machine is deleting without its annotation {HOOK}"))
            } else {
                live::cause(cx, &hold, &provider, host.as_ref())
            }
        }
        _ if is_unhooked && !provider.is_running() => controller::cause(cx, &hold, &provider)
            .without_advice()
            .fix(PAST_REPAIR)
            .advise(provider.fix_only()),
        _ => controller::cause(cx, &hold, &provider),
    };
    cx.report(cause.held_by(hold));
    Ok(())
}

/// Its Node has been drained, and no one's hook asks for the host to stay.
fn has_passed_hooks(cx: &RuleContext, machine: &Obj) -> bool {
    let read = cx.read;
    stage(read, machine).is_ok_and(|stage| stage == Stage::Infrastructure)
        && paused_by(read, machine).is_ok_and(|paused| paused.is_none())
}
