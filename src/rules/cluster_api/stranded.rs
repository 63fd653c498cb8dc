//! Forcing a parent strands its children, even with healthy controllers.

use super::{cluster, cluster_id, core, infrastructure, owning_machine};
use crate::cluster::{Object, Read, Reader};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, Step};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "capi/stranded",
    title: "Its parent was forced, so its controller fails before it starts",
    explanation: "The controllers load the Cluster first, and a provider also the Machine and the \
        infrastructure cluster. With one of those gone they fail on every pass, and report nothing: \
        the conditions stay as they were.",
    remedies: &[
        (
            Cost::Manual,
            "Create a bare Cluster of the same name, and delete it once the rest has gone.",
        ),
        (Cost::Disrupt, "Delete the children that the controller would have deleted next."),
        (Cost::Orphan, "Remove the stranded finalizers, leaves first."),
    ],
    reference: "https://github.com/kubernetes-sigs/cluster-api/blob/main/core/reconcilers/machine/machine_controller.go",
};

fn run(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    let mut holds: Vec<Hold> =
        core::finalizers_on(object).into_iter().map(|(hold, _)| hold).collect();
    let is_cloud_machine = infrastructure::needs_its_parents(object);
    if is_cloud_machine {
        holds = infrastructure::finalizers_on(object);
    }
    let Some(cluster) = cluster_id(object).filter(|_| !holds.is_empty()) else { return Ok(()) };
    if read.is_dump() {
        if read.aside(|| read.get(&cluster)).is_err() && read.settled().is_ok() {
            let cause = Cause::new(
                &RULE,
                "Its Cluster is not in the dump; if that is gone, it is stranded",
            );
            let cause = cause
                .fact(format!("The controllers cannot work without {cluster}"))
                .origin(&cluster);
            exam.report(
                cause
                    .waiting_for("its Cluster")
                    .repair_with("See whether it exists.", cluster.kubectl("get")),
            );
        }
        return Ok(());
    }
    let (missing, repair) = match read.get(&cluster)? {
        None => (cluster.to_string(), Some(RULE.remedies[0].1)),
        Some(cluster) if is_cloud_machine => match missing_for_provider(read, object, &cluster)? {
            Some(missing) => (missing, None),
            None => return Ok(()),
        },
        Some(_) => return Ok(()),
    };

    let base = |summary: &str| {
        Cause::new(&RULE, summary)
            .origin(format!("loss of {missing}"))
            .fact(format!("{missing} does not exist"))
            .hopeless()
    };
    let leftovers: Vec<Leftover> = if is_cloud_machine {
        infrastructure::leftovers(read, object)?
    } else {
        core::leftovers(read, object)?
    };
    for hold in holds.into_iter().filter(|hold| exam.claim(hold)).collect::<Vec<_>>() {
        exam.at_stake(&hold, leftovers.clone());
        let release = Step::release(object, hold.clone()).leaving(leftovers.clone());
        let cause = repair.into_iter().fold(base(RULE.title).held_by(hold), Cause::repair);
        exam.report(cause.remedy(
            Cost::Orphan,
            "Removes the stranded finalizers, leaves first.",
            vec![release],
        ));
    }
    let next: Vec<_> = exam.awaited_now().map(|child| child.id.clone()).collect();
    for child in exam.awaited().filter(|child| !child.is_deleting()).cloned().collect::<Vec<_>>() {
        let summary = "Deletes them, as the controller would have.";
        let cause = base("Nothing will delete what the stranded objects wait for")
            .blaming([child.id.clone()]);
        let cause = cause.upcoming_if(!next.contains(&child.id));
        exam.report(cause.remedy(Cost::Disrupt, summary, vec![Step::delete(&child, &[])]));
    }
    Ok(())
}

fn missing_for_provider(read: &Reader, machine: &Object, cluster: &Object) -> Read<Option<String>> {
    if let Some((owner, None)) = owning_machine(read, machine)? {
        return Ok(Some(owner.to_string()));
    }
    let reference = read.spec::<cluster::Spec>(cluster)?.infrastructure_ref;
    let is_missing = !reference.name.is_empty() && reference.follow(read, cluster)?.is_none();
    Ok(is_missing.then(|| format!("{} {}/{}", reference.kind, cluster.namespace(), reference.name)))
}
