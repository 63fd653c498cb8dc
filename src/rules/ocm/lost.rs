//! What proves that a spoke's agent is lost.

use super::registration::Registration;
use super::requests::Requests;
use crate::diagnosis::{Premise, Proof};

/// This proves that no agent will answer the hub.
#[derive(Clone)]
pub struct Lost {
    pub how: How,
    pub premise: Premise,
}

#[derive(Clone, Copy, PartialEq)]
pub enum How {
    NeverJoined,
    /// The hub refuses the cluster.
    ShutOut,
    /// The spoke itself has no Klusterlet any more.
    Unjoined,
    Silent,
    /// The user vouches for it.
    Assumed,
}

impl Proof for Lost {
    fn premise(self) -> Premise {
        self.premise
    }
}

/// Lists what proves that no agent will answer. Any other state is not known.
pub fn prove(hub: &Registration, requests: &Requests, is_uninstalled: bool) -> Option<Lost> {
    let cluster = hub.cluster.as_ref();
    if hub.has_never_joined && !requests.has_been_served {
        let made = cluster.and_then(|cluster| cluster.meta.creation_timestamp);
        let premise = Premise::absence("the cluster has been without an agent", made);
        return Some(Lost { how: How::NeverJoined, premise });
    }
    let written = requests.last_write.as_ref().map(|write| write.time);
    let silent_since = |since| Premise::absence("the agent has been silent", since);
    let has_outlived_the_lease =
        if hub.missed.is_some() { written > hub.missed } else { requests.has_acknowledged };
    let premise = match &requests.unanswered {
        _ if hub.is_without_access => Premise::absence(
            "the agent has been shut out",
            cluster.and_then(|it| it.spec_written()),
        ),
        _ if !hub.is_silent => return None,
        _ if !hub.is_silenced && !has_outlived_the_lease => {
            silent_since(hub.renewed.max(hub.given_up))
        }
        Some(request) => {
            let asked = Some(request.time);
            Premise { asked, ..silent_since(hub.renewed.max(written).or(asked)) }
        }
        // Nothing dates an uninstall, so `abandon` watches it first.
        None if is_uninstalled => {
            Premise::absence("the agent has been uninstalled", None).not_before(written)
        }
        None => return None,
    };
    let how = match (is_uninstalled, hub.is_refused) {
        (true, _) => How::Unjoined,
        (_, true) => How::ShutOut,
        _ => How::Silent,
    };
    Some(Lost { how, premise })
}
