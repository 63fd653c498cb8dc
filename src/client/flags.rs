//! kubectl's connection flags.

use std::path::PathBuf;
use std::time::Duration;

use crate::text::duration;

/// No call is ever left without a deadline. This one outlasts a hanging admission webhook.
const DEFAULT_DEADLINE: Duration = Duration::from_secs(20);

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Connection (as in kubectl)")]
pub struct ConnectionFlags {
    /// Namespace to look in
    #[arg(short, long, global = true, value_name = "NAME")]
    pub namespace: Option<String>,
    /// Use this kubeconfig file alone
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// Context in the kubeconfig
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// Deadline for each request; 0 means the default, 20s
    #[arg(long, global = true, hide_short_help = true, value_name = "DURATION", value_parser = seconds_or_duration)]
    pub request_timeout: Option<Duration>,
    /// Cluster in the kubeconfig
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    pub cluster: Option<String>,
    /// User in the kubeconfig
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    pub user: Option<String>,
    /// Address of the API server
    #[arg(short, long, global = true, hide_short_help = true, value_name = "URL")]
    pub server: Option<String>,
    /// Name expected in the server's certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    pub tls_server_name: Option<String>,
    /// Certificate authority to trust
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub certificate_authority: Option<String>,
    /// Do not check the server's certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub insecure_skip_tls_verify: Option<bool>,
    /// Client certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub client_certificate: Option<String>,
    /// Key of the client certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub client_key: Option<String>,
    /// Bearer token
    #[arg(long, global = true, hide_short_help = true)]
    pub token: Option<String>,
    /// User name for basic authentication
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    pub username: Option<String>,
    /// Password for basic authentication
    #[arg(long, global = true, hide_short_help = true)]
    pub password: Option<String>,
    /// kubectl's preferences, for the credential plugins that they allow
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub kuberc: Option<PathBuf>,
    /// User to impersonate
    #[arg(long = "as", global = true, hide_short_help = true, value_name = "USER")]
    pub as_user: Option<String>,
    /// UID to impersonate
    #[arg(long, global = true, hide_short_help = true, value_name = "UID")]
    pub as_uid: Option<String>,
    /// Group to impersonate; repeatable
    #[arg(long, global = true, hide_short_help = true, value_name = "GROUP")]
    pub as_group: Vec<String>,
    /// Extra to impersonate; repeatable
    #[arg(long, global = true, hide_short_help = true, value_name = "KEY=VALUE")]
    #[arg(value_parser = key_and_value)]
    pub as_user_extra: Vec<(String, String)>,
    /// Do not ask for compressed replies
    #[arg(long, global = true, hide_short_help = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub disable_compression: Option<bool>,
    /// Accepted and unused: nothing is cached
    #[arg(long, global = true, hide_short_help = true, value_name = "DIR")]
    pub cache_dir: Option<PathBuf>,
    /// Keeps a credential plugin off the terminal.
    #[arg(skip)]
    pub unattended: bool,
    /// The run is a shell completion, which must not have an OIDC login renewed.
    #[arg(skip)]
    pub is_for_completion: bool,
}

impl ConnectionFlags {
    pub fn deadline(&self) -> Duration {
        self.request_timeout.filter(|given| !given.is_zero()).unwrap_or(DEFAULT_DEADLINE)
    }

    /// For another context of the same kubeconfig. This one's address and credentials never go there.
    pub fn for_context(&self, context: &str) -> Self {
        let Self { kubeconfig, request_timeout, disable_compression, unattended, .. } =
            self.clone();
        let Self { as_user, as_uid, as_group, as_user_extra, kuberc, .. } = self.clone();
        let context = Some(context.to_owned());
        Self {
            kubeconfig,
            kuberc,
            context,
            request_timeout,
            disable_compression,
            unattended,
            as_user,
            as_uid,
            as_group,
            as_user_extra,
            ..Self::default()
        }
    }

    /// Whether they choose a server or credentials, which fit one cluster only.
    pub fn names_one_cluster(&self) -> bool {
        let Self { context, cluster, user, server, token, client_certificate, client_key, .. } =
            self;
        let Self { certificate_authority, tls_server_name, username, password, .. } = self;
        let given = [
            context,
            cluster,
            user,
            server,
            token,
            client_certificate,
            client_key,
            certificate_authority,
            tls_server_name,
            username,
            password,
        ];
        given.iter().any(|it| it.is_some()) || self.insecure_skip_tls_verify.is_some()
    }

    /// The flags that send a printed command to the same cluster as the same user. Never a token or a password.
    pub fn to_repeat(&self) -> Vec<String> {
        let single = [
            ("kubeconfig", self.kubeconfig.as_ref().map(|path| path.display().to_string())),
            ("kuberc", self.kuberc.as_ref().map(|path| path.display().to_string())),
            ("context", self.context.clone()),
            ("cluster", self.cluster.clone()),
            ("user", self.user.clone()),
            ("server", self.server.as_deref().map(crate::text::redact)),
            ("tls-server-name", self.tls_server_name.clone()),
            ("certificate-authority", self.certificate_authority.clone()),
            ("insecure-skip-tls-verify", self.insecure_skip_tls_verify.map(|on| on.to_string())),
            ("client-certificate", self.client_certificate.clone()),
            ("client-key", self.client_key.clone()),
            ("as", self.as_user.clone()),
            ("as-uid", self.as_uid.clone()),
        ];
        let mut words = Vec::new();
        let mut repeat = |flag: &str, value: String| match flag {
            "insecure-skip-tls-verify" => words.push(format!("--{flag}={value}")),
            _ => words.extend([format!("--{flag}"), value]),
        };
        for (flag, value) in single {
            value.into_iter().for_each(|value| repeat(flag, value));
        }
        self.as_group.iter().for_each(|group| repeat("as-group", group.clone()));
        for (key, value) in &self.as_user_extra {
            repeat("as-user-extra", format!("{key}={value}"));
        }
        words
    }
}

fn seconds_or_duration(text: &str) -> Result<Duration, String> {
    match text.parse::<u32>() {
        Ok(seconds) => Ok(Duration::from_secs(seconds.into())),
        Err(_) => duration::parse(text),
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}
