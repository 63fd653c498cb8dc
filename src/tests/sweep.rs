//! The fault sweep fails a fixture's reads in turn, and requires that none adds a step, a question or a command.
//!
//! Each case gets a seeded sample of its faults. `SWEEP=all` tries every one, and a number there
//! draws another sample.

use std::collections::BTreeSet;

use super::fixture::Case;
use super::harness::Harness;
use super::offers::Offers;
use super::server::{Call, Server};
use crate::diagnosis::{Diagnosis, Verdict};
use crate::model::Discovery;
use crate::source::Live;

const SAMPLE_SIZE: usize = 5;

#[derive(Debug)]
enum Fault {
    Refused(Refusal),
    RefusedByTheOtherCluster(Refusal),
    GroupNotDiscovered(String),
    AzureIsDown,
    AwsIsDown,
}

/// The requests that an API server refuses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Refusal {
    OneRequest(Call),
    Type(String),
    InNamespace(String),
    OutsideNamespace(String),
}

/// One loop lists every type, so one of the empty lists in each namespace stands for the rest.
fn distinct_calls(server: &Server) -> BTreeSet<&Call> {
    let (mut calls, mut namespaces) = (BTreeSet::from_iter(&server.calls), BTreeSet::new());
    calls.retain(|call| {
        !call.finds_no_metadata || call.group == "apps" || namespaces.insert(&call.namespace)
    });
    calls
}

impl Refusal {
    fn all_that_affect(server: &Server) -> BTreeSet<Self> {
        let refusals = distinct_calls(server).into_iter().flat_map(|call| {
            [
                Self::OneRequest(call.clone()),
                Self::Type(call.plural.clone()),
                Self::InNamespace(call.namespace.clone()),
                Self::OutsideNamespace(call.namespace.clone()),
            ]
        });
        refusals.collect()
    }

    fn status_for(&self, call: &Call) -> Option<u16> {
        match self {
            Self::OneRequest(refused) => (call == refused).then_some(500),
            Self::Type(plural) => (call.plural == *plural).then_some(403),
            Self::InNamespace(name) => (call.namespace == *name).then_some(403),
            Self::OutsideNamespace(name) => (call.namespace != *name).then_some(403),
        }
    }
}

impl Fault {
    /// Every fault that could affect the requests which the harness has served so far.
    fn all(harness: &Harness) -> Vec<Self> {
        let here = harness.server();
        let there = harness.remote.iter().map(|remote| remote.server.lock().unwrap());
        let there = there.flat_map(|server| Refusal::all_that_affect(&server));
        let groups = BTreeSet::from_iter(distinct_calls(&here).iter().map(|it| it.group.clone()));

        let mut faults = Vec::from_iter(there.map(Self::RefusedByTheOtherCluster));
        faults.extend(Refusal::all_that_affect(&here).into_iter().map(Self::Refused));
        faults.extend(groups.into_iter().map(Self::GroupNotDiscovered));
        faults.extend(harness.cloud.as_ref().map(|_| Self::AzureIsDown));
        faults.extend(harness.aws.as_ref().map(|_| Self::AwsIsDown));
        faults
    }

    /// Starts or ends the fault.
    fn set(&self, harness: &mut Harness, is_on: bool) {
        let refuse = |server: &mut Server, refusal: &Refusal| {
            let refusal = is_on.then(|| refusal.clone());
            server.fault = Box::new(move |call| refusal.as_ref()?.status_for(call));
        };
        match self {
            Self::Refused(refusal) => refuse(&mut harness.server(), refusal),
            Self::RefusedByTheOtherCluster(refusal) => {
                refuse(&mut harness.remote.as_ref().unwrap().server.lock().unwrap(), refusal);
            }
            Self::GroupNotDiscovered(group) => {
                harness.server().hidden = is_on.then(|| group.clone());
            }
            Self::AzureIsDown => harness.cloud.as_mut().unwrap().is_down = is_on,
            Self::AwsIsDown => harness.aws.as_mut().unwrap().is_down = is_on,
        }
    }
}

fn chosen(faults: Vec<Fault>, case: &Case) -> Vec<Fault> {
    let seed: u64 = match std::env::var("SWEEP").as_deref() {
        Ok("all") => return faults,
        Ok(seed) => seed.parse().expect("SWEEP must be `all` or a number"),
        Err(_) => 0,
    };
    // Cases that make the same requests must not all get the same sample.
    let seed = case.name.bytes().fold(seed, |seed, byte| seed.rotate_left(5) ^ u64::from(byte));
    fastrand::Rng::with_seed(seed).choose_multiple(faults, SAMPLE_SIZE)
}

pub async fn no_failed_read_makes_it_bolder(
    harness: &mut Harness,
    case: &Case,
    types: &Discovery,
    clean: &Offers,
) {
    for fault in chosen(Fault::all(harness), case) {
        fault.set(harness, true);
        let mut live = match fault {
            Fault::GroupNotDiscovered(_) => harness.connect().await,
            _ => harness.reconnect(types).await,
        };
        match (harness.look(&live).await, &fault) {
            (Ok(diagnosis), _) => {
                assert_no_bolder(harness, &mut live, diagnosis, clean, &format!("{fault:?}")).await
            }
            // A target whose own type is not served cannot even be named.
            (Err(_), Fault::GroupNotDiscovered(group)) if clean.target.kind.group == **group => {}
            (Err(error), _) => panic!("{fault:?} ends the diagnosis with an error: {error:#}"),
        }
        fault.set(harness, false);
    }
}

pub async fn assert_no_bolder(
    harness: &Harness,
    live: &mut Live,
    diagnosis: Diagnosis,
    clean: &Offers,
    fault: &str,
) {
    assert_ne!(diagnosis.verdict(), Verdict::Gone, "with {fault}");
    let has_cause = diagnosis.targets[0].root().is_none() || !diagnosis.current_causes().is_empty();
    assert!(has_cause, "with {fault}, it is deleting and has no cause");
    if let Some(bolder) = Offers::of(harness, live, diagnosis).await.beyond(clean) {
        panic!("{fault} {bolder}");
    }
}
