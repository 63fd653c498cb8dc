//! A NodePool waits until no Machine carries its annotation.

use serde::Deserialize;

use super::{
    FINALIZER, NODE_POOL, NODE_POOL_ANNOTATION, annotated, control_plane_namespace, controllers,
};
use crate::diagnosis::{Leftover, RuleContext};
use crate::model::Object;
use crate::read::Read;
use crate::rules::cluster_api;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&NODE_POOL]), phase: Phase::Specific, rules: &[], run };

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    cluster_name: String,
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    cx.knows_all_waits();
    let (read, pool) = (cx.read, cx.object);
    let namespace =
        control_plane_namespace(pool.namespace(), &read.spec::<Spec>(pool)?.cluster_name);
    let is_member =
        |it: &Object| annotated(it, NODE_POOL_ANNOTATION, &NODE_POOL).as_ref() == Some(&pool.id);
    let machines =
        read.list_complete(&cluster_api::MACHINE.within(&namespace), is_member).unwrap_or_default();
    if machines.iter().all(|machine| machine.is_deleting()) {
        cx.waits_for(&text::count(machines.len(), "Machine"), machines);
    } else {
        // Whatever keeps them from being deleted is further up.
        cx.waits_for("its workers", cluster_api::groups::workers(read, &namespace, is_member));
    }

    let leftovers =
        vec![Leftover::new("Secrets", &pool.id, "Its user-data and token Secrets stay.")];
    OwnedFinalizer { hold, controller: &controllers::OPERATOR.find(read, cx.object), leftovers }
        .explain(cx);
    Ok(())
}
