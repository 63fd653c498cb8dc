//! One run for many targets.

use super::harness::{Harness, block_on, full_consent};
use super::runs::*;
use crate::abandon::{Ending, ReceiptFile};
use crate::diagnosis::{Query, Scan};

/// KEDA has gone, and holds one object in each namespace.
fn namespaces(number: usize) -> Harness {
    let mut harness = inline("{uses: [keda], objects: {ScaledObject shop/web: null}}");
    for team in 0..number {
        change(
            &mut harness.server(),
            &format!(
                "Namespace team-{team}: {{deleting: 1h}}\n\
                 ScaledObject team-{team}/web: {{deleting: 1h, finalizers: [finalizer.keda.sh]}}"
            ),
        );
    }
    harness.server().after_write = Box::new(|cluster, _| {
        let occupied: std::collections::HashSet<_> =
            cluster.objects.keys().map(|id| id.namespace.clone()).collect();
        cluster
            .objects
            .retain(|id, _| !id.name.starts_with("team-") || occupied.contains(&id.name));
    });
    harness.query = Query::Scan(Scan {
        types: vec!["namespaces".to_owned()],
        namespace: Some(String::new()),
        selector: None,
    });
    harness
}

#[test]
fn requests_grow_with_the_steps_and_not_with_their_square() {
    let requests = |number| {
        block_on(async {
            let harness = namespaces(number);
            let run = harness.abandon(full_consent(), &[], BRIEFLY).await;
            assert_eq!((run.ending, written(&run).len()), (Ending::Gone, number));
            assert_eq!(ReceiptFile::read(&harness.receipt_path()).unwrap().targets.len(), number);
            harness.server().calls.len()
        })
    };
    let (some, thrice) = (requests(80), requests(240));
    assert!(thrice * 10 < some * 35, "{some} requests, then {thrice}");
}

/// KEDA has gone, and holds this many objects in one namespace.
fn one_namespace(number: usize) -> Harness {
    let harness = namespaces(1);
    for index in 1..number {
        let held = "{deleting: 1h, finalizers: [finalizer.keda.sh]}";
        change(&mut harness.server(), &format!("ScaledObject team-0/web-{index}: {held}"));
    }
    harness
}

#[test]
fn a_namespace_is_not_searched_again_for_each_batch() {
    let searches = |number| {
        block_on(async {
            let harness = one_namespace(number);
            let run = harness.abandon(full_consent(), &[], BRIEFLY).await;
            assert_eq!((run.ending, written(&run).len()), (Ending::Gone, number));
            harness.server().calls.iter().filter(|call| call.plural == "configmaps").count()
        })
    };
    assert_eq!((searches(80), searches(200)), (1, 1));
}

#[test]
fn a_controller_that_comes_back_in_a_later_batch_stops_the_next() {
    block_on(async {
        let harness = one_namespace(200);
        harness.server().after_write = Box::new(|cluster, landed| {
            let back = serde_saphyr::from_str("Deployment keda/keda-operator: {state: running}");
            if landed == 81 {
                cluster.apply(&back.unwrap());
            }
        });
        let limits =
            crate::abandon::Limits { timeout: std::time::Duration::from_secs(3), ..BRIEFLY };
        assert_eq!(written(&harness.abandon(full_consent(), &[], limits).await).len(), 120);
    });
}

#[test]
fn a_few_dry_runs_stand_for_all_namespaces_with_the_same_labels() {
    block_on(async {
        let harness = namespaces(30);
        change(&mut harness.server(), "Namespace team-9: {labels: {guarded: 'yes'}}");
        harness.look(&harness.connect().await).await.unwrap();
        let server = harness.server();
        let tried =
            server.calls.iter().filter(|it| it.method == "PATCH" && it.plural == "scaledobjects");
        let tried = Vec::from_iter(tried.map(|call| &*call.namespace));
        assert!(tried.len() == 10 && tried.contains(&"team-9"), "{tried:?}");
    });
}

#[test]
fn a_target_that_is_young_or_held_by_something_else_stops_no_other() {
    block_on(async {
        let harness = namespaces(4);
        change(
            &mut harness.server(),
            "Namespace team-0: {deleting: 1m}\nScaledObject team-0/web: {deleting: 1m}",
        );
        change(
            &mut harness.server(),
            "ScaledObject team-1/web: {finalizers: [example.com/cleanup]}",
        );
        let run = harness.abandon(full_consent(), &[], BRIEFLY).await;
        assert_eq!(
            (run.ending, written(&run)),
            (Ending::DeadEnd, vec!["team-2/web".into(), "team-3/web".into()])
        );
        assert!(
            run.summary.steps.iter().all(|it| it.rule != "nudge"),
            "a namespace that was not helped is nudged"
        );
    });
}

#[test]
fn a_write_for_one_target_does_not_age_another() {
    block_on(async {
        let harness = namespaces(2);
        change(
            &mut harness.server(),
            "Namespace team-1: {deleting: 1m}\nScaledObject team-1/web: {deleting: 'no'}",
        );
        harness.server().after_write = Box::new(|cluster, _| {
            cluster
                .apply(&serde_saphyr::from_str("ScaledObject team-1/web: {deleting: 0s}").unwrap());
        });
        assert_eq!(written(&harness.abandon(full_consent(), &[], BRIEFLY).await), ["team-0/web"]);
    });
}

#[test]
fn a_controller_that_comes_back_stops_the_targets_that_are_left() {
    block_on(async {
        let harness = namespaces(100);
        harness.server().after_write = Box::new(|cluster, _| {
            cluster.apply(
                &serde_saphyr::from_str("Deployment keda/keda-operator: {state: running}").unwrap(),
            );
        });
        let limits =
            crate::abandon::Limits { timeout: std::time::Duration::from_secs(3), ..BRIEFLY };
        assert_eq!(written(&harness.abandon(full_consent(), &[], limits).await).len(), 40);
    });
}

#[test]
fn a_rule_and_a_limit_narrow_the_plan() {
    for (rule, limit, ending, number) in [
        ("controller/gone", 3, Ending::Gone, 3),
        ("controller/gone", 2, Ending::TooMany(3), 0),
        ("hive/paused", 3, Ending::DeadEnd, 0),
    ] {
        block_on(async {
            let (harness, mut consent) = (namespaces(3), full_consent());
            (consent.rules, consent.max_objects) = ([rule.to_owned()].into(), Some(limit));
            assert_eq!(
                (harness.abandon(consent, &[], BRIEFLY).await.ending, writes(&harness)),
                (ending, number)
            );
        });
    }
}
