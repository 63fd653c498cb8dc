//! A deletion hook whose owner is not known.

use super::machine::{self, Stage};
use super::{MACHINE, MACHINE_DELETION, core};
use crate::diagnosis::{Cause, Hold, Leftover, Origin, Rule, RuleContext};
use crate::evidence;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&MACHINE]), phase: Phase::Controller, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/hook",
    title: "Another controller's hook holds the Machine",
    explanation: "A pre-drain or pre-terminate annotation holds a Machine with no timeout, until its \
        owner removes it. Only convention says who that is, so it comes off only when named.",
    fixes: &["Have its owner finish."],
    remedies: &[],
    reference: MACHINE_DELETION,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    for hook in cx.unclaimed().into_iter().filter(|hold| matches!(hold, Hold::Hook(_))) {
        cx.claim(&hook);
        let note = format!("The work that {hook} stood for was not done.");
        cx.leaves_if_forced(&hook, [Leftover::new("cleanup", &machine.id, &note)]);
        if !core::governs(machine, &MACHINE) || !machine::stands_at(read, machine, &hook)? {
            continue;
        }
        let owner = machine.annotation(hook.key()).filter(|owner| !owner.is_empty());
        let reported = (machine::reported_stage(machine) == Stage::of_hook(&hook))
            .then(|| evidence::condition(machine, "Deleting"));
        let cause = Cause::variant(&RULE, "", format!("The owner of {hook} has not removed it"))
            .detail(evidence::field_manager(machine, &hook))
            .facts(
                owner
                    .map(|owner| format!("Its value, which usually names the owner, is {owner:?}")),
            )
            .facts(reported.flatten())
            .fix("Find the controller that owns the hook, and have it finish.");
        cx.report(cause.origin(Origin::Owner(hook.clone())).held_by(hook).stalled());
    }
    Ok(())
}
