//! Decides whether a spoke's agent is lost, from the hub's record, the agent's answers and the spoke itself.

use std::rc::Rc;

use super::agent::{self, Agent};
use super::lost::{How, Lost, prove};
use super::registration::Registration;
use super::requests::Requests;
use super::{MANAGED_CLUSTER, WORK, WORK_SOURCE, never_joined};
use crate::diagnosis::{
    Cause, ControllerState, Cost, Further, Origin, Premise, Remedy, ReportedController, Rule, Step,
};
use crate::model::WorkloadName;
use crate::read::{Read, Reader};

pub static UNREACHABLE: Rule = Rule {
    id: "ocm/unreachable",
    title: "The spoke's agent does not answer",
    explanation: "Only the agent on the spoke releases a ManifestWork or runs an add-on's pre-delete hook, and \
        the hub waits for ever. The hub stops the Lease of a cluster that is deleted or refused, so a lapsed Lease counts only if it \
        lapsed before that. Later, the proof is a work that the agent has not taken up or acknowledged, or a spoke on which `--remote` \
        finds no Klusterlet. An agent that was lost after its last answer looks like a slow one, so that takes \
        `--assume-gone=CLUSTER/klusterlet`. The spoke may still run its workloads. An agent that comes back removes what a \
        released work had applied, after an hour by default. Without its ManagedCluster it cannot, until a \
        cluster of the same name is imported.",
    fixes: &["Reconnect the spoke."],
    remedies: &[&RELEASE.doc],
    reference: WORK_SOURCE,
};

static RELEASE: Remedy<Lost> = Remedy::new(
    Cost::Orphan,
    "Release its deleting ManifestWorks and pre-delete hooks. The receipt lists what they had applied.",
);

const IF_IMPORTED: &str = "Importing a cluster of the same name again would delete it.";
const IF_IT_RETURNS: &str =
    "If the agent comes back, it deletes it after an hour by default, and so would a new import.";

pub struct Reach {
    cluster: String,
    pub lost: Option<Lost>,
    /// Nothing proves it lost, and nothing has shown it at work for `--stuck-after`.
    is_in_doubt: bool,
    is_vouched_for: bool,
    is_deleting: bool,
    /// This says what may yet delete whatever a released work had applied.
    pub hazard: &'static str,
    pub evidence: Vec<String>,
    /// This is what the spoke itself shows to be wrong with its agent.
    pub trouble: Option<Cause>,
    /// It is set if the spoke was not read.
    further: Option<Further>,
}

pub fn of(read: &Reader, cluster: &str) -> Read<Rc<Reach>> {
    (*read.shared(&format!("reach of {cluster}"), |read| assess(read, cluster).map(Rc::new)))
        .clone()
}

/// `--assume-gone` knows a spoke's agent by this name, since the hub cannot see its workload.
fn name_of(cluster: &str) -> WorkloadName {
    WorkloadName { namespace: cluster.to_owned(), name: "klusterlet".to_owned() }
}

fn assess(read: &Reader, name: &str) -> Read<Reach> {
    let works = |read: &Reader| read.list(&WORK.within(name), |_| true);
    read.prefetch(works);
    let hub = Registration::of(read, name)?;
    let is_proof_in_sight = hub.is_silent || hub.has_never_joined;
    let requests = Requests::among(
        read,
        &if is_proof_in_sight { works(read)? } else { read.if_saved(works)? },
    );
    let agent = agent::of(read, name)?;
    let now = read.now();

    let on_the_hub =
        prove(&hub, &requests, agent.as_ref().is_some_and(|agent| agent.is_uninstalled));
    // An agent that is there may yet reconnect, unless the hub would not have it.
    let may_return = |lost: &Lost| {
        lost.how != How::NeverJoined
            && !hub.is_without_access
            && agent.as_ref().is_some_and(Agent::shows_life)
    };
    let trouble = agent.as_ref().and_then(|agent| agent.cause(on_the_hub.is_some()));
    let proved = on_the_hub.filter(|lost| !may_return(lost));

    let is_overdue = |time| read.is_overdue(Some(time));
    let is_well = agent.as_ref().is_some_and(Agent::shows_life) && trouble.is_none();
    let is_in_doubt = proved.is_none()
        && !is_well
        && !requests.is_awaiting_an_answer
        && (hub.is_silent
            && requests.last_write.as_ref().is_none_or(|write| is_overdue(write.time))
            || requests.unanswered.as_ref().is_some_and(|request| is_overdue(request.time)));
    let is_vouched_for = read.assumed_gone().contains(&name_of(name));
    let assumed = (is_in_doubt && is_vouched_for).then(|| {
        let claim = format!("you vouch that the agent of {name} will not come back");
        Lost {
            how: How::Assumed,
            premise: Premise { vouched: Some(name_of(name)), ..Premise::absence(claim, None) },
        }
    });
    let lost = proved.or(assumed);

    let request = requests.unanswered.as_ref().map(|request| request.as_request(now));
    let write = requests
        .last_write
        .as_ref()
        .filter(|write| hub.is_silent && Some(write.time) > hub.renewed);
    let on_the_spoke = agent.iter().filter(|_| lost.is_some()).flat_map(Agent::evidence);
    let refusal =
        hub.is_refused.then(|| format!("ManagedCluster {name} has spec.hubAcceptsClient: false"));
    let evidence = match lost.as_ref().map(|lost| lost.how) {
        Some(How::NeverJoined) => vec![
            format!("ManagedCluster {name} has no condition ManagedClusterJoined"),
            "No agent has taken up any of its ManifestWorks".to_owned(),
        ],
        how => on_the_spoke
            .chain(refusal)
            .chain(request.filter(|_| how.is_some() || is_in_doubt))
            .chain(write.map(|write| write.as_write(now)))
            .chain([hub.report.clone()])
            .chain(hub.explanation().filter(|_| how.is_none()))
            .chain(hub.renewal.clone())
            .collect(),
    };
    let is_deleting = hub.cluster.is_none_or(|cluster| cluster.is_deleting());
    Ok(Reach {
        cluster: name.to_owned(),
        hazard: if is_deleting { IF_IMPORTED } else { IF_IT_RETURNS },
        further: agent.is_none().then(|| Further::Cluster(name.to_owned())),
        lost,
        is_in_doubt,
        is_vouched_for,
        is_deleting,
        evidence,
        trouble,
    })
}

impl Reach {
    /// This is for a cause that lies on the spoke, and that `--remote` would show.
    pub fn pointing_there(&self, cause: Cause) -> Cause {
        self.further.iter().cloned().fold(cause, Cause::seen_better_with)
    }

    /// This is the advice while the agent has yet to answer a request.
    pub fn fix_while_unanswered(&self) -> String {
        match self.is_in_doubt {
            true => format!(
                "Check the work agent on {}. A live one answers within seconds.",
                self.cluster
            ),
            false => "Wait: a live agent answers within seconds.".to_owned(),
        }
    }

    /// Lets a person vouch that the agent is gone, if nothing shows it at work.
    pub fn in_doubt(&self, cause: Cause) -> Cause {
        let cause = match self.is_in_doubt && self.further.is_some() {
            true => cause.fact_first("The hub cannot tell whether the agent is lost or only slow"),
            false => cause,
        };
        self.with_agent(cause.stalled_if(self.is_in_doubt))
    }

    pub fn with_agent(&self, cause: Cause) -> Cause {
        if !(self.is_in_doubt || self.is_vouched_for) {
            return cause;
        }
        let name = Some(name_of(&self.cluster));
        cause.run_by(ReportedController {
            vouchable_as: name.clone().filter(|_| !self.is_vouched_for),
            assumed_gone: name.filter(|_| self.is_vouched_for),
            ..ReportedController::named(
                format!("the agent of {}", self.cluster),
                ControllerState::NotKnown,
            )
        })
    }

    /// Returns the cause for a hold that only the lost agent would release, with `step` as its remedy.
    pub fn release(&self, summary: &str, step: Step) -> Option<Cause> {
        let (lost, cluster) = (self.lost.clone()?, &self.cluster);
        let cause = match lost.how {
            How::NeverJoined => {
                let cause = Cause::variant(
                    &never_joined::RULE,
                    "cluster",
                    format!("No agent has ever joined as {cluster}"),
                );
                let cause = if self.is_deleting {
                    cause.permanent()
                } else {
                    cause.fix("Join the spoke; its agent then finishes by itself.")
                };
                let summary = "Releases its add-ons. Nothing of them has reached a spoke, so their hooks have nothing to clean up.";
                let step = Step { leftovers: Vec::new(), ..step };
                cause.offer(&never_joined::RELEASE_ADD_ON, Ok(lost), summary, vec![step])
            }
            how => {
                let headline = match how {
                    How::ShutOut => format!("The hub has shut the agent of {cluster} out"),
                    How::Unjoined => format!("The agent of {cluster} was uninstalled"),
                    How::Assumed => format!("The agent of {cluster} is assumed gone"),
                    _ => format!("The agent of {cluster} does not answer"),
                };
                let cause = Cause::variant(&UNREACHABLE, "", headline);
                let cause = match how {
                    // The hub lets no agent join a deleting cluster, and gives none its access back.
                    How::ShutOut | How::Unjoined if self.is_deleting => cause,
                    How::ShutOut => {
                        let accept =
                            ["--type=merge", "-p", r#"{"spec":{"hubAcceptsClient":true}}"#];
                        let patch = MANAGED_CLUSTER.id("", cluster).kubectl_with("patch", &accept);
                        let fix = "If it is meant to be managed, accept it again; its agent then finishes by itself.";
                        cause.fix_with(fix, patch)
                    }
                    How::Unjoined => {
                        cause.fix("Join the spoke again; its agent then finishes by itself.")
                    }
                    _ => cause.fix("Reconnect the spoke; its agent then finishes by itself."),
                };
                cause.permanent().offer(&RELEASE, Ok(lost), summary, vec![step])
            }
        };
        Some(self.with_agent(cause.origin(Origin::Agent(cluster.clone())).facts(&self.evidence)))
    }
}
