//! The archive's program, in roots that have an old glibc or none.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Dist, checkout, exits, tool};

/// Only the root's /etc/hosts knows this name.
const HOST: &str = "api.cluster.test";

/// A folder that holds the unpacked archive, a dump and /etc/hosts.
struct Root(TempDir);

impl Root {
    fn empty() -> Self {
        let root = Self(tempfile::tempdir().unwrap());
        Dist::make().unpack_into(root.0.path());
        fs::create_dir(root.0.path().join("etc")).unwrap();
        root.write("etc/hosts", &format!("127.0.0.1 {HOST}\n"));
        let dump = checkout().join("examples/hosted-cluster.yaml");
        fs::copy(dump, root.0.path().join("dump.yaml")).unwrap();
        root
    }

    fn centos_7() -> Self {
        let old = std::env::var_os("OLD_ROOT").expect("OLD_ROOT is not set; run .ci/release");
        let root = Self::empty();
        let mut copy = tool("cp");
        copy.current_dir(Path::new(&old)).args(["--archive", "--parents"]);
        exits(0, copy.args(["lib64", "etc/nsswitch.conf", "usr/bin/getconf"]).arg(root.0.path()));
        assert_eq!(exits(0, &mut root.run("/usr/bin/getconf GNU_LIBC_VERSION")), "glibc 2.17\n");
        root
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    /// The command has no variables, so the plugin looks up its home folder in the user database.
    fn run(&self, line: &str) -> Command {
        let mut command = Command::new("unshare");
        command.env_clear().args(["--map-root-user", "--root"]).arg(self.0.path());
        command.args(line.split(' '));
        command
    }

    async fn assert_the_plugin_works(&self) {
        let said = exits(3, &mut self.run("/kubectl-deprovision why hc/otter -f /dump.yaml"));
        assert!(said.starts_with("HostedCluster clusters/otter is stuck"), "{said}");

        let server = server_of_one_config_map().await;
        let url = format!("http://{HOST}:{}", server.address().port());
        let line = format!("/kubectl-deprovision why configmap/settings --server {url}");
        let said = exits(0, &mut self.run(&line));
        assert!(said.starts_with("ConfigMap default/settings is not deleting"), "{said}");
    }
}

async fn server_of_one_config_map() -> MockServer {
    let server = MockServer::start().await;
    let resource = json!({"name": "configmaps", "kind": "ConfigMap", "namespaced": true, "verbs": ["list", "delete"]});
    let metadata = json!({"name": "settings", "namespace": "default", "uid": "1"});
    for (route, body) in [
        ("/api", json!({"kind": "APIVersions", "versions": ["v1"]})),
        ("/apis", json!({"kind": "APIGroupList", "groups": []})),
        ("/api/v1", json!({"resources": [resource]})),
        (
            "/api/v1/namespaces/default/configmaps/settings",
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}),
        ),
    ] {
        let answer = ResponseTemplate::new(200).set_body_json(body);
        Mock::given(path(route)).respond_with(answer).mount(&server).await;
    }
    server
}

#[tokio::test]
#[ignore = "builds a release and needs a user namespace; run `make test-release`"]
async fn the_program_runs_in_a_root_with_no_library() {
    Root::empty().assert_the_plugin_works().await;
}

#[tokio::test]
#[ignore = "builds a release and needs a user namespace and OLD_ROOT; run `make test-release`"]
async fn the_program_runs_on_centos_7() {
    Root::centos_7().assert_the_plugin_works().await;
}

/// Real machines name such modules as `sss` and `myhostname`. CentOS 7's `db` crashes a static program that loads it.
#[tokio::test]
#[ignore = "builds a release and needs a user namespace and OLD_ROOT; run `make test-release`"]
async fn the_program_loads_no_name_service_of_another_glibc() {
    let root = Root::centos_7();
    assert!(root.0.path().join("lib64/libnss_db.so.2").is_file());
    root.write("etc/nsswitch.conf", "passwd: db files\nhosts: db files\n");
    root.assert_the_plugin_works().await;
}
