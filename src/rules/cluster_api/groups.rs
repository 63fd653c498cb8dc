//! The kinds that wait for Machines: deployments, sets, pools and kubeadm control planes.

use super::{
    CONTROL_PLANE_LABEL, KUBEADM_CONTROL_PLANE, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL,
    MACHINE_SET, MachineSpec, cluster_id, core,
};
use crate::diagnosis::RuleContext;
use crate::model::{Gap, Kind, Obj, Object};
use crate::read::{By, Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL, &KUBEADM_CONTROL_PLANE]),
    phase: Phase::Waits,
    rules: &[],
    run,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, group) = (cx.read, cx.object);
    if core::governs(group, &MACHINE_DEPLOYMENT) {
        waits_for_owned(cx, &MACHINE_SET)?;
    } else if core::governs(group, &MACHINE_SET) {
        waits_for_owned(cx, &MACHINE)?;
    } else if core::governs(group, &MACHINE_POOL) {
        let spec: MachineSpec = read.view(group, "/spec/template/spec")?;
        let parts = [
            spec.infrastructure_ref.follow(read, group)?,
            spec.bootstrap.config_ref.follow(read, group)?,
        ];
        cx.waits_for("its infrastructure", parts.into_iter().flatten());
    } else if core::governs(group, &KUBEADM_CONTROL_PLANE) {
        let cluster = cluster_id(group);
        let is_worker =
            |it: &Object| cluster_id(it) == cluster && it.label(CONTROL_PLANE_LABEL).is_none();
        cx.then_waits_for("the cluster's workers", workers(read, group.namespace(), is_worker));
        waits_for_owned(cx, &MACHINE)?;
    }
    Ok(())
}

fn waits_for_owned(cx: &mut RuleContext, kind: &Kind) -> Read<()> {
    let owner = cx.object;
    let (all, ties) = (kind.within(owner.namespace()), [(By::Owner, owner.name())]);
    let owned = cx.read.list_tied_complete(&all, &ties, |it| it.is_owned_by(owner))?;
    cx.then_waits_for(&text::count(owned.len(), &kind.name), owned);
    Ok(())
}

/// For a Machine that is not deleting: the MachineSet or MachineDeployment that has yet to delete it.
pub fn deleting_above(read: &Reader, machine: &Obj) -> Read<Option<Obj>> {
    let mut below = machine.clone();
    for kind in [&MACHINE_SET, &MACHINE_DEPLOYMENT] {
        let owner = below.meta.owner_references.iter().find(|it| it.kind() == *kind);
        let Some(owner) = owner.filter(|_| !machine.is_deleting()) else { break };
        match read.get(&kind.id(machine.namespace(), &owner.name))? {
            Some(owner) if owner.is_deleting() => return Ok(Some(owner)),
            Some(owner) => below = owner,
            None => break,
        }
    }
    Ok(None)
}

/// The workers that pass `keep`, without those that another of them stands for.
pub fn workers(read: &Reader, namespace: &str, keep: impl Fn(&Object) -> bool) -> Vec<Obj> {
    let mut outermost = Vec::new();
    let mut waiting: Vec<Obj> = Vec::new();
    for kind in [&MACHINE_POOL, &MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE] {
        let listed = read.list(&kind.within(namespace), &keep).unwrap_or_default();
        outermost.extend(
            listed.iter().filter(|it| !waiting.iter().any(|owner| it.is_owned_by(owner))).cloned(),
        );
        if [&MACHINE_DEPLOYMENT, &MACHINE_SET].contains(&kind) {
            waiting.extend(listed.into_iter().filter(|owner| core::governs(owner, kind)));
        }
    }
    if outermost.is_empty() {
        _ = read.rely_on_absence(
            Gap::not_in_dump(MACHINE.within(namespace)).of_type(&MACHINE).within(namespace),
        );
    }
    outermost
}
