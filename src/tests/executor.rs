//! The loop of `abandon`, while its requests fail.

use std::time::Duration;

use serde_json::json;

use super::harness::block_on;
use super::runs::*;
use super::server::Call;
use crate::abandon::{Consent, Ending, Outcome, Reason};
use crate::diagnosis::{Edit, Step};
use crate::model::{Object, kinds};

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
fn throttling_and_server_errors_are_tried_until_the_timeout() {
    let every_call: fn(&Call) -> bool = |call| call.plural == "widgets" && call.method != "GET";
    for (code, pick) in [(429, every_call), (500, every_call), (503, Call::is_write)] {
        block_on(async {
            let (harness, began) = (inline(WIDGET), tokio::time::Instant::now());
            let outage = Duration::from_secs(30);
            harness.server().fault =
                Box::new(move |call| (pick(call) && began.elapsed() < outage).then_some(code));
            assert_eq!(force(&harness, BRIEFLY).await.ending, Ending::Gone, "{code}");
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
        harness.prompt = Box::new(|_, _| false);
        let declined = harness.abandon(Consent::new([], false), &[FINALIZER], BRIEFLY).await;
        assert_eq!(declined.ending, Ending::Declined { has_started: false });
        harness.interrupt.raise();
        let interrupted = force(&harness, BRIEFLY).await;
        assert_eq!(outcomes(&interrupted), [(Outcome::Skipped, Some(Reason::Interrupted))]);
        assert_eq!((interrupted.ending, writes(&harness)), (Ending::Interrupted, 0));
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
fn a_named_finalizer_waits_while_what_is_below_it_cannot_be_read() {
    block_on(async {
        let harness = stored("catalog/waits.yaml", "");
        change(&mut harness.server(), "Sprocket shop/small: {finalizers: [example.com/cleanup]}");
        fail(&harness, usize::MAX, 403, |call| call.plural == "leases");
        force(&harness, BRIEFLY).await;
        let written: Vec<_> = harness
            .server()
            .calls
            .iter()
            .filter(|it| it.is_write())
            .map(|it| it.name.clone())
            .collect();
        assert_eq!(written, ["small", "blue"]);
    });
}
