//! A run at a terminal: one plan and one question, whose answer stands in for the wait.

use std::cell::Cell;
use std::rc::Rc;

use super::harness::{Abandoned, Harness, block_on};
use super::runs::*;
use crate::abandon::{Consent, Ending};

/// Each has been deleting for less than a minute.
const THREE_CAUSES: &str = "
uses: [keda]
ask: Namespace shop
objects:
  Namespace shop: {deleting: 40s}
  ScaledObject shop/web: {deleting: 35s}
  Widget shop/blue: {deleting: 35s, finalizers: [example.com/cleanup]}
  HelmRelease shop/app: {deleting: 35s, finalizers: [finalizers.fluxcd.io]}
  Deployment flux-system/helm-controller: {state: scaled-to-zero}
";

/// Returns how often it asked.
pub async fn answering(harness: &mut Harness, answer: bool) -> (usize, Abandoned) {
    let asked = Rc::new(Cell::new(0));
    let count = asked.clone();
    harness.prompt = Box::new(move |_, _| {
        count.set(count.get() + 1);
        answer
    });
    let run = harness.abandon(Consent::at_a_terminal(), &[], BRIEFLY).await;
    (asked.get(), run)
}

#[test]
fn one_answer_covers_what_is_proved_and_what_is_doubted() {
    block_on(async {
        let (asked, run) = answering(&mut inline(THREE_CAUSES), true).await;
        let mut written = written(&run);
        written.sort();
        assert_eq!(
            (asked, written),
            (1, ["shop/app", "shop/blue", "shop/web"].map(String::from).into())
        );
        let steps = run.summary.steps.iter().filter(|entry| entry.rule != "nudge");
        let says_so =
            |fact: &String| fact.contains("an unattended run would have waited another 9m");
        assert!(steps.into_iter().all(|entry| entry.evidence.iter().any(says_so)));
    });
}

#[test]
fn nothing_is_written_after_a_no_or_without_a_person() {
    block_on(async {
        let mut harness = inline(THREE_CAUSES);
        let (asked, run) = answering(&mut harness, false).await;
        assert_eq!((asked, run.ending), (1, Ending::Declined { has_started: false }));
        harness.abandon(super::harness::full_consent(), &[FINALIZER], BRIEFLY).await;
        assert_eq!(writes(&harness), 0);
    });
}

#[test]
fn a_young_deletion_whose_controller_runs_is_left_alone() {
    block_on(async {
        let mut harness = inline(THREE_CAUSES);
        change(&mut harness.server(), "{Widget shop/blue: null, ScaledObject shop/web: null}");
        change(&mut harness.server(), "Deployment flux-system/helm-controller: {state: running}");
        assert_eq!((answering(&mut harness, true).await.0, writes(&harness)), (0, 0));
        // Naming its finalizer does not shorten its time either.
        let mut consent = Consent::new([], false);
        consent.is_attended = true;
        harness.abandon(consent, &["finalizers.fluxcd.io"], BRIEFLY).await;
        assert_eq!(writes(&harness), 0);
    });
}

#[test]
fn a_backend_beside_an_unrelated_workload_or_at_a_url_is_asked_about() {
    for (fixture, variant, object) in [
        (
            "kubernetes/api-unavailable.yaml",
            "a workload of another name runs there",
            "/v1beta1.metrics.k8s.io",
        ),
        ("kubernetes/webhook.yaml", "only its Service is gone", "/guard"),
        ("kubernetes/webhook.yaml", "it calls a URL", "/guard"),
    ] {
        block_on(async {
            let (asked, run) = answering(&mut stored(fixture, variant), true).await;
            assert_eq!((asked, written(&run)[0].as_str()), (1, object));
        });
    }
}

#[test]
fn a_vouched_controller_that_starts_during_the_prompt_is_left_to_work() {
    block_on(async {
        let mut harness = stored("agent/orphaned-hook.yaml", "the provider is crashing");
        harness.prompt = Box::new(|server, _| {
            change(server, "Deployment clusters-otter/capi-provider: {state: running}");
            true
        });
        harness.abandon(Consent::at_a_terminal(), &[], BRIEFLY).await;
        assert_eq!(writes(&harness), 0);
    });
}
