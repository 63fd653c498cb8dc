//! `--when-stuck` with the right to watch, and without it.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::harness::{Harness, block_on, full_consent};
use super::runs::*;
use crate::abandon::{Ending, Limits};

const TARGET: &str = "ScaledObject shop/web";
const BACK: &str = "Deployment keda/keda-operator: {state: running}";
const GONE: &str = "Deployment keda/keda-operator: null";
const PATIENT: Limits = Limits { timeout: Duration::from_secs(1200), when_stuck: true };

fn keda_runs(allows_watches: bool) -> Harness {
    let harness = inline("uses: [keda]");
    change(&mut harness.server(), BACK);
    harness.server().allows_watches = allows_watches;
    harness
}

#[test]
fn waiting_takes_under_one_request_a_second_or_two_without_watches() {
    for (allows_watches, most) in [(true, 1), (false, 2)] {
        block_on(async {
            let (harness, start) = (keda_runs(allows_watches), Instant::now());
            harness.abandon(full_consent(), &[], PATIENT).await;
            let (requests, seconds) = (harness.server().calls.len(), start.elapsed().as_secs());
            assert!(requests as u64 <= most * seconds, "{requests} requests in {seconds} s");
            assert_eq!(writes(&harness), 0);
        });
    }
}

#[test]
fn a_controller_is_gone_from_when_it_went_and_not_from_the_last_look() {
    for (allows_watches, expected) in [(true, 599..605), (false, 599..720)] {
        block_on(async {
            let harness = keda_runs(allows_watches);
            let uninstall = async {
                sleep(Duration::from_secs(45)).await;
                change(&mut harness.server(), GONE);
                harness.server().cluster.now()
            };
            let (run, went) =
                tokio::join!(harness.abandon(full_consent(), &[], PATIENT), uninstall);
            let waited = went.duration_until(run.summary.steps[0].started_at).as_secs();
            assert!(expected.contains(&waited), "{waited}");
        });
    }
}

#[test]
fn a_controller_that_is_back_for_a_moment_starts_the_wait_again() {
    block_on(async {
        let (harness, start) = (keda_runs(true), Instant::now());
        let flicker = async {
            for (after, state) in [(10, GONE), (400, BACK), (5, GONE)] {
                sleep(Duration::from_secs(after)).await;
                change(&mut harness.server(), state);
            }
        };
        tokio::join!(harness.abandon(full_consent(), &[], PATIENT), flicker);
        assert_eq!((start.elapsed().as_secs() / 10, writes(&harness)), (101, 1));
    });
}

#[test]
fn without_watches_the_end_is_seen_at_once_although_the_target_keeps_changing() {
    block_on(async {
        let (harness, start) = (keda_runs(false), Instant::now());
        let finish = async {
            for round in 0..600 {
                sleep(Duration::from_secs(1)).await;
                change(
                    &mut harness.server(),
                    &format!("{TARGET}: {{labels: {{round: r{round}}}}}"),
                );
            }
            change(&mut harness.server(), &format!("{TARGET}: null"));
        };
        let (run, ()) = tokio::join!(harness.abandon(full_consent(), &[], PATIENT), finish);
        let (requests, seconds) = (harness.server().calls.len(), start.elapsed().as_secs());
        assert!(matches!(run.ending, Ending::Gone) && seconds <= 602, "{seconds}");
        // The first diagnosis, and the rest that may be saved up, come on top of 2 a second.
        assert!(requests <= 2 * 600 + 150, "{requests}");
    });
}
