//! Whether a controller is there to do its work, from its workload, its Pods and its Lease.

mod assumed;
pub mod backend;
pub mod controller_lookup;
mod installed;
mod lease;
mod observation;
pub mod pods;
mod rivals;
mod workload;

use jiff::Timestamp;

pub use assumed::alive_as;
pub use installed::{HOSTED_NAMESPACE_LABEL, Installed, find, find_in};
pub use observation::assess;
pub use workload::Workload;

pub use crate::diagnosis::ControllerState as State;
use crate::diagnosis::{
    Advice, Confidence, Controller, Hold, Origin, Outlook, Premise, Proof, Withheld, sign_of_life,
};
use crate::model::{Obj, Object, ObjectId, WorkloadName};
use crate::read::Optional;

/// For a controller that no rule names and that was not found.
pub const NAMELESS: &str = "its controller";

#[derive(Clone, Debug)]
pub struct Liveness {
    /// As it reads in a sentence: "the agent provider".
    pub title: String,
    pub state: State,
    /// Where it runs, or usually does. Never a guess.
    pub workload: Option<ObjectId>,
    origin: Origin,
    /// What `--assume-gone` knows it by.
    name: Option<WorkloadName>,
    assumption: Option<assumed::Assumption>,
    /// Its Lease's last renewal, or the deletion of its namespace.
    last_alive: Option<Timestamp>,
    pub pods: Vec<Obj>,
    pub evidence: Vec<String>,
    /// Where it had to be searched for: how sure that is, and why.
    pub confidence: Option<Confidence>,
    signals: Option<String>,
    /// It is not where it should be, though that falls short of proof that it is gone.
    pub is_missing: bool,
    /// Nothing tells it from another workload, which runs.
    pub has_running_rival: bool,
    /// Its namespace is terminating.
    namespace_terminating: bool,
    /// Its workload is deleting, and makes no new Pod.
    workload_deleting: bool,
    /// Something shows that it runs, or once ran, at this place.
    pub was_seen: bool,
    /// Every read behind it succeeded. Otherwise the state is the best guess, to be shown only.
    is_complete: bool,
}

impl Optional for Liveness {
    fn after_failed_read(self) -> Self {
        Self { is_complete: false, ..self }
    }
}

/// Proof that a controller runs, so that what it reports is about now.
pub struct Running(Premise);

/// Proof that nothing is left to do a controller's work.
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
    /// For a backend, whose outage the API server has stamped.
    pub fn unavailable_since(self, outage: Option<Timestamp>) -> Self {
        Self(Premise {
            began: self.0.began.max(outage.filter(|_| self.0.vouched.is_none())),
            ..self.0
        })
    }
}

/// How the name of a workload is known.
#[derive(Debug)]
pub enum Naming {
    /// It was seen, or whoever installs it gives it no other.
    Fixed,
    Usual,
    /// From a Lease or a service account.
    Guessed {
        from: ObjectId,
    },
}

impl Naming {
    fn guessed_from(&self) -> Option<&ObjectId> {
        match self {
            Self::Guessed { from } => Some(from),
            Self::Fixed | Self::Usual => None,
        }
    }
}

/// One place where a controller should be running.
#[derive(Debug)]
pub struct ControllerLocation<'a> {
    pub title: &'a str,
    pub workload: ObjectId,
    pub naming: Naming,
    /// Labels that mark its Pods, any one of them, for when the workload is not there to ask.
    pub pod_labels: &'a [(&'a str, &'a str)],
    /// Its name, or `NAMESPACE/NAME` for one that is kept in another namespace.
    pub lease: Option<&'a str>,
}

impl Liveness {
    pub fn not_known(title: &str, evidence: Vec<String>) -> Self {
        Self {
            title: title.to_owned(),
            origin: Origin::Name(title.to_owned()),
            name: None,
            assumption: None,
            last_alive: None,
            state: State::NotKnown,
            workload: None,
            pods: Vec::new(),
            evidence,
            confidence: None,
            signals: None,
            is_missing: false,
            has_running_rival: false,
            namespace_terminating: false,
            workload_deleting: false,
            was_seen: false,
            is_complete: false,
        }
    }

    /// For Pods that no workload manages. It proves nothing.
    pub fn of_pods(title: &str, pods: Vec<Obj>) -> Self {
        let is_unready = |pod: &Obj| pod.condition("Ready").is_some_and(|it| it.is_false());
        let state = match &pods[..] {
            [] => State::NotKnown,
            all if all.iter().all(is_unready) => State::Starting,
            _ => State::Running,
        };
        Self { state, pods, ..Self::not_known(title, Vec::new()) }
    }

    /// `premise` is the state in which it is stuck. A controller that has just started may yet get out of that.
    pub fn running(&self, premise: Premise) -> Result<Running, Withheld> {
        self.shown(self.is_running(), "is running")?;
        Ok(Running(premise.not_before(pods::ready_since(&self.pods))))
    }

    pub fn gone(&self) -> Result<Gone, Withheld> {
        self.shown(self.is_gone(), "is gone")?;
        let seen = || Premise::absence(format!("{} has been gone", self.title), self.last_alive);
        Ok(Gone(self.vouched_premise().unwrap_or_else(seen)))
    }

    /// No longer gone, or certain, with this as its first evidence.
    pub fn doubted(&self, doubt: String) -> Self {
        Self { name: None, assumption: None, ..self.may_run_elsewhere(doubt) }
    }

    /// The same, for a doubt that the user can settle with `--assume-gone`.
    pub fn may_run_elsewhere(&self, doubt: String) -> Self {
        let evidence = [doubt].into_iter().chain(self.evidence.iter().cloned()).collect();
        let confidence = self.confidence.map(|_| Confidence::Guess);
        Self { state: State::NotKnown, evidence, confidence, is_missing: false, ..self.clone() }
    }

    pub fn is_nameless(&self) -> bool {
        self.title == NAMELESS
    }

    pub fn as_reported(&self) -> Controller {
        let workload = self.workload.clone().filter(|_| self.exists());
        Controller {
            name: self.title.clone(),
            state: self.state,
            workload,
            confidence: self.confidence,
            vouchable_as: self.vouchable_as(),
            assumed_gone: self.assumption.as_ref().map(|it| it.name.clone()),
        }
    }

    /// How it was told from other controllers. Only a workload that was seen is certain.
    pub fn identification(&self) -> Option<String> {
        let opening = match self.confidence? {
            Confidence::Certain if self.exists() => "Certain",
            Confidence::Certain => "By its traces",
            Confidence::Likely => "Likely",
            Confidence::Guess => "A guess",
        };
        Some(format!("{opening}: {}", self.signals.as_ref()?))
    }

    /// Not gone, if something still writes to an object that it holds.
    pub fn holding(&self, object: &Object, hold: &Hold, now: Timestamp) -> Self {
        match sign_of_life(object, hold, now).filter(|_| self.is_gone() || self.is_missing) {
            Some(sign) => self.doubted(format!("It may run elsewhere: {sign}")),
            None => self.clone(),
        }
    }

    /// Seen, whether or not it works.
    pub fn exists(&self) -> bool {
        self.state < State::Silent
    }

    fn shown(&self, holds: bool, state: &str) -> Result<(), Withheld> {
        let unproven = || Withheld::Unproven(format!("{} {state}", self.title));
        (holds && self.is_complete).then_some(()).ok_or_else(unproven)
    }

    /// Down, on complete evidence. Only that may drop a wait.
    pub fn is_shown_down(&self) -> bool {
        self.is_down() && self.is_complete
    }

    pub fn is_gone(&self) -> bool {
        self.state == State::Gone
    }

    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    /// Seen not to be working, as opposed to not seen.
    pub fn is_down(&self) -> bool {
        !matches!(self.state, State::Running | State::NotKnown)
    }

    pub fn outlook(&self) -> Outlook {
        match self.state {
            State::Crashing | State::ScaledToZero | State::Gone => Outlook::Permanent,
            _ => Outlook::Undetermined,
        }
    }

    /// Identifies the controller among causes.
    pub fn origin(&self) -> Origin {
        self.origin.clone()
    }

    /// "The agent provider is crashing".
    pub fn sentence(&self) -> String {
        format!("{} {}", crate::text::as_subject(&self.title), self.predicate())
    }

    pub fn predicate(&self) -> &'static str {
        match self.state {
            _ if self.is_assumed_gone() => "is assumed gone",
            State::Gone if self.namespace_terminating => "was deleted with its namespace",
            State::Starting if self.namespace_terminating => "is being deleted with its namespace",
            State::Starting if self.workload_deleting => "is being deleted",
            State::Silent | State::NotKnown if self.is_missing && self.namespace_terminating => {
                "is probably gone, deleted with its namespace"
            }
            State::NotKnown if self.is_missing && self.is_nameless() => {
                "was not found, and may have been uninstalled"
            }
            State::Silent | State::NotKnown if self.is_missing => {
                "was not found, and is probably gone"
            }
            State::Running => "is running",
            State::Starting => "is not ready",
            State::Crashing => "is crashing",
            State::ScaledToZero => "is scaled to zero",
            State::Silent => "has stopped renewing its Lease",
            State::NotKnown => "could not be found for certain",
            State::Gone if self.confidence.is_some_and(|it| it < Confidence::Certain) => {
                "is probably gone"
            }
            State::Gone => "is gone",
        }
    }

    /// How to get it working again, or to see what it is doing.
    pub fn fix(&self) -> Advice {
        self.advice("; it then finishes by itself")
    }

    /// The same, where that alone would not end the wait.
    pub fn fix_only(&self) -> Advice {
        self.advice("")
    }

    fn advice(&self, outcome: &str) -> Advice {
        let title = &self.title;
        let command =
            |verb: &str, flags: &[&str]| Some(self.workload.as_ref()?.kubectl_with(verb, flags));
        let (summary, kubectl) = match self.state {
            State::Running => {
                (format!("See what {title} is doing."), command("logs", &["--tail=100"]))
            }
            State::Starting if !self.namespace_terminating && !self.workload_deleting => {
                (format!("See why {title} has no ready Pod."), command("describe", &[]))
            }
            State::Crashing => (format!("Fix {title}{outcome}."), command("logs", &["--previous"])),
            State::ScaledToZero => (
                format!("Unless it was stopped on purpose, scale {title} up{outcome}."),
                command("scale", &["--replicas=1"]),
            ),
            State::Silent | State::NotKnown if !self.is_missing => {
                (format!("Make sure that {title} is running."), None)
            }
            _ if self.namespace_terminating || self.workload_deleting => (
                format!(
                    "Run {title} from another namespace, or outside the cluster, until it has finished."
                ),
                None,
            ),
            State::Silent | State::NotKnown => {
                (format!("If {title} was uninstalled, install it again{outcome}."), None)
            }
            State::Starting | State::Gone => (format!("Bring {title} back{outcome}."), None),
        };
        Advice::new(&summary, kubectl)
    }
}
