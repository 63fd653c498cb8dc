//! `--rules`, and the catalog.

use crate::support::{Sandbox, as_saved};

const RULES: &str = include_str!("../../examples/rules.yaml");
const EXPLAIN: &str = "rules shop.example.com/cluster";

#[test]
fn a_mistake_is_reported_with_its_file_line_and_the_accepted_keys() {
    let line_of = |text: &str| RULES.lines().position(|line| line.contains(text)).unwrap() + 1;
    for (right, wrong, place, message) in [
        ("waitsFor:", "waitFor:", "waitsFor:", "waitsFor"),
        ("removal: orphan", "removal: force", "removal:", "orphan, named, manual"),
        ("{spec.clusterName}", "{spec.clusterName", "{spec.clusterName}", "closing brace"),
        (
            "field: spec.keepBucket",
            "field: metadata.finalizers",
            "shop.example.com/bucket",
            "under spec",
        ),
        ("[order-operator]", "[order-*]", "shop.example.com/cluster", "exactly one of `workloads`"),
        ("removal: orphan", "guards: again", "removal:", "key `guards` is not allowed here"),
        ("deprovision/v1", "deprovision/v9", "apiVersion", "cannot read"),
    ] {
        let sandbox = Sandbox::new().file("team.yaml", RULES.replace(right, wrong));
        sandbox
            .run("rules --rules team.yaml")
            .fails(1, &format!("team.yaml:{}: ", line_of(place)))
            .fails(1, message);
    }
    Sandbox::new()
        .file("team.yaml", "- a\n")
        .run("why pod/a --rules team.yaml")
        .fails(1, "a rule file starts with");
    Sandbox::new()
        .run("why pod/a --rules team.yaml")
        .fails(1, "cannot read the rule file team.yaml");
}

#[test]
fn the_config_folder_and_every_way_of_saving_read_the_same() {
    let clean = Sandbox::new()
        .file("a.yaml", RULES)
        .run(&format!("{EXPLAIN} --rules a.yaml"))
        .prints("The billing record stays open");
    for (way, saved) in as_saved(RULES) {
        assert_eq!(
            Sandbox::new().file(".config/kubectl-deprovision/a.yml", saved).run(EXPLAIN),
            clean,
            "{way}"
        );
    }
}

#[test]
fn one_finalizer_can_have_several_owners() {
    Sandbox::new()
        .run("rules finalizers.fluxcd.io")
        .exits(0)
        .prints("kustomize-controller")
        .prints("helm-controller");
    Sandbox::new().run("rules cephblockpool.ceph.rook.io").exits(0).prints("it protects data");
}

/// As the first release shipped it. Every later one must still open it.
#[test]
fn a_version_1_rule_file_opens_whole() {
    let sandbox = Sandbox::new().file("v1.yaml", include_str!("rules-v1.yaml"));
    sandbox
        .run(&format!("{EXPLAIN} --rules v1.yaml"))
        .exits(0)
        .prints("The billing record stays open")
        .prints("once the controller is certainly gone");
    sandbox
        .run("rules shop.example.com/bucket --rules v1.yaml")
        .exits(0)
        .prints("Sets `spec.keepBucket`");
}
