//! The namespace that is in effect, chosen as client-go chooses it.

use std::path::Path;
use std::{env, fs};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// `named` is the namespace of `-n`, or else that of the context.
pub fn in_effect(named: Option<String>) -> String {
    choose(named, |name| env::var(name).ok(), Path::new(SERVICE_ACCOUNT))
}

/// In a Pod, the Pod's namespace is the default even for a kubeconfig that leads to another cluster.
fn choose(
    named: Option<String>,
    variable: impl Fn(&str) -> Option<String>,
    account: &Path,
) -> String {
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    let is_in_a_pod = variable("KUBERNETES_SERVICE_HOST").is_some()
        && variable("KUBERNETES_SERVICE_PORT").is_some()
        && account.join("token").metadata().is_ok_and(|token| !token.is_dir());
    let of_account = || {
        let written = fs::read_to_string(account.join("namespace")).ok()?;
        Some(written.trim().to_owned()).filter(|name| !name.is_empty())
    };
    let of_pod = || is_in_a_pod.then(|| variable("POD_NAMESPACE").or_else(of_account)).flatten();
    named.or_else(of_pod).unwrap_or_else(|| "default".to_owned())
}

#[test]
fn a_pods_namespace_counts_only_in_a_pod_and_where_none_is_named() {
    const POD: &str = "KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT=443";
    let mounted: &[_] = &[("token", "t"), ("namespace", " team\n")];
    for (named, variables, files, expected) in [
        (None, POD.to_owned(), mounted, "team"),
        (None, format!("{POD} POD_NAMESPACE=runner"), mounted, "runner"),
        (None, format!("{POD} POD_NAMESPACE="), mounted, "team"),
        (Some("default"), format!("{POD} POD_NAMESPACE=runner"), mounted, "default"),
        (None, format!("{POD} POD_NAMESPACE=runner"), &[("token", "t")], "runner"),
        (None, POD.to_owned(), &[("token", "t")], "default"),
        (None, POD.to_owned(), &[("token", "t"), ("namespace", "\n")], "default"),
        (None, format!("{POD} POD_NAMESPACE=runner"), &[("namespace", "team")], "default"),
        (None, "KUBERNETES_SERVICE_HOST=127.0.0.1".to_owned(), mounted, "default"),
        (None, "POD_NAMESPACE=runner".to_owned(), mounted, "default"),
    ] {
        let account = tempfile::tempdir().unwrap();
        for (name, content) in files {
            fs::write(account.path().join(name), content).unwrap();
        }
        let variable = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
        };
        let chosen = choose(named.map(str::to_owned), variable, account.path());
        assert_eq!(chosen, expected, "{named:?} {variables} {files:?}");
    }
}
