//! What holds for every plan, over generated object graphs. `GRAPHS=N` tries more of them.

mod graph;
mod model;

use std::collections::BTreeSet;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value;
use wiremock::{Mock, MockServer};

use crate::support::Sandbox;
use model::Model;

const UNREADABLE_IN_EACH: usize = 4;

#[derive(Debug, Deserialize)]
struct Report {
    verdict: String,
    chain: Vec<Link>,
    plan: Vec<Step>,
}

#[derive(Debug, Deserialize)]
struct Link {
    object: Value,
    waits: Vec<Wait>,
}

#[derive(Debug, Deserialize)]
struct Wait {
    objects: Vec<Value>,
}

#[derive(Debug, Deserialize)]
struct Step {
    summary: String,
    object: Value,
    cost: String,
    status: String,
}

async fn plan(server: &MockServer, model: Model, allowed: &str) -> Report {
    server.reset().await;
    Mock::given(wiremock::matchers::any()).respond_with(model).mount(server).await;
    let flags = format!("--dry-run=client -o json --allow={allowed} -s {}", server.uri());
    serde_json::from_value(
        Sandbox::new().run(&format!("abandon hostedcluster/otter -n clusters {flags}")).json(),
    )
    .unwrap()
}

impl Report {
    fn steps(&self, statuses: &[&str]) -> BTreeSet<&str> {
        let chosen = self.plan.iter().filter(|step| statuses.contains(&step.status.as_str()));
        chosen.map(|step| step.summary.as_str()).collect()
    }

    /// All that it waits for, now or later.
    fn below<'a>(&'a self, object: &'a Value) -> Vec<&'a Value> {
        let (mut below, mut open) = (Vec::new(), vec![object]);
        while let Some(object) = open.pop() {
            let waits = self
                .chain
                .iter()
                .filter(|link| link.object == *object)
                .flat_map(|link| &link.waits);
            for child in waits.flat_map(|wait| &wait.objects) {
                if !below.contains(&child) {
                    below.push(child);
                    open.push(child);
                }
            }
        }
        below
    }

    fn assert_leaf_first(&self, seed: u64) {
        let removals: Vec<_> =
            self.plan.iter().filter(|it| it.summary.starts_with("Remove finalizer")).collect();
        for (place, step) in removals.iter().enumerate() {
            let below = self.below(&step.object);
            assert!(
                step.status != "ready" || below.is_empty(),
                "seed {seed}: {step:?} is above {below:?}"
            );
            for later in &removals[place..] {
                let is_cycle = self.below(&later.object).contains(&&step.object);
                assert!(
                    !below.contains(&&later.object) || is_cycle,
                    "seed {seed}: {step:?} precedes {later:?}"
                );
            }
        }
    }
}

#[tokio::test]
async fn a_plan_is_leaf_first_within_consent_and_no_bolder_for_a_gap() {
    const GRANTED: &[&str] = &["ready", "predicted"];
    let graphs: u64 = std::env::var("GRAPHS").map_or(60, |number| number.parse().unwrap());
    let (server, mut with_writes) = (MockServer::start().await, 0);
    for seed in 0..graphs {
        let mut random = Rng::with_seed(seed);
        let objects = graph::generate(&mut random);
        let allowed = ["orphan", "disrupt", "orphan,disrupt", "orphan,disrupt"][random.usize(..4)];
        let clean =
            plan(&server, Model { objects: objects.clone(), unreadable: None }, allowed).await;
        clean.assert_leaf_first(seed);
        for step in clean.plan.iter().filter(|step| GRANTED.contains(&step.status.as_str())) {
            assert!(step.cost == "none" || allowed.contains(&step.cost), "seed {seed}: {step:?}");
        }
        with_writes += u64::from(!clean.steps(&["ready"]).is_empty());

        for _ in 0..UNREADABLE_IN_EACH {
            let unreadable = (random.usize(..objects.len()), [403, 500][random.usize(..2)]);
            let faulted = plan(
                &server,
                Model { objects: objects.clone(), unreadable: Some(unreadable) },
                allowed,
            )
            .await;
            let case = format!("seed {seed}, without {}", objects[unreadable.0]["metadata"]["uid"]);
            assert_ne!(faulted.verdict, "gone", "{case}");
            faulted.assert_leaf_first(seed);
            for statuses in [&["ready"], GRANTED] {
                let added = &faulted.steps(statuses) - &clean.steps(statuses);
                assert!(added.is_empty(), "{case}: it adds {added:?} as {statuses:?}");
            }
        }
    }
    assert!(
        with_writes * 8 > graphs,
        "only {with_writes} graphs call for a write, which shows little"
    );
}
