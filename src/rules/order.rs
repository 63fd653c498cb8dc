//! A teardown in the wrong order: the deletion would take away what it needs in order to finish.

use super::{Check, controller};
use crate::cluster::{ObjectId, Read};
use crate::diagnosis::liveness::Liveness;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule, references, symptoms};

pub static CHECK: Check = Check { rules: &[&CONTROLLER, &CREDENTIALS, &BACKEND], run: credentials };

static CONTROLLER: Rule = Rule {
    id: "order/controller-goes-first",
    title: "The controller would be deleted with the namespace",
    explanation: "A namespace's Pods are deleted before anything else in it. A controller that runs \
        there is gone by the time that its finalizers need removing. Reported only before the deletion.",
    remedies: &[(
        Cost::Manual,
        "Delete its objects first, wait until they are gone, then delete the namespace.",
    )],
    reference: controller::FINALIZERS,
};

static CREDENTIALS: Rule = Rule {
    id: "order/credentials-go-first",
    title: "Credentials that the cleanup may need would be missing",
    explanation: "An object with a finalizer names a Secret or ServiceAccount that goes at once with the \
        namespace, or credentials that have gone. Whether its controller needs that to clean up cannot be seen. \
        Reported only before the deletion.",
    remedies: &[(
        Cost::Manual,
        "Keep or restore the credentials until the objects that name them are gone.",
    )],
    reference: controller::FINALIZERS,
};

static BACKEND: Rule = Rule {
    id: "order/backend-goes-first",
    title: "A webhook or API would lose its backend",
    explanation: "An APIService, or a webhook that fails closed, is served from the namespace. Once its \
        Pods are gone, the namespace cannot be emptied. Reported only before the deletion.",
    remedies: &[(
        Cost::Manual,
        "Uninstall its project first, with its APIService or webhook configuration.",
    )],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/namespaces/",
};

pub fn controller_goes_first(exam: &Exam, hold: &Hold, controller: &Liveness) -> Option<Cause> {
    let workload = controller.workload.as_ref()?;
    (controller.is_running() && exam.would_delete(&workload.namespace)).then(|| {
        let cause =
            Cause::new(&CONTROLLER, format!("{}, but would go first", controller.sentence()))
                .fact(format!("{workload} is in the namespace"));
        controller::with_controller(cause, controller)
            .fact(symptoms::provenance(exam.object, hold))
            .held_by(hold.clone())
            .foreboding()
            .repair(CONTROLLER.remedies[0].1)
    })
}

/// `user` is the APIService or webhook configuration that calls `service`.
pub fn backend_goes_first(user: &ObjectId, service: &ObjectId) -> Cause {
    Cause::new(&BACKEND, format!("{user} would lose its backend"))
        .origin(user)
        .blaming([user.clone()])
        .fact(format!("It calls {service}, which is in the namespace"))
        .hopeless()
        .repair(BACKEND.remedies[0].1)
}

fn credentials(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    if !exam.looks_ahead() || object.id.kind.is_built_in() || object.meta.finalizers.is_empty() {
        return Ok(());
    }
    for id in references::named_by(object) {
        let fate = match read.aside(|| read.get(&id)) {
            // Many Secrets are named only for installing, or are yet to be made.
            Ok(None) if !references::named_under(object, "credential").contains(&id) => continue,
            Ok(None) => "does not exist",
            Ok(Some(found)) if !found.meta.finalizers.is_empty() => continue,
            _ if exam.would_delete(&id.namespace) => "goes with the namespace",
            _ => continue,
        };
        let cause = Cause::new(&CREDENTIALS, CREDENTIALS.title)
            .fact(format!("{} names {id}, which {fate}", object.id))
            .blaming([id]);
        exam.report(cause.foreboding().repair(CREDENTIALS.remedies[0].1));
    }
    Ok(())
}
