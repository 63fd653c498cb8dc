//! Several clusters at once, and the files that put a scan into Prometheus and k9s.

use std::path::Path;
use std::process::Output;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers};

use crate::backend::programs;
use crate::fixtures::{held, second_cluster};
use crate::in_repository;
use crate::kinds::{CONFIG_MAP, CRON_JOB, KLUSTERLET, NAMESPACE, SECRET};
use crate::world::World;

scenarios! {
    /// One cause on two clusters is shown once, with a command for each, and a third cluster is a gap.
    "fleet-contexts": DedicatedSmall => contexts,
    /// The CronJob's script, with its account's rights; the alerts; and k9s's commands.
    "fleet-monitor": DedicatedSmall => monitor,
}

async fn promtool(world: &World<'_>, script: &str) -> Result<()> {
    let promtool = programs::promtool()?;
    let mut shell = world.plugin.command(Path::new("/bin/sh"));
    succeeded(shell.env("PATH", promtool.with_file_name("")).args(["-c", script]).output().await?)
        .map(drop)
}

fn succeeded(output: Output) -> Result<String> {
    let said = String::from_utf8([output.stdout, output.stderr].concat())?;
    ensure!(output.status.success(), "{said}");
    Ok(said)
}

async fn contexts(world: &World<'_>) -> Result<()> {
    let (plugin, second) =
        (&world.plugin, second_cluster::start(world, "second", &[&KLUSTERLET]).await?);
    held::stuck(world, "blue").await?;
    let there = CONFIG_MAP.at("default", "green");
    second
        .api
        .managed_by("vanished")
        .create(&there, json!({"metadata": {"finalizers": [held::FINALIZER]}}))
        .await?;
    second.api.delete(&there).await?;
    let access = &second.access;
    second_cluster::add_context(
        world,
        "twin",
        json!({"server": access.server, "certificate-authority": access.authority}),
        &access.token,
    )?;
    second_cluster::add_context(world, "dead", json!({"server": "https://127.0.0.1:1"}), "none")?;

    let scan = "why -A --all-contexts --stuck-after=0s";
    let run = plugin
        .run(scan)
        .await?
        .exits(3)?
        .says("2 objects deleting on 2 of 3 clusters: 2 stuck; 1 cause")?;
    let run = run
        .says("2 ConfigMaps on e2e, second")?
        .says("twin is the same cluster as second")?
        .says("everything on dead: cannot reach")?;
    let metrics = plugin.run(&format!("{scan} -o prometheus")).await?.exits(3)?;
    let metrics = metrics.says(r#"stuck_objects{cluster="second",kind="ConfigMap",namespace="default",rule="controller/not-found"} 1"#)?;
    let metrics = metrics
        .says(r#"scan_complete{cluster="dead"} 0"#)?
        .says(r#"scan_complete{cluster="e2e"} 1"#)?;
    plugin.file("metrics", &metrics.stdout)?;
    promtool(world, "promtool check metrics < metrics").await?;

    let printed =
        run.stdout.lines().filter_map(|line| line.trim().strip_prefix("kubectl deprovision "));
    let printed: Vec<_> =
        printed.filter(|it| it.starts_with("abandon") && !it.contains("--left-by")).collect();
    ensure!(printed.len() == 2, "expected a command for each cluster:\n{run}");
    for command in printed {
        plugin.run(&format!("{command} --yes")).await?.exits(0)?;
    }
    plugin.run("why -A --contexts=e2e,second").await?.exits(0)?;
    plugin
        .run("why klusterlets -A --contexts=e2e,second")
        .await?
        .exits(0)?
        .says("has no type klusterlets")?;
    plugin
        .run("why sprockets.example.net -A --contexts=e2e,second")
        .await?
        .exits(1)?
        .says("no cluster has")?;
    plugin.run("why -A --contexts=e2e,dead").await?.exits(4)?;
    second.stop().await;
    Ok(())
}

/// The monitor starts with deploy/reader.yaml, and ends with the printed role and a namespace that a Secret holds.
async fn role_follows_the_cluster(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    let cannot_read_secrets = async || {
        for request in [
            "list secrets",
            "watch secrets",
            "get secrets",
            "get pods --subresource=exec",
            "get nodes --subresource=proxy",
        ] {
            let asked = format!("auth can-i {request} -A --kubeconfig=monitor");
            let answer =
                plugin.command(&programs::kubectl()?).args(asked.split(' ')).output().await?;
            ensure!(answer.stdout == b"no\n", "{request}: {answer:?}");
        }
        Ok(())
    };
    cannot_read_secrets().await?;
    let scan = "why -A --kubeconfig=monitor";
    plugin.run(scan).await?.exits(4)?.says("shop.example.com")?;
    plugin.run(&format!("{scan} -o prometheus")).await?.exits(4)?.says("scan_complete 0")?;

    plugin.file("role.yaml", &plugin.run("role --kubeconfig=monitor").await?.exits(0)?.stdout)?;
    plugin.kubectl("apply -f role.yaml").await?;
    let name = world.another_namespace("held", json!({})).await?;
    let namespace = NAMESPACE.named(&name);
    held::create(world, &SECRET.at(&name, "key"), json!({})).await?;
    cannot_read_secrets().await?;
    plugin.run(scan).await?.exits(0)?.says("You may not list secrets")?;
    plugin.run("why secrets -A --kubeconfig=monitor").await?.exits(4)?;

    world.api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, held::FINALIZER).await?;
    let run = plugin.run(&format!("{scan} --stuck-after=0s")).await?.exits(3)?;
    run.says("1 of type secrets")?.says(held::FINALIZER).map(drop)
}

async fn monitor(world: &World<'_>) -> Result<()> {
    let (plugin, object) = (&world.plugin, held::stuck(world, "blue").await?);
    for file in ["deploy/reader.yaml", "deploy/monitor.yaml"] {
        plugin
            .kubectl(&format!("apply --warnings-as-errors -f {}", in_repository(file).display()))
            .await?;
    }
    let token = plugin.kubectl("create token monitor -n kubectl-deprovision").await?;
    let kubeconfig = plugin.file(
        "monitor",
        &world.cluster.access.kubeconfig(json!({"token": token.trim()})).to_string(),
    )?;
    // The binary under test may have any name.
    std::os::unix::fs::symlink(
        std::path::absolute(&plugin.binary)?,
        plugin.home().join("kubectl-deprovision"),
    )?;
    let folders = [
        plugin.home().to_owned(),
        programs::kubectl()?.with_file_name(""),
        "/usr/bin".into(),
        "/bin".into(),
    ];
    let run = async |words: Vec<String>, gateway: &str| {
        let mut command = plugin.command(Path::new(&words[0]));
        command
            .args(&words[1..])
            .env("PATH", std::env::join_paths(&folders)?)
            .env("KUBECONFIG", &kubeconfig);
        succeeded(command.env("PUSHGATEWAY", gateway).output().await?)
    };

    let gateway = MockServer::start().await;
    Mock::given(matchers::method("PUT"))
        .respond_with(ResponseTemplate::new(200))
        .mount(&gateway)
        .await;
    let job = world.api.must_get(&CRON_JOB.at("kubectl-deprovision", "monitor")).await?;
    let script = job.items("/spec/jobTemplate/spec/template/spec/containers/0/command").to_vec();
    let script: Vec<String> = serde_json::from_value(script.into())?;
    role_follows_the_cluster(world).await?;
    // Nothing has been deleting for ten minutes yet.
    run(
        script.iter().map(|it| it.replace("why -A", "why -A --stuck-after=0s")).collect(),
        &gateway.uri(),
    )
    .await?;
    let pushed = gateway
        .received_requests()
        .await
        .and_then(|mut all| all.pop())
        .context("nothing was pushed")?;
    let metrics = String::from_utf8(pushed.body)?;
    ensure!(
        [
            "stuck_objects{kind=\"ConfigMap\"",
            "stuck_objects{kind=\"Namespace\"",
            "scan_complete 1",
            "scan_left_out{type=\"secrets\"} 1"
        ]
        .iter()
        .all(|sample| metrics.contains(sample)),
        "{metrics}"
    );
    plugin.file("metrics", &metrics)?;
    promtool(
        world,
        &format!(
            "promtool check metrics < metrics && promtool test rules {}",
            in_repository("tests/alerts.yaml").display()
        ),
    )
    .await?;

    // The scenario has no terminal for a pager.
    let k9s: Value =
        serde_saphyr::from_str(&std::fs::read_to_string(in_repository("deploy/k9s.yaml"))?)?;
    for entry in k9s["plugins"].as_object().context("no plugins")?.values() {
        let fill = |word: &Value| match word.as_str().unwrap_or_default() {
            "$RESOURCE_NAME" => CONFIG_MAP.plural.to_owned(),
            "$RESOURCE_GROUP" => CONFIG_MAP.group.to_owned(),
            "$NAME" => object.name.clone(),
            "$NAMESPACE" => object.namespace.clone(),
            "$CONTEXT" => "e2e".to_owned(),
            other => other.replace("less -+F", "cat"),
        };
        let words =
            [&entry["command"]].into_iter().chain(entry["args"].as_array().context("no args")?);
        let said = run(words.map(fill).collect(), "").await?;
        ensure!(said.contains("ConfigMap fleet-monitor/blue"), "{said}");
    }
    Ok(())
}
