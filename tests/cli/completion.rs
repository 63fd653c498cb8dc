//! The binary under the names by which kubectl and oc ask for completions.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::server::{Server, ok, status};
use crate::support::{EXAMPLE, Sandbox};

const COMPLETER: &str = "kubectl_complete-deprovision";
const NOTHING: [&str; 1] = [":4"];
const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";

/// A home folder with the plugin and its completers linked into it.
struct Shell(Sandbox);

impl Shell {
    fn new(sandbox: Sandbox) -> Self {
        for name in ["kubectl-deprovision", COMPLETER, "oc_complete-deprovision"] {
            let link = sandbox.home.path().join(name);
            symlink(env!("CARGO_BIN_EXE_kubectl-deprovision"), link).unwrap();
        }
        Self(sandbox)
    }

    fn on(server: &Server) -> Self {
        Self::new(Sandbox::new().file(".kube/config", kubeconfig(&server.mock.uri(), json!({}))))
    }

    /// A trailing space starts a new word, as in a shell.
    fn run(&self, program: &str, line: &str) -> (String, String) {
        let home = self.0.home.path();
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = [home.to_owned()].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.args(line.split(' ')).current_dir(home).stdin(Stdio::null());
        command.env_clear().env("HOME", home).env("PATH", std::env::join_paths(folders).unwrap());
        let output = command.output().unwrap_or_else(|error| panic!("{program}: {error}"));
        assert!(output.status.success(), "{line}: {output:?}");
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap()).into()
    }

    /// The candidates without their descriptions, then the directive.
    fn tab(&self, line: &str) -> Vec<String> {
        let (stdout, stderr) = self.run(COMPLETER, line);
        assert_eq!(stderr, "", "{line}");
        words(&stdout)
    }

    #[track_caller]
    fn offers(&self, expectations: &[(&str, &str)]) {
        for (line, expected) in expectations {
            assert_eq!(self.tab(line).join(" "), *expected, "after {line:?}");
        }
    }
}

fn words(reply: &str) -> Vec<String> {
    reply.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect()
}

fn kubeconfig(server: &str, user: Value) -> String {
    json!({
        "current-context": "main",
        "clusters": [{"name": "mock", "cluster": {"server": server}}],
        "users": [{"name": "me", "user": user}],
        "contexts": [
            {"name": "main", "context": {"cluster": "mock", "user": "me"}},
            {"name": "shopping", "context": {"cluster": "mock", "user": "me", "namespace": "shop"}},
        ],
    })
    .to_string()
}

fn listing(terminating: &[&str]) -> ResponseTemplate {
    let deleted =
        |name| json!({"metadata": {"name": name, "deletionTimestamp": "2026-01-01T00:00:00Z"}});
    let healthy = json!({"metadata": {"name": "healthy"}});
    ok(json!({"items": terminating.iter().map(deleted).chain([healthy]).collect::<Vec<_>>()}))
}

async fn cluster() -> Server {
    let server = Server::start().await;
    server.on(CONFIG_MAPS, listing(&["settings", "old"])).await;
    server.on("/api/v1/namespaces/shop/configmaps", listing(&["prices"])).await;
    server
}

#[test]
fn commands_flags_and_values_need_no_cluster() {
    Shell::new(Sandbox::new()).offers(&[
        ("ab", "abandon :4"),
        ("-n shop wh", "why :4"),
        ("help ab", "abandon :4"),
        ("abandon --dr", "--dry-run :4"),
        ("why --dr", ":4"),
        ("why --kubec", "--kubeconfig :4"),
        ("why -o j", "json :4"),
        ("why -o=j", "json :4"),
        ("abandon -yo y", "yaml :4"),
        ("abandon --dry-run=", "client none server :4"),
        ("abandon --allow ", "disrupt orphan webhook :4"),
        ("abandon --allow=orphan,", "orphan,disrupt orphan,webhook :4"),
        ("abandon --timeout ", ":4"),
        ("why -f ", ":0"),
        ("why --client-key=", ":0"),
        ("leftovers ", ":0"),
        ("why --cache-dir ", ":16"),
        ("rules capi/orphaned-h", "capi/orphaned-hook :4"),
        ("rules capi/orphaned-hook ", ":4"),
        ("nonsense ", ":4"),
        ("why --nonsense=", ":4"),
        ("why -- --kubec", ":4"),
    ]);
}

#[test]
fn every_flag_in_the_help_is_offered() {
    let shell = Shell::new(Sandbox::new());
    let flag = regex::Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[a-z-]+)").unwrap();
    let commands = shell.tab("");
    assert!(commands.contains(&"abandon".to_owned()), "{commands:?}");
    for command in commands.iter().filter(|it| !["help", ":4"].contains(&it.as_str())) {
        let help = shell.0.run(&format!("{command} --help")).exits(0).stdout;
        let mut documented: Vec<_> = flag.captures_iter(&help).map(|it| it[1].to_owned()).collect();
        documented.sort();
        documented.push(":4".to_owned());
        assert_eq!(shell.tab(&format!("{command} --")), documented, "{command}");
    }
}

#[test]
fn oc_gets_the_same_described_reply() {
    let shell = Shell::new(Sandbox::new());
    let reply = shell.run("oc_complete-deprovision", "wh");
    assert!(reply.0.starts_with("why\tExplain why"), "{reply:?}");
    assert_eq!(reply, shell.run(COMPLETER, "wh"));
}

#[tokio::test]
async fn types_and_terminating_objects_are_offered_by_reading_alone() {
    let server = cluster().await;
    Shell::on(&server).offers(&[
        ("why ", "configmap :4"),
        ("why configmaps", "configmaps :4"),
        ("why configmap ", "old settings :4"),
        ("why configmap old ", "settings :4"),
        ("why configmaps/s", "configmaps/settings :4"),
        ("why configmap/old c", "configmap/ :6"),
        ("why configmap/old configmap/", "configmap/settings :4"),
        ("abandon --dry-run configmap --yes ", "old settings :4"),
        ("abandon configmap old ", "settings :4"),
        ("abandon configmap/old ", "configmap/ :6"),
        ("why nonsense/", ":4"),
    ]);
    let requests = server.mock.received_requests().await.unwrap();
    assert!(requests.iter().all(|request| request.method == "GET"));
    let list = requests.iter().find(|request| request.url.path() == CONFIG_MAPS).unwrap();
    assert!(list.headers["accept"].to_str().unwrap().contains("PartialObjectMetadataList"));
}

#[tokio::test]
async fn connection_flags_choose_where_to_look() {
    let (server, other) = (cluster().await, Server::start().await);
    other.on(CONFIG_MAPS, listing(&["elsewhere"])).await;
    let sandbox = Shell::on(&server).0.file("other", kubeconfig(&other.mock.uri(), json!({})));
    Shell(sandbox).offers(&[
        ("why -n shop configmap ", "prices :4"),
        ("why configmap -nshop ", "prices :4"),
        ("--namespace=shop why configmap/", "configmap/prices :4"),
        ("why --context shopping configmap ", "prices :4"),
        ("why --context shopping -n default configmap ", "old settings :4"),
        ("why --kubeconfig other configmap ", "elsewhere :4"),
        ("why --context ", "main shopping :4"),
        ("why --cluster ", "mock :4"),
        ("why --user=", "me :4"),
    ]);
}

#[tokio::test]
async fn namespaces_are_cluster_wide_and_all_of_them_follow_the_flag() {
    let server = Server::start().await;
    let resource = json!({"name": "namespaces", "kind": "Namespace", "shortNames": ["ns"], "verbs": ["list", "delete"]});
    server.on("/api/v1/namespaces", listing(&["shop"])).await;
    let shell = Shell::on(&server);
    for expectation in [("why -n other ns/", "ns/shop :4"), ("why -n ", "healthy shop :4")] {
        server.once("/api/v1", ok(json!({"resources": [resource]}))).await;
        shell.offers(&[expectation]);
    }
}

#[tokio::test]
async fn a_dump_is_read_in_place_of_the_cluster() {
    let server = cluster().await;
    Shell(Shell::on(&server).0.file("dump.yaml", EXAMPLE)).offers(&[
        ("why -f dump.yaml hc/", "hc/otter :4"),
        ("why -f dump.yaml -n clusters hc ", "otter :4"),
        ("why -f dump.yaml -n shop hc ", ":4"),
        ("why -f - configmap ", ":4"),
    ]);
    assert!(server.mock.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn names_that_a_shell_would_act_on_are_left_out() {
    let server = Server::start().await;
    server.on(CONFIG_MAPS, listing(&["$(date)", "a b", "a\n:0", "\u{1b}[2J", "system:ok"])).await;
    Shell::on(&server).offers(&[("why configmap ", "system:ok :4")]);
}

#[tokio::test]
async fn failures_are_silent() {
    let server = cluster().await;
    let shell = Shell::on(&server);
    for failure in [status(403, "Forbidden", json!({})), ok(json!("nonsense"))] {
        server.once(CONFIG_MAPS, failure).await;
        assert_eq!(shell.tab("why configmap "), NOTHING);
    }
    for flags in ["--context missing", "--kubeconfig missing", "--request-timeout soon"] {
        assert_eq!(shell.tab(&format!("why {flags} configmap ")), NOTHING, "{flags}");
    }
    assert_eq!(Shell::new(Sandbox::new()).tab("why "), NOTHING);
}

#[tokio::test]
async fn a_credential_plugin_is_kept_off_the_terminal() {
    let server = Server::start().await;
    let user = json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": "sh",
        "args": ["-c", "touch ran; echo Password: >&2; exit 1"],
    }});
    // Credentials are fetched only for https.
    let config = kubeconfig(&server.mock.uri().replace("http:", "https:"), user);
    let shell = Shell::new(Sandbox::new().file(".kube/config", config));
    assert_eq!(shell.tab("why "), NOTHING);
    assert!(shell.0.home.path().join("ran").exists());
}

#[tokio::test]
async fn a_slow_server_does_not_hold_the_shell() {
    let server = Server::start().await;
    server.on(CONFIG_MAPS, listing(&["late"]).set_delay(Duration::from_secs(60))).await;
    let started = Instant::now();
    assert_eq!(Shell::on(&server).tab("why configmap "), NOTHING);
    assert!(started.elapsed() < Duration::from_secs(10), "{:?}", started.elapsed());
}

#[tokio::test]
#[ignore = "needs kubectl; run `make test-release`"]
async fn kubectl_passes_the_words_on_and_the_reply_back() {
    let server = cluster().await;
    let shell = Shell::on(&server);
    for (line, expected) in [
        ("ab", "abandon :4"),
        ("why ", "configmap :4"),
        ("why configmap ", "old settings :4"),
        ("why -n shop configmap/", "configmap/prices :4"),
        ("why --context shopping configmap ", "prices :4"),
        ("why configmap/old c", "configmap/ :6"),
        ("abandon --dr", "--dry-run :4"),
        ("abandon --dry-run=s", "server :4"),
        ("why -f ", ":0"),
    ] {
        let (reply, _) = shell.run("kubectl", &format!("__complete deprovision {line}"));
        assert_eq!(words(&reply).join(" "), expected, "after {line:?}");
    }
}
