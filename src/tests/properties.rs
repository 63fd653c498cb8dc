//! What holds for every plan, over generated clusters. `GRAPHS=N` tries more of them.

use fastrand::Rng;

use super::cluster::type_of;
use super::harness::{self, Harness};
use super::offers::Offers;
use super::{fixture, random_cluster};
use crate::abandon::{Consent, Plan, Planned, Receipt};
use crate::diagnosis::{Cost, Diagnosis, Readiness};

const UNREADABLE_IN_EACH: usize = 4;

fn assert_children_go_first(diagnosis: &Diagnosis, seed: u64) {
    let (graph, plan) = (&diagnosis.graph, harness::plan(diagnosis));
    let steps = plan.iter().flat_map(|plan| &plan.steps);
    let removals: Vec<_> = steps.filter(|it| it.step.removes_finalizer()).collect();
    let index = |planned: &Planned| graph.index_of(&planned.step.object.id).unwrap();
    for (place, planned) in removals.iter().enumerate() {
        let (below, step) = (graph.below(index(planned)), planned.step.describe());
        assert!(planned.readiness != Readiness::Now || below.is_empty(), "seed {seed}: {step}");
        // A wait that leads back to the object is for one of its parents, and says nothing about their other children.
        let children = graph.nodes[index(planned)].children();
        let subtrees = children.map(|child| [vec![child], graph.below(child)].concat());
        let own = Vec::from_iter(subtrees.filter(|all| !all.contains(&index(planned))).flatten());
        for later in &removals[place..] {
            assert!(!own.contains(&index(later)), "seed {seed}: {step} is too early");
        }
    }
}

/// Says whether the cluster calls for a write.
async fn check(seed: u64) -> bool {
    let mut random = Rng::with_seed(seed);
    let harness = Harness::new(&fixture::cases("ask: HostedCluster clusters/otter")[0]);
    let objects = random_cluster::generate(&mut random);
    let ids: Vec<_> = objects.iter().map(|it| harness.server().cluster.insert(it)).collect();
    let mut live = harness.connect().await;
    let clean = harness.look(&live).await.unwrap();
    assert_children_go_first(&clean, seed);
    let receipt = Receipt::new("", None, clean.targets[0].object().unwrap(), &[]);
    for allowed in [Cost::Orphan, Cost::Disrupt, Cost::Webhook] {
        let plan = Plan::new(&clean, &Consent::new([allowed], true), &receipt, &Default::default());
        assert!(plan.granted().all(|it| [Cost::None, allowed].contains(&it.cost)), "seed {seed}");
    }
    let offers = Offers::of(&harness, &mut live, clean).await;
    for _ in 0..UNREADABLE_IN_EACH {
        let (id, code) = (random.choice(&ids).unwrap().clone(), random.choice([403, 500]).unwrap());
        let fault = format!("seed {seed} and a {code} on {id}");
        harness.server().fault = Box::new(move |call| {
            let would_return_it = call.plural == type_of(&id.kind.name).plural
                && ["", &id.namespace].contains(&&*call.namespace)
                && ["", &id.name].contains(&&*call.name);
            would_return_it.then_some(code)
        });
        let faulted = harness.look(&live).await.unwrap();
        assert_children_go_first(&faulted, seed);
        super::sweep::assert_no_bolder(&harness, &mut live, faulted, &offers, &fault).await;
    }
    offers.unattended.values().any(|it| it.is_granted() && it.readiness != Readiness::Later)
}

#[test]
fn a_plan_takes_children_first_within_consent_and_is_no_bolder_for_a_gap() {
    let graphs: u64 = std::env::var("GRAPHS").map_or(12, |number| number.parse().unwrap());
    let with_writes = (0..graphs).filter(|seed| harness::block_on(check(*seed))).count() as u64;
    assert!(
        with_writes * 8 > graphs,
        "only {with_writes} graphs call for a write, which shows little"
    );
}
