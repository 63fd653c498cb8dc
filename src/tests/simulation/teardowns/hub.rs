//! An Open Cluster Management hub with fleetconfig, and its spokes' agents. The neighbour's spoke was lost long ago.

use serde_json::json;

use super::process::Process;
use super::store::{Store, id};
use super::{Expected, Fault, NEIGHBOUR, OWN, Shape, System};
use crate::model::ObjectId;
use crate::tests::simulation::choices::Choices;

const AVAILABLE: &str = "ManagedClusterConditionAvailable";
const DELETES: &str = "cluster.open-cluster-management.io/resource-cleanup";
const WAITS: &str = "cluster.open-cluster-management.io/api-resource-cleanup";
const WORK: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
const HOOK: &str = "addon.open-cluster-management.io/addon-pre-delete";
const PREFLIGHT: &str = "fleetconfig.open-cluster-management.io/hub-cleanup-preflight";
const SPOKE_CLEANUP: &str = "fleetconfig.open-cluster-management.io/spoke-cleanup";
const HUB_CLEANUP: &str = "fleetconfig.open-cluster-management.io/hub-cleanup";
const LEASE_SECONDS: i64 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Manager {
    /// The ManagedCluster is deleted by hand.
    Nobody,
    /// The spoke's own fleetconfig agent unjoins it.
    PivotedSpoke,
    /// fleetconfig on the hub unjoins it.
    Spoke,
}

pub struct Hub {
    registration: Process,
    add_on_manager: Process,
    fleetconfig: Process,
    manager: Manager,
    is_connected: bool,
    /// An agent before OCM 1.1 sets no condition `Deleting`.
    is_old_agent: bool,
    /// A hook, or the deletion of what a work applied, takes this many seconds on the spoke.
    takes: i64,
}

fn cluster(name: &str) -> ObjectId {
    id("ManagedCluster", "", name)
}

fn lease(name: &str) -> ObjectId {
    id("Lease", name, "managed-cluster-lease")
}

fn access(name: &str) -> ObjectId {
    id("RoleBinding", name, &format!("open-cluster-management:managedcluster:{name}:work"))
}

/// The hub takes the right to renew the Lease from a cluster that is deleted or refused.
fn is_accepted(store: &Store, name: &str) -> bool {
    !store.is_deleting(&cluster(name))
        && *store.field(&cluster(name), "/spec/hubAcceptsClient") == true
}

impl Hub {
    pub fn new(store: &mut Store, shape: &Shape, choices: &mut Choices) -> Self {
        let managers = [Manager::Nobody, Manager::PivotedSpoke, Manager::Spoke];
        let has_joined = shape.fault != Some(Fault::NeverJoined);
        let manager = choices.pick("manager", if has_joined { 60 } else { 100 }, &managers);
        let has_add_on = choices.sometimes("add-on with a hook", 60);
        // fleetconfig waits for ever for works that somebody made by hand, and that is no fault of the spoke's.
        let works = if manager == Manager::Nobody { shape.size - 1 } else { 0 };
        Self::draw(store, OWN, works, has_add_on, has_joined);
        Self::draw(store, NEIGHBOUR, 1, false, true);
        store.draw(&format!(
            "ManifestWork {NEIGHBOUR}/{NEIGHBOUR}-0: {{finalizers: [{WORK}]}}\nLease {}: {{spec: {{renewTime: 9h ago}}}}",
            lease(NEIGHBOUR).short()
        ));
        if manager != Manager::Nobody {
            let pivoted = if manager == Manager::PivotedSpoke { "True" } else { "False" };
            store.draw(&format!(
                "
Spoke fleet/{OWN}:
  finalizers: [{PREFLIGHT}, {SPOKE_CLEANUP}, {HUB_CLEANUP}]
  conditions: {{SpokeJoined: 'True ReconcileSuccess for 20h', PivotComplete: '{pivoted} ReconcileSuccess for 20h'}}"
            ));
        }
        let mut deploy = |name: &str, lease| {
            let name = format!("cluster-manager-{name}-controller");
            Process::deploy(store, "open-cluster-management-hub", &name, lease)
        };
        Self {
            registration: deploy("registration", "registration-controller-lock"),
            add_on_manager: deploy("addon-manager", "manager-lock"),
            fleetconfig: Process::deploy(
                store,
                "fleetconfig-system",
                "fleetconfig-controller-manager",
                "leader",
            ),
            manager,
            is_connected: has_joined,
            is_old_agent: choices.sometimes("old agent", 25),
            takes: shape.pace,
        }
    }

    fn draw(store: &mut Store, name: &str, works: usize, has_add_on: bool, has_joined: bool) {
        let conditions = match has_joined {
            true => {
                format!("{{ManagedClusterJoined: 'True for 20h', {AVAILABLE}: 'True for 20h'}}")
            }
            false => "{}".to_owned(),
        };
        store.draw(&format!(
            "
ManagedCluster {name}:
  finalizers: [{DELETES}, {WAITS}]
  spec: {{hubAcceptsClient: true, leaseDurationSeconds: {LEASE_SECONDS}}}
  conditions: {conditions}
Lease {}: {{spec: {{renewTime: 0s ago}}}}
RoleBinding {}: {{finalizers: [{WORK}]}}",
            lease(name).short(),
            access(name).short()
        ));
        for number in 0..works {
            store.draw(&format!(
                "ManifestWork {name}/{name}-{number}: {{metadata: {{generation: 1}}}}"
            ));
        }
        if has_add_on {
            store.draw(&format!(
                "
ManagedClusterAddOn {name}/backup: {{finalizers: [{HOOK}], status: {{configReferences: [{{resource: addontemplates}}]}}}}
ManifestWork {name}/addon-backup-deploy-0: {{metadata: {{generation: 1}}, owners: [ManagedClusterAddOn backup]}}"
            ));
        }
    }

    fn run_agents(&self, store: &mut Store) {
        let is_due = store.age(store.field(&lease(OWN), "/spec/renewTime")) >= Some(LEASE_SECONDS);
        if is_accepted(store, OWN) && is_due {
            store.patch(&lease(OWN), json!({"spec": {"renewTime": store.now()}}));
            store.report(&cluster(OWN), AVAILABLE, true, "ManagedClusterAvailable", "");
        }
        if !store.has(&access(OWN)) {
            return;
        }
        for work in store.list("ManifestWork", OWN) {
            let is_hook = work.name.ends_with("pre-delete");
            let deleting = store.age(store.field(&work, "/metadata/deletionTimestamp"));
            let age = store.age(store.field(&work, "/metadata/creationTimestamp"));
            if deleting.is_some_and(|age| is_hook || age > self.takes) {
                store.release(&work, WORK);
                continue;
            } else if deleting.is_some() && !self.is_old_agent {
                store.report(
                    &work,
                    "Deleting",
                    true,
                    "WorkDeleting",
                    "ManifestWork is being deleted",
                );
            } else if deleting.is_some() {
                let seen = json!({"type": "Available", "status": "True", "observedGeneration": store.field(&work, "/metadata/generation")});
                store.set_status(&work, json!({"conditions": [seen]}));
            } else {
                store.patch(&work, json!({"metadata": {"finalizers": [WORK]}}));
            }
            let (group, kind) = if is_hook { ("batch", "Job") } else { ("apps", "Deployment") };
            let applied =
                json!({"group": group, "kind": kind, "namespace": "agent", "name": work.name});
            let manifest =
                json!({"resourceMeta": applied, "hasSucceeded": is_hook && age > Some(self.takes)});
            store.set_status(&work, json!({"resourceStatus": {"manifests": [manifest]}}));
        }
    }

    fn register(store: &mut Store, name: &str) {
        let (cluster, works) = (cluster(name), store.list("ManifestWork", name));
        if store.age(store.field(&lease(name), "/spec/renewTime")) > Some(5 * LEASE_SECONDS) {
            let message = "Registration agent stopped updating its lease.";
            store.report_as(
                &cluster,
                AVAILABLE,
                "Unknown",
                "ManagedClusterLeaseUpdateStopped",
                message,
            );
        }
        if !is_accepted(store, name) && store.delete(&access(name)) && works.is_empty() {
            store.release(&access(name), WORK);
        }
        if !store.is_deleting(&cluster) {
            return;
        }
        if !store.holds(&cluster, DELETES) {
            return store.release(&cluster, WAITS);
        }
        let stages = [
            ("managedclusteraddons", store.list("ManagedClusterAddOn", name)),
            ("manifestworks", works),
        ];
        match stages.into_iter().find(|(_, left)| !left.is_empty()) {
            Some((resource, left)) => {
                let message = format!(
                    "The resource {resource} is remaning, the remaining count is {}",
                    left.len()
                );
                store.report(&cluster, "Deleting", false, "ResourceRemaining", &message);
                store.delete_all(left);
            }
            None => store.release(&cluster, DELETES),
        }
    }

    fn run_hooks(store: &mut Store) {
        for add_on in store.deleting("ManagedClusterAddOn", OWN) {
            let work = id("ManifestWork", OWN, "addon-backup-pre-delete");
            store
                .create(&work, "{metadata: {generation: 1}, owners: [ManagedClusterAddOn backup]}");
            store.report(&add_on, "HookManifestCompleted", false, "HookManifestIsNotCompleted", "");
            if *store.field(&work, "/status/resourceStatus/manifests/0/hasSucceeded") == true {
                store.release(&add_on, HOOK);
            }
        }
    }

    fn delete_spoke(&self, store: &mut Store, spoke: &ObjectId) {
        let works = store.list("ManifestWork", OWN);
        let is_forced = store
            .annotation(spoke, "fleetconfig.open-cluster-management.io/force-delete")
            .is_some();
        if is_forced && store.holds(spoke, SPOKE_CLEANUP) {
            store.delete_all(works.clone());
            works.iter().for_each(|work| store.release(work, WORK));
            store.patch(spoke, json!({"metadata": {"finalizers": [HUB_CLEANUP]}}));
        } else if store.holds(spoke, PREFLIGHT) {
            let taint = json!({"key": "fleetconfig.open-cluster-management.io/terminating", "effect": "NoSelect"});
            store.patch(&cluster(OWN), json!({"spec": {"taints": [taint]}}));
            match store.delete_all(store.list("ManagedClusterAddOn", OWN)) || !works.is_empty() {
                true => store.report(
                    spoke,
                    "AddonsConfigured",
                    true,
                    "ReconcileSuccess",
                    "Waiting for addon ManifestWorks cleanup",
                ),
                false => {
                    store.report(
                        spoke,
                        "AddonsConfigured",
                        false,
                        "ReconcileSuccess",
                        "AddonsConfigured",
                    );
                    store.release(spoke, PREFLIGHT);
                }
            }
        } else if !store.holds(spoke, SPOKE_CLEANUP) {
            if !store.delete(&cluster(OWN)) {
                store.release(spoke, HUB_CLEANUP);
            }
        } else if self.is_connected {
            store.release(spoke, SPOKE_CLEANUP);
        } else if self.manager == Manager::Spoke {
            let error = format!(
                "failed to unjoin spoke cluster {OWN}: exit status 1, output: Error: dial tcp 192.0.2.1:6443: i/o timeout"
            );
            store.report(spoke, "CleanupFailed", true, "ReconcileSuccess", &error);
        }
    }
}

impl System for Hub {
    fn target(&self, name: &str) -> ObjectId {
        match self.manager != Manager::Nobody && name == OWN {
            true => id("Spoke", "fleet", name),
            false => cluster(name),
        }
    }

    fn pass(&mut self, store: &mut Store) {
        if self.is_connected {
            self.run_agents(store);
        }
        if self.add_on_manager.runs(store) {
            Self::run_hooks(store);
        }
        if self.registration.runs(store) {
            [OWN, NEIGHBOUR].into_iter().for_each(|name| Self::register(store, name));
        }
        if self.fleetconfig.runs(store) {
            store
                .deleting("Spoke", "fleet")
                .iter()
                .for_each(|spoke| self.delete_spoke(store, spoke));
        }
    }

    fn begin(&mut self, store: &mut Store, fault: Fault) {
        match fault {
            Fault::ShutOut => {
                store.patch(&cluster(OWN), json!({"spec": {"hubAcceptsClient": false}}))
            }
            _ => self.is_connected = false,
        }
    }

    fn repair(&mut self, _: &mut Store, _: Fault) {
        self.is_connected = true;
    }

    fn expected(&self, store: &Store, fault: Fault) -> Expected {
        // A Lease that the hub has stopped says nothing, so there an agent that answered its last request may be a slow one.
        let has_answered = |work: &ObjectId| match store.is_deleting(work) {
            true => store.field(work, "/status/conditions/0").is_object(),
            false => store.holds(work, WORK),
        };
        let is_like_a_slow_one = store.is_deleting(&cluster(OWN))
            && store.list("ManifestWork", OWN).iter().all(has_answered);
        match fault {
            Fault::NeverJoined => Expected::cause(&["ocm/never-joined"], "has ever joined"),
            Fault::ShutOut => {
                Expected::cause(&["ocm/unreachable", "ocm/spoke-lost"], "hubAcceptsClient")
            }
            _ if is_like_a_slow_one => Expected {
                vouched_for: Some(format!("{OWN}/klusterlet")),
                ..Expected::cause(
                    &["ocm/pre-delete-hook", "ocm/work-deleting"],
                    "lost or only slow",
                )
            },
            _ => Expected::cause(&["ocm/unreachable", "ocm/spoke-lost"], "Reconnect the spoke"),
        }
    }
}
