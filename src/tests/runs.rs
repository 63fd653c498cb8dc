//! What the tests of whole `abandon` runs share.

use std::time::Duration;

use super::fixture;
use super::harness::{Abandoned, Harness};
use super::server::{Call, Server};
use crate::abandon::{Consent, Limits, Outcome, Reason};

pub const FINALIZER: &str = "example.com/cleanup";
pub const WIDGET: &str = "
ask: Widget shop/blue
objects:
  Widget shop/blue: {deleting: 1h, finalizers: [example.com/cleanup]}
";
pub const BRIEFLY: Limits = Limits { timeout: Duration::from_secs(60), when_stuck: false };
pub const WHEN_STUCK: Limits = Limits { when_stuck: true, ..BRIEFLY };

pub fn inline(yaml: &str) -> Harness {
    Harness::new(&fixture::cases(yaml)[0])
}

/// A fixture's first case, or a variant.
pub fn stored(name: &str, variant: &str) -> Harness {
    let cases = fixture::cases(&std::fs::read_to_string(fixture::folder().join(name)).unwrap());
    Harness::new(cases.iter().find(|case| variant.is_empty() || case.name == variant).unwrap())
}

pub fn change(server: &mut Server, yaml: &str) {
    server.cluster.apply(&serde_saphyr::from_str(yaml).unwrap());
}

pub fn writes(harness: &Harness) -> usize {
    harness.server().calls.iter().filter(|call| call.is_write()).count()
}

/// The names of the objects that were written to, nudges aside.
pub fn written(run: &Abandoned) -> Vec<String> {
    let done = run.summary.steps.iter().filter(|it| it.took_effect() && it.rule != "nudge");
    done.map(|it| format!("{}/{}", it.object.namespace, it.object.name)).collect()
}

pub fn outcomes(run: &Abandoned) -> Vec<(Outcome, Option<Reason>)> {
    run.summary.steps.iter().map(|entry| (entry.outcome, entry.reason)).collect()
}

pub async fn force(harness: &Harness, limits: Limits) -> Abandoned {
    harness.abandon(Consent::new([], true), &[FINALIZER], limits).await
}

/// Fails the first calls that are picked.
pub fn fail(harness: &Harness, mut times: usize, code: u16, pick: fn(&Call) -> bool) {
    harness.server().fault = Box::new(move |call| {
        times = times.checked_sub(1).filter(|_| pick(call))?;
        Some(code)
    });
}

/// KEDA has been gone for two hours, and holds this many objects in a terminating namespace.
pub fn many(number: usize) -> Harness {
    let harness =
        inline("{uses: [keda], ask: Namespace shop, objects: {Namespace shop: {deleting: 1h}}}");
    for index in 1..number {
        change(
            &mut harness.server(),
            &format!(
                "ScaledObject shop/web-{index}: {{deleting: 1h, finalizers: [finalizer.keda.sh]}}"
            ),
        );
    }
    harness
}
