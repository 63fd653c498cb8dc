//! A Machine's deletion, in the controller's order.

use super::{MACHINE, MachineSpec, cluster_of, core, hooks_on, node_name, paused_by};
use crate::diagnosis::{Hold, RuleContext};
use crate::model::{Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&MACHINE]), phase: Phase::Waits, rules: &[], run };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    PreDrainHooks,
    /// Deleting, with a Node to drain, and no report of how far that has come.
    Unreported,
    Drain,
    VolumeDetach,
    PreTerminateHooks,
    Infrastructure,
}

impl Stage {
    pub fn of_hook(hook: &Hold) -> Self {
        if hook.key().starts_with("pre-drain") {
            Self::PreDrainHooks
        } else {
            Self::PreTerminateHooks
        }
    }
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    if !core::governs(machine, &MACHINE) {
        return Ok(());
    }
    let stage = stage(read, machine)?;
    let hooks =
        |at| hooks_at(machine, at).iter().map(Hold::to_string).collect::<Vec<_>>().join(", ");
    match stage {
        Stage::PreDrainHooks => cx.stops_at(&hooks(stage)),
        Stage::Unreported | Stage::Drain => cx.stops_at("its Node to drain"),
        Stage::VolumeDetach => cx.stops_at("its volumes to detach"),
        Stage::PreTerminateHooks | Stage::Infrastructure => {}
    }
    if !hooks_at(machine, Stage::PreTerminateHooks).is_empty() {
        cx.stops_at(&hooks(Stage::PreTerminateHooks));
    }
    let spec: MachineSpec = read.spec(machine)?;
    for part in [spec.infrastructure_ref, spec.bootstrap.config_ref] {
        cx.then_waits_for(
            &format!("its {}", part.kind),
            part.follow(read, machine).unwrap_or_default(),
        );
    }
    Ok(())
}

pub fn hooks_at(machine: &Object, stage: Stage) -> Vec<Hold> {
    hooks_on(machine).into_iter().filter(|hook| Stage::of_hook(hook) == stage).collect()
}

/// Where it stands. Conditions go stale, so they decide only what nothing else can.
pub fn stage(read: &Reader, machine: &Object) -> Read<Stage> {
    // A teardown of the whole cluster skips all that comes before the pre-terminate hooks.
    let cluster = cluster_of(read, machine)?;
    let drains = cluster.is_some_and(|cluster| !cluster.is_deleting())
        && node_name(read, machine)?.is_some();
    let has_hooks = |stage| !hooks_at(machine, stage).is_empty();
    Ok(match reported_stage(machine) {
        Stage::PreDrainHooks | Stage::Unreported if drains && has_hooks(Stage::PreDrainHooks) => {
            Stage::PreDrainHooks
        }
        Stage::PreDrainHooks if drains => Stage::Unreported,
        early if drains && early < Stage::PreTerminateHooks => early,
        _ if has_hooks(Stage::PreTerminateHooks) => Stage::PreTerminateHooks,
        _ => Stage::Infrastructure,
    })
}

pub fn reported_stage(machine: &Object) -> Stage {
    let reason = machine.condition("Deleting").filter(|it| it.is_true()).map(|it| it.reason);
    let old_style_waits = |name| machine.condition(name).is_some_and(|it| it.is_false());
    match reason.as_deref() {
        Some("WaitingForPreDrainHook") => Stage::PreDrainHooks,
        Some("DrainingNode") => Stage::Drain,
        Some("WaitingForVolumeDetach") => Stage::VolumeDetach,
        Some("WaitingForPreTerminateHook") => Stage::PreTerminateHooks,
        Some(
            "WaitingForInfrastructureDeletion"
            | "WaitingForBootstrapDeletion"
            | "DeletingNode"
            | "DeletionCompleted",
        ) => Stage::Infrastructure,
        _ if old_style_waits("PreTerminateDeleteHookSucceeded") => Stage::PreTerminateHooks,
        _ if machine.condition("PreTerminateDeleteHookSucceeded").is_some() => {
            Stage::Infrastructure
        }
        _ if old_style_waits("VolumeDetachSucceeded") => Stage::VolumeDetach,
        _ if old_style_waits("DrainingSucceeded") => Stage::Drain,
        _ => Stage::Unreported,
    }
}

/// Whether the controller stands at this hook now. Acting on one any sooner would skip the drain.
pub fn stands_at(read: &Reader, machine: &Obj, hook: &Hold) -> Read<bool> {
    Ok(stage(read, machine)? == Stage::of_hook(hook) && paused_by(read, machine)?.is_none())
}
