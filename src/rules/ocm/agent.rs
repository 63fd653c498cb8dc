//! The work agent, as its spoke shows it.

use serde::Deserialize;

use super::klusterlet::{Klusterlets, klusterlets};
use super::{MANAGED_CLUSTER, WORK_SOURCE, applied_work};
use crate::controller::{self, Controller, Place, State};
use crate::diagnosis::{Advice, Cause, Origin, Rule};
use crate::messages::Errors;
use crate::model::{Obj, kinds};
use crate::read::{Read, Reader};

pub static RULE: Rule = Rule {
    id: "ocm/agent-down",
    title: "The spoke's work agent is down, or cannot reach the hub",
    explanation: "Seen on the spoke itself, with `--remote`. An agent that is there can still finish the \
        deletion properly, so the hub's silence alone no longer justifies releasing its works.",
    fixes: &["Fix the agent, or its connection to the hub."],
    remedies: &[],
    reference: WORK_SOURCE,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    namespace: String,
    deploy_option: DeployOption,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DeployOption {
    mode: String,
}

pub struct Agent {
    /// As the user has named it.
    pub cluster: String,
    pub controller: Controller,
    /// Its last words, or why it cannot reach the hub.
    trouble: Errors,
    klusterlet: Option<Obj>,
    /// Its Klusterlet reports that the hub cannot be reached.
    is_cut_off: bool,
    /// The spoke has no Klusterlet for it, and no AppliedManifestWork that a hosted agent would hold.
    pub is_uninstalled: bool,
}

/// `None` without access to the spoke.
pub fn of(read: &Reader, spoke: &str) -> Read<Option<Agent>> {
    let cluster = read.remote_for(&MANAGED_CLUSTER.id("", spoke));
    cluster.map(|cluster| read.on(cluster, |read| observe(read, cluster))).transpose()
}

fn observe(read: &Reader, cluster: &str) -> Read<Agent> {
    let Klusterlets { own: klusterlet, others } = klusterlets(read, cluster)?;
    let spec: Spec = klusterlet.as_ref().map_or(Ok(Spec::default()), |it| read.spec(it))?;
    let name = klusterlet.as_ref().map_or("klusterlet", |it| it.name());
    let namespace =
        if spec.namespace.is_empty() { "open-cluster-management-agent" } else { &spec.namespace };
    let mut forms = [("work-agent", "work-agent-lock"), ("agent", "klusterlet-agent-lock")].map(
        |(suffix, lease)| (kinds::DEPLOYMENT.id(namespace, &format!("{name}-{suffix}")), lease),
    );
    let present = read.list(&kinds::DEPLOYMENT.within(namespace), |_| true)?;
    forms.rotate_left(usize::from(spec.deploy_option.mode.starts_with("Singleton")));
    let (workload, lease) = forms
        .iter()
        .find(|(id, _)| present.iter().any(|it| it.id == *id))
        .unwrap_or(&forms[0])
        .clone();
    let title = &format!("the work agent on {cluster}");
    let is_hosted = spec.deploy_option.mode.ends_with("Hosted");
    // An agent may outlive its Klusterlet, but one that stands beside another Klusterlet is that one's.
    let left = present.iter().find(|it| it.id == workload && others.is_empty());
    let is_uninstalled = klusterlet.is_none()
        && left.is_none()
        && read.has_server()
        && applied_work::of(read, cluster, |_| true)?
            .iter()
            .all(|it| it.meta.finalizers.is_empty());
    let controller = match klusterlet.as_ref().or(left).filter(|_| !is_hosted) {
        None if is_uninstalled => Controller::not_known(
            title,
            vec![format!("No Klusterlet has the cluster name {cluster}")],
        ),
        None => {
            Controller::not_known(title, vec!["Its agent may run on a hosting cluster".to_owned()])
        }
        Some(object) => {
            let (workloads, leases) = (&[workload.name.as_str()], &[lease]);
            let spec = controller::Spec {
                title: Some(title),
                workloads,
                leases,
                ..controller::Spec::UNKNOWN
            };
            spec.at(Place::Only(namespace)).find(read, object)
        }
    };
    let degraded = klusterlet
        .as_ref()
        .and_then(|it| it.condition("HubConnectionDegraded"))
        .filter(|it| it.is_true());
    // The hub takes some rights from a deleting cluster's agent, so this reason shows that the hub has answered.
    let is_cut_off =
        degraded.as_ref().is_some_and(|it| !it.reason.ends_with("HubKubeConfigUnauthorized"));
    let trouble = match degraded.filter(|_| !controller.is_down()) {
        // The first line is about the bootstrap credentials, which a spoke that has joined no longer uses.
        Some(it) => Errors::quoting(
            it.message.lines().last().unwrap_or(&it.reason),
            "the Klusterlet's condition HubConnectionDegraded",
        ),
        None => Errors::last_words(read, &controller),
    };
    Ok(Agent {
        cluster: cluster.to_owned(),
        controller,
        trouble,
        klusterlet,
        is_cut_off,
        is_uninstalled,
    })
}

impl Agent {
    /// It may yet finish the deletion by itself.
    pub fn shows_life(&self) -> bool {
        self.controller.state <= State::Crashing
    }

    pub fn evidence(&self) -> impl Iterator<Item = String> {
        self.controller.evidence.iter().map(|fact| format!("On {}: {fact}", self.cluster))
    }

    /// `None` if nothing is seen to be wrong with it. `is_silent` is what the hub sees.
    pub fn cause(&self, is_silent: bool) -> Option<Cause> {
        let (controller, cluster, said) = (&self.controller, &self.cluster, self.trouble.best());
        let (summary, advice) = if controller.is_down() {
            (controller.sentence(), controller.fix())
        } else if controller.is_running() && (is_silent || self.is_cut_off) {
            let look = self.klusterlet.as_ref().map(|it| it.id.kubectl("describe"));
            let advice =
                Advice::new("Restore its connection to the hub; it then finishes by itself.", look);
            (format!("{}, but does not reach the hub", controller.sentence()), advice)
        } else {
            return None;
        };
        let cause = Cause::variant(&RULE, "", summary)
            .origin(Origin::Name(format!("work agent of {cluster}")));
        let cause = said.map(|it| it.reported()).into_iter().fold(cause, Cause::reporting);
        let cause = cause.with_related(controller.workload.iter().map(|id| id.on(cluster)));
        Some(cause.facts(self.evidence()).outlook(controller.outlook()).advise(advice.on(cluster)))
    }
}
