//! A Hub waits for its Spokes, in any namespace, and sets no condition while it does.

use super::{FLEETCONFIG, FLEETCONFIG_GROUP, HUB_CLEANUP, SPOKE};
use crate::diagnosis::{Leftover, RuleContext};
use crate::model::Kind;
use crate::read::Read;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&HUB]), phase: Phase::Specific, rules: &[], run };

static HUB: Kind = Kind::of(FLEETCONFIG_GROUP, "Hub");

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(HUB_CLEANUP) else { return Ok(()) };
    let (read, hub) = (cx.read, cx.object);
    cx.knows_all_waits();
    let spokes = read.list_complete(&SPOKE.everywhere(), |spoke| {
        let part =
            |name: &str| spoke.field(&format!("/spec/hubRef/{name}")).and_then(|it| it.as_str());
        part("name") == Some(hub.name())
            && part("namespace").unwrap_or(spoke.namespace()) == hub.namespace()
    })?;
    cx.waits_for(&text::count(spokes.len(), "Spoke"), spokes);
    let leftovers = vec![Leftover::new(
        "hub",
        &hub.id,
        "The ClusterManager stays, with all of Open Cluster Management.",
    )];
    OwnedFinalizer { hold, controller: &FLEETCONFIG.find(read, cx.object), leftovers }.explain(cx);
    Ok(())
}
