//! A namespace waits for its contents. Its conditions mislead, so the contents are listed.

use crate::cluster::{Gap, Obj, Object, Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&FOREIGN], run };

static FOREIGN: Rule = Rule {
    id: "namespace/spec-finalizer",
    title: "A foreign entry in spec.finalizers holds the empty namespace",
    explanation: "Kubernetes has emptied the namespace and removed its own entry. Only the `/finalize` \
        subresource can write that field, so ordinary patches are ignored. The entry comes off only \
        when named; `kubernetes` itself never does, since that would strand the contents.",
    remedies: &[(Cost::Manual, "Have the entry's owner finish.")],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/namespaces/",
};

pub fn is_terminating(object: &Object) -> bool {
    object.is(&kinds::NAMESPACE) && object.is_deleting()
}

/// It is the namespace whose deletion a look ahead imagines.
pub fn would_be_emptied(exam: &Exam) -> bool {
    exam.object.is(&kinds::NAMESPACE) && exam.would_delete(exam.object.name())
}

/// Whether Kubernetes is still working on its contents.
pub fn is_being_emptied(exam: &Exam) -> bool {
    let in_spec =
        || exam.read.view::<Vec<String>>(exam.object, "/spec/finalizers").unwrap_or_default();
    is_terminating(exam.object) && in_spec().iter().any(|name| name == "kubernetes")
}

/// What a refused delete has left standing. Nothing else is deleted until the Pods have gone.
pub fn undeleted(exam: &Exam) -> Vec<Obj> {
    let contents = exam.read.contents(exam.object.name());
    let has_pods = contents.iter().any(|object| object.is(&kinds::POD));
    contents
        .iter()
        .filter(|it| !it.is_deleting() && (!has_pods || it.is(&kinds::POD)))
        .cloned()
        .collect()
}

/// The namespace controller's last complaint, which is only a hint.
pub fn complaint(namespace: &Object, condition: &str) -> String {
    namespace
        .condition(condition)
        .filter(|it| it.is_true())
        .map(|it| it.message)
        .unwrap_or_default()
}

fn run(exam: &mut Exam) -> Read<()> {
    let (read, namespace) = (exam.read, exam.object);
    if !is_terminating(namespace) && !would_be_emptied(exam) {
        return Ok(());
    }
    let contents = read.contents(namespace.name());
    let held = contents.iter().filter(|it| it.is_deleting() || !it.meta.finalizers.is_empty());
    exam.waits_for_contents("its contents", held.cloned().collect());
    for name in Hold::in_namespace_spec(namespace) {
        let hold = Hold::finalizer(&name);
        if !namespace.has_finalizer(&name) && exam.claim(&hold) {
            let cause = Cause::new(&FOREIGN, FOREIGN.title)
                .fact(format!("Namespace has {name} in spec.finalizers"));
            exam.report(cause.held_by(hold).repair(FOREIGN.remedies[0].1).forceable());
        }
    }
    if read.is_dump() && !exam.has_waits() && is_being_emptied(exam) {
        return Err(read.miss(Gap::not_in_dump(format!("what is left in {}", namespace.name()))));
    }
    Ok(())
}
