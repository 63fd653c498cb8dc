//! Turns what was found into the controller's state. Nothing here reads, and nothing else calls a controller gone.

use std::rc::Rc;

use jiff::Timestamp;

use super::choose::Choice;
use super::installer::Request;
use super::lease::SHARED_NAMESPACE;
use super::locate::{Candidate, Search, Sign};
use super::names::{Names, says_nothing};
use super::observe::Observation;
use super::rights::{Right, Subject};
use super::state::{Absence, Controller, NAMELESS, State, Unseen};
use super::{Place, Spec, project};
use crate::diagnosis::{Confidence, Fate, Origin, Signs};
use crate::model::{ObjectId, WorkloadName};
use crate::read::Reader;
use crate::text;

/// Each of these keeps a controller from being called gone.
#[derive(Clone)]
pub enum Doubt {
    /// Something has written to the held object within seconds, so nobody can vouch against it.
    WritesNow(String),
    Spoke(String),
    /// A package manager or a GitOps tool has been asked to install it.
    Requested(Request),
    /// This workload exists, and may be the controller. The text says why.
    Rival(ObjectId, Option<Subject>, String),
    /// The text says what the user or group may do.
    Outsider(Subject, String),
    MayRunOutside,
    LeaseAhead,
    Unread,
}

impl Doubt {
    pub fn is_about_the_caller(&self, read: &Reader) -> bool {
        matches!(self, Self::Rival(_, Some(subject), _) | Self::Outsider(subject, _) if subject.is_the_caller(read))
    }

    /// A rival and a failed read are no signs of this controller's life, and the other doubts are.
    fn suggests_life(&self) -> bool {
        !matches!(self, Self::Rival(..) | Self::Unread)
    }

    fn sentence(&self) -> Option<String> {
        Some(match self {
            Self::WritesNow(sign) | Self::Spoke(sign) => format!("It may run elsewhere: {sign}"),
            Self::Requested(request) => {
                format!("It may be about to be installed: {}", request.sign)
            }
            Self::Rival(id, _, why) => format!("{id} {why}"),
            Self::Outsider(_, right) => format!("It may run outside the cluster: {right}"),
            Self::MayRunOutside => "It may run outside this cluster".to_owned(),
            Self::LeaseAhead => "By its holder's clock, its Lease has not run out".to_owned(),
            Self::Unread => return None,
        })
    }
}

pub struct Findings<'a> {
    title: String,
    pub seen: Option<Rc<Observation>>,
    /// Nothing tells these from the one that was chosen.
    equals: Vec<Rc<Observation>>,
    /// These are all the installs of which only a trace is left, the chosen one included.
    traces: Vec<Rc<Observation>>,
    /// It is `None` where the controller was not searched for.
    confidence: Option<Confidence>,
    signs: Vec<String>,
    /// These say what else the search met, for when it has found no controller.
    notes: Vec<String>,
    pub unseen: Unseen,
    /// It is `None` for a controller that each hosted cluster has a copy of, since no uninstall takes that.
    pub project: Option<Signs>,
    lacks_the_right: bool,
    pub doubts: Vec<Doubt>,
    pub last_word: Option<Timestamp>,
    /// `--assume-gone` knows it by this name.
    pub name: Option<WorkloadName>,
    sought: Option<(&'a Spec<'a>, &'a Names)>,
}

fn right_of(candidate: &Candidate, plural: &str) -> Option<String> {
    let Some(Subject::Accounts { namespace, name }) = &candidate.account else { return None };
    Some(format!("ServiceAccount {namespace}/{name} may update {plural}"))
}

impl<'a> Findings<'a> {
    /// This is for a workload that needed no search.
    pub fn of_one(title: &str, seen: Rc<Observation>) -> Self {
        let (equals, confidence, signs, notes, unseen, doubts, last_word, sought) =
            Default::default();
        Self {
            title: title.to_owned(),
            name: seen.trace.is_none().then(|| WorkloadName::of(&seen.id)),
            traces: vec![seen.clone()],
            seen: Some(seen),
            lacks_the_right: false,
            project: None,
            equals,
            confidence,
            signs,
            notes,
            unseen,
            doubts,
            last_word,
            sought,
        }
    }

    pub fn new(spec: &'a Spec, names: &'a Names, search: &Search, choice: Choice) -> Self {
        let (all, plural) = (&search.candidates, &search.plural);
        let chosen = choice.chosen.map(|place| &all[place]);
        let is_guess = choice.confidence == Confidence::Guess;
        let named_after = chosen
            .filter(|chosen| chosen.seen.trace.is_none() && !is_guess)
            .map(|chosen| &*chosen.seen.id.name)
            .filter(|name| !says_nothing(name));
        let title = spec.title.or(named_after).or(names
            .manager()
            .filter(|_| chosen.is_none_or(|chosen| chosen.seen.trace.is_some())));

        let watched = |place: usize| choice.out_of_scope.iter().find(|(other, _)| *other == place);
        let others = all
            .iter()
            .enumerate()
            .filter(|(place, other)| Some(*place) != choice.chosen && other.seen.state.is_some());
        // Where no rights are known, a mere neighbour counts only if the Lease does not tell which workload held it.
        let is_identified = chosen.is_some_and(|chosen| chosen.seen.is_named_by_its_lease());
        let others = others.filter(|(_, other)| {
            other.right != Right::Unknown || !is_identified || other.confidence(search).is_some()
        });
        let rivals = others.filter(|(_, other)| other.seen.was_seen).map(|(place, other)| {
            // Where only its Lease was seen, no workload may be named.
            if let (None, Some(lease)) = (&other.seen.workload, &other.seen.lease)
                && let Some(trace) = &other.seen.trace
            {
                let why = "has a name that fits, and its holder was not found".to_owned();
                return match lease.fresh && other.confidence(search).is_some() {
                    true => Doubt::Spoke(lease.fact.clone()),
                    false => Doubt::Rival(trace.clone(), other.account.clone(), why),
                };
            }
            let why = match (watched(place), other.right) {
                (Some((_, watched)), _) => format!("watches only {watched}"),
                (_, Right::None) => format!("has its name, but may not update {plural}"),
                (_, Right::Unknown) => "may be the controller under another name".to_owned(),
                _ if other.signs.is_empty() => {
                    format!("may update {plural} too, though nothing else points to it")
                }
                _ => format!("may update {plural}, so it may be the controller"),
            };
            Doubt::Rival(other.seen.id.clone(), other.account.clone(), why)
        });
        let outsiders = search.outsiders.iter().filter_map(|subject| {
            let (sort, name) = match subject {
                Subject::User(name) => ("user", name),
                Subject::Group(name) => ("group", name),
                Subject::Accounts { .. } => return None,
            };
            Some(Doubt::Outsider(subject.clone(), format!("{sort} {name} may update {plural}")))
        });

        let sought = match (&search.package, spec.namespace().zip(spec.workloads.first())) {
            (Some(package), _) => {
                format!("Its CRD belongs to {package}, and no workload of that was seen")
            }
            (_, Some((namespace, name))) => format!(
                "It is usually Deployment {namespace}/{name}, but it was found neither there nor elsewhere"
            ),
            _ => format!("No workload, Lease or role was found for {}", names.sought()),
        };
        let elsewhere = search
            .serving_others
            .iter()
            .map(|id| format!("{id} may update {plural} only in other namespaces"));
        let is_met = |id: &&ObjectId| {
            chosen.map_or(all.iter().all(|other| other.seen.id != **id), |chosen| {
                chosen.seen.id == **id
            })
        };
        let namesakes = search
            .namesakes
            .iter()
            .filter(is_met)
            .map(|id| format!("{id} may not update {plural}"));
        let has_another_copy = !choice.out_of_scope.is_empty() || !search.serving_others.is_empty();
        let is_lost = chosen.is_none() && !has_another_copy;
        let is_trace = |other: &&Candidate| {
            other.seen.state.is_none()
                && (other.confidence(search) > Some(Confidence::Guess)
                    || other.right > Right::Broad)
        };
        let is_expected =
            chosen.is_some_and(|chosen| chosen.signs.contains_key(&Sign::RulesPlace)) && !is_guess;
        let signs = chosen.into_iter().flat_map(|chosen| {
            right_of(chosen, plural).into_iter().chain(chosen.signs.values().cloned())
        });

        let usual = spec.namespace().zip(spec.workloads.first()).map(|(namespace, name)| {
            WorkloadName { namespace: namespace.to_owned(), name: (*name).to_owned() }
        });
        // Vouching that a workload is gone does not make it this finalizer's controller.
        let is_owner = !is_guess && (spec.title.is_some() || !names.is_third_party);
        let name = chosen.map(|chosen| WorkloadName::of(&chosen.seen.id));
        let (title, home) = (title.unwrap_or(NAMELESS), chosen.map(|it| &*it.seen.id.namespace));
        Self {
            title: title.to_owned(),
            project: (!matches!(spec.place, Place::Only(_)))
                .then(|| project::of_controller(spec, names, title, home)),
            seen: chosen.map(|chosen| chosen.seen.clone()),
            equals: choice.equals.iter().map(|place| all[*place].seen.clone()).collect(),
            traces: all.iter().filter(is_trace).map(|other| other.seen.clone()).collect(),
            confidence: (chosen.is_some() && !is_expected).then_some(choice.confidence),
            signs: signs.filter(|sign| !sign.is_empty()).collect(),
            notes: is_lost
                .then_some(sought)
                .into_iter()
                .chain(elsewhere.filter(|_| chosen.is_none()))
                .chain(namesakes)
                .take(3)
                .collect(),
            unseen: match chosen {
                None if has_another_copy => Unseen::ServesOthers,
                None if matches!(spec.place, Place::Usually(_)) => Unseen::NotKnown,
                _ if matches!(spec.place, Place::Only(_)) => Unseen::Missing,
                // A dump may have its Lease, and leave out the namespace in which it runs.
                Some(chosen) if chosen.seen.state == Some(State::Silent) => Unseen::NotKnown,
                _ if search.sees_the_cluster => Unseen::Missing,
                _ => Unseen::NotKnown,
            },
            lacks_the_right: chosen
                .is_some_and(|chosen| chosen.right == Right::None && chosen.seen.trace.is_none())
                && is_guess,
            doubts: rivals.chain(outsiders).collect(),
            last_word: search.last_made,
            name: name
                .filter(|name| is_owner || spec.names(&name.name) || names.fit(name))
                .or(usual.filter(|_| chosen.is_none())),
            sought: Some((spec, names)),
        }
    }

    /// Tells whether nothing was seen that is the controller, working or not.
    pub fn is_absent(&self) -> bool {
        self.seen.as_ref().is_none_or(|seen| seen.state.is_none_or(|state| state == State::Silent))
    }

    pub fn last_alive(&self) -> Option<Timestamp> {
        self.traces.iter().filter_map(|trace| trace.last_alive).max()
    }

    /// Tells whether the user may mean this controller by the name of a workload that does not exist.
    pub fn may_be_called(&self, name: &WorkloadName) -> bool {
        let Some((spec, names)) = self.sought else { return false };
        match &self.seen {
            Some(seen) if seen.exists() || self.confidence.is_none() => false,
            Some(seen) => {
                [&name.namespace, SHARED_NAMESPACE].contains(&&*seen.id.namespace)
                    && (spec.names(&name.name) || names.fit(name))
            }
            None => spec.names(&name.name) || spec.workloads.is_empty() && names.fit_whole(name),
        }
    }

    /// An install whose end nothing dates may have gone a moment ago, so the others' dates are only a bound.
    fn absence(&self) -> Absence {
        let is_witnessed = self.traces.iter().all(|trace| trace.has_witness);
        let is_dated = is_witnessed && self.traces.iter().all(|trace| trace.last_alive.is_some());
        let not_before = self.last_alive().max(self.last_word);
        Absence { since: not_before.filter(|_| is_dated), not_before, is_witnessed }
    }
}

/// `vouched` are the workloads of which the user says that they will not come back.
pub fn judge(mut findings: Findings, vouched: &[WorkloadName]) -> Controller {
    let seen = findings.seen.clone();
    let is_ahead =
        seen.as_ref().and_then(|seen| seen.lease.as_ref()).is_some_and(|lease| lease.is_ahead);
    findings.doubts.extend(is_ahead.then_some(Doubt::LeaseAhead));
    let Findings { title, doubts, equals, confidence, .. } = &findings;
    let is_absent = findings.is_absent();
    let is_guess = *confidence == Some(Confidence::Guess);
    let state = match seen.as_ref().map(|seen| seen.state) {
        Some(None) if doubts.is_empty() && !is_guess => State::Gone,
        Some(Some(State::Silent)) if doubts.iter().any(Doubt::suggests_life) => State::NotKnown,
        Some(Some(state)) => state,
        Some(None) | None => State::NotKnown,
    };

    let mut controller = Controller {
        state,
        confidence: *confidence,
        is_complete: true,
        lacks_the_right: findings.lacks_the_right,
        ..Controller::not_known(title, Vec::new())
    };
    let mut against = Vec::from_iter(doubts.iter().filter(|_| is_absent));
    against.sort_by_key(|doubt| !doubt.suggests_life());
    let against = Vec::from_iter(against.into_iter().filter_map(Doubt::sentence).take(2));
    let running = Vec::from_iter(equals.iter().filter(|equal| equal.is_running()));
    let rivals = running
        .iter()
        .filter(|_| is_guess)
        .map(|equal| format!("{} could be the controller too, and is running", equal.id));
    let own = seen.iter().flat_map(|seen| seen.evidence.iter().cloned());
    controller.evidence = against
        .iter()
        .cloned()
        .chain(own)
        .chain(findings.notes.iter().cloned())
        .chain(rivals)
        .collect();
    if is_absent
        && state != State::Gone
        && doubts.iter().all(|doubt| matches!(doubt, Doubt::Rival(..)))
    {
        controller.unseen = findings.unseen;
    }
    controller.request = doubts.iter().find_map(|doubt| match doubt {
        Doubt::Requested(request) => Some(request.id.clone()),
        _ => None,
    });
    if let Some(seen) = &seen {
        controller.origin = Origin::from(seen.trace.as_ref().unwrap_or(&seen.id));
        controller.workload.clone_from(&seen.workload);
        controller.trace.clone_from(&seen.trace);
        (controller.going, controller.is_in_a_crash_loop) = (seen.going, seen.is_in_a_crash_loop);
        // The log of whichever is the right one will name the object.
        let copies = running.iter().filter(|_| seen.is_running()).flat_map(|equal| &equal.pods);
        controller.pods = seen.pods.iter().chain(copies).cloned().collect();
        let place = seen
            .trace
            .as_ref()
            .map_or(seen.id.to_string(), |trace| format!("in namespace {}", trace.namespace));
        let verb = if seen.exists() { "is" } else { "was" };
        controller.signs =
            Some(format!("{title} {verb} {place}, since {}", findings.signs.join("; ")));
    }
    // Only a rule can know that a trace is this controller's own.
    let is_proved = state == State::Gone
        && confidence.is_none_or(|confidence| confidence == Confidence::Certain);
    controller.absence = is_proved.then(|| findings.absence());

    let fate = match state {
        State::Gone if is_proved => Some(Fate::Gone),
        State::Gone => Some(Fate::ProbablyGone),
        _ if controller.unseen == Unseen::Missing && doubts.is_empty() => Some(Fate::ProbablyGone),
        _ if controller.unseen == Unseen::Missing => Some(Fate::Doubted),
        _ if controller.is_down() && controller.exists() && !is_guess => {
            controller.workload.clone().map(Fate::Down)
        }
        _ => None,
    };
    controller.project = fate.zip(findings.project.clone());

    // A failed read may hide that it runs, and one that is starting is coming back.
    let forbids_vouching = |doubt: &Doubt| {
        matches!(doubt, Doubt::Unread) || is_absent && matches!(doubt, Doubt::WritesNow(_))
    };
    let is_between_crashes = controller.is_in_a_crash_loop
        && controller.pods.iter().any(|pod| super::pods::is_ready(pod));
    let is_out_of_action = state > State::Starting
        && running.is_empty()
        && !is_between_crashes
        && !doubts.iter().any(forbids_vouching);
    controller.is_out_of_action = is_out_of_action;
    let is_named = findings.name.as_ref().is_some_and(|name| vouched.contains(name));
    // One that runs between two crashes keeps the name that was vouched for, and gets no write until it is down again.
    controller.name = findings.name.filter(|_| is_out_of_action || is_between_crashes && is_named);
    if is_named && is_out_of_action {
        let doubt = against
            .first()
            .map(|doubt| format!(" ({})", text::as_clause(doubt)))
            .unwrap_or_default();
        controller.vouched_despite = Some(format!("{}{doubt}", controller.predicate()));
        (controller.state, controller.unseen) = (State::Gone, Unseen::NotKnown);
    }
    controller
}
