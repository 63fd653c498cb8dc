//! A ManagedCluster's deletion: add-ons first, then ManifestWorks.

use super::{ADD_ON, MANAGED_CLUSTER, REGISTRATION, WORK, work};
use crate::diagnosis::{Hold, Leftover, RuleContext};
use crate::read::Read;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&MANAGED_CLUSTER]), phase: Phase::Specific, rules: &[], run };

/// Comes with the `ResourceCleanup` gate. It deletes; the other only waits.
const DELETES: &str = "cluster.open-cluster-management.io/resource-cleanup";
const WAITS: &str = "cluster.open-cluster-management.io/api-resource-cleanup";

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, cluster) = (cx.read, cx.object);
    let held: Vec<_> =
        [DELETES, WAITS].into_iter().filter(|name| cx.claim(&Hold::finalizer(name))).collect();
    if held.is_empty() {
        return Ok(());
    }
    cx.knows_all_waits();
    let deletes = held.contains(&DELETES);
    if deletes {
        let add_ons = read.list(&ADD_ON.within(cluster.name()), |_| true).unwrap_or_default();
        cx.then_waits_for(&text::count(add_ons.len(), "add-on"), add_ons);
    }
    let works = read.list_complete(&WORK.within(cluster.name()), |_| true).unwrap_or_default();
    for stays in works.iter().filter(|work| !deletes && !work.is_deleting()) {
        cx.report(
            work::manual_work(stays)
                .fact("The hub's ResourceCleanup gate is off, so it deletes no work"),
        );
    }
    cx.then_waits_for(&work::tally(&works), works);

    let registration = REGISTRATION.find(read, cx.object);
    for finalizer in held {
        let note = "Its agent's RBAC and its registration driver's resources, such as AWS IAM roles, may stay.";
        let leftovers = vec![Leftover::new("cleanup", &cluster.id, note)];
        OwnedFinalizer { hold: Hold::finalizer(finalizer), controller: &registration, leftovers }
            .explain(cx);
    }
    Ok(())
}
