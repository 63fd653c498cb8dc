//! The objects that do a deprovision's work. They are not deleting, but the deletion waits on them.

use super::{DEPLOYMENT_LABEL, DEPROVISION};
use crate::diagnosis::RuleContext;
use crate::model::{Kind, Obj, Object, kinds};
use crate::read::{By, Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&DEPROVISION, &kinds::JOB, &kinds::POD]),
    phase: Phase::Waits,
    rules: &[],
    run,
};

const LABEL: &str = "hive.openshift.io/uninstall";
pub const CONTAINER: &str = "deprovision";

fn is_uninstaller(object: &Object) -> bool {
    object.label(LABEL) == Some("true")
}

/// By label, since long names are shortened with a hash. The newest first.
pub fn pods(read: &Reader, deployment: &Object) -> Read<Vec<Obj>> {
    let is_its = |pod: &Object| {
        is_uninstaller(pod) && pod.label(DEPLOYMENT_LABEL) == Some(deployment.name())
    };
    let ties = [(By::Label, deployment.name())];
    let mut pods = read.list_tied(&kinds::POD.within(deployment.namespace()), &ties, is_its)?;
    pods.sort_by_key(|pod| std::cmp::Reverse(pod.meta.creation_timestamp));
    Ok(pods)
}

/// The Job that the ClusterDeprovision has now.
pub fn job(read: &Reader, deprovision: &Object) -> Read<Option<Obj>> {
    Ok(read.list_owned(&kinds::JOB.within(deprovision.namespace()), deprovision)?.pop())
}

pub fn has_ended_as(job: &Object, condition: &str) -> bool {
    job.condition(condition).is_some_and(|it| it.is_true())
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if object.is_deleting() || !(object.is(&DEPROVISION) || is_uninstaller(object)) {
        return Ok(());
    }
    let owned = |kind: &Kind| read.list_owned(&kind.within(object.namespace()), object);
    let (what, below, otherwise) = match &object.id.kind {
        kind if *kind == DEPROVISION => ("its Job", owned(&kinds::JOB)?, "a Job to be started"),
        kind if *kind == kinds::JOB => ("its Pod", owned(&kinds::POD)?, "a Pod to be started"),
        _ => ("", Vec::new(), "the cloud"),
    };
    cx.mark_at_work();
    if below.is_empty() {
        cx.stops_at(otherwise)
    } else {
        cx.waits_for(what, below)
    }
    Ok(())
}
