//! `why -f`, on files as people save them.

use serde_json::{Value, json};

use crate::support::{EXAMPLE, Sandbox, as_list, as_saved, example_objects, why};

const OTTER: &str = "hc/otter -n clusters";

#[test]
fn every_way_of_saving_reads_the_same() {
    let clean = why(OTTER, EXAMPLE).exits(3);
    let raw_list = |mut item: Value| {
        let kind = format!("{}List", item["kind"].take().as_str().unwrap());
        json!({"apiVersion": item["apiVersion"].take(), "kind": kind, "items": [item]}).to_string()
    };
    for (way, saved) in [
        ("twice", format!("{EXAMPLE}---\n{EXAMPLE}").into_bytes()),
        ("a List", as_list(example_objects()).into_bytes()),
        ("an array", json!(example_objects()).to_string().into_bytes()),
        (
            "joined JSON",
            example_objects().iter().map(Value::to_string).collect::<String>().into_bytes(),
        ),
        ("raw lists", example_objects().into_iter().map(raw_list).collect::<String>().into_bytes()),
    ]
    .into_iter()
    .chain(as_saved(EXAMPLE))
    {
        assert_eq!(why(OTTER, saved), clean, "{way}");
    }
}

#[test]
fn a_broken_file_in_a_folder_is_a_named_gap() {
    let sandbox = Sandbox::new()
        .file("dump/a/é b.YML", EXAMPLE)
        .file("dump/bad.yaml", "a: [")
        .file("dump/pod.log", "[");
    sandbox
        .run("why hc otter -f dump")
        .exits(3)
        .prints("dump/bad.yaml: its YAML is malformed")
        .never_says("pod.log");
}

#[test]
fn a_file_that_is_no_dump_says_how_to_save_one() {
    for (content, message) in [
        ("", "holds no Kubernetes objects"),
        ("NAME   STATUS\notter  Terminating\n", "it is a table"),
        ("kind: Secret\ndata: {key: hunter2\n  b: [", "malformed at line"),
        ("{\"kind\": \"hunter2", "cut short"),
        ("kind: A\nkind: B\n", "needs `---`"),
        ("Name:  otter\nStatus:  Terminating\n", "what `describe` prints"),
        ("\x7fELF\x02\x01\0\0\0\0", "not text"),
        (&"[".repeat(100_000), "nests too deeply"),
        (&"- ".repeat(100_000), "nests too deeply"),
    ] {
        why(OTTER, content).fails(1, message).fails(1, "kubectl get").never_says("hunter2");
    }
    Sandbox::new().run("why hc/otter -f nowhere").fails(1, "cannot read nowhere");
}

#[test]
fn what_a_dump_lacks_is_unknown_and_never_gone() {
    for target in ["hc/beaver", "hc/otter -n elsewhere", "pvc/data", "gadget/a"] {
        why(target, EXAMPLE).exits(4).prints("Not in the dump");
    }
    why("hostedclustr/otter", EXAMPLE).fails(1, "did you mean \"hostedcluster\"");

    let mut objects = example_objects();
    objects.retain(|object| {
        !["Deployment", "Pod", "Lease"].contains(&object["kind"].as_str().unwrap())
    });
    let report = why("hc/otter -o json --stuck-after=0s", as_list(objects)).exits(3).json();
    assert_eq!(report["causes"][0]["rule"], "controller/not-found");
    assert!(
        report["causes"][0]["remedies"]
            .as_array()
            .unwrap()
            .iter()
            .all(|remedy| remedy["cost"] == "manual")
    );
    assert!(report["gaps"].to_string().contains("capi-provider"));
}

#[test]
fn stuck_counts_first_and_then_unknown() {
    why("hc beaver otter", EXAMPLE).exits(3);
    why("ns/clusters-otter hc/beaver", EXAMPLE).exits(3);
    why("deploy/operator hc/beaver", EXAMPLE).exits(4);
    why("deploy/operator", EXAMPLE).exits(0).prints("is not deleting");
}

#[test]
fn a_name_in_two_namespaces_is_refused_with_the_choices() {
    let pod = |namespace| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": namespace}});
    why("po/a", as_list(vec![pod("x"), pod("y")])).fails(1, "pod/a -n x, pod/a -n y");
}

#[test]
fn a_cycle_of_waits_ends() {
    let machine = |name: &str, other: &str| {
        let reference = json!({"apiGroup": "cluster.x-k8s.io", "kind": "Machine", "name": other});
        json!({
            "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Machine", "spec": {"infrastructureRef": reference},
            "metadata": {
                "name": name, "namespace": "n", "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["machine.cluster.x-k8s.io"],
            },
        })
    };
    why("ma/a --stuck-after=0s", as_list(vec![machine("a", "b"), machine("b", "a")]))
        .exits(3)
        .prints("(see above)");
}

#[test]
fn a_field_of_the_wrong_shape_is_a_gap() {
    why(OTTER, EXAMPLE.replace("infraID: otter-m4x9z", "infraID: [7]"))
        .exits(3)
        .prints("spec has an unexpected shape");
}

#[test]
fn yaml_reads_as_kubectl_prints_it_and_aliases_work() {
    let held = |labels: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  deletionTimestamp: 2026-03-02T09:00:00Z\n  finalizers: [a.b/c]\n{labels}"
        )
    };
    let many: String = (0..500).map(|it| format!("  k{it}: *it\n")).collect();
    for (selector, rest) in [
        ("hash=5e12345", "  labels:\n    hash: 5e12345\n".to_owned()),
        ("app=db", "  labels: {app: db}\ndata:\n  <<: text\n".to_owned()),
        ("app=db", "  annotations: &it {app: db}\n  labels:\n    <<: *it\n".to_owned()),
        ("app=db", format!("  labels: &it {{app: db}}\nspec:\n{many}")),
    ] {
        why(&format!("-A -l {selector} --stuck-after=0s"), held(&rest)).exits(3);
    }
}

#[test]
fn an_alias_bomb_is_refused() {
    let level = |it: usize| format!("a{}: &a{0} [{}]\n", it + 1, format!("*a{it}, ").repeat(9));
    for seed in ["x".to_owned(), "x".repeat(1 << 20)] {
        let bomb = format!("a0: &a0 {seed}\n{}", String::from_iter((0..12).map(level)));
        why("-A", bomb).fails(1, "too many aliases");
    }
}
