//! The receipt says what happened, and no more.

use serde_json::{Value, json};

use super::harness::{Harness, block_on, full_consent};
use super::runs::*;
use crate::abandon::{Consent, Ending, Outcome, Receipt, ReceiptFile};
use crate::model::kinds;

fn receipt(harness: &Harness) -> Receipt {
    ReceiptFile::read(&harness.receipt_path()).unwrap()
}

#[test]
fn it_names_the_user_the_deletion_and_the_evidence() {
    block_on(async {
        let harness = inline("uses: [keda]");
        harness.abandon(full_consent(), &[], BRIEFLY).await;
        let Receipt { deleting_since, steps, .. } = receipt(&harness);
        assert_eq!(deleting_since, "2026-03-02T11:00:00Z".parse().ok());
        assert_eq!(steps[0].user.as_deref(), Some("ann"));
        for fact in ["KEDA is gone, and has been silent for 2h", "operator.keda.sh has lapsed"] {
            assert!(
                steps[0].evidence.iter().any(|it| it.contains(fact)),
                "{:#?}",
                steps[0].evidence
            );
        }

        let harness = inline(WIDGET);
        force(&harness, BRIEFLY).await;
        assert_eq!(receipt(&harness).steps[0].evidence.last().unwrap(), "ann named it");
    });
}

#[test]
fn a_later_step_cancels_the_leftover_that_it_cleans() {
    block_on(async {
        let harness = stored("agent/orphaned-hook.yaml", "the provider is crashing");
        let left = || Vec::from_iter(receipt(&harness).leftovers.into_iter().map(|it| it.kind));
        let hook = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine";
        harness.abandon(Consent::new([], true), &[hook], BRIEFLY).await;
        assert_eq!(left(), ["bound Agent", "host"]);

        change(&mut harness.server(), "Deployment clusters-otter/capi-provider: null");
        assert_eq!(harness.abandon(full_consent(), &[], WHEN_STUCK).await.ending, Ending::Gone);
        assert_eq!(left(), ["host"]);
    });
}

#[test]
fn a_write_that_did_not_land_leaves_nothing_behind() {
    block_on(async {
        let harness = inline("uses: [keda]");
        fail(&harness, 99, 500, |call| call.is_write());
        let run = harness.abandon(full_consent(), &[], BRIEFLY).await;
        let Receipt { steps, leftovers, .. } = receipt(&harness);
        assert_eq!(
            (run.ending, steps.is_empty(), leftovers),
            (Ending::TimedOut, false, Vec::new())
        );
        assert!(steps.iter().all(|it| it.outcome == Outcome::Failed && it.leftovers.is_empty()));
    });
}

#[test]
fn a_write_that_timed_out_may_have_landed_until_a_later_run_sees_otherwise() {
    block_on(async {
        let harness = inline("uses: [keda]");
        fail(&harness, 99, 504, |call| call.is_write());
        harness.abandon(full_consent(), &[], BRIEFLY).await;
        assert!(receipt(&harness).leftovers[0].note.starts_with("This is so only if"));

        tokio::time::sleep(std::time::Duration::from_secs(120)).await;
        fail(&harness, 99, 403, |call| call.is_write());
        harness.abandon(full_consent(), &[], BRIEFLY).await;
        assert_eq!(receipt(&harness).leftovers, []);
    });
}

#[test]
fn only_the_batch_in_flight_is_pending() {
    block_on(async {
        let harness = many(100);
        let path = harness.receipt_path();
        harness.server().after_write = Box::new(move |_, landed| {
            let steps = ReceiptFile::read(&path).unwrap().steps;
            let pending = steps.iter().filter(|it| it.outcome == Outcome::Pending).count();
            assert!(steps.len() >= landed && steps.len() < landed + 40 && pending <= 40);
        });
        harness.abandon(full_consent(), &[], BRIEFLY).await;
        let steps = receipt(&harness).steps;
        assert!(steps.len() >= 100 && steps.iter().all(|it| it.outcome == Outcome::Done));
    });
}

#[test]
fn a_receipt_that_cannot_be_saved_stops_the_run_with_what_was_done() {
    block_on(async {
        let harness = many(100);
        let folder = harness.receipt_path().with_file_name("");
        harness.server().after_write = Box::new(move |_, _| _ = std::fs::remove_dir_all(&folder));
        let run = harness.abandon(full_consent(), &[], BRIEFLY).await;
        assert_eq!((run.ending, writes(&harness)), (Ending::NoReceipt, 40));
        assert_eq!(outcomes(&run), [(Outcome::Done, None); 40]);
        assert!(run.summary.disk_error.is_some());
    });
}

#[test]
fn the_receipt_can_make_a_deleted_api_service_again() {
    block_on(async {
        let harness = stored("kubernetes/api-unavailable.yaml", "");
        let id = kinds::API_SERVICE.id("", "v1beta1.metrics.k8s.io");
        let before = harness.server().cluster.objects[&id].clone();
        let entry = harness.abandon(full_consent(), &[], BRIEFLY).await.summary.steps.remove(0);
        let manifest = entry.manifest.unwrap();
        assert!(before["spec"]["caBundle"].is_string());
        assert!(
            ["apiVersion", "kind", "spec"].iter().all(|field| manifest[field] == before[field]),
            "{manifest}"
        );
        assert_eq!(
            Vec::from_iter(entry.relied_on.iter().map(|field| &field.path)),
            ["/metadata/uid"]
        );
    });
}

#[test]
fn a_rerun_skips_the_switch_that_its_receipt_shows_was_undone() {
    let reworded = |entry: &mut Value| {
        (entry["summary"], entry["message"]) = (json!("reworded"), json!("reworded"))
    };
    let as_first_released = |entry: &mut Value| {
        entry.as_object_mut().unwrap().retain(|key, _| key != "reason" && key != "originKey")
    };
    for edit in [reworded, as_first_released] {
        block_on(async {
            let first = stored("catalog/switch.yaml", "an older CRD");
            first.abandon(full_consent(), &[], BRIEFLY).await;
            let mut receipt: Value =
                serde_json::from_slice(&std::fs::read(first.receipt_path()).unwrap()).unwrap();
            receipt["steps"].as_array_mut().unwrap().truncate(1);
            edit(&mut receipt["steps"][0]);
            let second = stored("catalog/switch.yaml", "an older CRD");
            std::fs::create_dir(second.receipt_path().parent().unwrap()).unwrap();
            std::fs::write(second.receipt_path(), receipt.to_string()).unwrap();
            assert_eq!(
                outcomes(&second.abandon(full_consent(), &[], BRIEFLY).await),
                [(Outcome::Done, None)]
            );
        });
    }
}
