//! What is left in a namespace whose `spec.finalizers` were cleared.

use crate::diagnosis::{Cause, Origin, Rule, RuleContext, Withheld};
use crate::model::kinds;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Any, phase: Phase::Admission, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "namespace/forced",
    title: "Its namespace was forced, so it cannot be updated",
    explanation: "The Namespace is gone but its contents are still stored. Every update to them is \
        refused, so nobody can remove their finalizers.",
    fixes: &["Create the namespace again, free its contents, then delete it."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/namespaces/",
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, name) = (cx.read, cx.object.namespace());
    let id = kinds::NAMESPACE.id("", name);
    if cx.object.is_deleting()
        && !name.is_empty()
        && read.types().get(&kinds::NAMESPACE).is_some()
        && read.is_absent(&id)?
    {
        let cause =
            Cause::new(&RULE).waiting_for("its namespace").origin(Origin::Missing(id)).permanent();
        let create = ["create", "namespace", name].map(str::to_owned).into();
        let cause =
            cause.fact(format!("Namespace {name} does not exist")).fix_with(RULE.fix(), create);
        cx.overrule(cause, Withheld::NoNamespace);
    }
    Ok(())
}
