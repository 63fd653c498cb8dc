//! A namespace waits for its contents. Its conditions mislead, so the contents are listed.

use crate::diagnosis::{Cause, Hold, Rule, RuleContext};
use crate::model::{Gap, Obj, Object, kinds};
use crate::read::{Read, Unread};
use crate::rules::support::{Check, Kinds, Phase};
use crate::rules::unexplained;
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::NAMESPACE]),
    phase: Phase::Waits,
    rules: &[&FOREIGN, &PERMANENT],
    run,
};

static FOREIGN: Rule = Rule {
    id: "namespace/spec-finalizer",
    title: "A foreign entry in spec.finalizers holds the empty namespace",
    explanation: "Kubernetes has emptied the namespace and removed its own entry. Only the `/finalize` \
        subresource can write that field, so ordinary patches are ignored. The entry comes off only \
        when named; `kubernetes` itself never does, since that would strand the contents.",
    fixes: &["Find the program that added the entry, and have it finish its cleanup."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/tasks/administer-cluster/namespaces/",
};

static PERMANENT: Rule = Rule {
    id: "namespace/cannot-be-deleted",
    title: "Kubernetes refuses to delete this namespace",
    explanation: "The API server refuses every deletion of `default`, `kube-system` and `kube-public`, and \
        nothing in them is touched. Reported only before the deletion.",
    fixes: &["Delete the objects in it that are meant to go, by name."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#namespacelifecycle",
};

pub fn is_terminating(object: &Object) -> bool {
    object.is(&kinds::NAMESPACE) && object.is_deleting()
}

/// It is the namespace whose deletion a preflight is about.
pub fn would_be_emptied(cx: &RuleContext) -> bool {
    cx.object.is(&kinds::NAMESPACE) && cx.would_delete(cx.object.name())
}

/// Whether Kubernetes is still working on its contents.
pub fn is_being_emptied(cx: &RuleContext) -> bool {
    let in_spec = || cx.read.view::<Vec<String>>(cx.object, "/spec/finalizers").unwrap_or_default();
    is_terminating(cx.object) && in_spec().iter().any(|name| name == "kubernetes")
}

/// Returns what has not been deleted yet. A Pod that stays does not explain the rest, because only
/// Kubernetes 1.33 and later wait for the Pods first.
pub fn undeleted(cx: &RuleContext) -> Vec<Obj> {
    let contents = cx.read.contents(cx.object.name(), None);
    contents.iter().filter(|it| !it.is_deleting()).cloned().collect()
}

/// The namespace controller's last error, which is only a hint.
pub fn reported_error(namespace: &Object, condition: &str) -> String {
    namespace
        .condition(condition)
        .filter(|it| it.is_true())
        .map(|it| it.message)
        .unwrap_or_default()
}

/// Where its contents cannot be listed, its own conditions still count them.
fn unseen_contents(cx: &RuleContext, contents: &[Obj]) -> Option<Cause> {
    let (read, namespace) = (cx.read, cx.object);
    let remaining = reported_error(namespace, "NamespaceContentRemaining");
    let counts = remaining.split_once(": ")?.1.split(", ").filter_map(|part| {
        let (resource, rest) = part.split_once(" has ")?;
        Some((resource.trim_end_matches('.'), rest.split(' ').next()?))
    });
    let why_unseen = |resource: &str| {
        let known = read.types().matching(resource).first().map(|known| &known.kind);
        if known.is_some_and(|kind| contents.iter().any(|object| object.is(kind))) {
            return None;
        }
        let gap = Gap::not_in_dump(format!("the {resource} in {}", namespace.name()))
            .within(namespace.name());
        let listed = || read.list(&known?.within(namespace.name()).metadata(), |_| true).err();
        read.rely_on_absence(Gap { lacking_type: Some(resource.into()), ..gap })
            .err()
            .or_else(listed)
    };
    let unseen = counts.filter_map(|(resource, number)| {
        Some((why_unseen(resource)?, format!("{number} of type {resource}")))
    });
    let (reasons, counted): (Vec<_>, Vec<_>) = unseen.unzip();
    let reason =
        if *reasons.first()? == Unread::NotSaved { "the dump lacks" } else { "could not be read" };
    let what = text::some_of(&counted, 4);
    let finalizers = reported_error(namespace, "NamespaceFinalizersRemaining");
    let cause = match is_being_emptied(cx) {
        true => {
            let summary = format!("It is held by objects that {reason}: {what}");
            Cause::variant(&unexplained::UNSEEN, &what, summary).waiting_for(&what).documented_fix()
        }
        // The namespace controller takes its entry out only after it has reported that nothing remains.
        false => {
            let summary =
                format!("Its spec.finalizers was emptied by hand, which left behind {what}");
            Cause::variant(&unexplained::UNSEEN, format!("left {what}"), summary)
                .waiting_for("nothing in it")
                .fix(
                    "What was in it stays stored after it has gone. To finish those objects, create \
                     the namespace again then, and ask about them.",
                )
        }
    };
    Some(cause.facts([finalizers, remaining.clone()].into_iter().filter(|it| !it.is_empty())))
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, namespace) = (cx.read, cx.object);
    if kinds::cannot_be_deleted(&namespace.id) && cx.would_delete_object(&namespace.id) {
        cx.report(Cause::new(&PERMANENT).permanent().documented_fix());
    }
    if !is_terminating(namespace) && !would_be_emptied(cx) {
        return Ok(());
    }
    if would_be_emptied(cx) {
        let in_spec: Vec<String> = read.view(namespace, "/spec/finalizers").unwrap_or_default();
        let foreign = in_spec.iter().filter(|name| *name != "kubernetes");
        foreign.for_each(|name| cx.note_unknown_cleanup(Hold::finalizer(name)));
    }
    let contents = read.contents(namespace.name(), None);
    let held = contents.iter().filter(|it| it.is_deleting() || !it.meta.finalizers.is_empty());
    cx.waits_for_contents("its contents", held.cloned().collect());
    for name in Hold::in_namespace_spec(namespace) {
        let hold = Hold::finalizer(&name);
        if !namespace.has_finalizer(&name) && cx.claim(&hold) {
            let cause =
                Cause::new(&FOREIGN).fact(format!("Namespace has {name} in spec.finalizers"));
            cx.report(cause.held_by(hold).documented_fix().stalled());
        }
    }
    if !is_terminating(namespace) {
        return Ok(());
    }
    match unseen_contents(cx, &contents) {
        Some(cause) => cx.report(cause),
        None if is_being_emptied(cx) && !cx.has_waits() => {
            read.rely_on_absence(Gap::not_in_dump(format!("what is left in {}", namespace.name())))?
        }
        None => {}
    }
    Ok(())
}
