//! A Hub waits for its Spokes, in any namespace, and sets no condition while it does.

use super::{FLEETCONFIG, FLEETCONFIG_GROUP, HUB_CLEANUP, SPOKE};
use crate::cluster::{Kind, Read};
use crate::diagnosis::{Exam, Hold, Leftover, liveness};
use crate::rules::Check;
use crate::rules::controller::Guard;
use crate::text;

pub static CHECK: Check = Check { rules: &[], run };

static HUB: Kind = Kind::of(FLEETCONFIG_GROUP, "Hub");

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&HUB, HUB_CLEANUP) {
        return Ok(());
    }
    let (read, hub) = (exam.read, exam.object);
    let spokes = read.select(&SPOKE.everywhere(), |spoke| {
        let part =
            |name: &str| spoke.field(&format!("/spec/hubRef/{name}")).and_then(|it| it.as_str());
        part("name") == Some(hub.name())
            && part("namespace").unwrap_or(spoke.namespace()) == hub.namespace()
    })?;
    exam.waits_for(&text::count(spokes.len(), "Spoke"), spokes);
    let leftovers = vec![Leftover::new(
        "hub",
        &hub.id,
        "The ClusterManager stays, with all of Open Cluster Management.",
    )];
    Guard {
        hold: Hold::finalizer(HUB_CLEANUP),
        controller: &liveness::find(read, &FLEETCONFIG),
        leftovers,
    }
    .explain(exam);
    Ok(())
}
