//! Kubeconfigs, credentials, proxies and servers that misbehave.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::server::{OBJECT, Server, ok, status};
use crate::support::{Sandbox, as_saved};

fn kubeconfig(cluster: Value, user: Value) -> String {
    let context = json!({"name": "here", "context": {"cluster": "c", "user": "u"}});
    let (clusters, users) =
        ([json!({"name": "c", "cluster": cluster})], [json!({"name": "u", "user": user})]);
    json!({"current-context": "here", "contexts": [context], "clusters": clusters, "users": users})
        .to_string()
}

fn closed_port() -> String {
    format!("https://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

fn living() -> ResponseTemplate {
    ok(json!({"metadata": {"name": "settings", "namespace": "default"}}))
}

#[test]
fn kubeconfig_mistakes_name_the_next_step() {
    let good = kubeconfig(json!({"server": closed_port()}), json!({}));
    let sandbox =
        Sandbox::new().file("good", good).file("bad", "users:\n- user: {token: hunter2\n  name: [");
    for (flags, message) in [
        ("", "no kubeconfig with a cluster in"),
        ("--kubeconfig nowhere", "nowhere does not exist"),
        ("--kubeconfig bad", "is malformed at line"),
        ("--kubeconfig good --context there", "it has here"),
        ("--kubeconfig good --as-group ops", "add --as"),
        ("--kubeconfig good --certificate-authority nowhere", "certificate authority"),
        ("--kubeconfig good --insecure-skip-tls-verify", "cannot reach https://127.0.0.1"),
    ] {
        sandbox.run(&format!("why pod/a {flags}")).fails(1, message).never_says("hunter2");
    }
}

#[cfg(unix)]
#[test]
fn a_credential_plugin_that_fails_or_hangs_is_named() {
    for (script, message) in [
        ("echo hunter2; echo session expired >&2; exit 1", "session expired"),
        ("echo hunter2", "printed no ExecCredential"),
        ("exec /bin/sleep 5", "gave no answer in 1s"),
    ] {
        let exec = json!({"exec": {"command": "/bin/sh", "args": ["-c", script], "interactiveMode": "Never"}});
        let sandbox =
            Sandbox::new().file(".kube/config", kubeconfig(json!({"server": closed_port()}), exec));
        let patience = if script.contains("sleep") { "--request-timeout 1" } else { "" };
        sandbox.run(&format!("why pod/a {patience}")).fails(1, message).never_says("hunter2");
    }
}

#[test]
fn a_named_proxy_is_used_even_for_loopback() {
    let (proxy, server) = (TcpListener::bind("127.0.0.1:0").unwrap(), closed_port());
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let first_line =
        std::thread::spawn(move || BufReader::new(proxy.accept().unwrap().0).lines().next());
    let cluster = json!({"server": server, "proxy-url": address, "insecure-skip-tls-verify": true});
    Sandbox::new()
        .env("NO_PROXY", "*")
        .file(".kube/config", kubeconfig(cluster, json!({})))
        .run("why pod/a")
        .exits(1);
    let line = first_line.join().unwrap().unwrap().unwrap();
    assert!(line.starts_with(&server.replace("https://", "CONNECT ")), "{line}");
}

#[tokio::test]
async fn loopback_skips_the_proxy_and_plain_http_gets_no_token() {
    let server = Server::start().await;
    server.on(OBJECT, living()).await;
    let proxy = closed_port().replace("https", "http");
    let sandbox = Sandbox::new().env("HTTPS_PROXY", &proxy).env("HTTP_PROXY", &proxy);
    let arguments =
        format!("why configmap settings -s {} --token hunter2 --as ann", server.mock.uri());
    sandbox.run(&arguments).exits(0).prints("is not deleting");
    for request in server.mock.received_requests().await.unwrap() {
        assert!(!request.headers.contains_key("authorization"));
        assert_eq!(request.headers["impersonate-user"], "ann");
    }
}

#[tokio::test]
async fn only_the_servers_word_about_this_object_means_gone() {
    let doubtful = [
        ResponseTemplate::new(404).set_body_string("404 page not found"),
        status(404, "NotFound", json!({})),
        status(404, "NotFound", json!({"kind": "namespaces", "name": "default"})),
        status(403, "Forbidden", json!({"name": "settings"})),
        status(500, "InternalError", json!({})),
        ResponseTemplate::new(200).set_body_string("<html>Sign in</html>"),
        living().set_delay(Duration::from_secs(60)),
    ];
    for answer in doubtful {
        let server = Server::start().await;
        server.on(OBJECT, answer).await;
        server.why("--request-timeout 2s").exits(4).prints("Could not be read");
    }
    let server = Server::start().await;
    server
        .on(OBJECT, status(404, "NotFound", json!({"kind": "configmaps", "name": "settings"})))
        .await;
    server
        .why("")
        .exits(0)
        .prints("is gone")
        .prints(&format!("in namespace default, on {}", server.mock.uri()));
}

#[tokio::test]
async fn retry_after_is_honoured() {
    let server = Server::start().await;
    server.once(OBJECT, ResponseTemplate::new(429).insert_header("Retry-After", "1")).await;
    server.on(OBJECT, living()).await;
    server.why("").exits(0).prints("is not deleting");
}

#[tokio::test]
async fn ages_follow_the_servers_clock() {
    let server = Server::start().await;
    let resource = json!({"name": "configmaps", "kind": "ConfigMap", "namespaced": true});
    let dated =
        ok(json!({"resources": [resource]})).insert_header("Date", "Mon, 01 Jan 2001 00:05:00 GMT");
    server.once("/api/v1", dated.set_delay(Duration::from_millis(500))).await;
    let metadata = json!({"name": "settings", "namespace": "default", "deletionTimestamp": "2001-01-01T00:00:00Z"});
    server.on(OBJECT, ok(json!({"metadata": metadata}))).await;
    server.why("").exits(0).prints("is progressing: deleting for 5m");
}

#[tokio::test]
async fn expired_credentials_are_an_error() {
    let server = Server::start().await;
    server.once("/api", status(401, "Unauthorized", json!({}))).await;
    server.why("").fails(1, "sign in again");
}

#[tokio::test]
async fn a_kubeconfig_reads_the_same_however_it_is_saved() {
    let server = Server::start().await;
    server.on(OBJECT, living()).await;
    let json = kubeconfig(json!({"server": server.mock.uri()}), json!({}));
    let yaml = serde_saphyr::to_string(&serde_json::from_str::<Value>(&json).unwrap()).unwrap();
    for (_, saved) in as_saved(&yaml).into_iter().chain(as_saved(&json)) {
        let sandbox =
            Sandbox::new().file("my é/config.txt", saved).env("KUBECONFIG", "my é/config.txt");
        sandbox.run("why configmap/settings").exits(0).prints("is not deleting");
    }
}

#[tokio::test]
async fn waiting_does_not_take_a_namesake_for_the_object() {
    let object =
        |uid| ok(json!({"metadata": {"name": "settings", "namespace": "default", "uid": uid}}));
    let server = Server::start().await;
    server.once(OBJECT, object("first")).await;
    // The first failure wakes the wait, and the second meets its diagnosis.
    for _ in 0..2 {
        server.once(OBJECT, ResponseTemplate::new(404)).await;
    }
    server.on(OBJECT, object("second")).await;
    let run = server.why("--wait").exits(0).prints("has taken its name");
    assert!(run.stderr.contains("cannot be read"), "{}", run.stderr);
}

#[tokio::test]
async fn verbose_logs_each_request_and_no_secret() {
    let server = Server::start().await;
    let metadata = json!({"name": "settings", "namespace": "default"});
    server.on(OBJECT, ok(json!({"metadata": metadata, "data": {"key": "hunter2"}}))).await;
    assert_eq!(server.why("").stderr, "");
    for flag in ["-v 1", "-v=9", "--v=6"] {
        let run =
            server.why(&format!("{flag} --token hunter2 -o json")).exits(0).never_says("hunter2");
        let line = regex::Regex::new(&format!(r"GET {OBJECT}\??: OK, \d+ bytes in \d+ms")).unwrap();
        assert!(line.is_match(&run.stderr) && run.stderr.contains("HTTP 503"), "{}", run.stderr);
        assert_eq!(run.json()["verdict"], "not-deleting");
    }
}

#[tokio::test]
async fn a_dry_run_that_answers_no_cause_does_not_exit_0() {
    let server = Server::start().await;
    let metadata = json!({"name": "settings", "namespace": "default", "deletionTimestamp": "2001-01-01T00:00:00Z"});
    server.on(OBJECT, ok(json!({"metadata": metadata}))).await;
    let arguments = format!("abandon configmap/settings --dry-run -s {}", server.mock.uri());
    Sandbox::new().run(&arguments).exits(3).prints("1 cause").prints("no remedy is justified");
}

#[tokio::test]
async fn what_kubectl_overlooks_in_a_kubeconfig_is_overlooked() {
    let server = Server::start().await;
    server.on(OBJECT, living()).await;
    let config = format!(
        "current-context: other\ncurrent-context: here\ncontexts: [{{name: here, context: {{cluster: c}}}}]\n\
         clusters: [{{name: c, cluster: {{server: '{}'}}}}]\nusers: [{{name: z, user: {{auth-provider: {{name: gcp, config: null}}}}}}]\n",
        server.mock.uri()
    );
    Sandbox::new().file(".kube/config", config).run("why configmap/settings --as björn").exits(0);
    let requests = server.mock.received_requests().await.unwrap();
    assert_eq!(requests[0].headers["impersonate-user"].as_bytes(), "björn".as_bytes());
}

/// The kubeconfig has an OIDC login that has expired, or one with no ID token at all.
fn lapsed_logins() -> [String; 2] {
    [json!({"id-token": "e30.eyJleHAiOjF9.x"}), json!({})].map(|mut config| {
        config["refresh-token"] = "hunter2".into();
        let cluster = json!({"server": closed_port(), "insecure-skip-tls-verify": true});
        kubeconfig(cluster, json!({"auth-provider": {"name": "oidc", "config": config}}))
    })
}

#[test]
fn a_lapsed_login_with_no_kubectl_says_what_to_run() {
    for config in lapsed_logins() {
        let sandbox = Sandbox::new().file("mine", &config);
        sandbox
            .run("why pod/a --kubeconfig mine")
            .fails(1, "run `kubectl version --kubeconfig mine --context here --user u`")
            .never_says("hunter2");
        assert_eq!(std::fs::read_to_string(sandbox.home.path().join("mine")).unwrap(), config);
    }
}

#[cfg(unix)]
#[test]
fn kubectl_is_not_asked_to_renew_a_login_that_it_has_no_room_to_save() {
    use std::os::unix::fs::PermissionsExt;
    let [config, _] = lapsed_logins();
    let script = "#!/bin/sh\n: > .kube/config\n";
    let sandbox = Sandbox::new().file(".kube/config", &config).file("bin/kubectl", script);
    let home = sandbox.home.path();
    std::fs::set_permissions(home.join("bin/kubectl"), std::fs::Permissions::from_mode(0o700))
        .unwrap();
    let output = std::process::Command::new("/bin/sh")
        .args([
            "-c",
            "ulimit -f 1; exec \"$0\" why pod/a",
            env!("CARGO_BIN_EXE_kubectl-deprovision"),
        ])
        .current_dir(home)
        .env_clear()
        .envs([("HOME", home.to_owned()), ("PATH", home.join("bin"))])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains("with room on its disk"), "{said}");
    assert_eq!(std::fs::read_to_string(home.join(".kube/config")).unwrap(), config);
}

#[cfg(unix)]
#[test]
fn oc_is_asked_once_for_a_fleet_and_its_failure_is_quoted() {
    use std::os::unix::fs::PermissionsExt;
    let [config, _] = lapsed_logins();
    let mut config: Value = serde_json::from_str(&config).unwrap();
    let twin = json!({"name": "twin", "context": {"cluster": "c", "user": "u"}});
    config["contexts"].as_array_mut().unwrap().push(twin);
    let script = "#!/bin/sh\necho \"$*\" >> runs\necho invalid_grant >&2\nexit 1\n";
    let sandbox = Sandbox::new().file(".kube/config", config.to_string()).file("bin/oc", script);
    let (folder, runs) = (sandbox.home.path().join("bin"), sandbox.home.path().join("runs"));
    std::fs::set_permissions(folder.join("oc"), std::fs::Permissions::from_mode(0o700)).unwrap();
    let sandbox = sandbox.env("PATH", folder.to_str().unwrap());
    let run = sandbox.run("why -A --all-contexts").exits(4);
    assert_eq!(run.stdout.matches("oc failed: invalid_grant; sign in again").count(), 2, "{run:?}");
    assert_eq!(
        std::fs::read_to_string(runs).unwrap(),
        "version --context here --user u --request-timeout=20000ms\n"
    );
}

#[tokio::test]
async fn contexts_are_merged_only_where_their_clusters_identity_is_the_same() {
    use wiremock::Mock;
    use wiremock::matchers::{header, path};
    let server = Server::start().await;
    let verbs = ["list", "delete"];
    let resources =
        json!({"resources": [{"name": "namespaces", "kind": "Namespace", "verbs": verbs}]});
    Mock::given(path("/api/v1"))
        .respond_with(ok(resources))
        .with_priority(1)
        .mount(&server.mock)
        .await;
    server.on("/api/v1/namespaces", ok(json!({"metadata": {}, "items": []}))).await;
    // Like a proxy, the one address leads to another cluster for each user.
    let (mut users, mut contexts) = (Vec::new(), Vec::new());
    for (name, uid) in [("a", "1"), ("b", "2"), ("b-again", "2"), ("c", ""), ("d", "")] {
        let answer = match uid {
            "" => status(500, "InternalError", json!({})),
            _ => ok(json!({"metadata": {"name": "kube-system", "uid": uid}})),
        };
        let asked = Mock::given(path("/api/v1/namespaces/kube-system"));
        asked.and(header("impersonate-user", name)).respond_with(answer).mount(&server.mock).await;
        users.push(json!({"name": name, "user": {"as": name}}));
        contexts.push(json!({"name": name, "context": {"cluster": "proxy", "user": name}}));
    }
    let clusters = [json!({"name": "proxy", "cluster": {"server": server.mock.uri()}})];
    let config = json!({"clusters": clusters, "users": users, "contexts": contexts});
    let sandbox = Sandbox::new().file(".kube/config", config.to_string());
    let survey = &sandbox.run("why namespaces -A --all-contexts -o json").json()["survey"];
    assert_eq!(survey["clusters"], json!(["a", "b", "c", "d"]));
    assert_eq!(survey["notes"], json!(["Context b-again is the same cluster as b."]));
}

#[tokio::test]
async fn the_role_names_the_stored_types_that_hold_no_credentials() {
    let server = Server::start().await;
    let served = [
        ("pods", "Pod", vec!["list", "delete"]),
        ("pods/exec", "PodExecOptions", vec!["get", "create"]),
        ("secrets", "Secret", vec!["list", "delete"]),
        ("*", "Everything", vec!["list", "delete"]),
        ("relayed", "Relayed", vec!["get", "list"]),
    ];
    let resources =
        served.map(|(name, kind, verbs)| json!({"name": name, "kind": kind, "verbs": verbs}));
    server.once("/api/v1", ok(json!({"resources": resources}))).await;
    let run = Sandbox::new().run(&format!("role --server {}", server.mock.uri())).exits(4);
    assert!(run.stderr.contains("dead.example.com/v1 does not answer"), "{run:?}");
    let role: Value = serde_saphyr::from_str(&run.stdout).unwrap();
    assert_eq!(
        role["rules"],
        json!([
            {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"]},
            {"apiGroups": [""], "resources": ["pods/log"], "verbs": ["get"]},
        ])
    );
}

#[test]
fn an_authority_together_with_skipping_verification_is_refused_as_by_kubectl() {
    let cluster = "{server: 'https://127.0.0.1:1', certificate-authority-data: YQ==, insecure-skip-tls-verify: true}";
    let kubeconfig = format!(
        "clusters: [{{name: a, cluster: {cluster}}}]\ncontexts: [{{name: a, context: {{cluster: a}}}}]\ncurrent-context: a\n"
    );
    let run = Sandbox::new().file("config", kubeconfig).run("why -A --kubeconfig config").exits(1);
    assert!(run.stderr.contains("exclude each other"), "{}", run.stderr);
}
