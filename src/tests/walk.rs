//! The prompts of a run that asks about each cause.

use std::cell::RefCell;
use std::rc::Rc;

use super::harness::block_on;
use super::runs::*;
use crate::abandon::{Answer, Consent};

const THREE_CAUSES: &str = "
uses: [keda]
ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
  Widget shop/blue: {deleting: 1h, finalizers: [example.com/cleanup]}
  HelmRelease shop/app: {deleting: 1h, finalizers: [finalizers.fluxcd.io]}
  Deployment flux-system/helm-controller: {state: scaled-to-zero}
";
const HELM: &str = "flux-system/helm-controller";

/// Returns what was asked and what was written. A question is known by what it vouches for.
fn walk(answer: fn(&str) -> Answer) -> (Vec<String>, Vec<String>) {
    block_on(async {
        let (mut harness, asked) = (inline(THREE_CAUSES), Rc::new(RefCell::new(Vec::new())));
        let log = asked.clone();
        harness.prompt = Box::new(move |_, question| {
            let vouched = question.vouches_for.clone().unwrap_or_default();
            log.borrow_mut().push(vouched.clone());
            answer(&vouched)
        });
        let run = harness.abandon(Consent::cause_by_cause(), &[], BRIEFLY).await;
        let (mut asked, mut written) = (asked.take(), written(&run));
        asked.sort();
        written.sort();
        (asked, written)
    })
}

#[test]
fn each_cause_is_asked_about_once_and_gets_its_own_answer() {
    let (asked, written) = walk(|_| Answer::Yes);
    assert_eq!(asked, ["", FINALIZER, HELM]);
    assert_eq!(written, ["shop/app", "shop/blue", "shop/web"]);
    let (asked, written) = walk(|it| if it == HELM { Answer::Skip } else { Answer::Yes });
    assert_eq!((asked.len(), written), (3, vec!["shop/blue".into(), "shop/web".into()]));
    assert_eq!(walk(|it| if it == HELM { Answer::Yes } else { Answer::Skip }).1, ["shop/app"]);
}

#[test]
fn a_no_takes_back_the_answers_before_it() {
    assert!(walk(|it| if it == FINALIZER { Answer::Stop } else { Answer::Yes }).1.is_empty());
}

#[test]
fn a_vouched_controller_that_starts_during_the_prompt_is_left_to_work() {
    block_on(async {
        let mut harness = stored("agent/orphaned-hook.yaml", "the provider is crashing");
        harness.prompt = Box::new(|server, _| {
            change(server, "Deployment clusters-otter/capi-provider: {state: running}");
            Answer::Yes
        });
        harness.abandon(Consent::cause_by_cause(), &[], BRIEFLY).await;
        assert_eq!(writes(&harness), 0);
    });
}
