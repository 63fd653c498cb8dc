//! A CRD waits for every instance in every namespace.

use super::unreleased;
use crate::cluster::{Kind, Read, kinds};
use crate::diagnosis::{Exam, Hold, Leftover};
use crate::rules::Check;
use crate::text;

pub static CHECK: Check = Check { rules: &[], run };

const FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

fn run(exam: &mut Exam) -> Read<()> {
    // The finalizer is added by the delete.
    let is_imagined = exam.looks_ahead() && exam.object.is(&kinds::CRD);
    if !exam.claim_on(&kinds::CRD, FINALIZER) && !is_imagined {
        return Ok(());
    }
    let (read, crd) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let note = "They stay stored and unreachable, and return if the CRD is created again.";
    exam.at_stake(&hold, [Leftover::new("instances", crd.name(), note)]);
    let kind = Kind::new(
        &read.view::<String>(crd, "/spec/group")?,
        &read.view::<String>(crd, "/spec/names/kind")?,
    );
    let instances = read.select(&kind.everywhere(), |_| true)?;
    if instances.is_empty() {
        unreleased::report(exam, hold);
    }
    exam.waits_for_contents(&text::count(instances.len(), &kind.name), instances);
    Ok(())
}
