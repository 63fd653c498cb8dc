//! Which credential plugins the user's kuberc lets a kubeconfig run.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::text;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Preference {
    credential_plugin_policy: Option<String>,
    credential_plugin_allowlist: Option<Vec<Allowed>>,
}

#[derive(Deserialize)]
struct Allowed {
    #[serde(alias = "name")]
    command: String,
}

fn place(flag: Option<&Path>) -> Option<PathBuf> {
    let variable = env::var_os("KUBERC").filter(|it| !it.is_empty());
    let is_off = variable.as_ref().is_some_and(|it| it == "off")
        || env::var("KUBECTL_KUBERC").is_ok_and(|it| it == "false");
    let usual = || Some(env::home_dir()?.join(".kube").join("kuberc")).filter(|it| it.exists());
    flag.map(Path::to_owned).or(variable.map(PathBuf::from)).or_else(usual).filter(|_| !is_off)
}

/// A policy that cannot be read allows nothing.
pub fn check(command: &str, flag: Option<&Path>) -> Result<()> {
    let Some(path) = place(flag) else { return Ok(()) };
    let shown = path.display();
    let text = text::read(&path).with_context(|| format!("cannot read the kuberc {shown}"))?;
    let documents: Vec<Preference> = serde_saphyr::from_multiple(&text)
        .ok()
        .with_context(|| format!("the kuberc {shown} is malformed; fix it"))?;
    let is_it = |it: &Allowed| {
        it.command == command
            || which::which(command).is_ok_and(|path| which::which(&it.command) == Ok(path))
    };
    for preference in documents {
        match (
            preference.credential_plugin_policy.as_deref().unwrap_or_default(),
            preference.credential_plugin_allowlist,
        ) {
            ("" | "AllowAll", None) => {}
            ("Allowlist", Some(allowed)) if allowed.iter().any(is_it) => {}
            ("Allowlist", _) | ("DenyAll", None) => {
                bail!(
                    "the credentialPluginPolicy in {shown} does not allow the credential plugin {command}; if you trust it, add it to the allowlist there"
                )
            }
            _ => bail!(
                "the credentialPluginPolicy in {shown} must be AllowAll, DenyAll, or Allowlist with a list; fix it"
            ),
        }
    }
    Ok(())
}
