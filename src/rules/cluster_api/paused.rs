//! A paused object never finishes deleting.

use super::{CLUSTER, ClusterSpec, GROUP, PAUSED_ANNOTATION, core, infrastructure, paused_by};
use crate::diagnosis::{Cause, Cost, Edit, Origin, Premise, Remedy, Rule, RuleContext, Seen, Step};
use crate::read::Read;
use crate::rules::hosting;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::InGroups(&[GROUP]), phase: Phase::Veto, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/paused",
    title: "Cluster API is paused",
    explanation: "`spec.paused` on a Cluster stops everything in it, and the annotation \
        `cluster.x-k8s.io/paused` stops its object whatever its value. `clusterctl move` and backup \
        tools pause on purpose: resuming may destroy infrastructure that another cluster now manages.",
    fixes: &["Resume a Cluster or an infrastructure object, once you know why it was paused."],
    remedies: &[&UNPAUSE.doc],
    reference: "https://github.com/kubernetes-sigs/cluster-api/blob/main/util/paused/paused.go",
};

static UNPAUSE: Remedy<Seen> = Remedy::new(
    Cost::Disrupt,
    "Remove the annotation from a MachineDeployment, MachineSet, MachinePool or Machine.",
);

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let holds = core::finalizers_on(object).into_iter().map(|(hold, _)| hold);
    let holds: Vec<_> = holds.chain(infrastructure::finalizers_on(object)).collect();
    if holds.is_empty() {
        return Ok(());
    }
    let Some(mut paused) = paused_by(read, object)? else { return Ok(()) };
    // HyperShift resumes the Cluster when its HostedCluster is deleted.
    let hosted = hosting::annotated(&paused, hosting::CLUSTER_ANNOTATION, &hosting::HOSTED_CLUSTER);
    if paused.is(&CLUSTER) && hosted.as_ref().is_some_and(|id| cx.would_delete_object(id)) {
        let Some(_) = object.annotation(PAUSED_ANNOTATION) else { return Ok(()) };
        paused = object.clone();
    }
    // Claimed, so that no other rule offers to remove them.
    if holds.iter().filter(|hold| cx.claim(hold)).count() == 0 {
        return Ok(());
    }
    let id = &paused.id;
    let cause = Cause::variant(&RULE, "", format!("A paused {} stops the deletion", id.kind))
        .waiting_for("the pause to end")
        .origin(Origin::Pause(id.clone()))
        .with_related([id.clone()])
        .permanent();
    let caution = match object.is_deleting() {
        true => {
            "Resume it, unless a move or a backup paused it: another cluster may manage its machines now."
        }
        false => "Resume it first, unless a move or a backup paused it. Resuming deletes nothing.",
    };
    let destroyed = object.is_deleting().then_some("its machines");
    let cause = if let Some(keeper) = hosting::keeper_of_pause(read, &paused)? {
        let resume = ["--type=merge", "-p", r#"{"spec":{"pausedUntil":null}}"#];
        cause
            .fact(format!("{keeper} has spec.pausedUntil, so HyperShift keeps {id} paused"))
            .fix_with(caution, keeper.kubectl_with("patch", &resume))
            .destroying(destroyed)
    } else if paused.is(&CLUSTER) && read.spec::<ClusterSpec>(&paused)?.paused {
        let resume = ["--type=merge", "-p", r#"{"spec":{"paused":false}}"#];
        cause
            .fact(format!("{id} has spec.paused: true"))
            .fix_with(caution, id.kubectl_with("patch", &resume))
            .destroying(destroyed)
    } else {
        let resume = id.kubectl_with("annotate", &[&format!("{PAUSED_ANNOTATION}-")]);
        let cause = cause
            .fact(format!("{id} has annotation {PAUSED_ANNOTATION}"))
            .fix_with(caution, resume)
            .destroying(destroyed);
        let step = Step::change(
            &paused,
            "Unpause",
            &[],
            vec![Edit::remove(Edit::annotation(PAUSED_ANNOTATION))],
        );
        match id.kind.group == GROUP && !paused.is(&CLUSTER) {
            true => cause.offer(
                &UNPAUSE,
                Seen::by(
                    read,
                    Premise::state("it has been paused", paused.annotated_since(PAUSED_ANNOTATION)),
                ),
                "Removes the annotation, so that its machines are destroyed.",
                vec![step],
            ),
            false => cause,
        }
    };
    cx.report(cause);
    Ok(())
}
