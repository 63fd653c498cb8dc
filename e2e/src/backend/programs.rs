//! Finds the control plane's programs and kind, or installs them from conda-forge.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const VERSION: &str = "1.34.3";
const KIND_VERSION: &str = "0.31";
const HELM_VERSION: &str = "4.2";
const MOTO_VERSION: &str = "5.2.7";
const KOPF_VERSION: &str = "1.45.2";
/// Names a folder that holds the programs.
const FOLDER_VARIABLE: &str = "E2E_BIN";

pub struct Programs {
    pub etcd: PathBuf,
    pub api_server: PathBuf,
    pub controller_manager: PathBuf,
}

impl Programs {
    pub fn find() -> Result<Self> {
        if let Some(folder) = env::var_os(FOLDER_VARIABLE).filter(|it| !it.is_empty()) {
            return Self::among(&[std::path::absolute(folder)?]).with_context(|| {
                format!(
                    "{FOLDER_VARIABLE} must hold etcd, kube-apiserver and kube-controller-manager"
                )
            });
        }
        if let Some(found) = Self::among(&search_path()) {
            return Ok(found);
        }
        let (prefix, _lock) = locked_prefix(VERSION)?;
        let installed = [prefix.join("bin")];
        if let Some(found) = Self::among(&installed) {
            return Ok(found);
        }
        let packages = [
            &format!("kubernetes-server={VERSION}"),
            &format!("kubernetes-client={VERSION}"),
            "etcd",
        ];
        install(&prefix, &packages).with_context(|| {
            format!(
                "etcd, kube-apiserver and kube-controller-manager are not on PATH, and \
                 {FOLDER_VARIABLE} does not name their folder"
            )
        })?;
        Self::among(&installed).context("the installed packages lack the control plane's programs")
    }

    fn among(folders: &[PathBuf]) -> Option<Self> {
        Some(Self {
            etcd: locate("etcd", folders)?,
            api_server: locate("kube-apiserver", folders)?,
            controller_manager: locate("kube-controller-manager", folders)?,
        })
    }
}

/// The one that came with the control plane, or else any on PATH.
pub fn kubectl() -> Result<PathBuf> {
    let beside = Programs::find()?.api_server.with_file_name("");
    locate("kubectl", &[vec![beside], search_path()].concat()).context("kubectl is not on PATH")
}

pub fn kind() -> Result<PathBuf> {
    let (prefix, _lock) = locked_prefix(&format!("kind-{KIND_VERSION}"))?;
    let folders = [search_path(), vec![prefix.join("bin")]].concat();
    if locate("kind", &folders).is_none() {
        install(&prefix, &[&format!("kubernetes-kind={KIND_VERSION}")])
            .context("kind is not on PATH")?;
    }
    Ok(std::path::absolute(locate("kind", &folders).context("the installed package lacks kind")?)?)
}

pub fn helm() -> Result<PathBuf> {
    let (prefix, _lock) = locked_prefix(&format!("helm-{HELM_VERSION}"))?;
    let helm = prefix.join("bin/helm");
    if !helm.is_file() {
        install(&prefix, &[&format!("kubernetes-helm={HELM_VERSION}")])?;
    }
    Ok(helm)
}

/// The flags that make a certificate of version 1, or one that has expired, are only in recent releases.
pub fn openssl() -> Result<PathBuf> {
    let (prefix, _lock) = locked_prefix("openssl")?;
    let openssl = prefix.join("bin/openssl");
    if !openssl.is_file() {
        install(&prefix, &["openssl>=3.4,<4"])?;
    }
    Ok(openssl)
}

/// Returns the folder that holds `zsh` and `pwsh`.
pub fn shells() -> Result<PathBuf> {
    let (prefix, _lock) = locked_prefix("shells")?;
    if !prefix.join("bin/pwsh").is_file() {
        install(&prefix, &["zsh", "powershell"])?;
    }
    Ok(prefix.join("bin"))
}

/// conda-forge's Prometheus lacks it, so the suite cannot fetch it.
pub fn promtool() -> Result<PathBuf> {
    locate("promtool", &search_path()).context(
        "promtool is not on PATH, so the metrics and alerts cannot be checked. It comes with Prometheus: \
         install your system's promtool or prometheus package, or unpack a release from https://prometheus.io/download/",
    )
}

/// Debian and Ubuntu give it the first of these names, and its makers the second.
pub fn pushgateway() -> Result<PathBuf> {
    let names = ["prometheus-pushgateway", "pushgateway"];
    names.iter().find_map(|name| locate(name, &search_path())).context(
        "no Pushgateway is on PATH, so the monitor cannot be checked. Add the folder that .ci/promtool prints \
         to PATH, or unpack a release from https://prometheus.io/download/",
    )
}

pub fn on_path(name: &str) -> Result<PathBuf> {
    locate(name, &search_path()).with_context(|| format!("{name} is not on PATH"))
}

pub fn kopf() -> Result<PathBuf> {
    from_pypi(&format!("kopf-{KOPF_VERSION}"), "kopf", &[&format!("kopf=={KOPF_VERSION}")])
}

/// The `aws` command is beside it.
pub fn moto() -> Result<PathBuf> {
    let packages = [&format!("moto[ec2]=={MOTO_VERSION}"), "flask", "flask-cors", "awscli"];
    from_pypi(&format!("moto-{MOTO_VERSION}"), "moto_server", &packages)
}

/// With a Python of its own.
fn from_pypi(folder: &str, name: &str, packages: &[&str]) -> Result<PathBuf> {
    let (prefix, _lock) = locked_prefix(folder)?;
    let program = prefix.join("bin").join(name);
    if !program.is_file() {
        install(&prefix, &["python=3.13", "pip"])?;
        let mut pip = Command::new(prefix.join("bin/python"));
        let output = pip.args(["-m", "pip", "install", "--no-compile"]).args(packages).output()?;
        ensure!(output.status.success(), "pip failed: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(program)
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

fn locate(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Tests start together, and none may use or redo an installation that another has half made.
fn locked_prefix(name: &str) -> Result<(PathBuf, File)> {
    let named = env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let cache = named
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder; set XDG_CACHE_HOME")?
        .join("kubectl-deprovision-e2e");
    let lock = fs::create_dir_all(&cache)
        .and_then(|()| File::create(cache.join(format!("{name}.lock"))))
        .with_context(|| format!("cannot write to {}; set XDG_CACHE_HOME", cache.display()))?;
    lock.lock()?;
    Ok((cache.join(name), lock))
}

fn install(prefix: &Path, packages: &[&str]) -> Result<()> {
    let installer =
        ["micromamba", "mamba", "conda"].iter().find_map(|name| locate(name, &search_path()));
    let installer = installer.context("there is no micromamba, mamba or conda to fetch with")?;
    crate::say(&format!("Installing {} in {}", packages.join(", "), prefix.display()));
    let output = Command::new(&installer)
        .args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ])
        .arg(prefix)
        .args(packages)
        .stdin(Stdio::null())
        .output()?;
    ensure!(
        output.status.success(),
        "{} failed: {}",
        installer.display(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
