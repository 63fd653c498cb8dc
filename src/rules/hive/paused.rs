//! Someone told Hive to leave this alone. `preserveOnDelete` does not get past any of these.

use super::{CLUSTER_DEPLOYMENT, DEPLOYMENT_SOURCE, GROUP, config, is_set};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::model::Obj;
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::InGroups(&[GROUP]),
    phase: Phase::Veto,
    rules: &[&PAUSED, &PROTECTED, &RELOCATING, &MAINTENANCE],
    run,
};

static PAUSED: Rule = Rule {
    id: "hive/paused",
    title: "The ClusterDeployment is paused",
    explanation: "`hive.openshift.io/reconcile-pause` stops Hive before it looks at deletion, and sets no condition.",
    fixes: &["Remove the annotation. The destruction of the cluster then starts."],
    remedies: &[],
    reference: DEPLOYMENT_SOURCE,
};

static PROTECTED: Rule = Rule {
    id: "hive/protected",
    title: "The ClusterDeployment is protected from deletion",
    explanation: "`hive.openshift.io/protected-delete` normally refuses the delete itself. Added later, it \
        stops the deprovision, and sets no condition.",
    fixes: &["Remove the annotation. The destruction of the cluster then starts."],
    remedies: &[],
    reference: DEPLOYMENT_SOURCE,
};

static RELOCATING: Rule = Rule {
    id: "hive/relocating",
    title: "The ClusterDeployment is being moved to another Hive",
    explanation: "Until `hive.openshift.io/relocate` ends in `/complete`, Hive does nothing. It then lets go \
        without destroying the cluster.",
    fixes: &["Let the relocation finish, or fix it."],
    remedies: &[],
    reference: DEPLOYMENT_SOURCE,
};

static MAINTENANCE: Rule = Rule {
    id: "hive/maintenance",
    title: "Hive is in maintenance mode",
    explanation: "`spec.maintenanceMode` on the HiveConfig scales the controllers to zero, so no finalizer moves.",
    fixes: &["End the maintenance."],
    remedies: &[],
    reference: "https://github.com/openshift/hive/blob/master/apis/hive/v1/hiveconfig_types.go",
};

const BEFORE: &str = "Remove the annotation first. That alone destroys nothing.";
const PAUSE: &str = "hive.openshift.io/reconcile-pause";
const PROTECTION: &str = "hive.openshift.io/protected-delete";
const RELOCATE: &str = "hive.openshift.io/relocate";
pub const ANNOTATIONS: [&str; 3] = [PAUSE, PROTECTION, RELOCATE];

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let mut holds = cx.unclaimed();
    holds.retain(|hold| hold.key().starts_with(GROUP));
    if holds.is_empty() {
        return Ok(());
    }
    // A DNSZone is left alone with its ClusterDeployment.
    let owner =
        object.meta.owner_references.iter().find(|owner| owner.kind() == CLUSTER_DEPLOYMENT);
    let deployment = match owner {
        Some(owner) => {
            read.get(&CLUSTER_DEPLOYMENT.id(object.namespace(), &owner.name)).unwrap_or_default()
        }
        None => Some(object.clone()).filter(|it| it.is(&CLUSTER_DEPLOYMENT)),
    };
    let causes: Vec<_> = deployment.iter().flat_map(annotated).chain(maintenance(read)).collect();
    for cause in causes {
        // Claimed, so that no other rule offers to remove them.
        holds.iter().for_each(|hold| _ = cx.claim(hold));
        cx.report(cause.permanent());
    }
    Ok(())
}

fn annotated(deployment: &Obj) -> Vec<Cause> {
    let id = &deployment.id;
    let cause = |rule: &'static Rule, key: &str, waits_for: &str| {
        let value = deployment.annotation(key).unwrap_or_default();
        Cause::new(rule)
            .waiting_for(waits_for)
            .with_related([id.clone()])
            .fact(format!("{id} has annotation {key}: {value}"))
    };
    let lifted = |rule: &'static Rule, key: &str, waits_for: &str| {
        let remove = id.kubectl_with("annotate", &[&format!("{key}-")]);
        is_set(deployment, key).then(|| {
            cause(rule, key, waits_for)
                .fix_with(if deployment.is_deleting() { rule.fix() } else { BEFORE }, remove)
                .destroying(deployment.is_deleting().then_some("the cluster"))
        })
    };
    let is_moving =
        deployment.annotation(RELOCATE).is_some_and(|value| !value.ends_with("/complete"));
    let moving = is_moving.then(|| cause(&RELOCATING, RELOCATE, "its relocation").documented_fix());
    let all = [
        lifted(&PAUSED, PAUSE, "the pause to end"),
        moving,
        lifted(&PROTECTED, PROTECTION, "its protection to be lifted"),
    ];
    all.into_iter().flatten().collect()
}

fn maintenance(read: &Reader) -> Option<Cause> {
    let id = super::CONFIG.id("", "hive");
    let end =
        id.kubectl_with("patch", &["--type=merge", "-p", r#"{"spec":{"maintenanceMode":false}}"#]);
    config(read).ok()?.maintenance_mode.then(|| {
        Cause::new(&MAINTENANCE)
            .waiting_for("maintenance to end")
            .fact(format!("{id} has spec.maintenanceMode: true"))
            .with_related([id])
            .fix_with("End the maintenance, once its work is done.", end)
    })
}
