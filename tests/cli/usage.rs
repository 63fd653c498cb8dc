//! The command line, and `rules`.

use crate::support::Sandbox;

#[test]
fn bad_usage_exits_2() {
    for (arguments, message) in [
        ("why pod/a b", "not both"),
        ("why pod/shop/a", "give a namespace with -n"),
        ("why pod/..", "is not TYPE/NAME"),
        ("why pod/a -A", "give a type alone"),
        ("why pod a -l x=y", "give a type alone"),
        ("why pod,", "a type is empty"),
        ("abandon pod", "name an object"),
        ("abandon -A", "needs --all, -l or --left-by"),
        ("abandon pod a --all", "give a type alone"),
        ("abandon pod/a -l x=y", "give a type alone"),
    ] {
        Sandbox::new().run(arguments).fails(2, message);
    }
    for arguments in [
        "",
        "why pod/a --stuck-after 10",
        "abandon",
        "abandon pod/a --assume-gone=keda",
        "abandon pod/a --plan=a --save-plan=b",
        "abandon pod/a -f dump",
        "abandon pod/a --left-by keda",
        "abandon pod/a --allow=all",
        "why -l a=(",
        "why --timeout=1m",
        "why --wait -f dump",
    ] {
        Sandbox::new().run(arguments).exits(2);
    }
}

#[test]
fn help_reads_as_a_kubectl_command() {
    Sandbox::new()
        .run("why --help")
        .exits(0)
        .prints("Usage: kubectl deprovision why")
        .prints("--as-group");
}

#[test]
fn the_short_help_starts_with_examples_and_fits_two_screens() {
    for command in ["", "why", "abandon", "rescue", "restore", "rules", "leftovers", "role"] {
        let run = Sandbox::new().run(format!("{command} -h").trim()).exits(0);
        let help =
            run.never_says("--kubeconfig").never_says("--aws-profile").never_says("  # ").stdout;
        assert!(help.starts_with("Examples:") && help.lines().count() <= 52, "{help}");
    }
    Sandbox::new()
        .run("why --help")
        .prints("--kubeconfig")
        .prints("--aws-profile")
        .prints("--remote");
}

#[test]
fn rules_are_listed_and_explained() {
    let sandbox = Sandbox::new();
    sandbox.run("rules").exits(0).prints("capi/orphaned-hook");
    sandbox
        .run("rules capi/orphaned-hook")
        .exits(0)
        .prints("orphan    Unbind the Agent")
        .prints("https://");
    sandbox.run("rules orphaned-hook").fails(1, "did you mean \"capi/orphaned-hook\"");
}

#[test]
fn every_rule_has_its_own_id_and_is_documented() {
    let listed = Sandbox::new().run("rules -o json").json();
    let rules = listed["rules"].as_array().unwrap();
    assert!(rules.windows(2).all(|pair| pair[0]["id"].as_str() < pair[1]["id"].as_str()));
    for rule in rules {
        assert!(
            rule["explanation"].as_str().unwrap().ends_with('.') && rule["remedies"][0].is_object(),
            "{rule}"
        );
        assert!(rule["reference"].as_str().unwrap().starts_with("https://"), "{rule}");
    }
}
