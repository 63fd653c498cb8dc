//! A HostedControlPlane waits for its own operator.

use super::controllers::CONTROL_PLANE_OPERATOR;
use super::{CONTROL_PLANE, FINALIZER};
use crate::cluster::Read;
use crate::diagnosis::{Exam, Hold, Leftover};
use crate::rules::Check;
use crate::rules::controller::Guard;

pub static CHECK: Check = Check { rules: &[], run };

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&CONTROL_PLANE, FINALIZER) {
        return Ok(());
    }
    let control_plane = exam.object;
    let operator = CONTROL_PLANE_OPERATOR.in_namespace(exam.read, control_plane.namespace());
    let note = "Any load balancers, volumes, snapshots and registry storage that the guest cluster made stay.";
    let leftovers = vec![Leftover::new("guest cloud resources", &control_plane.id, note)];
    Guard { hold: Hold::finalizer(FINALIZER), controller: &operator, leftovers }.explain(exam);
    Ok(())
}
