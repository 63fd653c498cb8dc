//! A deletion hook whose owner is not known.

use super::machine::{self, Stage};
use super::{MACHINE, MACHINE_DELETION, core};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/hook",
    title: "Another controller's hook holds the Machine",
    explanation: "A pre-drain or pre-terminate annotation holds a Machine with no timeout, until its \
        owner removes it. Only convention says who that is, so it comes off only when named.",
    remedies: &[(Cost::Manual, "Have its owner finish.")],
    reference: MACHINE_DELETION,
};

fn run(exam: &mut Exam) -> Read<()> {
    let (read, machine) = (exam.read, exam.object);
    for hook in exam.unclaimed().into_iter().filter(|hold| matches!(hold, Hold::Hook(_))) {
        exam.claim(&hook);
        let note = format!("The work that {hook} stood for was not done.");
        exam.at_stake(&hook, [Leftover::new("cleanup", &machine.id, &note)]);
        if !core::governs(machine, &MACHINE) || !machine::stands_at(read, machine, &hook)? {
            continue;
        }
        let owner = machine.annotation(hook.key()).filter(|owner| !owner.is_empty());
        let reported = (machine::reported_stage(machine) == Stage::of_hook(&hook))
            .then(|| symptoms::condition(machine, "Deleting"));
        let cause = Cause::new(&RULE, format!("The owner of {hook} has not removed it"))
            .fact(symptoms::provenance(machine, &hook))
            .facts(
                owner
                    .map(|owner| format!("Its value, which usually names the owner, is {owner:?}")),
            )
            .facts(reported.flatten())
            .repair("Find the controller that owns the hook, and have it finish.");
        exam.report(cause.origin(&hook).held_by(hook).forceable());
    }
    Ok(())
}
