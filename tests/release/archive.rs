//! `make dist`, installed in the steps that krew takes.

use std::fs;

use crate::support::{Dist, assert_works_through_kubectl, exits, sha256, tool};

#[test]
#[ignore = "builds a release and needs kubectl; run `make test-release`"]
fn the_archive_meets_krews_rules_and_runs_through_kubectl() {
    let dist @ Dist { name, platform, archive } = &Dist::make();
    assert_eq!(name, "deprovision", "an index wants the file named after it");
    assert_eq!(platform.sha256, sha256(archive));

    // krew refuses links and paths that lead outside, and its index wants a licence.
    let names = exits(0, tool("tar").arg("-tzf").arg(archive));
    assert_eq!(names.lines().collect::<Vec<_>>(), [&platform.bin, "LICENSE", "README.md"]);
    let details = exits(0, tool("tar").arg("-tvzf").arg(archive));
    assert!(details.lines().all(|entry| entry.starts_with('-')), "not plain files:\n{details}");

    let root = tempfile::tempdir().unwrap();
    let [store, bin] = ["store", "bin"].map(|name| root.path().join(name));
    for folder in [&store, &bin] {
        fs::create_dir(folder).unwrap();
    }
    dist.unpack_into(&store);
    std::os::unix::fs::symlink(store.join(&platform.bin), bin.join("kubectl-deprovision")).unwrap();
    assert_works_through_kubectl(&bin);
}
