//! A finalizer that no other rule knows.

use super::{Check, controller};
use crate::cluster::Read;
use crate::diagnosis::liveness::Liveness;
use crate::diagnosis::{Exam, Hold};

pub static CHECK: Check = Check { rules: &[], run };

fn run(exam: &mut Exam) -> Read<()> {
    for hold in exam.unclaimed() {
        if exam.object.is_deleting() && matches!(hold, Hold::Finalizer(_)) {
            let unknown = Liveness::not_known("a controller", Vec::new());
            exam.report(controller::cause(exam, &hold, &unknown));
        }
    }
    Ok(())
}
