//! A CRD waits for every instance in every namespace.

use super::unreleased;
use crate::diagnosis::{Hold, Leftover, RuleContext};
use crate::model::kinds;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&kinds::CRD]), phase: Phase::Specific, rules: &[], run };

const FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

fn run(cx: &mut RuleContext) -> Read<()> {
    // The finalizer is added by the delete.
    if cx.claim_finalizer(FINALIZER).is_none() && !cx.is_preflight() {
        return Ok(());
    }
    let (read, crd) = (cx.read, cx.object);
    let hold = Hold::finalizer(FINALIZER);
    let note = "They stay stored and unreachable, and return if the CRD is created again.";
    cx.leaves_if_forced(&hold, [Leftover::new("instances", crd.name(), note)]);
    let kind = crate::diagnosis::taken::kind_of(read, crd)?;
    let instances = read.list_complete(&kind.everywhere(), |_| true)?;
    if instances.is_empty() {
        unreleased::report(cx, hold);
    }
    cx.waits_for_contents(&text::count(instances.len(), &kind.name), instances);
    Ok(())
}
