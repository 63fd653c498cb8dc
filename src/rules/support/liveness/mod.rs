//! Whether a controller is there to do its work, from its workload, its Pods and its Lease.

pub mod backend;
pub mod controller_lookup;
mod installed;
mod lease;
pub mod logs;
pub mod pods;
mod workload;

use std::rc::Rc;

pub use installed::{HOSTED_NAMESPACE_LABEL, Installed, find};
use workload::Workload;

use crate::diagnosis::{Advice, Origin, Outlook, Proof, Withheld};
use crate::model::{Obj, ObjectId};
use crate::read::{Optional, Read, Reader};
use lease::LeaseStatus;

/// From the most alive to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Running,
    /// Its Pods exist or are wanted, and show no error yet.
    Starting,
    Crashing,
    ScaledToZero,
    /// Its Lease has lapsed, and nothing shows why.
    Silent,
    NotKnown,
    /// Its workload is shown not to exist, or has no Pods in a terminating namespace.
    Gone,
}

#[derive(Clone, Debug)]
pub struct Liveness {
    /// As it reads in a sentence: "the agent provider".
    pub title: String,
    pub state: State,
    /// Where it runs, or should.
    pub workload: Option<ObjectId>,
    pub pods: Vec<Obj>,
    pub evidence: Vec<String>,
    /// Its namespace is terminating.
    namespace_terminating: bool,
    /// Something shows that it runs, or once ran, at this place.
    was_seen: bool,
    /// Every read behind it succeeded. Otherwise the state is the best guess, to be shown only.
    is_complete: bool,
}

impl Optional for Liveness {
    fn after_failed_read(self) -> Self {
        Self { is_complete: false, ..self }
    }
}

/// Proof that a controller runs, so that what it reports is about now.
pub struct Running(());

/// Proof that nothing is left to do a controller's work.
pub struct Gone(());

impl Proof for Running {}
impl Proof for Gone {}

/// One place where a controller should be running.
pub struct ControllerLocation<'a> {
    pub title: &'a str,
    pub workload: ObjectId,
    /// Labels that mark its Pods, any one of them, for when the workload is not there to ask.
    pub pod_labels: &'a [(&'a str, &'a str)],
    pub lease: Option<&'a str>,
}

impl Liveness {
    pub fn not_known(title: &str, evidence: Vec<String>) -> Self {
        let title = title.to_owned();
        Self {
            title,
            state: State::NotKnown,
            workload: None,
            pods: Vec::new(),
            evidence,
            namespace_terminating: false,
            was_seen: false,
            is_complete: false,
        }
    }

    pub fn running(&self) -> Result<Running, Withheld> {
        self.shown(self.is_running(), "is running").map(Running)
    }

    pub fn gone(&self) -> Result<Gone, Withheld> {
        self.shown(self.is_gone(), "is gone").map(Gone)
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
        self.workload.as_ref().map_or_else(|| Origin::Name(self.title.clone()), Origin::from)
    }

    /// "The agent provider is crashing".
    pub fn sentence(&self) -> String {
        let state = match self.state {
            State::Gone if self.namespace_terminating => "was deleted with its namespace",
            State::Starting if self.namespace_terminating => "is being deleted with its namespace",
            State::Running => "is running",
            State::Starting => "is not ready",
            State::Crashing => "is crashing",
            State::ScaledToZero => "is scaled to zero",
            State::Silent => "has stopped renewing its Lease",
            State::NotKnown => "could not be found for certain",
            State::Gone => "is gone",
        };
        let mut sentence = format!("{} {state}", self.title);
        // A program's own name keeps its case.
        if sentence.starts_with("the ") || sentence.starts_with("its ") {
            sentence[..1].make_ascii_uppercase();
        }
        sentence
    }

    /// How to get it working again, or to see what it is doing.
    pub fn fix(&self) -> Advice {
        let title = &self.title;
        let command =
            |verb: &str, flags: &[&str]| Some(self.workload.as_ref()?.kubectl_with(verb, flags));
        let (summary, kubectl) = match self.state {
            State::Running => {
                (format!("See what {title} is doing."), command("logs", &["--tail=100"]))
            }
            State::Starting => {
                (format!("See why {title} has no ready Pod."), command("describe", &[]))
            }
            State::Crashing => (
                format!("Fix {title}; it then finishes by itself."),
                command("logs", &["--previous"]),
            ),
            State::ScaledToZero => (
                format!(
                    "Unless it was stopped on purpose, scale {title} up; it then finishes by itself."
                ),
                command("scale", &["--replicas=1"]),
            ),
            State::Silent | State::NotKnown => {
                (format!("Make sure that {title} is running."), None)
            }
            State::Gone if self.namespace_terminating => (
                format!(
                    "Run {title} from another namespace, or outside the cluster, until it has finished."
                ),
                None,
            ),
            State::Gone => (format!("Bring {title} back; it then finishes by itself."), None),
        };
        Advice { summary: crate::text::printable(&summary), kubectl }
    }
}

/// The controller's state at one place. What cannot be read leaves it not known, never gone.
pub fn assess(read: &Reader, location: &ControllerLocation) -> Rc<Liveness> {
    let ControllerLocation { title, workload, pod_labels, lease } = location;
    read.shared(&format!("{title} at {workload} with {pod_labels:?} by {lease:?}"), |read| {
        read.optional(|read| Observation::gather(read, location).judge(read, location))
    })
}

struct Observation {
    workload: Read<Option<Workload>>,
    /// Without those that have ended.
    pods: Read<Vec<Obj>>,
    renewal: Read<Option<LeaseStatus>>,
    terminating: bool,
}

impl Observation {
    fn gather(read: &Reader, location: &ControllerLocation) -> Self {
        let namespace = &location.workload.namespace;
        let workload = read.get(&location.workload);
        let workload =
            workload.and_then(|found| found.map(|it| Workload::of(read, &it)).transpose());
        let pods = pods::alive_in(read, namespace, |pod| match &workload {
            Ok(Some(workload)) if workload.has_selector() => workload.selects(pod),
            _ => {
                pods::is_named_after(pod.name(), &location.workload.name)
                    || location.pod_labels.iter().any(|(key, value)| pod.label(key) == Some(value))
            }
        });
        let terminating = read.is_terminating(namespace);
        Self { renewal: lease::at(read, location), workload, pods, terminating }
    }

    fn judge(self, read: &Reader, location: &ControllerLocation) -> Liveness {
        let (state, fact) = self.state(read, &location.workload);
        let renewal = self.renewal.ok().flatten();
        let pods = self.pods.unwrap_or_default();
        let namespace_terminating = (self.terminating && state != State::Gone)
            .then(|| format!("It is being deleted with namespace {}", location.workload.namespace));
        Liveness {
            title: location.title.to_owned(),
            state,
            workload: Some(location.workload.clone()),
            was_seen: renewal.is_some() || !pods.is_empty() || matches!(self.workload, Ok(Some(_))),
            evidence: fact
                .into_iter()
                .chain(renewal.map(|renewal| renewal.fact))
                .chain(namespace_terminating)
                .collect(),
            namespace_terminating: self.terminating,
            is_complete: true,
            pods,
        }
    }

    fn state(&self, read: &Reader, id: &ObjectId) -> (State, Option<String>) {
        let pods = self.pods.as_deref().unwrap_or_default();
        let renewal = self.renewal.as_ref().ok().and_then(Option::as_ref);
        let workload = self.workload.as_ref().ok().and_then(Option::as_ref);
        if let Some(pod) = pods.iter().find(|pod| pods::is_ready(pod)) {
            return (State::Running, Some(format!("{} is ready", pod.id)));
        }
        if let Some(failure) = pods.iter().find_map(|pod| pods::container_failure(read, pod)) {
            return (State::Crashing, Some(failure));
        }
        if renewal.is_some_and(|renewal| renewal.fresh) {
            return (State::Running, None);
        }
        // Without the Lease, nothing is certain: a fresh one would override both proofs.
        if self.pods.is_ok() && pods.is_empty() && self.renewal.is_ok() {
            if matches!(self.workload, Ok(None)) {
                return (State::Gone, Some(format!("{id} does not exist")));
            }
            if self.terminating {
                let fact =
                    format!("{id} has no Pods, and its terminating namespace admits no new one");
                return (State::Gone, Some(fact));
            }
        }
        match (workload, pods.first()) {
            (Some(it), _) if it.wanted == 0 => {
                (State::ScaledToZero, Some(format!("{id} has 0 replicas")))
            }
            (_, Some(pod)) => (State::Starting, Some(pods::not_ready(pod))),
            (Some(it), None) if it.ready > 0 => {
                (State::Running, Some(format!("{id} has a ready replica")))
            }
            (Some(it), None) => match &it.failure {
                Some(failure) => {
                    (State::Crashing, Some(format!("{id} cannot create Pods: {failure}")))
                }
                None => (State::Starting, Some(format!("{id} has no ready replica"))),
            },
            (None, None) if renewal.is_some() => (State::Silent, None),
            (None, None) if matches!(self.workload, Ok(None)) => (
                State::NotKnown,
                Some(format!("{id} does not exist, but its Pods or Lease could not be read")),
            ),
            (None, None) if read.is_dump() => {
                (State::NotKnown, Some(format!("{id} is not in the dump")))
            }
            (None, None) => (State::NotKnown, Some(format!("{id} could not be read"))),
        }
    }
}
