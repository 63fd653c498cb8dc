//! The loop of `abandon`, while things fail, change and come back.

use std::time::Duration;

use serde_json::{Value, json};

use super::fixture;
use super::harness::{Abandoned, Harness, block_on, full_consent};
use super::server::{Call, Server};
use crate::abandon::{Consent, Ending, Limits, Outcome, Reason};
use crate::diagnosis::{Cost, Edit, Step};
use crate::model::{Object, kinds};

const FINALIZER: &str = "example.com/cleanup";
const WIDGET: &str = "
ask: Widget shop/blue
objects:
  Widget shop/blue: {deleting: 1h, finalizers: [example.com/cleanup]}
";
const BRIEFLY: Limits = Limits { timeout: Duration::from_secs(60), when_stuck: false };
const WHEN_STUCK: Limits = Limits { when_stuck: true, ..BRIEFLY };

fn inline(yaml: &str) -> Harness {
    Harness::new(&fixture::cases(yaml)[0])
}

/// A fixture's first case, or a variant.
fn stored(name: &str, variant: &str) -> Harness {
    let cases = fixture::cases(&std::fs::read_to_string(fixture::folder().join(name)).unwrap());
    Harness::new(cases.iter().find(|case| variant.is_empty() || case.name == variant).unwrap())
}

fn change(server: &mut Server, yaml: &str) {
    server.cluster.apply(&serde_saphyr::from_str(yaml).unwrap());
}

fn writes(harness: &Harness) -> usize {
    harness.server().calls.iter().filter(|call| call.is_write()).count()
}

fn outcomes(run: &Abandoned) -> Vec<(Outcome, Option<Reason>)> {
    run.summary.steps.iter().map(|entry| (entry.outcome, entry.reason)).collect()
}

async fn force(harness: &Harness, limits: Limits) -> Abandoned {
    harness.abandon(Consent::new([], true), &[FINALIZER], limits).await
}

/// Fails the first calls that are picked.
fn fail(harness: &Harness, mut times: usize, code: u16, pick: fn(&Call) -> bool) {
    harness.server().fault = Box::new(move |call| {
        times = times.checked_sub(1).filter(|_| pick(call))?;
        Some(code)
    });
}

#[test]
fn a_transient_failure_is_tried_again() {
    block_on(async {
        let harness = inline(WIDGET);
        // The diagnosis's own dry run, then the step's.
        fail(&harness, 2, 500, |call| call.method == "PATCH");
        let run = force(&harness, BRIEFLY).await;
        assert_eq!(
            outcomes(&run),
            [(Outcome::Failed, Some(Reason::Transient)), (Outcome::Done, None)]
        );
        assert!(run.ending == Ending::Gone && run.summary.failures.is_empty());
    });
}

#[test]
fn an_outage_is_waited_out_only_with_when_stuck() {
    for (limits, ending) in [(BRIEFLY, Ending::DeadEnd), (WHEN_STUCK, Ending::Gone)] {
        block_on(async {
            let harness = inline(WIDGET);
            fail(&harness, 6, 503, Call::is_write);
            assert_eq!(force(&harness, limits).await.ending, ending);
        });
    }
}

#[test]
fn a_refusal_is_not_tried_again() {
    block_on(async {
        let harness = inline(WIDGET);
        fail(&harness, 9, 403, Call::is_write);
        let run = force(&harness, WHEN_STUCK).await;
        assert_eq!(outcomes(&run), [(Outcome::Failed, Some(Reason::Refused))]);
        assert_eq!((run.ending, run.summary.failures.len()), (Ending::TimedOut, 1));
    });
}

#[test]
fn a_finalizer_that_is_put_back_is_not_fought_over() {
    block_on(async {
        let harness = inline(&format!(
            "{WIDGET}reactions:\n- {{when: Widget shop/blue, then: {{Widget shop/blue: {{deleting: 1h, finalizers: [{FINALIZER}]}}}}}}"
        ));
        let run = force(&harness, BRIEFLY).await;
        assert_eq!(
            (run.ending, writes(&harness), run.summary.failures.len()),
            (Ending::DeadEnd, 1, 1)
        );
    });
}

#[test]
fn no_dry_run_goes_to_an_api_that_may_be_aggregated() {
    let aggregated =
        format!("{WIDGET}  APIService v1.example.com: {{spec: {{service: {{name: api}}}}}}");
    for forbidden in [0, usize::MAX] {
        block_on(async {
            let harness = inline(&aggregated);
            fail(&harness, forbidden, 403, |call| call.plural == "apiservices");
            assert_eq!(force(&harness, BRIEFLY).await.ending, Ending::Gone);
            assert!(!harness.server().calls.iter().any(|call| call.uri.contains("dryRun")));
        });
    }
}

#[test]
fn a_named_finalizer_waits_while_a_read_below_it_may_succeed_later() {
    block_on(async {
        let harness = stored("catalog/waits.yaml", "");
        fail(&harness, usize::MAX, 500, |call| call.plural == "sprockets");
        assert_eq!(
            (force(&harness, BRIEFLY).await.ending, writes(&harness)),
            (Ending::TimedOut, 0)
        );
    });
}

#[test]
fn nothing_is_written_after_a_no_or_an_interrupt() {
    block_on(async {
        let mut harness = inline(WIDGET);
        harness.prompt = Box::new(|_| false);
        let declined = harness.abandon(Consent::new([], false), &[FINALIZER], BRIEFLY).await;
        assert_eq!(declined.ending, Ending::Declined { has_started: false });
        harness.interrupt.raise();
        let interrupted = force(&harness, BRIEFLY).await;
        assert_eq!(outcomes(&interrupted), [(Outcome::Skipped, Some(Reason::Interrupted))]);
        assert_eq!((interrupted.ending, writes(&harness)), (Ending::Interrupted, 0));
    });
}

#[test]
fn a_controller_that_comes_back_during_the_prompt_is_left_to_work() {
    block_on(async {
        let mut harness = stored("agent/orphaned-hook.yaml", "");
        harness.prompt = Box::new(|server| {
            change(server, "Deployment clusters-otter/capi-provider: {state: running}");
            true
        });
        harness.abandon(Consent::new([Cost::Orphan], false), &[], BRIEFLY).await;
        assert_eq!(writes(&harness), 0);
    });
}

#[test]
fn when_stuck_waits_until_the_deletion_is_old_enough() {
    block_on(async {
        let harness = inline(&WIDGET.replace("1h", "9m"));
        let started = harness.server().cluster.now();
        let run = force(&harness, WHEN_STUCK).await;
        assert!(run.summary.steps[0].started_at >= started + Duration::from_secs(60));
        assert_eq!(run.ending, Ending::Gone);
    });
}

#[test]
fn an_api_that_stops_answering_during_the_wait_is_seen() {
    block_on(async {
        let harness = inline("{ask: Namespace shop, objects: {Namespace shop: {deleting: 1h}}}");
        let outage = async {
            tokio::time::sleep(Duration::from_secs(2)).await;
            change(
                &mut harness.server(),
                "APIService v1.late.example: {conditions: {Available: 'False'}}",
            );
        };
        let limits = Limits { timeout: Duration::from_secs(8), when_stuck: true };
        let (run, ()) = tokio::join!(harness.abandon(full_consent(), &[], limits), outage);
        assert_eq!(run.last.current_causes()[0].first.rule.id, "namespace/api-unavailable");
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
fn two_edits_to_one_object_are_two_steps() {
    let object = Object::new(kinds::POD.clone(), "v1", json!({"metadata": {"name": "a"}}), false)
        .unwrap()
        .into();
    let step =
        |verb, field: &str| Step::change(&object, verb, &[], vec![Edit::set(field, false)]).id();
    assert_ne!(step("Unblock", "/a/0"), step("Unblock", "/a/1"));
    assert_eq!(step("Unblock", "/a/0"), step("Reworded", "/a/0"));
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
            std::fs::write(second.receipt_path(), receipt.to_string()).unwrap();
            assert_eq!(
                outcomes(&second.abandon(full_consent(), &[], BRIEFLY).await),
                [(Outcome::Done, None)]
            );
        });
    }
}
