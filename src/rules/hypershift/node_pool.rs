//! A NodePool waits until no Machine carries its annotation.

use serde::Deserialize;

use super::{
    FINALIZER, NODE_POOL, NODE_POOL_ANNOTATION, annotated, control_plane_namespace, controllers,
};
use crate::cluster::{Object, Read};
use crate::diagnosis::{Exam, Hold, Leftover};
use crate::rules::controller::Guard;
use crate::rules::{Check, cluster_api};
use crate::text;

pub static CHECK: Check = Check { rules: &[], run };

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    cluster_name: String,
}

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&NODE_POOL, FINALIZER) {
        return Ok(());
    }
    let (read, pool) = (exam.read, exam.object);
    let namespace =
        control_plane_namespace(pool.namespace(), &read.spec::<Spec>(pool)?.cluster_name);
    let is_member =
        |it: &Object| annotated(it, NODE_POOL_ANNOTATION, &NODE_POOL).as_ref() == Some(&pool.id);
    let machines =
        read.select(&cluster_api::MACHINE.within(&namespace), is_member).unwrap_or_default();
    if machines.iter().all(|machine| machine.is_deleting()) {
        exam.waits_for(&text::count(machines.len(), "Machine"), machines);
    } else {
        // Whatever keeps them from being deleted is further up.
        exam.waits_for("its workers", cluster_api::groups::workers(read, &namespace, is_member));
    }

    let leftovers =
        vec![Leftover::new("Secrets", &pool.id, "Its user-data and token Secrets stay.")];
    Guard { hold: Hold::finalizer(FINALIZER), controller: &controllers::operator(read), leftovers }
        .explain(exam);
    Ok(())
}
