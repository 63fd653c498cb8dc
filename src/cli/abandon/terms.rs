//! From flags and a reviewed plan to consent.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::abandon::{Consent, Identity, SavedPlan};
use crate::cli::args::{AbandonFlags, Allow};
use crate::diagnosis::{Cost, Diagnosis, Grant, Hold};
use crate::model::WorkloadName;
use crate::read::Snapshot;
use crate::{controller, text};

pub fn grant(flags: &AbandonFlags) -> Grant {
    let cost = |allow: &Allow| match allow {
        Allow::Orphan => Cost::Orphan,
        Allow::Disrupt => Cost::Disrupt,
        Allow::Webhook => Cost::Webhook,
    };
    let finalizers = flags.finalizer.iter().cloned().map(Hold::Finalizer);
    Grant {
        costs: flags.allow.iter().map(cost).collect(),
        named: finalizers.chain(flags.hook.iter().cloned().map(Hold::Hook)).collect(),
        assumed_gone: flags.assume_gone.iter().cloned().collect(),
        rules: flags.rule.iter().cloned().collect(),
    }
}

/// Without the holds that flags name, which need a diagnosis.
pub fn consent(flags: &AbandonFlags, reviewed: Option<&SavedPlan>, will_ask: bool) -> Consent {
    let grant = grant(flags);
    // At a prompt the answer grants what is shown, and a review grants what it saw. --allow narrows both.
    let mut consent = match reviewed {
        Some(plan) if grant.costs.is_empty() => Consent::new(plan.costs(), flags.yes),
        None if will_ask && grant.costs.is_empty() && grant.named.is_empty() => {
            Consent::at_a_terminal()
        }
        _ => Consent::new(grant.costs, flags.yes),
    };
    (consent.rules, consent.assumed_gone, consent.max_objects) =
        (grant.rules, grant.assumed_gone, flags.max_objects);
    // Whoever passes --when-stuck has asked for the wait, and a review has not waived it.
    consent.is_attended = will_ask && !flags.when_stuck && reviewed.is_none();
    if let Some(plan) = reviewed {
        plan.bind(&mut consent);
        consent.assumed_gone.extend(plan.assume_gone.iter().cloned());
    }
    consent
}

pub async fn refuse_running_workloads(
    snapshot: &Snapshot<'_>,
    workloads: &[WorkloadName],
) -> Result<()> {
    let find = || {
        workloads
            .iter()
            .filter_map(|it| controller::alive_as(&snapshot.reader(), it))
            .collect::<Vec<_>>()
    };
    match snapshot.run_to_fixpoint(find).await.first() {
        Some(alive) => bail!(
            "{} {}, so --assume-gone is refused; run why to see what it waits for",
            alive.title,
            alive.predicate()
        ),
        None => Ok(()),
    }
}

/// A mistyped name must not pass for a controller that holds nothing.
pub fn refuse_unrelated_workloads(diagnosis: &Diagnosis, workloads: &[WorkloadName]) -> Result<()> {
    let controllers = || {
        diagnosis.graph.nodes.iter().flat_map(|node| {
            let of_causes = node.causes.iter().filter_map(|cause| cause.controller.as_ref());
            of_causes.chain(node.controllers.iter().map(|(_, controller)| controller))
        })
    };
    let is_stranger =
        |name: &&WorkloadName| controllers().all(|it| it.assumed_gone.as_ref() != Some(name));
    let Some(stranger) = workloads.iter().find(is_stranger) else { return Ok(()) };
    let known: BTreeSet<_> =
        controllers().filter_map(|it| Some(it.vouchable_as.as_ref()?.to_string())).collect();
    let hint = match (Vec::from_iter(known).as_slice(), diagnosis.gaps.first()) {
        ([], Some(gap)) => format!("{} cannot be read: {}", gap.what, gap.message),
        ([], None) => {
            "to remove a finalizer whose controller is not known, name it with --finalizer"
                .to_owned()
        }
        (known, _) => format!("did you mean {}?", text::some_of(known, 4)),
    };
    bail!(
        "nothing in the chain is seen to wait for {stranger}, so --assume-gone does not apply; {hint}"
    )
}

/// `-n` must not seem to keep a plan's writes to one namespace.
pub fn refuse_another_namespace(plan: &SavedPlan, namespace: Option<&str>) -> Result<()> {
    let is_elsewhere = |it: &&Identity| {
        !it.namespace.is_empty() && namespace.is_some_and(|name| name != it.namespace)
    };
    match plan.targets.iter().find(is_elsewhere) {
        Some(other) => bail!(
            "the plan has {} {}/{}, which is not in the namespace after -n; drop -n, or add --all to narrow the plan",
            other.kind,
            other.namespace,
            other.name
        ),
        None => Ok(()),
    }
}
