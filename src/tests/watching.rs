//! `--when-stuck` on a server that can be watched.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::harness::{Harness, block_on, full_consent};
use super::runs::*;
use crate::abandon::Limits;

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
fn nothing_is_listed_each_second_unless_watches_are_refused() {
    for (allows_watches, seconds) in [(true, 1200), (false, 120)] {
        block_on(async {
            let harness = keda_runs(allows_watches);
            let limits = Limits { timeout: Duration::from_secs(seconds), ..PATIENT };
            harness.abandon(full_consent(), &[], limits).await;
            let per_second = harness.server().calls.len() as u64 / seconds;
            assert_eq!((per_second == 0, writes(&harness)), (allows_watches, 0), "{per_second}");
        });
    }
}

#[test]
fn a_controller_is_gone_from_when_it_went_and_not_from_the_last_look() {
    block_on(async {
        let harness = keda_runs(true);
        let uninstall = async {
            sleep(Duration::from_secs(45)).await;
            change(&mut harness.server(), GONE);
            harness.server().cluster.now()
        };
        let (run, went) = tokio::join!(harness.abandon(full_consent(), &[], PATIENT), uninstall);
        let waited = went.duration_until(run.summary.steps[0].started_at).as_secs();
        assert!((599..605).contains(&waited), "{waited}");
    });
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
