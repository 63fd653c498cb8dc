//! `abandon` while time passes and things come back.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::harness::{block_on, full_consent};
use super::runs::*;
use crate::abandon::{Consent, Ending, Limits};
use crate::diagnosis::{Cost, diagnose};
use crate::source::Source;

const BACK: &str = "Deployment keda/keda-operator: {state: running}";
const GONE: &str = "Deployment keda/keda-operator: null";

fn seconds(number: u64) -> Duration {
    Duration::from_secs(number)
}

#[test]
fn a_reinstall_gets_no_write_although_the_lease_is_old() {
    block_on(async {
        let harness = inline("uses: [keda]");
        change(&mut harness.server(), BACK);
        let reinstall = async {
            for state in [GONE, BACK] {
                sleep(seconds(20)).await;
                change(&mut harness.server(), state);
            }
        };
        let (run, ()) = tokio::join!(harness.abandon(full_consent(), &[], WHEN_STUCK), reinstall);
        assert_eq!((run.last.is_all_gone(), writes(&harness)), (false, 0));
    });
}

#[test]
fn a_write_to_another_object_just_now_counts_even_where_no_wait_is_asked_for() {
    for (age, is_freed) in [("1s", false), ("1m", true)] {
        block_on(async {
            let harness = inline("uses: [keda]");
            let busy = format!("ScaledObject lab/batch: {{written: {{status: {age}}}}}");
            change(&mut harness.server(), &busy);
            let live = harness.connect().await;
            let snapshot = harness.snapshot(Source::Live(&live));
            let found = diagnose(&snapshot, &harness.query, &harness.rules, Duration::ZERO).await;
            let found = found.unwrap();
            let mut causes = found.graph.nodes.iter().flat_map(|node| &node.causes);
            assert_eq!(causes.any(|cause| cause.remedy().is_some()), is_freed, "{age}");
        });
    }
}

#[test]
fn an_absence_that_nothing_dates_is_watched_for_a_minute() {
    for returns in [false, true] {
        block_on(async {
            let (harness, start) = (stored("hive/gone.yaml", ""), Instant::now());
            let meanwhile = async {
                sleep(seconds(55)).await;
                assert_eq!(writes(&harness), 0);
                if returns {
                    change(
                        &mut harness.server(),
                        "Deployment hive/hive-controllers: {state: running}",
                    );
                }
            };
            tokio::join!(harness.abandon(full_consent(), &[], BRIEFLY), meanwhile);
            assert_eq!(writes(&harness), usize::from(!returns));
            assert!(returns || start.elapsed() < seconds(65));
        });
    }
}

#[test]
fn an_outage_of_the_api_server_does_not_age_a_lease() {
    block_on(async {
        let harness = inline("uses: [keda]");
        change(&mut harness.server(), "Lease keda/operator.keda.sh: {spec: {renewTime: 0s ago}}");
        let outage = async {
            sleep(seconds(5)).await;
            fail(&harness, usize::MAX, 503, |_| true);
            sleep(seconds(700)).await;
            harness.server().fault = Box::new(|_| None);
        };
        let back = harness.server().cluster.now() + seconds(705);
        let limits = Limits { timeout: seconds(1400), when_stuck: true };
        let (run, ()) = tokio::join!(harness.abandon(full_consent(), &[], limits), outage);
        assert!(run.summary.steps[0].started_at > back + seconds(590));
    });
}

#[test]
fn at_most_one_batch_lands_after_the_controller_is_back() {
    block_on(async {
        let harness = many(150);
        harness.server().after_write = Box::new(|cluster, landed| {
            if landed == 41 {
                cluster.apply(&serde_saphyr::from_str(BACK).unwrap());
            }
        });
        let run =
            harness.abandon(full_consent(), &[], Limits { timeout: seconds(5), ..BRIEFLY }).await;
        assert_eq!(run.summary.steps.iter().filter(|it| it.rule == "controller/gone").count(), 80);
    });
}

#[test]
fn the_timeout_and_an_interrupt_are_honoured_between_batches() {
    block_on(async {
        let harness = many(100);
        let run = harness
            .abandon(full_consent(), &[], Limits { timeout: Duration::ZERO, ..BRIEFLY })
            .await;
        assert_eq!((run.ending, writes(&harness)), (Ending::TimedOut, 40));

        let harness = many(100);
        let interrupt = harness.interrupt.clone();
        harness.server().after_write = Box::new(move |_, _| interrupt.raise());
        let run = harness.abandon(full_consent(), &[], BRIEFLY).await;
        assert_eq!((run.ending, writes(&harness)), (Ending::Interrupted, 40));
    });
}

#[test]
fn a_controller_that_comes_back_during_the_prompt_is_left_to_work() {
    block_on(async {
        let mut harness = stored("agent/orphaned-hook.yaml", "");
        harness.prompt = Box::new(|server, _| {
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
fn a_log_that_does_not_reach_back_to_the_error_proves_nothing() {
    for (lines, is_freed) in [(1999, true), (2000, false)] {
        block_on(async {
            let harness = stored("azure/deletion-failed.yaml", "");
            let log =
                "I0302 11:59:59.000000 1 c.go:1] \"Reconciling\" name=\"other\"\n".repeat(lines);
            let provider =
                serde_json::json!({"Deployment capz-system/capz-controller-manager": {"log": log}});
            change(&mut harness.server(), &provider.to_string());
            harness.abandon(full_consent(), &[], BRIEFLY).await;
            assert_eq!(writes(&harness) > 0, is_freed);
        });
    }
}
