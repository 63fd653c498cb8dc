//! A Machine's last step, in which its Node is deleted from the workload cluster.

use super::{MACHINE, MACHINE_DELETION, controllers, core, guest, node_name};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::evidence;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase, controller};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&MACHINE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/node-deletion",
    title: "Its Node cannot be deleted from the workload cluster",
    explanation: "The machine itself has gone. The controller gives up on the Node after 10 seconds, unless the \
                  Machine's node-deletion timeout is longer, or is 0, which means never.",
    fixes: &["Make the workload cluster's API server reachable, or delete the Node there."],
    remedies: &[],
    reference: MACHINE_DELETION,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    let report =
        machine.condition("Deleting").filter(|it| it.is_true() && it.reason == "DeletingNode");
    let (Some(report), Some((hold, _))) = (report, core::finalizers_on(machine).pop()) else {
        return Ok(());
    };
    let core = controllers::CORE.serving(read, machine);
    if core.is_down() || cx.has_waits() || !cx.claim(&hold) {
        return Ok(());
    }
    cx.leaves_if_forced(&hold, core::leftovers(read, machine)?);
    let node = node_name(read, machine)?.unwrap_or_default();
    let cause = Cause::new(&RULE)
        .waiting_for(format!("Node {node}"))
        .fact(evidence::describe(machine, &report));
    let cause = controller::with_errors(cause, cx, &core);
    let cause = guest::node(cx, &node, cause);
    cx.report(controller::with_controller(cause, &core).held_by(hold).documented_fix().stalled());
    Ok(())
}
