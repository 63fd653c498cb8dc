//! plugin.yaml, and the manifest that a release renders from it.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::krew::Manifest;
use crate::support::{VERSION, checkout, exits, output, sha256, tool};

const TEMPLATE: &str = include_str!("../../plugin.yaml");
const REAL_HOME: &str = "https://git.example.com/team/plugin";

#[test]
fn the_template_names_this_version_on_every_platform() {
    let spec = Manifest::validated(TEMPLATE).unwrap().spec;
    assert_eq!(spec.version, format!("v{VERSION}"));
    assert_eq!(spec.homepage, env!("CARGO_PKG_REPOSITORY"));
    assert!(spec.caveats.contains("kubectl_complete-deprovision"));
    assert_eq!(
        spec.platforms.iter().map(|platform| platform.pair()).collect::<Vec<_>>(),
        ["linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"]
    );
    for platform in &spec.platforms {
        let pair = platform.pair().replace('/', "_");
        let path = format!("download/v{VERSION}/kubectl-deprovision_{VERSION}_{pair}.tar.gz");
        assert_eq!(platform.uri, format!("{}/releases/{path}", spec.homepage));
        assert_eq!(platform.sha256, "0".repeat(64));
    }
    assert_eq!(TEMPLATE.matches("0\" # placeholder").count(), spec.platforms.len());
}

#[test]
fn the_rules_refuse_what_krew_refuses() {
    for (right, wrong, complaint) in [
        ("v1alpha2", "v1", "apiVersion"),
        ("kind: Plugin", "kind: plugin", "kind"),
        ("name: deprovision", "name: ../deprovision", "unsafe"),
        ("name: deprovision", "name: NUL", "device"),
        ("version: v", "version: ", "semantic"),
        ("sha256: \"0", "sha256: \"A", "lowercase"),
        ("arch: amd64", "arch: x86_64", "not supported"),
        ("arch: arm64", "arch: amd64", "twice"),
        ("arch: amd64", "cpu: amd64", "unknown field"),
        (".exe", "", "Windows"),
    ] {
        let refusal = Manifest::validated(&TEMPLATE.replacen(right, wrong, 1)).err();
        assert!(refusal.as_ref().is_some_and(|it| it.contains(complaint)), "{wrong}: {refusal:?}");
    }
}

/// The script and the template, beside a different file for each platform's archive.
fn release_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["scripts", "dist"] {
        fs::create_dir(folder.path().join(name)).unwrap();
    }
    for name in ["scripts/krew-manifest", "plugin.yaml"] {
        std::os::unix::fs::symlink(checkout().join(name), folder.path().join(name)).unwrap();
    }
    for platform in Manifest::validated(TEMPLATE).unwrap().spec.platforms {
        let archive = folder.path().join("dist").join(platform.archive_name());
        fs::write(archive, platform.pair()).unwrap();
    }
    folder
}

fn render(folder: &TempDir, tag: &str, home: &str) -> Command {
    let mut command = tool(folder.path().join("scripts/krew-manifest"));
    command.args(["--release", tag]).env("PROJECT_HOME", home);
    command
}

#[test]
#[ignore = "needs bash; run `make test-release`"]
fn a_release_fills_in_every_placeholder() {
    let folder = release_folder();
    exits(0, &mut render(&folder, &format!("v{VERSION}"), REAL_HOME));
    let dist = folder.path().join("dist");
    let rendered = fs::read_to_string(dist.join("deprovision.yaml")).unwrap();
    assert!(!rendered.contains("placeholder"), "{rendered}");
    let spec = Manifest::validated(&rendered).unwrap().spec;
    assert_eq!((spec.homepage.as_str(), spec.platforms.len()), (REAL_HOME, 5));
    for platform in spec.platforms {
        let name = platform.archive_name();
        assert_eq!(platform.uri, format!("{REAL_HOME}/releases/download/v{VERSION}/{name}"));
        assert_eq!(platform.sha256, sha256(&dist.join(name)));
    }
}

#[test]
#[ignore = "needs bash; run `make test-release`"]
fn a_release_needs_the_right_tag_a_home_and_every_archive() {
    let (folder, tag) = (release_folder(), format!("v{VERSION}"));
    let dist = folder.path().join("dist");
    fs::remove_file(dist.join(format!("kubectl-deprovision_{VERSION}_darwin_arm64.tar.gz")))
        .unwrap();
    for (tag, home, complaint) in [
        ("v0.0.0", REAL_HOME, "is not plugin.yaml's version"),
        (&tag, "", "set PROJECT_HOME"),
        (&tag, REAL_HOME, "darwin_arm64.tar.gz is missing"),
    ] {
        let run = output(&mut render(&folder, tag, home));
        assert_eq!(run.status.code(), Some(1), "{run:?}");
        assert!(String::from_utf8_lossy(&run.stderr).contains(complaint), "{run:?}");
        assert!(!dist.join("deprovision.yaml").exists());
    }
}
