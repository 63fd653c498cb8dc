//! `cargo install`, from the last commit and from the crate as it would be published.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{VERSION, assert_works_through_kubectl, checkout, exits, output, tool};

/// Shared with the other builds, so that few dependencies are compiled again.
fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap().to_owned()
}

fn install_into(root: &Path) -> Command {
    let mut command = tool(env!("CARGO"));
    command.args(["install", "--locked", "--root"]).arg(root);
    // The dependencies come from `make build`, and optimising the plugin again would show nothing new.
    command.arg("--config=profile.release.package.kubectl-deprovision.opt-level=0");
    // This gives the build script a folder of its own. If it ran again in that of `make build`,
    // cargo would take the optimised plugin to be out of date.
    command.arg("--config=profile.release.package.kubectl-deprovision.codegen-units=32");
    command.arg("--target-dir").arg(target_folder());
    command
}

#[test]
#[ignore = "builds again and needs git and kubectl; run `make test-release`"]
fn from_a_git_url() {
    let root = tempfile::tempdir().unwrap();
    let url = format!("file://{}", checkout().display());
    // The name is needed because the workspace also holds the e2e harness.
    exits(0, install_into(root.path()).args(["--git", &url, "kubectl-deprovision"]));
    assert_works_through_kubectl(&root.path().join("bin"));
}

#[test]
#[ignore = "builds again and needs kubectl; run `make test-release`"]
fn from_the_packaged_crate() {
    // Installing it is the verification, without a second build of the dependencies.
    exits(0, tool(env!("CARGO")).args(["package", "--locked", "--no-verify", "--allow-dirty"]));
    let name = format!("kubectl-deprovision-{VERSION}");
    let packaged = target_folder().join("package").join(format!("{name}.crate"));

    let (sources, root) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    // -m dates the files now. Otherwise cargo could take the checkout's build for theirs.
    exits(0, tool("tar").arg("-xmzf").arg(packaged).arg("-C").arg(sources.path()));
    let unpacked = sources.path().join(name);
    assert!(unpacked.join("LICENSE").is_file());
    let log = output(
        install_into(root.path()).arg("--path").arg(&unpacked).env("CARGO_TERM_COLOR", "never"),
    );
    let said = String::from_utf8_lossy(&log.stderr);
    assert!(log.status.success() && said.contains("Compiling kubectl-deprovision"), "{said}");

    sources.close().unwrap();
    assert_works_through_kubectl(&root.path().join("bin"));
}
