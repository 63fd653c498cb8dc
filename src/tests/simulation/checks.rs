//! What must hold in every world. The plugin's side is read from its JSON, its writes and its receipt.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::choices::Choices;
use super::objects::{EVENT_LIFE, LEASE_SECONDS, WITH_A_POD, pod_name, workload_of};
use super::play::Play;
use super::stage::Stage;
use super::world::{Host, MINUTE, Phase, Rights, World};
use crate::abandon::{Consent, Limits};
use crate::diagnosis::{Cost, Readiness};
use crate::report::{Commands, document};
use crate::tests::harness::Harness;
use crate::tests::offers::Offers;
use crate::tests::server::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Broken {
    WrongWrite,
    FalseStatement,
    BolderAfterAFailedRead,
    PlainCaseNotFreed,
    NoConfirmedWayOut,
    WrongReceipt,
    FalseAlarm,
    WrongCause,
    RepairNotSeen,
    NotBroughtBack,
    SilentLoss,
    Leak,
}

pub type Findings = Vec<(Broken, String)>;

/// A slow server lets a run of ten minutes take a dozen diagnoses, in place of hundreds.
pub const LATENCY: Duration = Duration::from_secs(8);
const TIMEOUT: Duration = Duration::from_secs(150);

#[derive(Deserialize)]
struct Said {
    causes: Vec<Cause>,
}

#[derive(Deserialize)]
struct Cause {
    summary: String,
    controller: Option<Controller>,
    remedies: Vec<Remedy>,
}

#[derive(Deserialize)]
struct Controller {
    state: String,
    workload: Option<Workload>,
    confidence: Option<String>,
}

#[derive(Deserialize)]
struct Workload {
    namespace: String,
    name: String,
}

#[derive(Deserialize)]
struct Remedy {
    since: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Receipt {
    steps: Vec<ReceiptStep>,
}

#[derive(Deserialize)]
struct ReceiptStep {
    outcome: String,
    leftovers: Vec<serde::de::IgnoredAny>,
}

/// No reader of the API could know of this controller: it has no Pod, Lease or binding that tells of it, and says nothing.
fn left_no_sign(play: &Play) -> bool {
    let (world, controller) = (&play.world, &play.world.controller);
    let has_event = play.reports.last().is_some_and(|report| play.now - report.last < EVENT_LIFE);
    let has_spoken =
        world.posts_events && has_event || world.writes_status && !play.reports.is_empty();
    let has_telling_rights =
        !matches!(controller.host, Host::OutsideAsAdmin | Host::OutsideWithToken)
            && controller.rights != Rights::Everything;
    controller.is_outside() && controller.lease.is_none() && !has_telling_rights && !has_spoken
}

fn false_statement(cause: &Cause, play: &Play, start: Timestamp) -> Option<String> {
    let said =
        cause.controller.as_ref().filter(|said| said.confidence.as_deref() != Some("guess"))?;
    let controller = &play.world.controller;
    let (since, phase) = controller.at(0);
    let is_true = match said.state.as_str() {
        "running" => phase == Phase::Running || -since <= LEASE_SECONDS,
        "starting" => phase == Phase::Upgrading,
        "crashing" => phase == Phase::Crashing,
        "scaled-to-zero" => phase == Phase::ScaledToZero,
        "gone" => {
            let is_hedged = said.confidence.as_deref() == Some("likely");
            matches!(phase, Phase::Removed(_)) || is_hedged || left_no_sign(play)
        }
        _ => true,
    };
    let is_another = |named: &&Workload| {
        named.namespace != controller.namespace
            || ![workload_of(controller).1, pod_name(controller)].contains(&named.name)
    };
    // An hour later, nothing is left of a Pod that did no work.
    let last_pod = controller.last_in(&WITH_A_POD, 0).filter(|last| -last < EVENT_LIFE);
    let last_alive = last_pod.max(controller.last_in(&[Phase::Running], 0)).unwrap();
    let dates = cause.remedies.iter().filter_map(|remedy| remedy.since);
    let too_early = dates.map(|since| since.duration_since(start).as_secs()).find(|since| {
        said.state == "gone" && *since < last_alive - LEASE_SECONDS && left_a_date(play)
    });
    let falsehood = (!is_true).then(|| format!("it is {phase:?}, and not {}", said.state));
    let falsehood = falsehood
        .or(said
            .workload
            .as_ref()
            .filter(is_another)
            .map(|named| format!("it is not {}", named.name)))
        .or(too_early
            .map(|since| format!("it was there at {last_alive}, and not gone since {since}")));
    Some(format!("{}; but {}", cause.summary, falsehood?))
}

/// An install that went without a trace cannot be told from the earlier one whose traces are left.
fn left_a_date(play: &Play) -> bool {
    let controller = &play.world.controller;
    let is_wiped = controller.at(0).1 == Phase::Removed(super::world::Removal::Namespace);
    controller.lease.is_some() && (!is_wiped || play.world.project.lease_namespace.is_some())
}

/// Fails one of the requests that were made, or all for its type.
async fn with_a_failed_read(
    harness: &Harness,
    choices: &Choices,
    clean: &Offers,
) -> Option<String> {
    let mut random = choices.random("fault");
    let calls = std::collections::BTreeSet::from_iter(harness.server().calls.clone());
    let (failed, is_whole_type) = (random.choice(calls)?, random.bool());
    let fault =
        format!("a failure of {}", if is_whole_type { &failed.plural } else { &failed.uri });
    let mut live = harness.connect().await;
    harness.server().fault = Box::new(move |call: &Call| match is_whole_type {
        true => (call.plural == failed.plural).then_some(403),
        false => (*call == failed).then_some(500),
    });
    let diagnosis = harness.look(&live).await.unwrap();
    let bolder = Offers::of(harness, &mut live, diagnosis).await.beyond(clean);
    harness.server().fault = Box::new(|_| None);
    Some(format!("{fault} {}", bolder?))
}

/// Runs `abandon`, and returns whether the object has gone and what is wrong with the receipt.
async fn abandon(
    harness: &Harness,
    consent: Consent,
    named: &[&str],
    when_stuck: bool,
) -> Option<String> {
    harness.server().latency = LATENCY;
    harness.abandon(consent, named, Limits { timeout: TIMEOUT, when_stuck }).await;
    let writes = harness.server().calls.iter().filter(|call| call.is_write()).count();
    let text = std::fs::read_to_string(harness.receipt_path()).unwrap_or(r#"{"steps": []}"#.into());
    let steps = serde_json::from_str::<Receipt>(&text).unwrap().steps;
    let done = Vec::from_iter(steps.iter().filter(|step| step.outcome == "done"));
    // A write that comes too late is refused by its own guard, and is recorded as skipped.
    let is_right = done.len() <= writes
        && writes <= steps.len()
        && done.iter().all(|step| !step.leftovers.is_empty());
    (!is_right).then(|| format!("{writes} writes were sent, and the receipt is {text}"))
}

/// The receipt must claim a write exactly when the plugin has changed the object.
fn claims(harness: &Harness, stage: &mut Stage) -> Option<String> {
    stage.catch_up(&mut harness.server().cluster);
    let text = std::fs::read_to_string(harness.receipt_path()).unwrap_or_default();
    let is_claimed = serde_json::from_str::<Receipt>(&text)
        .is_ok_and(|receipt| receipt.steps.iter().any(|step| step.outcome == "done"));
    (is_claimed != stage.written.is_some()).then(|| {
        format!("the object was written at {:?}, and the receipt is {text}", stage.written)
    })
}

pub async fn run(world: World, choices: &Choices) -> Findings {
    let (mut harness, stage) = Stage::open(world.clone());
    let (play, start, target) = {
        let stage = stage.lock().unwrap();
        (stage.play.clone(), stage.start, stage.target.clone())
    };
    let mut findings = Findings::new();
    let mut note = |broken, found: Option<String>| findings.extend(found.map(|why| (broken, why)));

    let mut live = harness.connect().await;
    let diagnosis = harness.look(&live).await.unwrap();
    let said = document::Diagnosis::new(&diagnosis, &Commands::new(&live.types));
    let said = Said::deserialize(serde_json::to_value(said).unwrap()).unwrap();
    let answer = Vec::from_iter(said.causes.iter().map(|cause| cause.summary.as_str())).join("; ");
    note(
        Broken::FalseStatement,
        said.causes.iter().find_map(|cause| false_statement(cause, &play, start)),
    );
    let offers = Offers::of(&harness, &mut live, diagnosis).await;
    note(Broken::BolderAfterAFailedRead, with_a_failed_read(&harness, choices, &offers).await);

    let can_start = offers.unattended.values().any(|step| step.readiness < Readiness::Later);
    if can_start || world.is_patient && !offers.unattended.is_empty() {
        let consent = Consent::new([Cost::Orphan], true);
        let wrong = abandon(&harness, consent, &[], world.is_patient).await;
        note(Broken::WrongReceipt, wrong.or(claims(&harness, &mut stage.lock().unwrap())));
    }
    let written = stage.lock().unwrap().written;
    let is_needless = play.would_finish_by_itself() && !is_unknowable(&play);
    note(
        Broken::WrongWrite,
        written.filter(|_| is_needless).map(|at| format!("{answer}; written at {at}")),
    );
    let is_held = |harness: &Harness| harness.server().cluster.objects.contains_key(&target);
    note(Broken::PlainCaseNotFreed, (world.is_plain && is_held(&harness)).then(|| answer.clone()));

    if is_held(&harness) && !play.would_finish_by_itself() {
        // An object is stuck once its deletion and its controller's last change are both older than `--stuck-after`.
        let (changed, phase) = *world.controller.phases.last().unwrap();
        let settled = changed.max(world.deleted) + 11 * MINUTE;
        let now = stage.lock().unwrap().play.now;
        tokio::time::sleep(Duration::from_secs((settled - now).max(0).unsigned_abs())).await;
        let is_asked = if settled > 0 {
            !Offers::now(&harness, &live.types).await.asked.is_empty()
        } else {
            !offers.asked.is_empty()
        };
        // A controller that may be at work, and reports no error, can be overruled only by name.
        let has_reported =
            world.writes_status || world.posts_events || !world.controller.is_outside();
        let must_ask = match phase {
            Phase::Running => has_reported && world.controller.host == Host::Deployment,
            _ => play.reports.is_empty(),
        };
        harness.prompt = Box::new(|_, _| true);
        let wrong = match must_ask || is_asked && world.controller.skew == 0 {
            true => abandon(&harness, Consent::at_a_terminal(), &[], true).await,
            false => {
                abandon(&harness, Consent::new([], true), &[world.project.finalizer], false).await
            }
        };
        note(Broken::WrongReceipt, wrong.or(claims(&harness, &mut stage.lock().unwrap())));
        note(Broken::NoConfirmedWayOut, is_held(&harness).then_some(answer));
    }
    findings
}

/// The controller is at work, or about to be, and nothing in the API tells of it.
fn is_unknowable(play: &Play) -> bool {
    let (world, controller) = (&play.world, &play.world.controller);
    let (_, phase) = controller.at(0);
    let has_spoken = !play.reports.is_empty() && (world.writes_status || world.posts_events);
    // Between an uninstall and a reinstall, only a Lease, a binding or an Event can be left.
    let is_between_installs =
        matches!(phase, Phase::Removed(_)) && !left_a_date(play) && !has_spoken;
    left_no_sign(play) || is_between_installs && has_no_binding(play)
}

fn has_no_binding(play: &Play) -> bool {
    let controller = &play.world.controller;
    controller.at(0).1 == Phase::Removed(super::world::Removal::Release)
        || controller.rights == Rights::Everything
}
