//! kind's configuration: one node, with the same users and audit log as the local control plane.

use std::path::Path;

use serde_json::{Value, json};

/// Where the node and its API server see the folder that they share with the harness.
const SHARED: &str = "/e2e";

/// `etcd_tag` is set for the image that `kind/build-node-image` makes.
pub fn cluster(shared: &Path, etcd_tag: Option<&str>) -> Value {
    let mut patches = vec![json!({
        "kind": "ClusterConfiguration",
        "apiServer": {
            "extraArgs": {
                "token-auth-file": format!("{SHARED}/tokens.csv"),
                "audit-policy-file": format!("{SHARED}/audit.json"),
                "audit-log-path": format!("{SHARED}/audit.log"),
                "audit-log-maxsize": "100000",
            },
            "extraVolumes": [{"name": "e2e", "hostPath": SHARED, "mountPath": SHARED}],
        },
        // On a busy machine, a leader that is late to renew exits.
        "controllerManager": {"extraArgs": {"leader-elect": "false", "kube-api-qps": "200", "kube-api-burst": "400"}},
        "scheduler": {"extraArgs": {"leader-elect": "false"}},
        "etcd": {"local": {"extraArgs": {"unsafe-no-fsync": "true"}}},
    })];
    let mut config = json!({
        "apiVersion": "kind.x-k8s.io/v1alpha4", "kind": "Cluster",
        "nodes": [{"role": "control-plane", "extraMounts": [{"hostPath": shared, "containerPath": SHARED}]}],
    });
    if let Some(tag) = etcd_tag {
        config["networking"] = json!({"disableDefaultCNI": true, "kubeProxyMode": "none"});
        patches.extend(air_gapped(tag));
    }
    config["kubeadmConfigPatches"] = patches.iter().map(Value::to_string).collect();
    config
}

/// That image has no add-ons and an older etcd, and expects no cgroups of its own.
fn air_gapped(etcd_tag: &str) -> [Value; 3] {
    [
        json!({"kind": "ClusterConfiguration", "etcd": {"local": {"imageTag": etcd_tag}}}),
        json!({
            "kind": "InitConfiguration", "patches": {"directory": "/kind/patches"},
            "skipPhases": ["preflight", "addon/kube-proxy", "addon/coredns"],
        }),
        json!({
            "kind": "KubeletConfiguration", "cgroupDriver": "cgroupfs", "cgroupRoot": "/",
            "cgroupsPerQOS": false, "enforceNodeAllocatable": ["none"],
        }),
    ]
}
