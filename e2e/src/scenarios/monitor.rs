//! The monitor as deploy/ ships it: its image, its CronJob and a real Pushgateway.

use anyhow::{Context, Result, ensure};
use http::Method;
use serde_json::json;

use crate::api::{Object, eventually};
use crate::backend::kind::TAINT;
use crate::backend::programs;
use crate::fixtures::held;
use crate::in_repository;
use crate::kinds::{CRON_JOB, JOB, POD, Ref};
use crate::standins::Program;
use crate::world::World;

scenarios! {
    /// The CronJob runs from the image, a Pushgateway gains and loses the series, and a failed push fails the Job.
    "node-monitor": Kubelet => monitor,
}

const NAMESPACE: &str = "kubectl-deprovision";

async fn monitor(world: &World<'_>) -> Result<()> {
    let (api, object) = (&world.api, held::stuck(world, "blue").await?);
    let gateway = start_pushgateway(world).await?;
    let cron_job = install(world, &gateway).await?;
    let metrics = async || {
        let path = format!("{}:9091/proxy/metrics", api.path(&gateway.at));
        let page = api.call(Method::GET, &path, None).await?.unwrap_or_default();
        page.as_str().map(str::to_owned).context("the Pushgateway has no metrics")
    };
    eventually("the Pushgateway answers", async || Ok(metrics().await.is_ok())).await?;
    let labels = r#"instance="",job="kubectl-deprovision""#;
    let stuck = format!(
        r#"stuck_objects{{{labels},kind="ConfigMap",namespace="{}",rule="controller/not-found"}} 1"#,
        world.name
    );

    api.patch(&cron_job, json!({"spec": {"schedule": "* * * * *", "suspend": false}})).await?;
    api.until(&cron_job, "has started a Job", |it| {
        it.is_some_and(|it| !it.text("/status/lastScheduleTime").is_empty())
    })
    .await?;
    api.patch(&cron_job, json!({"spec": {"suspend": true}})).await?;
    for job in api.list(&JOB, NAMESPACE).await? {
        ends(world, &job.at, "Complete").await?;
    }
    let pushed = metrics().await?;
    ensure!(pushed.contains(&stuck), "the Pushgateway lacks {stuck}:\n{pushed}");

    held::finish(world, &object).await?;
    api.until_gone(&object).await?;
    ends(world, &run_now(world, "freed").await?, "Complete").await?;
    let pushed = metrics().await?;
    ensure!(
        pushed.contains(&format!("scan_timestamp_seconds{{{labels}}}"))
            && !pushed.contains(&format!("namespace={:?}", world.name)),
        "the second scan did not replace the first:\n{pushed}"
    );

    api.delete(&gateway.at).await?;
    api.until_gone(&gateway.at).await?;
    let log = ends(world, &run_now(world, "unheard").await?, "Failed").await?;
    ensure!(log.contains("pushgateway.monitoring"), "the log does not name the gateway: {log}");
    Ok(())
}

/// Returns the running Pod, which listens on the node's own address.
async fn start_pushgateway(world: &World<'_>) -> Result<Object> {
    const PROGRAM: &str = "/usr/local/bin/pushgateway";
    let (api, node) = (&world.api, world.cluster.real_node()?);
    node.copy(&programs::pushgateway()?, PROGRAM).await?;
    let mut spec = Program::Idle { log: String::new() }.pod_spec(node);
    spec["terminationGracePeriodSeconds"] = 30.into();
    spec["volumes"] = json!([{"name": "program", "hostPath": {"path": PROGRAM, "type": "File"}}]);
    let container = &mut spec["containers"][0];
    container["volumeMounts"] = json!([{"name": "program", "mountPath": PROGRAM}]);
    container["command"] = json!([PROGRAM]);
    container["args"] = json!(["--persistence.file="]);
    let pod = api.create(&POD.at(world.name, "pushgateway"), json!({"spec": spec})).await?.at;
    api.until(&pod, "runs", |it| it.is_some_and(|it| it.text("/status/phase") == "Running"))
        .await?;
    api.must_get(&pod).await
}

/// Follows the manual's steps, and returns the CronJob, suspended.
async fn install(world: &World<'_>, gateway: &Object) -> Result<Ref> {
    let (api, plugin) = (&world.api, &world.plugin);
    let containerfile = in_repository("deploy/Containerfile");
    let image = world.cluster.real_node()?.build_image(&containerfile, &plugin.binary).await?;

    plugin.file("role.yaml", &plugin.run("role").await?.stdout)?;
    // A Job that began before the patch below would wait for an image that does not exist.
    let manifest = std::fs::read_to_string(in_repository("deploy/monitor.yaml"))?;
    plugin
        .file("monitor.yaml", &manifest.replace("  schedule:", "  suspend: true\n  schedule:"))?;
    plugin.kubectl("apply --warnings-as-errors -f role.yaml -f monitor.yaml").await?;

    let cron_job = api.must_get(&CRON_JOB.at(NAMESPACE, "monitor")).await?;
    let mut pod = cron_job.json["spec"]["jobTemplate"]["spec"]["template"]["spec"].clone();
    pod["tolerations"] = json!([{"key": TAINT, "operator": "Exists"}]);
    // The air-gapped node has neither Services nor DNS, so the Pod is given both addresses.
    let node = gateway.text("/status/hostIP");
    pod["hostAliases"] = json!([{"ip": node, "hostnames": ["pushgateway.monitoring"]}]);
    let container = &mut pod["containers"][0];
    container["env"].as_array_mut().context("the CronJob sets no variable")?.extend([
        json!({"name": "KUBERNETES_SERVICE_HOST", "value": node}),
        json!({"name": "KUBERNETES_SERVICE_PORT", "value": "6443"}),
    ]);
    container["image"] = image.into();
    // Nothing has been deleting for ten minutes yet.
    let script = container["command"][2].as_str().context("the CronJob has no script")?;
    container["command"][2] = script.replace("why -A", "why -A --stuck-after=0s").into();
    let patch = json!({"spec": {"jobTemplate": {"spec": {"template": {"spec": pod}}}}});
    api.patch(&cron_job.at, patch).await?;
    Ok(cron_job.at)
}

async fn run_now(world: &World<'_>, name: &str) -> Result<Ref> {
    let command = format!("create job {name} --from=cronjob/monitor -n {NAMESPACE}");
    world.plugin.kubectl(&command).await?;
    Ok(JOB.at(NAMESPACE, name))
}

/// Waits for the Job to end, requires that it ends with this condition, and returns its log.
async fn ends(world: &World<'_>, job: &Ref, expected: &str) -> Result<String> {
    let has = |job: &Object, name| job.condition("/status/conditions", name)["status"] == "True";
    let api = &world.api;
    api.until(job, "ends", |it| it.is_some_and(|it| has(it, "Complete") || has(it, "Failed")))
        .await?;
    let log = world.plugin.kubectl(&format!("logs job/{} -n {NAMESPACE}", job.name)).await?;
    ensure!(has(&api.must_get(job).await?, expected), "{job} is not {expected}: {log}");
    Ok(log)
}
