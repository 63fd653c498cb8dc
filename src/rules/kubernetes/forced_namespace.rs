//! What is left in a namespace whose `spec.finalizers` were cleared.

use crate::cluster::{Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Rule};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "namespace/forced",
    title: "Its namespace was forced, so it cannot be updated",
    explanation: "The Namespace is gone but its contents are still stored. Every update to them is \
        refused, so nobody can remove their finalizers.",
    remedies: &[(Cost::Manual, "Create the namespace again, free its contents, then delete it.")],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/namespaces/",
};

fn run(exam: &mut Exam) -> Read<()> {
    let (read, name) = (exam.read, exam.object.namespace());
    if exam.object.is_deleting()
        && !name.is_empty()
        && read.types().get(&kinds::NAMESPACE).is_some()
        && read.quietly(|read| read.namespace(name))?.is_none()
    {
        let cause =
            Cause::new(&RULE, RULE.title).waiting_for("its namespace").origin(name).hopeless();
        let create = ["create", "namespace", name].map(str::to_owned).into();
        let cause = cause
            .fact(format!("Namespace {name} does not exist"))
            .repair_with(RULE.remedies[0].1, create);
        exam.overrule(cause, "nothing can be updated without its namespace");
    }
    Ok(())
}
