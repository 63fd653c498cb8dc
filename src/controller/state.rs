//! The state of a controller, the proofs that it gives, and how it is put into words.

use std::time::Duration;

use jiff::Timestamp;

use super::pods;
pub use crate::diagnosis::ControllerState as State;
use crate::diagnosis::{
    Advice, Confidence, Fate, Origin, Outlook, Part, Premise, Proof, ReportedController, Signs,
    Thing, Withheld,
};
use crate::model::{Obj, ObjectId, WorkloadName};
use crate::read::Optional;

/// This stands for a controller that no rule names and that was not found.
pub const NAMELESS: &str = "its controller";

#[derive(Clone, Debug)]
pub struct Controller {
    /// This is its name as it reads in a sentence, such as "the agent provider".
    pub title: String,
    pub state: State,
    /// This is where it runs, or usually does. It is never worked out from a trace.
    pub workload: Option<ObjectId>,
    /// Where no workload was found, this Lease or account tells of it.
    pub(super) trace: Option<ObjectId>,
    pub pods: Vec<Obj>,
    pub evidence: Vec<String>,
    /// It is set where the controller had to be searched for.
    pub confidence: Option<Confidence>,
    /// RBAC shows that it may not update the object.
    pub lacks_the_right: bool,
    /// This sentence says how it was told from other controllers.
    pub(super) signs: Option<String>,
    pub(super) origin: Origin,
    pub(super) unseen: Unseen,
    pub(super) going: Option<Going>,
    pub(super) is_in_a_crash_loop: bool,
    /// It is absent, and this object asks a package manager to install it.
    pub(super) request: Option<ObjectId>,
    /// It is set only where the controller is proved to be gone.
    pub(super) absence: Option<Absence>,
    /// Nothing shows that it works or is about to, so a person may vouch that it never will.
    pub(super) is_out_of_action: bool,
    /// `--assume-gone` knows it by this name.
    pub(super) name: Option<WorkloadName>,
    /// The user has vouched that it is gone. This is what was really seen, as in "is crashing".
    pub(super) vouched_despite: Option<String>,
    /// It is set where the controller does not work.
    pub(super) project: Option<(Fate, Signs)>,
    /// Every read behind it succeeded. Otherwise the state is only to be shown.
    pub(super) is_complete: bool,
}

/// This is what can be said of a controller that is neither seen nor proved to be gone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unseen {
    #[default]
    NotKnown,
    /// It is not where it should be.
    Missing,
    /// Its project is installed, and no copy of it serves this object.
    ServesOthers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Going {
    WithItsNamespace,
    /// Its workload is deleting, and makes no new Pod.
    ByItself,
}

#[derive(Clone, Copy, Debug)]
pub struct Absence {
    pub since: Option<Timestamp>,
    pub not_before: Option<Timestamp>,
    /// Its namespace still exists, so an Event would show it if a Pod had just been stopped.
    pub is_witnessed: bool,
}

impl Optional for Controller {
    fn after_failed_read(self) -> Self {
        Self { is_complete: false, is_out_of_action: false, name: None, project: None, ..self }
    }
}

/// This proves that a controller runs, so that what it reports is about now.
pub struct Running(Premise);

/// This proves that nothing is left to do a controller's work.
pub struct Gone(Premise);

impl Proof for Running {
    fn premise(self) -> Premise {
        self.0
    }
}

impl Proof for Gone {
    fn premise(self) -> Premise {
        self.0
    }
}

impl Gone {
    /// This is for a backend, whose outage the API server has stamped.
    pub fn unavailable_since(self, title: &str, outage: Option<Timestamp>) -> Self {
        match outage.filter(|_| self.0.vouched.is_none()) {
            Some(outage) => {
                let claim = format!("{title} is gone, and has not answered");
                Self(Premise { claim, began: self.0.began.max(Some(outage)), ..self.0 })
            }
            None => self,
        }
    }
}

impl Controller {
    pub fn not_known(title: &str, evidence: Vec<String>) -> Self {
        Self {
            title: title.to_owned(),
            state: State::NotKnown,
            workload: None,
            trace: None,
            pods: Vec::new(),
            evidence,
            confidence: None,
            lacks_the_right: false,
            signs: None,
            origin: Origin::Name(title.to_owned()),
            unseen: Unseen::NotKnown,
            going: None,
            is_in_a_crash_loop: false,
            request: None,
            absence: None,
            is_out_of_action: true,
            name: None,
            vouched_despite: None,
            project: None,
            is_complete: false,
        }
    }

    /// `premise` is the state in which it is stuck. A controller that has just started may yet get out of that.
    pub fn running(&self, premise: Premise) -> Result<Running, Withheld> {
        self.shown(self.is_running() && !self.is_a_guess(), "is running")?;
        // A new Pod may come with new settings.
        let newest = self.pods.iter().filter_map(|pod| pod.meta.creation_timestamp).max();
        Ok(Running(premise.not_before(pods::ready_since(&self.pods)).not_before(newest)))
    }

    pub fn gone(&self) -> Result<Gone, Withheld> {
        self.shown(self.absence.is_some() || self.is_assumed_gone(), "is gone")?;
        let title = &self.title;
        Ok(Gone(match (self.vouched_despite.as_ref().zip(self.name.as_ref()), self.absence) {
            (Some((predicate, name)), _) => {
                let claim =
                    format!("{title} {predicate}, and you vouch that {name} will not come back");
                Premise { vouched: Some(name.clone()), ..Premise::absence(claim, None) }
            }
            (None, absence) => {
                let Absence { since, not_before, is_witnessed } =
                    absence.ok_or(Withheld::Unread)?;
                // A Lease dates only its last work, and its workload may have stayed long after that.
                let state =
                    if since.is_some() { "is gone, and has been silent" } else { "has been gone" };
                let premise =
                    Premise::absence(format!("{title} {state}"), since).not_before(not_before);
                let premise = Premise { subject: Some(title.clone()), ..premise };
                if is_witnessed { premise } else { Premise { watch: Duration::MAX, ..premise } }
            }
        }))
    }

    fn shown(&self, holds: bool, state: &str) -> Result<(), Withheld> {
        let unproven = || Withheld::Unproven(format!("{} {state}", self.title));
        (holds && self.is_complete).then_some(()).ok_or_else(unproven)
    }

    pub fn is_gone(&self) -> bool {
        self.state == State::Gone
    }

    /// Otherwise it may only seem to be gone, since no rule knows its traces.
    pub fn is_proved_gone(&self) -> bool {
        self.absence.is_some()
    }

    pub fn is_assumed_gone(&self) -> bool {
        self.vouched_despite.is_some()
    }

    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    /// It is seen not to be working, as opposed to not seen.
    pub fn is_down(&self) -> bool {
        !matches!(self.state, State::Running | State::NotKnown)
    }

    /// It is down, on complete evidence. Only that may drop a wait.
    pub fn is_shown_down(&self) -> bool {
        self.is_down() && self.is_complete
    }

    /// It is not where it should be, though that falls short of proof that it is gone.
    pub fn is_missing(&self) -> bool {
        self.unseen != Unseen::NotKnown
    }

    /// No copy of it was found, and nothing asks for one.
    pub fn seems_uninstalled(&self) -> bool {
        self.unseen == Unseen::Missing && self.request.is_none() && self.going.is_none()
    }

    /// Nothing shows that it, or a workload that cannot be told from it, is working.
    pub fn is_stalled(&self) -> bool {
        self.is_out_of_action || self.state == State::Starting
    }

    /// It was seen, whether or not it works.
    pub fn exists(&self) -> bool {
        self.state < State::Silent
    }

    fn has_exited(&self) -> bool {
        self.pods.iter().any(|pod| pods::has_exited(pod))
    }

    pub fn is_a_guess(&self) -> bool {
        self.confidence == Some(Confidence::Guess)
    }

    pub fn is_nameless(&self) -> bool {
        self.title == NAMELESS
    }

    /// A guess makes nothing permanent.
    pub fn outlook(&self) -> Outlook {
        match self.state {
            State::Crashing | State::ScaledToZero | State::Gone if !self.is_a_guess() => {
                Outlook::Permanent
            }
            // Whatever else could be meant to serve it, nothing answers at a Service that selects no Pod.
            _ if self
                .project
                .as_ref()
                .is_some_and(|(fate, signs)| *fate == Fate::Doubted && signs.service.is_some()) =>
            {
                Outlook::Permanent
            }
            _ => Outlook::Undetermined,
        }
    }

    /// Returns the thing as a part of this controller's project, if the controller does not work.
    pub fn part(&self, thing: Thing) -> Option<Part> {
        self.project.clone().map(|(fate, signs)| Part { thing, fate, signs })
    }

    /// This identifies the controller among causes.
    pub fn origin(&self) -> Origin {
        self.origin.clone()
    }

    pub fn as_reported(&self) -> ReportedController {
        // A printed command names no workload that is only a guess.
        let is_known = self.confidence.is_none() || !self.is_a_guess() && self.workload.is_some();
        let name = || self.name.clone();
        let is_vouched_for = self.is_assumed_gone() || !self.is_out_of_action;
        ReportedController {
            name: self.title.clone(),
            state: self.state,
            workload: self.workload.clone().filter(|_| self.exists()),
            confidence: self.confidence,
            is_in_a_crash_loop: self.is_in_a_crash_loop,
            vouchable_as: name().filter(|_| is_known && !is_vouched_for),
            assumed_gone: name().filter(|_| is_vouched_for),
        }
    }

    /// Says how it was told from other controllers. Only a workload that was seen is certain.
    pub fn identification(&self) -> Option<String> {
        let opening = match self.confidence? {
            Confidence::Certain if self.exists() => "Certain",
            Confidence::Certain => "By its traces",
            Confidence::Likely => "Likely",
            Confidence::Guess => "A guess",
        };
        Some(format!("{opening}: {}", self.signs.as_ref()?))
    }

    /// Returns a sentence such as "The agent provider is crashing". A guess is worded as one.
    pub fn sentence(&self) -> String {
        let (title, predicate) = (&self.title, self.predicate());
        let is_a_guess = self.is_a_guess() && self.exists();
        match (&self.workload, &self.trace) {
            (Some(id), _) if is_a_guess => format!("{id} may be {title}, and {predicate}"),
            (_, Some(lease)) if is_a_guess => {
                format!("The holder of {lease} may be {title}, and {predicate}")
            }
            _ => format!("{} {predicate}", crate::text::as_subject(title)),
        }
    }

    pub fn predicate(&self) -> &'static str {
        let is_emptied = self.going == Some(Going::WithItsNamespace);
        match (self.state, self.unseen) {
            _ if self.is_assumed_gone() => "is assumed gone",
            (State::Gone, _) if is_emptied => "was deleted with its namespace",
            (State::Gone, _) if self.absence.is_none() => "is probably gone",
            (State::Gone, _) => "is gone",
            (State::Starting, _) if is_emptied => "is being deleted with its namespace",
            (State::Starting, _) if self.going.is_some() => "is being deleted",
            (State::Starting, _) => "is not ready",
            (State::Running, _) => "is running",
            (State::Crashing, _) if self.has_exited() => "is crashing",
            (State::Crashing, _) => "cannot start",
            (State::ScaledToZero, _) => "is scaled to zero",
            (_, Unseen::ServesOthers) => "is installed, but no copy of it serves this object",
            (_, Unseen::Missing) if is_emptied => "is probably gone, deleted with its namespace",
            (_, Unseen::Missing) if self.is_nameless() => {
                "was not found, and may have been uninstalled"
            }
            (_, Unseen::Missing) => "was not found, and is probably gone",
            (State::Silent, _) => "has stopped renewing its Lease",
            (State::NotKnown, _) => "could not be found for certain",
        }
    }

    /// Says how to get it working again, or to see what it is doing.
    pub fn fix(&self) -> Advice {
        self.advice(". The deletion then finishes by itself")
    }

    /// The same, where that alone would not end the wait.
    pub fn fix_only(&self) -> Advice {
        self.advice("")
    }

    fn advice(&self, outcome: &str) -> Advice {
        let title = &self.title;
        let command =
            |verb: &str, flags: &[&str]| Some(self.workload.as_ref()?.kubectl_with(verb, flags));
        let text = |summary: String| Advice::new(&summary, None);
        if let Some(request) = &self.request {
            let summary = format!("Let {request} install {title}, or see why it does not.");
            return Advice::new(&summary, Some(request.kubectl("describe")));
        }
        match (self.state, self.unseen) {
            (State::Running, _) => Advice::new(
                &format!("See what {title} is doing."),
                command("logs", &["--tail=100"]),
            )
            .generic(),
            (State::Starting, _) if self.going.is_none() => {
                Advice::new(&format!("See why {title} has no ready Pod."), command("describe", &[]))
            }
            (State::Crashing, _) => {
                let look = match self.pods.first() {
                    _ if self.has_exited() => command("logs", &["--previous"]),
                    Some(pod) => Some(pod.id.kubectl("describe")),
                    None => command("describe", &[]),
                };
                Advice::new(&format!("Fix {title}{outcome}."), look)
            }
            (State::ScaledToZero, _) => {
                // After a failed read, another workload may be the one to scale.
                let scale = command("scale", &["--replicas=1"]).filter(|_| self.is_complete);
                let summary =
                    format!("Unless it was stopped on purpose, scale {title} up{outcome}.");
                Advice::new(&summary, scale)
            }
            (_, Unseen::ServesOthers) => text(format!(
                "Run a copy of {title} that serves this object, until the deletion has finished."
            )),
            (State::Silent | State::NotKnown, Unseen::NotKnown) => {
                text(format!("Make sure that {title} is running."))
            }
            _ if self.going.is_some() => text(format!(
                "Run {title} from another namespace, or outside the cluster, until it has finished."
            )),
            (State::Silent | State::NotKnown, _) => {
                text(format!("If {title} was uninstalled, install it again{outcome}."))
            }
            (State::Starting | State::Gone, _) => {
                text(format!("If {title} should be there, install it again{outcome}."))
            }
        }
    }
}
