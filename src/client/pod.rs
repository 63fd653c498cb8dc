//! What a Pod gives a client by default, as in client-go: its service account and its namespace.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use kube::Config;

use super::tls;

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// `Config::incluster` is not used, because it refuses a service account that has no namespace file.
pub fn config() -> Result<Config> {
    let [host, port] = ["KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"]
        .map(|name| env::var(name).with_context(|| format!("{name} is not set")));
    let host = host.map(|host| if host.contains(':') { format!("[{host}]") } else { host })?;
    let mut config = Config::new(format!("https://{host}:{}", port?).parse()?);
    let authority = Path::new(SERVICE_ACCOUNT).join("ca.crt");
    let certificates =
        fs::read(&authority).map_err(Into::into).and_then(|it| tls::authorities_in(&it));
    config.root_cert =
        Some(certificates.with_context(|| format!("cannot read {}", authority.display()))?);
    config.root_cert_file = Some(authority);
    config.auth_info.token_file = Some(format!("{SERVICE_ACCOUNT}/token"));
    Ok(config)
}

/// `named` is the namespace of `-n`, or else that of the context.
pub fn namespace_in_effect(named: Option<String>) -> String {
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
