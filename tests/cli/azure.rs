//! Azure credentials, and `leftovers`.

use crate::support::{EXAMPLE, Sandbox, as_saved};

const WHY: &str = "why hc/otter -f dump.yaml";
/// As the first release wrote it. Every later one must still open it.
const RECEIPT_V1: &str = include_str!("receipt-v1.json");

fn sandbox() -> Sandbox {
    Sandbox::new().file("dump.yaml", EXAMPLE)
}

#[test]
fn a_bad_credentials_file_names_the_missing_key_and_shows_no_secret() {
    for (content, message) in [
        ("tenantId: t\nclientSecret: hunter2\n", "lack clientId"),
        (r#"{"tenantId": "t", "clientId": "c", "password": "hunter2"}"#, "lack clientSecret"),
        ("clientId: c\nclientSecret: hunter2\n", "lack tenantId"),
        ("clientSecret: [hunter2\n", "not a YAML or JSON map"),
        ("hunter2", "not a YAML or JSON map"),
    ] {
        sandbox()
            .file("creds", content)
            .run(&format!("{WHY} --azure-creds creds"))
            .fails(1, message)
            .never_says("hunter2");
    }
    sandbox()
        .run(&format!("{WHY} --azure-creds creds"))
        .fails(1, "cannot read the Azure credentials creds");
}

#[test]
fn credentials_read_the_same_however_they_are_saved() {
    for (_, saved) in as_saved("tenantId: t\nclientId: c\nclientSecret: s\n") {
        let run = sandbox().file("clé.txt", saved).run(&format!("{WHY} --azure-creds clé.txt"));
        run.exits(3).prints("--azure-creds=clé.txt");
    }
}

#[test]
fn plain_http_is_for_loopback_alone() {
    // The dump has nothing of Azure's, so no request is made either way.
    let with = |name, url| sandbox().env("AZURE_CLIENT_SECRET", "s").env(name, url).run(WHY);
    for name in ["AZURE_AUTHORITY_HOST", "AZURE_RESOURCE_MANAGER_ENDPOINT"] {
        with(name, "http://azure.invalid").fails(1, name);
        with(name, "http://127.0.0.1.azure.invalid").fails(1, name);
        with(name, "http://[::1]:1").exits(3);
    }
}

#[test]
fn a_version_1_receipt_opens_whole() {
    let sandbox = Sandbox::new().file("receipt.json", RECEIPT_V1);
    sandbox
        .run("leftovers receipt.json")
        .exits(0)
        .prints("az vm delete --yes --ids /subscriptions/")
        .prints("Add --azure-creds");
    let (stored, listed) = (
        serde_json::from_str::<serde_json::Value>(RECEIPT_V1).unwrap(),
        sandbox.run("leftovers receipt.json -o json").json(),
    );
    let mut expected = stored["leftovers"].clone();
    expected
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|leftover| leftover["state"] = "not-checked".into());
    assert_eq!((&listed["leftovers"], &listed["target"]), (&expected, &stored["target"]));
}

#[test]
fn anything_else_is_no_receipt() {
    let read = |content: &str| Sandbox::new().file("r", content).run("leftovers r");
    read(EXAMPLE).fails(1, "is not a receipt");
    read(&RECEIPT_V1[..400]).fails(1, "is damaged at line");
    read(&RECEIPT_V1.replace("kubectl-deprovision/v1", "kubectl-deprovision/v9"))
        .fails(1, "needs a later release");
    read(&RECEIPT_V1.replace("\"steps\"", "\"stops\"")).fails(1, "is damaged");
}
