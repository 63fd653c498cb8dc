//! The agent provider's finalizer on an AgentMachine.

use super::binding::Host;
use super::{AGENT_MACHINE, HOOK, MACHINE_SOURCE, hook, is_paused};
use crate::cluster::{Obj, Read};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule, Step, symptoms};
use crate::rules::cluster_api::machine::{Stage, reported_stage, stage};
use crate::rules::cluster_api::{controllers, owning_machine, paused};
use crate::rules::{Check, controller};

pub static CHECK: Check = Check { rules: &[&ORPHANED, &DEADLOCK], run };

static ORPHANED: Rule = Rule {
    id: "agent/orphaned-machine",
    title: "Nothing is left to release the AgentMachine",
    explanation: "The provider removes this finalizer together with its hook, and the provider is gone.",
    remedies: &[
        (Cost::Manual, "Bring the provider back, while the Machine still has the hook."),
        (Cost::Orphan, "Unbind the Agent if it is still bound, then remove that one finalizer."),
    ],
    reference: MACHINE_SOURCE,
};

static DEADLOCK: Rule = Rule {
    id: "agent/hook-removed",
    title: "The hook was removed, so the provider will never release the AgentMachine",
    explanation: "A live provider acts only while the Machine waits at its hook. Once someone else has \
        removed the hook, the Machine waits for the AgentMachine and the provider waits for the Machine.",
    remedies: &[(
        Cost::Orphan,
        "Unbind the Agent if it is still bound, then remove that one finalizer.",
    )],
    reference: MACHINE_SOURCE,
};

const FINALIZER: &str = "agentmachine.agent-install.openshift.io/deprovision";

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&AGENT_MACHINE, FINALIZER) {
        return Ok(());
    }
    let (read, agent_machine) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let provider = controllers::AGENT.serving(read, agent_machine);
    let host = Host::of(read, agent_machine).unwrap_or_default();
    let machine =
        owning_machine(read, agent_machine).unwrap_or_default().and_then(|(_, machine)| machine);
    exam.at_stake(&hold, host.iter().flat_map(Host::if_forced));

    let freeing = |rule: &'static Rule| {
        let release = Step::release(agent_machine, hold.clone())
            .leaving(host.iter().flat_map(Host::if_released));
        controller::with_controller(Cause::new(rule, rule.title), &provider)
            .fact(symptoms::provenance(agent_machine, &hold))
            .hopeless()
            .remedy(
                Cost::Orphan,
                "Unbinds any Agents that are still bound, and removes only the provider's finalizer. The hosts run \
                 their old node until they are rebooted into discovery.",
                host.iter().filter_map(Host::unbind).chain([release]).collect(),
            )
    };
    let cause = match &machine {
        // Its host still carries a node that nobody has asked to drain.
        Some(machine) if !machine.is_deleting() && agent_machine.is_deleting() => {
            controller::cause(exam, &hold, &provider).repair_with(
                "The provider lets go only when the Machine is deleted, which drains its Node first.",
                machine.id.kubectl("delete"),
            )
        }
        _ if provider.is_gone() => {
            let is_behind_hook = machine.as_ref().is_some_and(|it| !has_passed_hooks(exam, it));
            freeing(&ORPHANED).advise(provider.repair()).upcoming_if(is_behind_hook)
        }
        Some(machine) if provider.is_running() && agent_machine.is_deleting() && !is_paused(agent_machine) => {
            let is_deadlocked = machine.annotation(HOOK).is_none() && reported_stage(machine) != Stage::PreTerminateHooks;
            match host.as_ref().filter(|host| !host.has_returned()) {
                _ if is_deadlocked && has_passed_hooks(exam, machine) => {
                    freeing(&DEADLOCK).fact(format!("The Machine is deleting without its annotation {HOOK}"))
                }
                Some(host) => hook::reclaiming(&provider, host),
                None => controller::cause(exam, &hold, &provider),
            }
        }
        _ => controller::cause(exam, &hold, &provider),
    };
    exam.report(cause.held_by(hold));
    Ok(())
}

/// Its Node has been drained, and no one's hook asks for the host to stay.
fn has_passed_hooks(exam: &Exam, machine: &Obj) -> bool {
    let read = exam.read;
    stage(read, machine).is_ok_and(|stage| stage == Stage::Infrastructure)
        && paused::by(read, machine).is_ok_and(|paused| paused.is_none())
}
