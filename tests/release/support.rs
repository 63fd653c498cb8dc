//! Runs tools in the checkout, and an installed plugin outside it.

use std::env;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Once;

use crate::krew::{Manifest, Platform};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn tool(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(checkout()).env_remove("PROJECT_HOME");
    // Build scripts watch these, so they would make cargo rebuild what `make dist` had built.
    for (name, _) in env::vars_os() {
        let is_ours = |prefix| name.to_string_lossy().starts_with(prefix);
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].into_iter().any(is_ours) {
            command.env_remove(name);
        }
    }
    command
}

#[track_caller]
pub fn output(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; try .ci/release"))
}

/// Its standard output.
#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> String {
    let output = output(command);
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{stdout}{stderr}");
    stdout
}

pub fn sha256(file: &Path) -> String {
    let digest =
        aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &std::fs::read(file).unwrap());
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What `make dist` makes for this machine.
pub struct Dist {
    /// The manifest gives the plugin this name.
    pub name: String,
    pub platform: Platform,
    pub archive: PathBuf,
}

impl Dist {
    pub fn make() -> Self {
        static MADE: Once = Once::new();
        MADE.call_once(|| drop(exits(0, tool("make").arg("dist"))));
        let folder = checkout().join("dist");
        let manifest = Manifest::read(&folder.join("deprovision.yaml"));
        let here = format!("{OS}/{ARCH}")
            .replace("macos", "darwin")
            .replace("x86_64", "amd64")
            .replace("aarch64", "arm64");
        let platform = manifest.spec.platforms.into_iter().find(|it| it.pair() == here).unwrap();
        let archive = folder.join(platform.archive_name());
        Self { name: manifest.metadata.name, platform, archive }
    }

    pub fn unpack_into(&self, folder: &Path) {
        exits(0, tool("tar").arg("-xzf").arg(&self.archive).arg("-C").arg(folder));
    }
}

/// Uses the plugin in `bin` through real kubectl, from an empty home folder.
pub fn assert_works_through_kubectl(bin: &Path) {
    let home = tempfile::tempdir().unwrap();
    let dump = checkout().join("examples/hosted-cluster.yaml");
    std::fs::copy(dump, home.path().join("dump.yaml")).unwrap();
    std::os::unix::fs::symlink("kubectl-deprovision", bin.join("kubectl_complete-deprovision"))
        .unwrap();
    let program = exits(0, tool("sh").args(["-c", "command -v kubectl"]));
    let kubectl = |code, line: &str| {
        let mut command = Command::new(program.trim_end());
        // With only `bin` on PATH, no other copy of the plugin can answer.
        command.env_clear().env("HOME", home.path()).env("PATH", bin).current_dir(home.path());
        exits(code, command.args(line.split(' ')))
    };
    assert_eq!(kubectl(0, "deprovision --version"), format!("kubectl-deprovision {VERSION}\n"));
    let diagnosis = kubectl(3, "deprovision why hc/otter -f dump.yaml");
    assert!(diagnosis.starts_with("HostedCluster clusters/otter is stuck"), "{diagnosis}");
    // The catalog is a data file, which has to be inside the binary.
    let entry = kubectl(0, "deprovision rules finalizers.fluxcd.io");
    assert!(entry.contains("Flux"), "{entry}");
    assert_eq!(kubectl(0, "__complete deprovision why -f dump.yaml hc/"), "hc/otter\n:4\n");
}
