//! The GitHub workflows, and the scripts that they call.

use crate::support::{exits, tool};

#[test]
#[ignore = "needs actionlint; run `make test-release`"]
fn the_workflows_pass_actionlint() {
    assert_eq!(exits(0, &mut tool("actionlint")), "");
}

#[test]
#[ignore = "needs shellcheck; run `make test-release`"]
fn the_release_scripts_pass_shellcheck() {
    let scripts = [
        ".ci/run",
        ".ci/kind",
        ".ci/promtool",
        ".ci/release",
        ".ci/cross",
        ".ci/emulate",
        ".ci/targets",
        ".ci/no-compiler",
        "scripts/archive",
        "scripts/build",
        "scripts/krew-manifest",
    ];
    assert_eq!(exits(0, tool("shellcheck").args(scripts)), "");
}
