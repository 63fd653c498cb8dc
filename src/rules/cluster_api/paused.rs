//! A paused object never finishes deleting.

use super::{CLUSTER, GROUP, PAUSED_ANNOTATION, cluster, cluster_of, core, infrastructure};
use crate::cluster::{Obj, Read, Reader};
use crate::diagnosis::{Cause, Cost, Edit, Exam, Rule, Step};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/paused",
    title: "Cluster API is paused",
    explanation: "`spec.paused` on a Cluster stops everything in it, and the annotation \
        `cluster.x-k8s.io/paused` stops its object whatever its value. `clusterctl move` and backup \
        tools pause on purpose: resuming may destroy infrastructure that another cluster now manages.",
    remedies: &[
        (
            Cost::Manual,
            "Resume a Cluster or an infrastructure object, once you know why it was paused.",
        ),
        (
            Cost::Disrupt,
            "Remove the annotation from a MachineDeployment, MachineSet, MachinePool or Machine.",
        ),
    ],
    reference: "https://github.com/kubernetes-sigs/cluster-api/blob/main/util/paused/paused.go",
};

/// The object whose pause stops this one: its Cluster, or itself.
pub fn by(read: &Reader, object: &Obj) -> Read<Option<Obj>> {
    let cluster =
        if object.is(&CLUSTER) { Some(object.clone()) } else { cluster_of(read, object)? };
    match cluster {
        Some(cluster) if read.spec::<cluster::Spec>(&cluster)?.paused => Ok(Some(cluster)),
        _ => Ok(object.annotation(PAUSED_ANNOTATION).map(|_| object.clone())),
    }
}

fn run(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    let holds = core::finalizers_on(object).into_iter().map(|(hold, _)| hold);
    let holds: Vec<_> = holds.chain(infrastructure::finalizers_on(object)).collect();
    if holds.is_empty() {
        return Ok(());
    }
    let Some(paused) = by(read, object)? else { return Ok(()) };
    // Claimed, so that no other rule offers to remove them.
    if holds.iter().filter(|hold| exam.claim(hold)).count() == 0 {
        return Ok(());
    }
    let id = &paused.id;
    let cause = Cause::new(&RULE, format!("A paused {} stops the deletion", id.kind))
        .waiting_for("the pause to end")
        .origin(format!("pause of {id}"))
        .blaming([id.clone()])
        .hopeless();
    let caution = "Resume it, unless a move or a backup paused it: another cluster may manage its machines now.";
    let cause = if paused.is(&CLUSTER) && read.spec::<cluster::Spec>(&paused)?.paused {
        let resume = ["--type=merge", "-p", r#"{"spec":{"paused":false}}"#];
        cause
            .fact(format!("{id} has spec.paused: true"))
            .repair_with(caution, id.kubectl_with("patch", &resume))
    } else {
        let resume = id.kubectl_with("annotate", &[&format!("{PAUSED_ANNOTATION}-")]);
        let cause = cause
            .fact(format!("{id} has annotation {PAUSED_ANNOTATION}"))
            .repair_with(caution, resume);
        let step = Step::change(
            &paused,
            "Unpause",
            &[],
            vec![Edit::remove(Edit::annotation(PAUSED_ANNOTATION))],
        );
        match id.kind.group == GROUP && !paused.is(&CLUSTER) {
            true => cause.remedy(
                Cost::Disrupt,
                "Removes the annotation, so that its machines are destroyed.",
                vec![step],
            ),
            false => cause,
        }
    };
    exam.report(cause);
    Ok(())
}
