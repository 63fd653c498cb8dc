//! `make dist`, installed in the steps that krew takes.

use std::env::consts::{ARCH, OS};
use std::fs;

use crate::krew::Manifest;
use crate::support::{assert_works_through_kubectl, checkout, exits, sha256, tool};

#[test]
#[ignore = "builds a release and needs kubectl; run `make test-release`"]
fn the_archive_meets_krews_rules_and_runs_through_kubectl() {
    exits(0, tool("make").arg("dist"));
    let dist = checkout().join("dist");
    let manifest = Manifest::read(&dist.join("deprovision.yaml"));
    assert_eq!(manifest.metadata.name, "deprovision", "an index wants the file named after it");

    let here = format!("{OS}/{ARCH}")
        .replace("macos", "darwin")
        .replace("x86_64", "amd64")
        .replace("aarch64", "arm64");
    let platform = manifest.spec.platforms.iter().find(|it| it.pair() == here).unwrap();
    let archive = dist.join(platform.archive_name());
    assert_eq!(platform.sha256, sha256(&archive));

    // krew refuses links and paths that lead outside, and its index wants a licence.
    let names = exits(0, tool("tar").arg("-tzf").arg(&archive));
    assert_eq!(names.lines().collect::<Vec<_>>(), [&platform.bin, "LICENSE", "README.md"]);
    let details = exits(0, tool("tar").arg("-tvzf").arg(&archive));
    assert!(details.lines().all(|entry| entry.starts_with('-')), "not plain files:\n{details}");

    let root = tempfile::tempdir().unwrap();
    let [store, bin] = ["store", "bin"].map(|name| root.path().join(name));
    for folder in [&store, &bin] {
        fs::create_dir(folder).unwrap();
    }
    exits(0, tool("tar").arg("-xzf").arg(&archive).arg("-C").arg(&store));
    std::os::unix::fs::symlink(store.join(&platform.bin), bin.join("kubectl-deprovision")).unwrap();
    assert_works_through_kubectl(&bin);
}
