//! What only a real kubelet can show.

use anyhow::{Result, ensure};
use serde_json::json;

use super::hive;
use crate::PLANTED;
use crate::api::eventually;
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::held;
use crate::kinds::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, JOB, POD, PV, PVC};
use crate::standins::Program;
use crate::standins::hive::Build;
use crate::world::{World, bind};

scenarios! {
    /// A provider really crashes, and its last words come from the kubelet's log.
    "node-crash-loop": Kubelet => crash_loop,
    /// A claim is mounted by a running Pod, and goes once the kubelet has stopped that.
    "node-mounted-claim": Kubelet => mounted_claim,
    /// In a Pod with no kubeconfig, it acts as that Pod's service account, in that Pod's namespace.
    "node-service-account": Kubelet => service_account,
    /// A running uninstall Pod's log shows what blocks it, and Hive is told to give up.
    "node-uninstall-log": Kubelet => uninstall_log,
}

async fn crash_loop(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let hosted = &otter.hosted;
    otter.provider.crash("panic: assignment to entry in nil map").await?;
    otter.delete_to_the_hook(world).await?;

    world
        .plugin
        .why(&hosted.at)
        .await?
        .only("controller/down", &hosted.machines[0].at)?
        .says("exited with code 1")?
        .says("Before its last restart: panic: assignment to entry in nil map")?
        .costs("manual")?;
    world.plugin.withholds(&hosted.at, "").await
}

async fn mounted_claim(world: &World<'_>) -> Result<()> {
    let api = &world.api;
    let (disk, data) = (PV.named(world.name), PVC.at(world.name, "data"));
    let (modes, size) = (["ReadWriteOnce"], json!({"storage": "1Gi"}));
    let folder = json!({"path": format!("/var/{}", world.name), "type": "DirectoryOrCreate"});
    let volume = json!({
        "accessModes": modes, "capacity": size, "hostPath": folder,
        "claimRef": {"namespace": world.name, "name": data.name},
    });
    api.create(&disk, json!({"spec": volume})).await?;
    let claim = json!({
        "accessModes": modes, "storageClassName": "", "volumeName": disk.name, "resources": {"requests": size},
    });
    api.create(&data, json!({"spec": claim})).await?;
    let mut spec = Program::Idle { log: String::new() }.pod_spec(world.cluster.real_node()?);
    spec["terminationGracePeriodSeconds"] = 30.into();
    spec["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": data.name}}]);
    spec["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    let db = api.create(&POD.at(world.name, "db"), json!({"spec": spec})).await?.at;
    api.until(&db, "runs", |it| it.is_some_and(|it| it.text("/status/phase") == "Running")).await?;

    api.delete(&data).await?;
    world.stays_stuck(&data).await?;
    world.plugin.why(&data).await?.only("kubernetes/in-use", &db)?.costs("manual")?;
    world.plugin.withholds(&data, "").await?;
    api.delete(&db).await?;
    api.until_gone(&data).await
}

async fn service_account(world: &World<'_>) -> Result<()> {
    const PROGRAM: &str = "/usr/local/bin/kubectl-deprovision";
    let (api, node) = (&world.api, world.cluster.real_node()?);
    node.copy(&world.plugin.binary, PROGRAM).await?;
    let settings = held::stuck(world, "settings").await?;
    world.admit_pods(world.name, "granted").await?;
    let rule = json!({"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "patch"]});
    api.create(&CLUSTER_ROLE.named(world.name), json!({"rules": [rule]})).await?;
    let account = json!({"kind": "ServiceAccount", "namespace": world.name, "name": "granted"});
    bind(api, &CLUSTER_ROLE_BINDING.named(world.name), world.name, account).await?;

    let abandon = format!("abandon configmap/settings --stuck-after=0s --yes {}", held::named());
    for (name, account, arguments, code, words) in [
        ("refused", "default", "why configmap/settings", 4, "configmaps"),
        ("why", "granted", "why configmap/settings --stuck-after=0s", 3, held::FINALIZER),
        ("abandon", "granted", &abandon, 0, "is gone"),
    ] {
        let mut spec = Program::Idle { log: String::new() }.pod_spec(node);
        spec["restartPolicy"] = "Never".into();
        spec["serviceAccountName"] = account.into();
        spec["automountServiceAccountToken"] = true.into();
        spec["volumes"] =
            json!([{"name": "plugin", "hostPath": {"path": PROGRAM, "type": "File"}}]);
        let container = &mut spec["containers"][0];
        container["volumeMounts"] = json!([{"name": "plugin", "mountPath": PROGRAM}]);
        container["command"] = json!([PROGRAM]);
        container["args"] = arguments.split(' ').collect();
        // The air-gapped node has no Services, so the kubelet's own values lead nowhere.
        container["env"] = json!([
            {"name": "KUBERNETES_SERVICE_HOST", "value": "127.0.0.1"},
            {"name": "KUBERNETES_SERVICE_PORT", "value": "6443"},
            {"name": "HOME", "value": "/home"},
        ]);
        let pod = api.create(&POD.at(world.name, name), json!({"spec": spec})).await?.at;
        let exit = |it: &crate::api::Object| {
            it.json["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"].as_i64()
        };
        api.until(&pod, "ends", |it| it.and_then(exit).is_some()).await?;
        let log = api.call(http::Method::GET, &format!("{}/log", api.path(&pod)), None).await?;
        let (log, ended) = (log.unwrap_or_default().to_string(), exit(&api.must_get(&pod).await?));
        ensure!(
            ended == Some(code) && log.contains(words),
            "`{arguments}` ended with {ended:?}: {log}"
        );
    }
    api.until_gone(&settings).await
}

async fn uninstall_log(world: &World<'_>) -> Result<()> {
    let api = &world.api;
    hive::install(world, Build::Released).await?;
    let lynx = hive::cluster(world, "lynx", |_| ()).await?.at;

    // Hive's stand-in finds this Job, and starts none of its own.
    let vpc = "arn:aws:ec2:us-east-1:111122223333:vpc/vpc-0f19";
    let log = format!("level=warning msg=\"DependencyViolation token={PLANTED}\" arn=\"{vpc}\"\n");
    let mut spec = Program::Idle { log }.pod_spec(world.cluster.real_node()?);
    spec["restartPolicy"] = "OnFailure".into();
    spec["containers"][0]["name"] = "deprovision".into();
    let metadata = json!({"labels": {
        "hive.openshift.io/uninstall": "true", "hive.openshift.io/cluster-deployment-name": lynx.name,
    }});
    let job =
        json!({"metadata": metadata, "spec": {"template": {"metadata": metadata, "spec": spec}}});
    let job = api.create(&JOB.at(world.name, "lynx-uninstall"), job).await?.at;
    api.delete(&lynx).await?;
    let deprovision = api.must_get(&hive::deprovision_of(world, &lynx).await?).await?;
    api.patch(&job, json!({"metadata": {"ownerReferences": deprovision.as_owner()}})).await?;
    eventually("the uninstall Pod has logged", async || {
        let Some(pod) = api.list(&POD, world.name).await?.pop() else { return Ok(false) };
        let log = api.call(http::Method::GET, &format!("{}/log", api.path(&pod.at)), None).await?;
        Ok(log.is_some_and(|log| log.to_string().contains(vpc)))
    })
    .await?;
    world.stays_stuck(&lynx).await?;

    world.plugin.why(&lynx).await?.only("hive/destroyer-failing", &lynx)?.says("vpc/vpc-0f19")?;
    hive::gives_up(world, &lynx).await?;
    world.plugin.left_behind("vpc-0f19")?;
    eventually("the uninstall Pod is gone", async || {
        Ok(api.list(&POD, world.name).await?.is_empty())
    })
    .await
}
