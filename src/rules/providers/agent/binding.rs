//! Which Agents are this cluster's, and how the provider gives one back.

use serde::Deserialize;

use super::{AGENT_MACHINE, is_paused};
use crate::diagnosis::{Edit, Leftover, Step};
use crate::model::{Filter, Kind, Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::hosting;

static AGENT: Kind = Kind::of("agent-install.openshift.io", "Agent");

const MACHINE_LABEL: &str = "agentMachineRef";
const NAMESPACE_ANNOTATION: &str = "agentMachineRefNamespace";
const CLUSTER_DEPLOYMENT: &str = "/spec/clusterDeploymentName";

/// The states in which the provider takes the host to be back.
const RETURNED: [&str; 7] = [
    "discovering-unbound",
    "known-unbound",
    "disconnected-unbound",
    "insufficient-unbound",
    "disabled-unbound",
    "unbinding-pending-user-action",
    "error",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    namespace: String,
    name: String,
}

pub struct Host {
    pub agent: Obj,
    pub state: String,
    /// It still carries this cluster's marks.
    bound: bool,
    /// A paused AgentMachine keeps its Agent on purpose, for a restore or a move.
    kept: bool,
}

impl Host {
    /// The AgentMachine's Agent, unless there is none or another machine has claimed it since.
    pub fn of(read: &Reader, machine: &Object) -> Read<Option<Self>> {
        let reference: Named = read.view(machine, "/status/agentRef")?;
        if reference.name.is_empty() {
            return Ok(None);
        }
        let Some(agent) = read.get(&AGENT.id(&reference.namespace, &reference.name))? else {
            return Ok(None);
        };
        let for_another_machine =
            agent.label(MACHINE_LABEL).is_some_and(|name| name != machine.name());
        if for_another_machine
            || namespaces_on(read, &agent)?.iter().any(|it| it != machine.namespace())
        {
            return Ok(None);
        }
        Self::new(read, agent, is_paused(machine)).map(Some)
    }

    /// Agents that are marked for an AgentMachine of this namespace that no longer exists.
    pub fn forgotten_in(read: &Reader, namespace: &str) -> Read<Vec<Self>> {
        let hosted = read.if_saved(|read| hosting::hosted_cluster_in(read, namespace))?;
        read.settled()?;
        let pool: String = hosted.map_or(Ok(String::new()), |it| {
            read.view(&it, "/spec/platform/agent/agentNamespace")
        })?;
        let machines = read.list(&AGENT_MACHINE.within(namespace), |_| true)?;
        let mut forgotten = Vec::new();
        for agent in
            read.list(&AGENT.within(&pool).filtered(Filter::HasLabel(MACHINE_LABEL)), |_| true)?
        {
            let marks = namespaces_on(read, &agent)?;
            let is_ours = !marks.is_empty() && marks.iter().all(|mark| mark == namespace);
            if is_ours
                && !machines
                    .iter()
                    .any(|machine| agent.label(MACHINE_LABEL) == Some(machine.name()))
            {
                forgotten.push(Self::new(read, agent, false)?);
            }
        }
        Ok(forgotten)
    }

    fn new(read: &Reader, agent: Obj, kept: bool) -> Read<Self> {
        let bound =
            agent.label(MACHINE_LABEL).is_some() || agent.field(CLUSTER_DEPLOYMENT).is_some();
        Ok(Self { state: read.view(&agent, "/status/debugInfo/state")?, agent, bound, kept })
    }

    /// A working provider unbinds it before it waits for anything.
    pub fn awaits_unbinding(&self) -> bool {
        self.bound && !self.kept
    }

    pub fn has_returned(&self) -> bool {
        !self.bound && RETURNED.contains(&self.state.as_str())
    }

    pub fn describe(&self) -> String {
        let binding = if self.bound { "still bound" } else { "unbound" };
        format!("{} is {binding}, in state {:?}", self.agent.id, self.state)
    }

    /// The provider's own unbinding, if it would make one.
    pub fn unbind(&self) -> Option<Step> {
        let marks = [
            Edit::label(MACHINE_LABEL),
            Edit::annotation(NAMESPACE_ANNOTATION),
            CLUSTER_DEPLOYMENT.to_owned(),
        ];
        let mut edits: Vec<_> = marks.iter().map(Edit::remove).collect();
        edits.extend([
            Edit::remove("/spec/machineConfigPool"),
            Edit::remove("/spec/ignitionEndpointTokenReference"),
            Edit::remove("/spec/ignitionEndpointHTTPHeaders").secret(),
        ]);
        // Marks that are absent are tested too: one that appears means another cluster's claim.
        let relies_on = marks.each_ref().map(String::as_str);
        (self.bound && !self.kept).then(|| {
            Step::change(&self.agent, "Unbind", &relies_on, edits)
                .leaving(self.not_rebooted())
                .cleaning(self.still_bound())
        })
    }

    pub fn not_rebooted(&self) -> Option<Leftover> {
        let note = "It runs its old node until it is rebooted into discovery.";
        (!RETURNED.contains(&self.state.as_str()))
            .then(|| Leftover::new("host", &self.agent.id, note))
    }

    /// What stays if the hook or finalizer comes off and the Agent is not touched.
    pub fn if_forced(&self) -> impl Iterator<Item = Leftover> {
        self.still_bound().into_iter().chain(self.not_rebooted())
    }

    fn still_bound(&self) -> Option<Leftover> {
        let note = format!("It is lost to the pool until its label {MACHINE_LABEL} is removed.");
        self.bound.then(|| Leftover::new("bound Agent", &self.agent.id, &note))
    }

    /// What stays after the provider's own course.
    pub fn if_released(&self) -> Vec<Leftover> {
        if self.kept {
            self.if_forced().collect()
        } else {
            self.not_rebooted().into_iter().collect()
        }
    }
}

/// The namespaces that an Agent's marks say it is lent to.
fn namespaces_on(read: &Reader, agent: &Object) -> Read<Vec<String>> {
    let deployment: Option<Named> = read.view(agent, CLUSTER_DEPLOYMENT)?;
    let annotated = agent.annotation(NAMESPACE_ANNOTATION).map(str::to_owned);
    Ok(annotated.into_iter().chain(deployment.map(|deployment| deployment.namespace)).collect())
}
