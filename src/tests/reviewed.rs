//! A saved plan permits its own steps and no other.

use super::harness::{Harness, block_on, full_consent};
use super::runs::*;
use crate::abandon::{Cluster, Consent, Plan, Receipt, SavedPlan};
use crate::diagnosis::Hold;

/// Saves the plan that this consent makes, and returns the consent of `--plan`.
async fn reviewed(harness: &Harness, named: &[&str]) -> Consent {
    reviewed_with(full_consent(), harness, named).await
}

pub async fn reviewed_with(mut consent: Consent, harness: &Harness, named: &[&str]) -> Consent {
    let live = harness.connect().await;
    let diagnosis = harness.look(&live).await.unwrap();
    named.iter().for_each(|name| consent.name(&diagnosis, &Hold::finalizer(name)).unwrap());
    let targets = [diagnosis.targets[0].object().unwrap().clone()];
    let plan = Plan::new(
        &diagnosis,
        &consent,
        &Receipt::new("", None, &targets[0], &[]),
        &Default::default(),
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    let saved = SavedPlan::new(
        Cluster::of(&live).await,
        &diagnosis,
        &targets,
        &consent,
        &plan.steps,
        &plan.losses,
    );
    saved.write(file.path()).unwrap();
    let saved = SavedPlan::read(file.path()).unwrap();
    let mut consent = Consent::new(saved.costs(), true);
    saved.bind(&mut consent);
    consent
}

#[test]
fn what_is_new_since_the_review_is_not_done() {
    block_on(async {
        let harness = many(2);
        let consent = reviewed(&harness, &[]).await;
        change(
            &mut harness.server(),
            "ScaledObject shop/new: {deleting: 1h, finalizers: [finalizer.keda.sh]}\n\
             ScaledObject shop/web-1: {fields: {metadata: {uid: another}}}",
        );
        assert_eq!(written(&harness.abandon(consent, &[], BRIEFLY).await), ["shop/web"]);
    });
}

#[test]
fn a_step_is_not_done_once_its_controller_is_back() {
    for named in [&[][..], &["finalizer.keda.sh"]] {
        block_on(async {
            let harness = inline("uses: [keda]");
            if !named.is_empty() {
                change(
                    &mut harness.server(),
                    "Deployment keda/keda-operator: {state: scaled-to-zero}",
                );
            }
            let consent = reviewed(&harness, named).await;
            change(&mut harness.server(), "Deployment keda/keda-operator: {state: running}");
            harness.abandon(consent, &[], BRIEFLY).await;
            assert_eq!(writes(&harness), 0);
        });
    }
}

#[test]
fn a_step_is_refused_once_it_would_destroy_more() {
    let policy = |policy| {
        format!("PersistentVolume pv-2: {{spec: {{persistentVolumeReclaimPolicy: {policy}}}}}")
    };
    for (then, now, runs) in
        [("Retain", "Delete", false), ("Delete", "Delete", true), ("Delete", "Retain", true)]
    {
        block_on(async {
            let harness = stored("data/namespace.yaml", "");
            change(&mut harness.server(), &policy(then));
            let consent = reviewed(&harness, &[]).await;
            change(&mut harness.server(), &policy(now));
            harness.abandon(consent, &[], BRIEFLY).await;
            assert_eq!(writes(&harness) > 0, runs, "from {then} to {now}");
        });
    }
}

#[test]
fn a_step_is_refused_once_it_would_leave_more() {
    block_on(async {
        let harness = stored("azure/deletion-failed.yaml", "");
        let consent = reviewed(&harness, &[]).await;
        change(&mut harness.server(), "AzureMachine fleet/vm: {spec: {allocatePublicIP: true}}");
        harness.abandon(consent, &[], BRIEFLY).await;
        assert_eq!(writes(&harness), 0);
    });
}

#[test]
fn predicted_steps_run_too() {
    block_on(async {
        let harness = stored("agent/orphaned-hook.yaml", "");
        let run = harness
            .abandon(
                reviewed(&harness, &[]).await,
                &[],
                crate::abandon::Limits { timeout: BRIEFLY.timeout * 2, ..BRIEFLY },
            )
            .await;
        assert_eq!((run.ending, written(&run).len()), (crate::abandon::Ending::Gone, 4));
    });
}

#[test]
fn a_backup_has_each_object_as_it_was_and_no_credential() {
    block_on(async {
        let (mut harness, folder) =
            (stored("agent/orphaned-hook.yaml", ""), tempfile::tempdir().unwrap());
        change(
            &mut harness.server(),
            "Agent hosts/host-1: {spec: {ignitionEndpointHTTPHeaders: {X: hunter2}}}",
        );
        harness.backup = Some(folder.path().to_owned());
        harness.abandon(full_consent(), &[], BRIEFLY).await;
        let files = std::fs::read_dir(folder.path()).unwrap();
        let saved: Vec<_> =
            files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
        assert_eq!(saved.iter().filter(|it| it.starts_with("apiVersion")).count(), 4);
        assert!(
            saved
                .iter()
                .any(|it| it.contains("kind: Agent\n") && it.contains("clusterDeploymentName"))
        );
        for field in ["hunter2", "deletionTimestamp", "ownerReferences", "\nstatus"] {
            assert!(!saved.concat().contains(field), "{field}");
        }
    });
}
