//! A project's own switch, where it rests on a person's word.

use super::harness::{Harness, block_on, full_consent};
use super::one_question::answering;
use super::reviewed::reviewed_with;
use super::runs::*;
use crate::abandon::{Consent, Ending};
use crate::diagnosis::{Cost, Switches};

/// The operator runs, and only waits.
const WAITING: &str = "
uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
    removal: orphan
    switches: [{field: spec.keepBucket, value: true}]
reactions:
  - {when: Widget shop/blue, has: /spec/keepBucket, then: {Widget shop/blue: null}}
";
const SET: &str = "Set spec.keepBucket to true on Widget shop/blue";
const UNKNOWN_ERROR: &str =
    "Widget shop/blue: {conditions: {Ready: 'False DeleteFailed: failed to pour the teapot'}}";

pub fn on_a_word() -> Consent {
    choosing_switches(full_consent())
}

fn choosing_switches(mut consent: Consent) -> Consent {
    consent.rules.insert(Switches::RULE.to_owned());
    consent
}

fn changed(yaml: &str) -> Harness {
    let harness = inline(WAITING);
    change(&mut harness.server(), yaml);
    harness
}

async fn made(harness: &Harness, consent: Consent) -> Vec<String> {
    let steps = harness.abandon(consent, &[], BRIEFLY).await.summary.steps;
    steps.into_iter().map(|entry| entry.summary).collect()
}

#[test]
fn a_script_needs_the_rule_and_the_cost() {
    block_on(async {
        let harness = inline(WAITING);
        assert!(made(&harness, full_consent()).await.is_empty());
        let disrupting = choosing_switches(Consent::new([Cost::Disrupt], true));
        assert!(made(&harness, disrupting).await.is_empty());
        let run = harness.abandon(on_a_word(), &[], BRIEFLY).await;
        let [entry] = &run.summary.steps[..] else { panic!("it did not make one write") };
        assert_eq!((run.ending, &*entry.summary), (Ending::Gone, SET));
        assert!(entry.evidence.iter().any(|it| it.starts_with("ann vouched that its controller")));
        assert!(entry.evidence.iter().any(|it| it.starts_with("Sets spec.keepBucket, so that")));
        assert_eq!(entry.leftovers[0].note, "The bucket stays.");
    });
}

#[test]
fn a_terminal_asks_once_and_leaves_the_finalizer_to_its_controller() {
    block_on(async {
        for mut harness in [inline(WAITING), changed(UNKNOWN_ERROR)] {
            assert_eq!((answering(&mut harness, false).await.0, writes(&harness)), (1, 0));
            let (asked, run) = answering(&mut harness, true).await;
            let made = Vec::from_iter(run.summary.steps.iter().map(|entry| &*entry.summary));
            assert_eq!((asked, made, run.ending), (1, vec![SET], Ending::Gone));
        }
    });
}

#[test]
fn the_finalizer_is_asked_about_anew_if_the_switch_does_not_help() {
    block_on(async {
        let mut harness = changed(UNKNOWN_ERROR);
        harness.server().cluster.reactions.clear();
        let (asked, run) = answering(&mut harness, true).await;
        let rules = Vec::from_iter(run.summary.steps.iter().map(|entry| &*entry.rule));
        assert_eq!((asked, rules), (2, vec![Switches::RULE, "named"]));
    });
}

#[test]
fn no_word_is_taken_for_a_young_deletion_or_a_controller_that_is_down() {
    block_on(async {
        for state in [
            "Widget shop/blue: {deleting: 1m}",
            "Deployment operators/shop-operator: {state: crashing}",
        ] {
            assert!(made(&changed(state), on_a_word()).await.is_empty(), "{state}");
        }
    });
}

#[test]
fn the_switch_of_a_finalizer_that_protects_data_must_be_asked_for() {
    block_on(async {
        let mut harness = inline(&WAITING.replace("removal: orphan", "removal: manual"));
        assert_eq!((answering(&mut harness, true).await.0, writes(&harness)), (0, 0));
        assert_eq!(made(&harness, on_a_word()).await, [SET]);
    });
}

#[test]
fn a_saved_plan_carries_its_authors_word() {
    block_on(async {
        let harness = inline(WAITING);
        let consent = reviewed_with(on_a_word(), &harness, &[]).await;
        assert_eq!(made(&harness, consent).await, [SET]);
    });
}
