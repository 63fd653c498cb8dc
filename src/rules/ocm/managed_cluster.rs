//! A ManagedCluster's deletion: add-ons first, then ManifestWorks.

use super::{ADD_ON, MANAGED_CLUSTER, REGISTRATION, WORK, work};
use crate::cluster::Read;
use crate::diagnosis::{Exam, Hold, Leftover, liveness};
use crate::rules::Check;
use crate::rules::controller::Guard;
use crate::text;

pub static CHECK: Check = Check { rules: &[], run };

/// Comes with the `ResourceCleanup` gate. It deletes; the other only waits.
const DELETES: &str = "cluster.open-cluster-management.io/resource-cleanup";
const WAITS: &str = "cluster.open-cluster-management.io/api-resource-cleanup";

fn run(exam: &mut Exam) -> Read<()> {
    let (read, cluster) = (exam.read, exam.object);
    let held: Vec<_> =
        [DELETES, WAITS].into_iter().filter(|name| exam.claim_on(&MANAGED_CLUSTER, name)).collect();
    if held.is_empty() {
        return Ok(());
    }
    let deletes = held.contains(&DELETES);
    if deletes {
        let add_ons = read.seen(&ADD_ON.within(cluster.name()), |_| true).unwrap_or_default();
        exam.then_waits_for(&text::count(add_ons.len(), "add-on"), add_ons);
    }
    let works = read.select(&WORK.within(cluster.name()), |_| true).unwrap_or_default();
    for stays in works.iter().filter(|work| !deletes && !work.is_deleting()) {
        exam.report(
            work::left_to_a_person(stays)
                .fact("The hub's ResourceCleanup gate is off, so it deletes no work"),
        );
    }
    exam.then_waits_for(&work::tally(&works), works);

    let registration = liveness::find(read, &REGISTRATION);
    for finalizer in held {
        let note = "Its agent's RBAC and its registration driver's resources, such as AWS IAM roles, may stay.";
        let leftovers = vec![Leftover::new("cleanup", &cluster.id, note)];
        Guard { hold: Hold::finalizer(finalizer), controller: &registration, leftovers }
            .explain(exam);
    }
    Ok(())
}
