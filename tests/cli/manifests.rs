//! `--manifest` as people pass it. A dump stands in for the cluster.

use crate::support::{EXAMPLE, Sandbox, as_saved};

const MANIFEST: &str = "\
# Source: operator/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
";

fn sandbox() -> Sandbox {
    Sandbox::new().file("dump.yaml", EXAMPLE)
}

#[test]
fn a_file_a_folder_and_a_pipe_read_the_same_however_they_were_saved() {
    let ask = "why -f dump.yaml -n hypershift --manifest";
    let clean = sandbox().run_with_input(&format!("{ask} -"), MANIFEST.as_bytes()).exits(0);
    let clean = clean
        .prints("1 object in the manifest: 1 not deleting")
        .prints("kubectl delete deployment/operator -n hypershift");
    sandbox()
        .run_with_input(&format!("{ask} - --fail-on-warning"), MANIFEST.as_bytes())
        .exits(3)
        .prints("order/strands-objects");
    for (form, bytes) in as_saved(MANIFEST) {
        let sandbox =
            sandbox().file("install/operator.yml", bytes).file("install/README.md", "# Install");
        assert_eq!(sandbox.run(&format!("{ask} install/operator.yml")), clean, "{form}");
        assert_eq!(sandbox.run(&format!("{ask} install")), clean, "{form}");
    }
}

#[test]
fn what_is_no_manifest_is_refused_whole() {
    let sandbox = sandbox()
        .file("empty.yaml", "")
        .file("chart/a.yaml", MANIFEST)
        .file("chart/b.yaml", "metadata:\n  {{- include \"labels\" . }}\n  name: b")
        .file("base/kustomization.yaml", "resources: [a.yaml]");
    for (path, cause) in [
        ("empty.yaml", "names no Kubernetes objects"),
        ("chart", "b.yaml is not a manifest"),
        ("base", "kubectl kustomize"),
        ("missing.yaml", "check the path after --manifest"),
    ] {
        sandbox.run(&format!("why -f dump.yaml --manifest {path}")).fails(1, cause);
    }
    sandbox.run("why -f - --manifest -").fails(2, "only once");
}

#[test]
fn a_gate_does_not_pass_on_a_part_that_names_nothing() {
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "shop", "uid": "1"}}"#;
    let sandbox = Sandbox::new()
        .file("dump.json", pod)
        .file("install.json", format!("{pod}\n{}", r#"{"metadata": {"name": "b"}}"#));
    let ask = "why -f dump.json --manifest install.json";
    sandbox.run(ask).exits(4).prints("may be cut short");
    sandbox.run(&format!("{ask} --fail-on-warning")).exits(4);
    sandbox
        .run("why -f dump.json --manifest dump.json --fail-on-warning")
        .exits(4)
        .prints("whether admission blocks the deletion")
        .never_says("may be cut short");
    let misspelt = pod.replace("Pod", "pod");
    sandbox
        .run_with_input("why -f dump.json --manifest -", misspelt.as_bytes())
        .exits(4)
        .prints("its kind is written Pod");
}

#[test]
fn a_manifest_after_f_gets_a_pointer_and_a_dump_does_not() {
    let sandbox = sandbox().file("install.yaml", MANIFEST);
    assert!(sandbox.run("why -f install.yaml").stderr.contains("pass it to --manifest"));
    sandbox.run("why -f dump.yaml").never_says("--manifest");
}
