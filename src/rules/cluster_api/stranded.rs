//! A parent that goes first strands its children, even with healthy controllers.

use super::{CLUSTER, GROUP, cluster_id, core};
use crate::diagnosis::{
    Cause, Cost, Hold, Leftover, Origin, Premise, Remedy, Rule, RuleContext, Seen, Step,
};
use crate::model::{Obj, Object, ObjectId};
use crate::read::{Read, Reader, Shown, Unread};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::InGroups(&[GROUP]), phase: Phase::Stranded, rules: &[&RULE], run };

pub static RULE: Rule = Rule {
    id: "capi/stranded",
    title: "Its parent is gone, so its controller fails before it starts",
    explanation: "The controllers load the Cluster first, and a provider also the Machine and the \
        infrastructure cluster. With one of those gone they fail on every pass, and report nothing: \
        the conditions stay as they were.",
    fixes: &["Create a bare Cluster of the same name, and delete it once the rest has gone."],
    remedies: &[&DELETE_CHILDREN.doc, &REMOVE.doc],
    reference: "https://github.com/kubernetes-sigs/cluster-api/blob/main/core/reconcilers/machine/machine_controller.go",
};

static DELETE_CHILDREN: Remedy<Seen> =
    Remedy::new(Cost::Disrupt, "Delete the children that the controller would have deleted next.");

static REMOVE: Remedy<Seen> =
    Remedy::new(Cost::Orphan, "Remove the stranded finalizers, children first.");

fn run(cx: &mut RuleContext) -> Read<()> {
    let holds = core::finalizers_on(cx.object).into_iter().map(|(hold, _)| hold);
    explain(cx, holds.collect(), |_, _, _| Ok(None), core::leftovers)
}

/// `missing_parent` is given the object and its Cluster, and names anything else that it needs and lacks.
pub fn explain(
    cx: &mut RuleContext,
    holds: Vec<Hold>,
    missing_parent: fn(&Reader, &Object, &Object) -> Read<Option<ObjectId>>,
    leftovers: fn(&Reader, &Obj) -> Read<Vec<Leftover>>,
) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let Some(cluster) = cluster_id(object).filter(|_| !holds.is_empty()) else { return Ok(()) };
    if read
        .optional(|read| Shown(read.get(&cluster)))
        .0
        .is_err_and(|unread| unread == Unread::NotSaved)
    {
        cx.report(not_in_dump(&cluster));
        return Ok(());
    }
    let (missing, fix) = match read.get(&cluster)? {
        // With no such type, Cluster API was uninstalled, which is the controller's state to report.
        None if read.types().get(&CLUSTER).is_none() => return Ok(()),
        None => (cluster.clone(), fix(read, &cluster)),
        Some(cluster) => match read.if_saved(|read| missing_parent(read, object, &cluster))? {
            Some(missing) => (missing, None),
            None => return Ok(()),
        },
    };
    let base = |cause: Cause| {
        cause
            .origin(Origin::Missing(missing.clone()))
            .fact(format!("{missing} does not exist"))
            .permanent()
    };
    // A restore or a move creates children before their parents, and nothing dates an absence.
    let proof = || Seen::by(read, Premise::absence(format!("{missing} has been gone"), None));
    let leftovers = leftovers(read, object)?;
    for hold in holds.into_iter().filter(|hold| cx.claim(hold)).collect::<Vec<_>>() {
        cx.leaves_if_forced(&hold, leftovers.clone());
        let release = Step::release(object, hold.clone()).leaving(leftovers.clone());
        let cause = fix.into_iter().fold(base(Cause::new(&RULE)).held_by(hold), Cause::fix);
        cx.report(cause.offer(
            &REMOVE,
            proof(),
            "Removes the stranded finalizers, children first.",
            vec![release],
        ));
    }
    let next: Vec<_> = cx.awaited_now().map(|child| child.id.clone()).collect();
    for child in cx.awaited().filter(|child| !child.is_deleting()).cloned().collect::<Vec<_>>() {
        let summary = "Deletes them, as the controller would have.";
        let cause = base(Cause::variant(
            &RULE,
            "children",
            "Nothing will delete what the stranded objects wait for",
        ))
        .with_related([child.id.clone()]);
        let cause = cause.upcoming_if(!next.contains(&child.id));
        cx.report(cause.offer(&DELETE_CHILDREN, proof(), summary, vec![Step::delete(&child)]));
    }
    Ok(())
}

/// A terminating namespace admits no new Cluster.
pub fn fix(read: &Reader, cluster: &ObjectId) -> Option<&'static str> {
    (!read.is_terminating(&cluster.namespace)).then(|| RULE.fix())
}

fn not_in_dump(cluster: &ObjectId) -> Cause {
    Cause::variant(&RULE, "dump", "Its Cluster is not in the dump; if that is gone, it is stranded")
        .fact(format!("The controllers cannot work without {cluster}"))
        .origin(cluster)
        .waiting_for("its Cluster")
        .fix_with("See whether it exists.", cluster.kubectl("get"))
}
