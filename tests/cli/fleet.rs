//! More contexts than the process may open files.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use wiremock::matchers::{path, path_regex};
use wiremock::{Mock, Request};

use crate::server::{Server, ok};
use crate::support::Sandbox;

const CONTEXTS: usize = 300;
const SILENT: usize = CONTEXTS.div_ceil(8);
const TYPES: usize = 3;

/// The silent ones answer only once all the others have been read. If they held one up, they would time out.
#[tokio::test]
async fn silent_contexts_hold_up_no_other_and_all_are_read_with_256_open_files() {
    let server = Server::start().await;
    let resource = |index| json!({"name": format!("t{index}s"), "kind": format!("T{index}"), "verbs": ["list", "delete"]});
    let resources = ok(json!({"resources": Vec::from_iter((0..TYPES).map(resource))}));
    Mock::given(path("/api/v1")).respond_with(resources).with_priority(1).mount(&server.mock).await;
    let (lists, all_read) = (AtomicUsize::new(0), Arc::new(Notify::new()));
    let tell = all_read.clone();
    let list = move |_: &Request| {
        if lists.fetch_add(1, Ordering::SeqCst) + 1 == (CONTEXTS - SILENT) * TYPES {
            tell.notify_one();
        }
        ok(json!({"metadata": {}, "items": []}))
    };
    Mock::given(path_regex("^/api/v1/t.s$")).respond_with(list).mount(&server.mock).await;

    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let clusters = json!([
        {"name": "up", "cluster": {"server": server.mock.uri()}},
        {"name": "silent", "cluster": {"server": format!("http://{}", silent.local_addr().unwrap())}},
    ]);
    tokio::spawn(async move {
        all_read.notified().await;
        while let Ok((mut socket, _)) = silent.accept().await {
            tokio::spawn(async move {
                socket.readable().await?;
                socket
                    .write_all(
                        b"HTTP/1.1 418 Late\r\ncontent-length: 0\r\nconnection: close\r\n\r\n",
                    )
                    .await?;
                tokio::io::copy(&mut socket, &mut tokio::io::sink()).await
            });
        }
    });
    let contexts = (0..CONTEXTS).map(|index| {
        let cluster = if index.is_multiple_of(8) { "silent" } else { "up" };
        json!({"name": format!("c{index}"), "context": {"cluster": cluster}})
    });
    let config = json!({"clusters": clusters, "contexts": Vec::from_iter(contexts)});
    let sandbox = Sandbox::new().file(".kube/config", config.to_string());
    let script = r#"ulimit -n 256; exec "$0" why t0s,t1s,t2s -A --all-contexts --request-timeout=3m -o json"#;
    let mut scan = Command::new("/bin/sh");
    scan.args(["-c", script, env!("CARGO_BIN_EXE_kubectl-deprovision")]);
    scan.env_clear().env("HOME", sandbox.home.path());
    let output = tokio::process::Command::from(scan).output().await.unwrap();

    let report: Value = serde_json::from_slice(&output.stdout).expect("it prints a report");
    assert_eq!(report["survey"]["clusters"].as_array().unwrap().len(), CONTEXTS);
    let gaps = report["gaps"].as_array().unwrap();
    let late = gaps.iter().filter(|gap| gap.to_string().contains("HTTP 418"));
    assert_eq!((late.count(), gaps.len()), (SILENT, SILENT), "{gaps:#?}");
}
