//! The last word on a deleting object that no other rule explains, so that there is always an answer.

use super::{Check, controller};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule, symptoms};

pub static CHECK: Check = Check { rules: &[&UNSEEN, &FINISHING], run };

static UNSEEN: Rule = Rule {
    id: "chain/unreadable",
    title: "What it waits for could not be read",
    explanation: "The chain goes on through something that is forbidden, failing or not in the dump. \
        That is never taken to be absent, so nothing is written here.",
    remedies: &[(Cost::Manual, "Close the gaps that `why` lists, and ask again.")],
    reference: "https://kubernetes.io/docs/reference/access-authn-authz/rbac/",
};

static FINISHING: Rule = Rule {
    id: "chain/finishing",
    title: "Nothing is seen to hold it",
    explanation: "It is deleting, and all that it waited for has gone or is about to be deleted. \
        Kubernetes normally removes it within seconds.",
    remedies: &[(
        Cost::Manual,
        "Wait. If it stays, check kube-controller-manager, and whether admission refuses its deletes.",
    )],
    reference: controller::FINALIZERS,
};

fn run(exam: &mut Exam) -> Read<()> {
    let object = exam.object;
    if !object.is_deleting() || exam.is_explained() {
        return Ok(());
    }
    let holds = Hold::all_on(object);
    let cause = if exam.read.is_blind() {
        Cause::new(&UNSEEN, UNSEEN.title).waiting_for("(not known)").repair(UNSEEN.remedies[0].1)
    } else {
        Cause::new(&FINISHING, FINISHING.title)
            .waiting_for("Kubernetes")
            .repair(FINISHING.remedies[0].1)
    };
    let cause = cause.fact(format!("{} is deleting", object.id));
    let cause = cause.facts(holds.iter().map(|hold| symptoms::provenance(object, hold)));
    let cause = cause
        .facts(exam.awaited_now().map(|child| format!("{} has not been deleted yet", child.id)));
    exam.report(cause.facts(symptoms::complaints(exam.read, object)));
    Ok(())
}
