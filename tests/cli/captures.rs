//! Dumps of the real upstream controllers, which are not in this repository.

use crate::support::why;

const OTTER: &str = "cluster/otter-m4x9z";
const WORKERS: &str = "md/otter-workers";
const HERON: &str = "cluster/heron-7k2qd";
const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine";
const AGENT_MACHINE: &str = "agentmachine.agent-install.openshift.io/deprovision";

/// The file, what to ask about, a rule that must be reported, and words of that cause.
const EXPECTED: &[(&str, &str, &str, &str)] = &[
    ("capi-agent-1-hook", OTTER, "controller/not-found", HOOK),
    ("capi-agent-1-hook-v1beta1", OTTER, "controller/not-found", HOOK),
    ("capi-agent-2-agentmachine", OTTER, "controller/not-found", AGENT_MACHINE),
    ("capi-agent-3-agentcluster", OTTER, "controller/not-found", "agentclustercapi-provider"),
    ("capi-agent-live-1-reclaiming", OTTER, "agent/reclaiming", HOOK),
    ("capi-agent-live-2-hook-removed", OTTER, "agent/hook-removed", AGENT_MACHINE),
    ("capi-core-controller-dead", OTTER, "controller/down", "controller-leader-election-capi"),
    ("capi-paused-cluster", OTTER, "capi/paused", "spec.paused"),
    ("capi-paused-machinedeployment", OTTER, "capi/paused", "MachineDeployment"),
    ("capi-stranded-1-cluster-forced", WORKERS, "capi/stranded", "otter-m4x9z"),
    ("capi-stranded-2-hook-removed", WORKERS, "capi/stranded", "otter-m4x9z"),
    ("capz-401-expired-secret", HERON, "azure/deletion-failed", "secret has expired"),
    ("capz-401-mid-retry", HERON, "azure/deletion-failed", "secret has expired"),
    ("capz-401-expired-before-deletion", HERON, "azure/deletion-failed", "secret has expired"),
    ("capz-403-authorization-failed", HERON, "azure/deletion-failed", "no permission"),
    ("capz-403-before-deletion", HERON, "azure/deletion-failed", "no permission"),
    ("capz-429-throttled", HERON, "azure/throttled", "429"),
    ("capz-credentials-secret-missing", HERON, "azure/deletion-failed", "Secret is missing"),
    ("hive-deprovision-running", "cd/lynx", "hive/deprovisioning", "has not completed"),
    ("hive-paused", "cd/lynx", "hive/paused", "reconcile-pause"),
    ("hive-credentials-rejected", "cd/ibex", "hive/credentials", "AuthenticationFailed"),
    ("hive-metadata-incomplete", "cd/lynx", "hive/cannot-deprovision", "hostedZoneRole"),
    ("ocm-1-addon-pre-delete", "managedcluster/edge-1", "ocm/unreachable", "addon-pre-delete"),
    ("ocm-2-manifestworks", "managedcluster/edge-1", "ocm/unreachable", "billing-app"),
    ("ocm-cluster-forced-namespace", "ns/edge-2", "ocm/unreachable", "addon-pre-delete"),
];

fn capture(name: &str) -> Vec<u8> {
    let folder =
        std::path::PathBuf::from(std::env::var_os("CAPTURES").expect("CAPTURES is not set"));
    std::fs::read(folder.join(format!("{name}.yaml"))).unwrap()
}

#[test]
#[ignore = "needs CAPTURES to name a folder of dumps from the real controllers"]
fn captures_with_nothing_stuck_blame_nothing() {
    why(HERON, capture("capz-404-1-group-gone")).exits(0).prints("is not deleting");
    why(HERON, capture("capz-404-2-deleted")).exits(4).prints("Not in the dump");
}

#[test]
#[ignore = "needs CAPTURES to name a folder of dumps from the real controllers"]
fn captures_give_their_true_cause() {
    for (file, target, rule, words) in EXPECTED {
        let dump = capture(file);
        let report = why(&format!("{target} --stuck-after=0s -o json"), dump).exits(3).json();
        let causes = report["causes"].as_array().unwrap();
        let named =
            causes.iter().any(|cause| cause["rule"] == *rule && cause.to_string().contains(words));
        assert!(named, "{file}: no {rule} with {words:?} in {causes:#?}");
    }
}
