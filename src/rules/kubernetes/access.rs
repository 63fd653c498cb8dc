//! A controller that stays cannot work once a deletion has taken its account or its roles.

use std::collections::BTreeSet;

use crate::controller::Workload;
use crate::controller::rights::{
    self, CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING, Subject,
};
use crate::diagnosis::taken::Taken;
use crate::diagnosis::{Cause, Confidence, Hold, ReportedController, Rule};
use crate::model::{Gap, Obj, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::controller::FINALIZERS;

pub static RULE: Rule = Rule {
    id: "order/access-goes-first",
    title: "The controller would lose its account or its rights",
    explanation: "The deletion takes the ServiceAccount of a controller that stays, or every binding or role \
        that lets it update an object which it holds. It could then not remove its finalizer. Reported only \
        before the deletion.",
    fixes: &["Keep its account and roles until the objects that it holds are gone."],
    remedies: &[],
    reference: FINALIZERS,
};

/// The workloads that would go, or would lose their account or a role that reaches beyond what goes.
pub fn disabled_workloads(read: &Reader, taken: &Taken) -> BTreeSet<ObjectId> {
    let going = taken.objects().map(|object| &object.id);
    let mut disabled: BTreeSet<_> =
        going.filter(|id| kinds::WORKLOADS.contains(&&id.kind)).cloned().collect();
    let mut accounts = Vec::new();
    for object in taken.objects().filter(|object| !taken.empties(object.namespace())) {
        if object.is(&kinds::SERVICE_ACCOUNT) {
            let ObjectId { namespace, name, .. } = object.id.clone();
            accounts.push(Subject::Accounts { namespace, name });
        }
        let bindings = bindings_ended_by(read, object).unwrap_or_default();
        accounts.extend(bindings.iter().flat_map(|binding| rights::subjects(read, binding)));
    }
    for subject in accounts {
        let Some(namespace) = subject.namespace_of_accounts() else { continue };
        for Workload { object, service_account, .. } in
            Workload::all_in(read, namespace).unwrap_or_default()
        {
            let account = kinds::SERVICE_ACCOUNT.id(object.namespace(), &service_account);
            disabled.extend(subject.includes(&account).then(|| object.id.clone()));
        }
    }
    disabled
}

/// The bindings that grant less once this object has gone.
fn bindings_ended_by(read: &Reader, object: &Obj) -> Read<Vec<Obj>> {
    if object.is(&ROLE_BINDING) || object.is(&CLUSTER_ROLE_BINDING) {
        return Ok(Vec::from_iter(read.whole(object)?));
    }
    if !object.is(&ROLE) && !object.is(&CLUSTER_ROLE) {
        return Ok(Vec::new());
    }
    let mut bindings = read.list(&ROLE_BINDING.within(object.namespace()), |_| true)?;
    if object.is(&CLUSTER_ROLE) {
        bindings.extend(read.list(&CLUSTER_ROLE_BINDING.everywhere(), |_| true)?);
    }
    bindings
        .retain(|binding| parts_of(read, binding).is_ok_and(|parts| parts.contains(&object.id)));
    Ok(bindings)
}

/// The binding, its role, and the roles whose rules that gathers.
fn parts_of(read: &Reader, binding: &Obj) -> Read<Vec<ObjectId>> {
    let role = rights::role_of(read, binding)?;
    let sources = read.get(&role)?.map(|found| rights::sources(read, &found)).transpose()?;
    let sources = sources.into_iter().flatten().map(|source| source.id.clone());
    Ok([binding.id.clone(), role].into_iter().chain(sources).collect())
}

/// The warning for a hold whose controller would stay and could not remove it.
/// If the controller would lose only other rights, their use is not known, which is recorded as a gap.
pub fn without_access(
    read: &Reader,
    object: &Obj,
    hold: &Hold,
    controller: &ReportedController,
    taken: &Taken,
) -> Read<Option<Cause>> {
    let may_grant = |object: &Obj| {
        [&kinds::SERVICE_ACCOUNT, &ROLE, &ROLE_BINDING, &CLUSTER_ROLE, &CLUSTER_ROLE_BINDING]
            .contains(&&object.id.kind)
    };
    let Some(workload) = controller.workload.as_ref().filter(|id| !taken.includes(id)) else {
        return Ok(None);
    };
    if !*read.shared("the deletion takes an account or a role", |_| taken.objects().any(may_grant))
    {
        return Ok(None);
    }
    let Some(account) = rights::account_of(read, workload)? else { return Ok(None) };
    let rights = rights::to_update(read, workload, object)?;
    if rights.is_empty() && controller.confidence == Some(Confidence::Guess) {
        return Ok(None);
    }
    let lost_parts = rights.iter().map(|right| right.through.iter().find(|id| taken.includes(id)));
    let every_right_ends = lost_parts.collect::<Option<Vec<_>>>().unwrap_or_default();
    let lost = taken.includes(&account).then_some(&account).or(every_right_ends.first().copied());
    if let Some(lost) = lost {
        let summary = format!("{workload} would lose {lost}, and could not remove its finalizers");
        let cause = Cause::variant(&RULE, lost, summary).origin(workload);
        let cause = cause.with_related([workload.clone(), lost.clone()]);
        let cause = cause.fact(format!("{} has {hold}", object.id)).held_by(hold.clone());
        return Ok(Some(cause.run_by(controller.clone()).warn_before_delete().documented_fix()));
    }
    for scope in BTreeSet::from(["", object.namespace(), &workload.namespace]) {
        for binding in rights::bindings(read, &account, scope)? {
            if let Some(lost) = parts_of(read, &binding)?.iter().find(|id| taken.includes(id)) {
                let what = format!("whether {workload} needs {lost} for its cleanup");
                read.record_gap(Gap::unchecked(what, "the deletion would take that first"));
            }
        }
    }
    Ok(None)
}
