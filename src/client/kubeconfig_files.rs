//! Finds, reads and merges kubeconfig files, as leniently as kubectl does. They are never written.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use kube::config::{Kubeconfig, KubeconfigError};
use secrecy::ExposeSecret;

use super::ConnectionFlags;
use crate::text;

/// This signal has the same number on Linux and macOS.
#[cfg(unix)]
const SIGXFSZ: i32 = 25;

pub fn merged(flags: &ConnectionFlags) -> Result<Kubeconfig> {
    let mut merged = Kubeconfig::default();
    for path in search_path(flags)?.iter().filter(|path| path.exists()) {
        merged = merged.merge(read(path)?).with_context(|| format!("in {}", path.display()))?;
    }
    Ok(merged)
}

/// kubectl empties the user's kubeconfig and then writes it again, so on a full disk it cuts the file
/// short. If the file is read-only, it loses the new token. This fails in both cases, and changes nothing.
pub fn check_room_for(user: &str, flags: &ConnectionFlags) -> Result<()> {
    /// New tokens may be this much longer than the old ones.
    const GROWTH: usize = 16 << 10;
    let has_user = |path: &PathBuf| {
        read(path).is_ok_and(|config| config.auth_infos.iter().any(|named| named.name == user))
    };
    let Some(path) = search_path(flags)?.into_iter().find(has_user) else { return Ok(()) };
    // Without a handler, a limit on the size of files would end this program with a signal.
    #[cfg(unix)]
    let _size_limit = tokio::signal::unix::signal(SIGXFSZ.into())?;
    let try_out = || {
        let (real, found) = (path.canonicalize()?, path.metadata()?);
        if found.permissions().readonly() {
            return Err(std::io::ErrorKind::PermissionDenied.into());
        }
        let mut trial = tempfile::tempfile_in(crate::files::folder_of(&real))?;
        let content = std::fs::read(&real)?;
        trial.write_all(&content.repeat(2 + GROWTH / content.len().max(1)))?;
        trial.sync_all()
    };
    try_out().map_err(|error: std::io::Error| {
        anyhow!(
            "kubectl could not save it in {} ({}); make that file writable, with room on its disk",
            path.display(),
            error.kind()
        )
    })
}

/// An empty field is an unset one.
pub fn given(value: &Option<String>) -> Option<String> {
    value.clone().filter(|value| !value.is_empty())
}

pub fn search_path(flags: &ConnectionFlags) -> Result<Vec<PathBuf>> {
    if let Some(path) = &flags.kubeconfig {
        if !path.exists() {
            bail!("the kubeconfig {} does not exist; check --kubeconfig", path.display());
        }
        return Ok(vec![path.clone()]);
    }
    let listed = env::var_os("KUBECONFIG").unwrap_or_default();
    let listed: Vec<_> = env::split_paths(&listed).filter(|path| path != Path::new("")).collect();
    let usual = || vec![env::home_dir().unwrap_or_default().join(".kube").join("config")];
    Ok(if listed.is_empty() { usual() } else { listed })
}

fn read(path: &Path) -> Result<Kubeconfig> {
    let shown = path.display();
    let text = text::read(path).with_context(|| format!("cannot read the kubeconfig {shown}"))?;
    let mut config = parse(&text).map_err(|error| {
        // The parser's own message quotes the lines around the mistake, which may hold a token.
        let line = match error {
            KubeconfigError::Parse(error) => {
                error.location().map(|at| format!(" at line {}", at.line()))
            }
            _ => None,
        };
        anyhow!(
            "the kubeconfig {shown} is malformed{}; fix it, or name another with --kubeconfig",
            line.unwrap_or_default()
        )
    })?;
    // An empty one would mask a later file's.
    config.current_context = given(&config.current_context);
    anchor_paths(&mut config, path.parent().unwrap_or(Path::new("")));
    Ok(config)
}

/// Relative paths in a kubeconfig are relative to that file.
fn anchor_paths(config: &mut Kubeconfig, folder: &Path) {
    let anchor = |path: &mut Option<String>| {
        *path = given(path).map(|path| folder.join(path).to_string_lossy().into_owned());
    };
    for cluster in config.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
        anchor(&mut cluster.certificate_authority);
        cluster.certificate_authority_data =
            given(&cluster.certificate_authority_data).as_deref().map(unwrapped);
    }
    for user in config.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        anchor(&mut user.client_certificate);
        anchor(&mut user.client_key);
        user.client_certificate_data = user.client_certificate_data.as_deref().map(unwrapped);
        user.client_key_data =
            user.client_key_data.as_ref().map(|it| unwrapped(it.expose_secret()).into());
        anchor(&mut user.token_file);
        if let Some(exec) = &mut user.exec
            && exec.command.as_ref().is_some_and(|it| it.contains(std::path::is_separator))
        {
            anchor(&mut exec.command);
        }
    }
}

/// `base64` breaks its lines unless it is told not to.
fn unwrapped(data: &str) -> String {
    data.replace(['\r', '\n'], "")
}

/// A null is an unset field, and the last of two equal keys counts.
fn parse(text: &str) -> Result<Kubeconfig, KubeconfigError> {
    Kubeconfig::from_yaml(text).or_else(|error| {
        let options =
            serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
        let mut value = serde_saphyr::from_str_with_options(text, options).unwrap_or_default();
        crate::model::drop_nulls(&mut value);
        serde_json::from_value(value).map_err(|_| error)
    })
}
