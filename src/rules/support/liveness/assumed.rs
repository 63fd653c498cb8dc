//! `--assume-gone`: the user's word stands in for the proof that a controller is gone.

use std::rc::Rc;

use super::{ControllerLocation, Liveness, Naming, State, assess};
use crate::diagnosis::{Confidence, Premise};
use crate::model::{WorkloadName, kinds};
use crate::read::Reader;

#[derive(Clone, Debug)]
pub(super) struct Assumption {
    pub name: WorkloadName,
    /// What is really seen, as in "is crashing".
    pub predicate: &'static str,
}

impl Liveness {
    /// A failed read may hide that it runs, and one that is starting is coming back.
    fn could_be_assumed_gone(&self) -> Option<&WorkloadName> {
        let is_out_of_action =
            self.is_complete && !self.has_running_rival && self.state > State::Starting;
        self.name.as_ref().filter(|_| is_out_of_action)
    }

    /// Gone, if the user vouches for that. To be called once it is known which controller this is.
    pub fn assuming(&self, read: &Reader) -> Self {
        match self.could_be_assumed_gone().filter(|name| read.assumed_gone().contains(name)) {
            Some(name) if self.assumption.is_none() => Self {
                assumption: Some(Assumption { name: name.clone(), predicate: self.predicate() }),
                state: State::Gone,
                is_missing: false,
                ..self.clone()
            },
            _ => self.clone(),
        }
    }

    pub fn is_assumed_gone(&self) -> bool {
        self.assumption.is_some()
    }

    /// For a printed command, which names no workload that is only a guess.
    pub(super) fn vouchable_as(&self) -> Option<WorkloadName> {
        let is_known =
            self.confidence.is_none_or(|it| it > Confidence::Guess && self.workload.is_some());
        self.could_be_assumed_gone().filter(|_| is_known && self.assumption.is_none()).cloned()
    }

    pub(super) fn vouched_premise(&self) -> Option<Premise> {
        let Assumption { name, predicate } = self.assumption.as_ref()?;
        let claim =
            format!("{} {predicate}, and you vouch that {name} will not come back", self.title);
        Some(Premise { vouched: Some(name.clone()), ..Premise::absence(claim, None) })
    }
}

/// The first name that the user gave which fits, of a workload that does not exist.
pub(super) fn unseen_name(
    read: &Reader,
    fits: impl Fn(&WorkloadName) -> bool,
) -> Option<WorkloadName> {
    let is_absent = |it: &WorkloadName| {
        kinds::WORKLOADS
            .iter()
            .all(|kind| matches!(read.get(&kind.id(&it.namespace, &it.name)), Ok(None)))
    };
    read.assumed_gone().into_iter().find(|it| fits(it) && is_absent(it))
}

/// The workload of this name, if it runs or is starting.
pub fn alive_as(read: &Reader, workload: &WorkloadName) -> Option<Rc<Liveness>> {
    let title = &workload.to_string();
    let states = kinds::WORKLOADS.map(|kind| {
        let workload = kind.id(&workload.namespace, &workload.name);
        let exists = read.get(&workload).is_ok_and(|it| it.is_some());
        exists.then(|| {
            assess(
                read,
                &ControllerLocation {
                    title,
                    workload,
                    naming: Naming::Fixed,
                    pod_labels: &[],
                    lease: None,
                },
            )
        })
    });
    states.into_iter().flatten().find(|it| it.state <= State::Starting)
}
