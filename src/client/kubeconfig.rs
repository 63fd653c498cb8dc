//! Turns kubeconfig files and flags into one client configuration, by kubectl's rules.

use std::env;

use anyhow::{Context as _, Result, anyhow, bail};
use kube::Config;
use kube::config::{AuthInfo, Cluster, Context, ExecAuthCluster};

pub use super::kubeconfig_files::merged;

use super::credentials::Credentials;
use super::kubeconfig_files::{given, search_path};
use super::{ConnectionFlags, pod};
use crate::net::{is_loopback, proxy};
use crate::text;

pub struct Selected {
    pub config: Config,
    pub credentials: Credentials,
    pub context: Option<String>,
}

pub fn load(flags: &ConnectionFlags) -> Result<Selected> {
    let paths = search_path(flags)?;
    let merged = merged(flags)?;
    let context_name = given(&flags.context).or(merged.current_context.clone());
    let context = match &context_name {
        Some(name) => {
            find("context", name, merged.contexts.iter().map(|it| (&it.name, &it.context)))?
        }
        None => Context::default(),
    };
    let cluster = match given(&flags.cluster).or(given(&Some(context.cluster))) {
        Some(name) => {
            find("cluster", &name, merged.clusters.iter().map(|it| (&it.name, &it.cluster)))?
        }
        None => Cluster::default(),
    };
    let users = || merged.auth_infos.iter().map(|it| (&it.name, &it.auth_info));
    let user = match (given(&flags.user), &context.user) {
        (Some(name), _) => find("user", &name, users())?,
        (None, Some(name)) => find("user", name, users()).unwrap_or_default(),
        (None, None) => AuthInfo::default(),
    };

    let named_proxy = given(&cluster.proxy_url);
    let mut config = if cluster.server.is_some() || flags.server.is_some() {
        assemble(override_cluster(cluster, flags)?, override_user(user, flags)?)
            .map_err(|error| anyhow!("{error}; check the kubeconfig and the connection flags"))?
    } else if flags.kubeconfig.is_none() && env::var_os("KUBERNETES_SERVICE_HOST").is_some() {
        let mut config = pod::config().context("cannot use this Pod's service account")?;
        config.auth_info = override_user(config.auth_info, flags)?;
        config
    } else if merged.contexts.is_empty() {
        let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        bail!(
            "no kubeconfig with a cluster in {}; set KUBECONFIG, pass --kubeconfig, \
             or read a saved dump with `why -f`",
            places.join(", ")
        );
    } else {
        bail!(
            "the kubeconfig selects no cluster; pass --context or run `kubectl config use-context`"
        );
    };
    config.proxy_url = match named_proxy {
        Some(proxy) => Some(proxy.parse().context("the kubeconfig's proxy-url is malformed")?),
        None => proxy::for_server(&config.cluster_url, |name| env::var(name).ok()),
    };
    // Plain HTTP needs no certificate authority, and a bare container has none to load.
    let is_https = |url: &http::Uri| url.scheme_str() == Some("https");
    if !is_https(&config.cluster_url) && !config.proxy_url.as_ref().is_some_and(is_https) {
        config.root_cert.get_or_insert_default();
    }
    config.default_namespace =
        pod::namespace_in_effect(given(&flags.namespace).or(given(&context.namespace)));
    let user_name = given(&flags.user).or(context.user).unwrap_or_default();
    let in_context = ConnectionFlags { context: context_name.clone(), ..flags.clone() };
    let credentials = Credentials::take(&mut config.auth_info, user_name, &in_context)?;
    Ok(Selected { config, credentials, context: context_name })
}

pub fn contexts(flags: &ConnectionFlags) -> Result<Vec<String>> {
    Ok(merged(flags)?.contexts.into_iter().map(|context| context.name).collect())
}

fn find<'a, T: Clone + Default + 'a>(
    what: &str,
    name: &str,
    entries: impl Iterator<Item = (&'a String, &'a Option<T>)>,
) -> Result<T> {
    let entries: Vec<_> = entries.collect();
    if let Some((_, entry)) = entries.iter().find(|(known, _)| *known == name) {
        return Ok((*entry).clone().unwrap_or_default());
    }
    let names: Vec<_> = entries.iter().map(|(known, _)| known).collect();
    match names.as_slice() {
        [] => bail!("{what} {name:?} is not in the kubeconfig, which has none; check KUBECONFIG"),
        _ => bail!("{what} {name:?} is not in the kubeconfig; it has {}", text::some_of(&names, 8)),
    }
}

fn override_cluster(mut cluster: Cluster, flags: &ConnectionFlags) -> Result<Cluster> {
    let insecure = flags.insecure_skip_tls_verify == Some(true);
    if insecure && flags.certificate_authority.is_some() {
        bail!(
            "--certificate-authority and --insecure-skip-tls-verify exclude each other; drop one"
        );
    }
    if insecure || flags.certificate_authority.is_some() {
        cluster.certificate_authority = flags.certificate_authority.clone();
        cluster.certificate_authority_data = None;
        cluster.insecure_skip_tls_verify = Some(insecure);
    }
    if flags.server.is_some() || flags.tls_server_name.is_some() {
        cluster.tls_server_name = flags.tls_server_name.clone();
    }
    cluster.server =
        flags.server.clone().or(cluster.server).map(|server| {
            if server.contains("://") { server } else { format!("https://{server}") }
        });
    // Compressing costs the server more than it saves on the way to the same machine.
    let address = cluster.server.as_ref().and_then(|server| server.parse::<http::Uri>().ok());
    let is_local = address
        .is_some_and(|it| it.scheme_str() == Some("https") && it.host().is_some_and(is_loopback));
    cluster.disable_compression =
        flags.disable_compression.or(cluster.disable_compression).or(is_local.then_some(true));
    Ok(cluster)
}

fn override_user(mut user: AuthInfo, flags: &ConnectionFlags) -> Result<AuthInfo> {
    if let Some(token) = given(&flags.token) {
        user.token = Some(token.into());
        (user.token_file, user.exec, user.auth_provider) = (None, None, None);
        (user.username, user.password) = (None, None);
    }
    user.username = given(&flags.username).or(user.username);
    user.password = given(&flags.password).map(Into::into).or(user.password);
    if flags.client_certificate.is_some() {
        user.client_certificate = flags.client_certificate.clone();
        user.client_certificate_data = None;
    }
    if flags.client_key.is_some() {
        user.client_key = flags.client_key.clone();
        user.client_key_data = None;
    }
    user.impersonate = given(&flags.as_user).or(user.impersonate);
    user.impersonate_uid = given(&flags.as_uid).or(user.impersonate_uid);
    if !flags.as_group.is_empty() {
        user.impersonate_groups = Some(flags.as_group.clone());
    }
    for (key, value) in &flags.as_user_extra {
        let extras = user.impersonate_user_extra.get_or_insert_default();
        extras.entry(key.clone()).or_default().push(value.clone());
    }
    let qualifies =
        flags.as_uid.is_some() || !flags.as_group.is_empty() || !flags.as_user_extra.is_empty();
    if qualifies && user.impersonate.is_none() {
        bail!("--as-uid, --as-group and --as-user-extra need a user to impersonate; add --as");
    }
    Ok(user)
}

/// kube's own loader is not used, because it fails on a `NO_PROXY` that kubectl accepts.
fn assemble(cluster: Cluster, mut user: AuthInfo) -> Result<Config> {
    let server = cluster.server.as_deref().unwrap_or_default();
    let mut config = Config::new(server.parse().context("the server's address is malformed")?);
    // This form of the cluster has the certificate authority loaded, from its data or its file.
    let loaded = ExecAuthCluster::try_from(&cluster)?;
    if let Some(bundle) = &loaded.certificate_authority_data {
        if cluster.insecure_skip_tls_verify == Some(true) {
            bail!("a certificate authority and insecure-skip-tls-verify exclude each other");
        }
        let certificates = super::tls::authorities_in(bundle);
        config.root_cert = Some(certificates.context("the certificate authority is malformed")?);
    }
    if let Some(exec) = &mut user.exec {
        exec.cluster = Some(loaded);
    }
    config.auth_info = if server.starts_with("http://") { without_credentials(user) } else { user };
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.disable_compression = cluster.disable_compression.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name;
    Ok(config)
}

/// kubectl sends no credentials in the clear.
fn without_credentials(user: AuthInfo) -> AuthInfo {
    AuthInfo {
        impersonate: user.impersonate,
        impersonate_uid: user.impersonate_uid,
        impersonate_groups: user.impersonate_groups,
        impersonate_user_extra: user.impersonate_user_extra,
        ..AuthInfo::default()
    }
}
