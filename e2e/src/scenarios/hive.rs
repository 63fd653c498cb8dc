//! Hive.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::PLANTED;
use crate::api::{Object, ago, condition, eventually, until_aged};
use crate::fixtures::held;
use crate::kinds::{
    API_SERVICE, CLUSTER_CLAIM, CLUSTER_DEPLOYMENT, CLUSTER_POOL, CRD, DEPROVISION, DNS_ZONE,
    HIVE_CONFIG, JOB, NAMESPACE, POD, Ref, SECRET, SERVICE, VALIDATING,
};
use crate::plugin::Run;
use crate::standins::hive::{
    self, ABANDON, Build, CLAIM_FINALIZER, CREDENTIALS, FINALIZER, LINK_FINALIZER, POOL_FINALIZER,
    ZONE_FINALIZER,
};
use crate::standins::{Deployed, Workload, kubelet};
use crate::world::World;

scenarios! {
    /// A healthy uninstall is left alone; one whose log shows blocked resources is abandoned.
    "hive-uninstall-log": Shared => uninstall_log,
    /// The uninstaller loops on a denial. One cluster is abandoned, and another gets new credentials and a new Job.
    "hive-uninstaller-denied": Shared => uninstaller_denied,
    /// A build with the proposal reports blocked resources, in either shape, and reads the annotation.
    "hive-proposed-build": Dedicated => proposed_build,
    /// The credentials Secret is gone, which holds the deprovision and the DNSZone.
    "hive-credentials": Shared => credentials,
    /// AWS's sign-in is down, then it refuses the keys, and then they are repaired and Hive only needs waking.
    "hive-credentials-repaired": Dedicated => credentials_repaired,
    /// Pause, protection and relocation are left alone. Then incomplete metadata, which Hive never reports.
    "hive-on-purpose": Shared => paused,
    /// A private link that cannot be torn down is abandoned only after the deprovision.
    "hive-private-link": Shared => private_link,
    /// A pool waits for a claim, and the claim for its cluster.
    "hive-pool": Shared => pool,
    /// Deprovisions disabled, a dead admission server, maintenance mode, and Hive gone while a Job runs.
    "hive-installation": Dedicated => installation,
}

pub(super) async fn install(world: &World<'_>, build: Build) -> Result<Deployed> {
    world.api.ensure(&NAMESPACE.named("hive"), json!({})).await?;
    world
        .api
        .create(&SECRET.at(world.name, CREDENTIALS), json!({"stringData": {"key": PLANTED}}))
        .await?;
    let namespace = world.name;
    hive::workload()
        .deploy(world, "hive", async move |api| hive::reconcile(api, namespace, build).await)
        .await
}

/// An installed cluster on AWS. `change` adjusts it before it is made.
pub(super) async fn cluster(
    world: &World<'_>,
    name: &str,
    change: impl FnOnce(&mut Value),
) -> Result<Object> {
    let metadata = json!({
        "clusterID": "5555", "infraID": format!("{name}-9f3kd"), "adminKubeconfigSecretRef": {"name": "admin"},
        "platform": {"aws": {"hostedZoneRole": ""}},
    });
    let platform =
        json!({"aws": {"region": "us-east-1", "credentialsSecretRef": {"name": CREDENTIALS}}});
    let spec = json!({"baseDomain": "example.com", "clusterName": name, "installed": true, "clusterMetadata": metadata, "platform": platform});
    let mut deployment = json!({"metadata": {"finalizers": [FINALIZER]}, "spec": spec});
    change(&mut deployment);
    world.api.create(&CLUSTER_DEPLOYMENT.at(world.name, name), deployment).await
}

pub(super) async fn deleted(
    world: &World<'_>,
    name: &str,
    change: impl FnOnce(&mut Value),
) -> Result<Ref> {
    let at = cluster(world, name, change).await?.at;
    world.api.delete(&at).await?;
    world.stays_stuck(&at).await?;
    Ok(at)
}

pub(super) async fn deprovision_of(world: &World<'_>, deployment: &Ref) -> Result<Ref> {
    let at = DEPROVISION.at(&deployment.namespace, &deployment.name);
    world.api.until(&at, "exists", |found| found.is_some()).await?;
    Ok(at)
}

async fn uninstall_pod(world: &World<'_>, deployment: &Ref) -> Result<Ref> {
    let is_its = |pod: &Object| {
        pod.label("hive.openshift.io/cluster-deployment-name") == Some(&deployment.name)
    };
    let find =
        async || anyhow::Ok(world.api.list(&POD, world.name).await?.into_iter().find(is_its));
    eventually("the uninstall Pod exists", async || Ok(find().await?.is_some())).await?;
    find().await?.map(|pod| pod.at).ok_or_else(|| anyhow::anyhow!("the uninstall Pod went"))
}

/// Has its uninstall Pod run on this pretend Node.
pub(super) async fn start_uninstaller(
    world: &World<'_>,
    deployment: &Ref,
    node: &Ref,
) -> Result<Ref> {
    let pod = uninstall_pod(world, deployment).await?;
    kubelet::schedule(&world.api, &pod, node).await?;
    let ready = json!({"phase": "Running", "conditions": [condition("Ready", "True", "", "")]});
    world.api.set_status(&pod, ready).await.map(|()| pod)
}

/// This is the log of an uninstaller that may not even search. It logs that at the level info, and never exits.
pub(super) fn denials() -> String {
    let error =
        "operation error EC2: DescribeInstances, StatusCode: 403, api error UnauthorizedOperation";
    String::from_iter([20, 10, 0].map(|age| {
        format!("time=\"{}\" level=info msg=\"error while finding EC2 instances to delete\" error=\"{error}\"\n", ago(age))
    }))
}

/// Has its uninstall Pod crash.
pub(super) async fn fail_uninstall(world: &World<'_>, deployment: &Ref) -> Result<()> {
    let pod = uninstall_pod(world, deployment).await?;
    kubelet::report_crash(&world.api, &pod, "deprovision", "RESPONSE 403: AuthorizationFailed")
        .await
}

fn switch(deployment: &Ref) -> String {
    format!("clusterdeployments/{} +spec.preserveOnDelete +annotation {ABANDON}", deployment.name)
}

/// Hive lets go by itself after one patch.
pub(super) async fn gives_up(world: &World<'_>, deployment: &Ref) -> Result<Run> {
    world.plugin.frees(deployment, "--allow=orphan").await?.wrote(&[&[switch(deployment)]])
}

async fn uninstall_log(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    install(world, Build::Released).await?;
    let lynx =
        deleted(world, "lynx", |it| it["metadata"]["annotations"] = json!({ABANDON: "true"}))
            .await?;
    let pod = uninstall_pod(world, &lynx).await?;
    plugin.why(&lynx).await?.has_rules(&["hive/deprovisioning", "hive/annotation-ignored"])?;
    plugin
        .on("why", &lynx, "")
        .await?
        .exits(0)?
        .says("└─ Job/lynx-uninstall")?
        .says(&format!("└─ Pod/{}", pod.name))?;
    plugin.withholds(&lynx, "").await?;

    let arn = "arn:aws:ec2:us-east-1:111122223333";
    let log = format!(
        "level=warning msg=\"DependencyViolation\" arn=\"{arn}:subnet/subnet-02af\"\n\
         level=warning msg=\"DependencyViolation token={}\" arn=\"{arn}:vpc/vpc-0f19\"\n\
         level=info msg=Deleted id=subnet-02af resourceType=subnet\n",
        PLANTED
    );
    // The kubelet cuts a long reply short, and here it cuts off the line that ends the failure.
    let long_line = format!("level=debug msg=\"{}\"\n", "reply ".repeat(1 << 20));
    let ended = format!("{log}{long_line}level=info msg=Deleted id=vpc-0f19 resourceType=vpc\n");
    let served = Rc::new(RefCell::new(ended));
    let node = kubelet::start_with_growing_log(world, served.clone()).await?;
    kubelet::schedule(&world.api, &pod, &node).await?;
    plugin.on("why", &lynx, "").await?.says("the newest were cut off")?;
    plugin.withholds(&lynx, "").await?;

    served.replace(log);
    let report = plugin.why(&lynx).await?;
    ensure!(
        report
            .blames("hive/destroyer-failing", &lynx)?
            .says("vpc/vpc-0f19")?
            .says("subnet-02af")
            .is_err(),
        "a deleted subnet is listed"
    );
    gives_up(world, &lynx).await?;
    ["vpc-0f19", "kubernetes.io/cluster/lynx-9f3kd=owned", "us-east-1"]
        .iter()
        .try_for_each(|id| plugin.left_behind(id))
}

async fn uninstaller_denied(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    install(world, Build::Released).await?;
    let node = kubelet::start_with_logs(world, |_| denials()).await?;
    // The Pods must start after the Secret was written, and the server stamps in whole seconds.
    until_aged(&ago(0), 1).await?;
    let (lynx, hare) =
        (deleted(world, "lynx", |_| ()).await?, deleted(world, "hare", |_| ()).await?);
    start_uninstaller(world, &lynx, &node).await?;
    let looping = start_uninstaller(world, &hare, &node).await?;
    plugin
        .why(&lynx)
        .await?
        .only("hive/destroyer-failing", &lynx)?
        .says("UnauthorizedOperation")?;
    gives_up(world, &lynx).await?;

    until_aged(&ago(0), 1).await?;
    api.patch(&SECRET.at(world.name, CREDENTIALS), json!({"stringData": {"key": "new"}})).await?;
    plugin.withholds(&hare, "").await?;
    let answer = plugin.on("why", &hare, "").await?.says("was changed after the uninstaller")?;
    plugin.paste(&answer, |line| line.contains("delete")).await?;
    api.until_gone(&looping).await?;
    finish_uninstall(world, &hare).await?;
    api.until_gone(&hare).await
}

async fn proposed_build(world: &World<'_>) -> Result<()> {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let patch =
        json!([{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": open}]);
    world.api.patch(&CRD.named(&DEPROVISION.qualified()), patch).await?;
    install(world, Build::Proposed).await?;
    let log = r#"level=debug msg="DependencyViolation" arn="arn:aws:ec2:r:1:vpc/vpc-1""#;
    let node = kubelet::start(world, log.to_owned()).await?;
    for (name, blocked) in [
        ("bare", json!(["arn:aws:ec2:r:1:vpc/vpc-1"])),
        ("named", json!([{"name": "arn:aws:ec2:r:1:vpc/vpc-1"}])),
    ] {
        let deployment = deleted(world, name, |_| ()).await?;
        world
            .api
            .set_status(
                &deprovision_of(world, &deployment).await?,
                json!({"blockedResources": blocked}),
            )
            .await?;
        world
            .plugin
            .why(&deployment)
            .await?
            .only("hive/destroyer-failing", &deployment)?
            .says("vpc/vpc-1")?
            .says("doubling up to 24h")?;
        // The status does not say why they are blocked, so only the log can show that it will last.
        world.plugin.withholds(&deployment, "").await?;
        kubelet::schedule(&world.api, &uninstall_pod(world, &deployment).await?, &node).await?;
        gives_up(world, &deployment).await?;
    }
    Ok(())
}

async fn credentials(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    install(world, Build::Released).await?;
    let ibex = cluster(world, "ibex", |it| it["spec"]["manageDNS"] = true.into()).await?;
    let metadata = json!({"ownerReferences": ibex.as_owner(), "finalizers": [ZONE_FINALIZER]});
    let spec =
        json!({"zone": "ibex.example.com", "aws": {"credentialsSecretRef": {"name": CREDENTIALS}}});
    let zone = api
        .create(&DNS_ZONE.at(world.name, "ibex-zone"), json!({"metadata": metadata, "spec": spec}))
        .await?
        .at;
    api.delete(&SECRET.at(world.name, CREDENTIALS)).await?;
    api.delete(&ibex.at).await?;
    api.until(&zone, "reports an error", |it| {
        it.is_some_and(|it| !it.items("/status/conditions").is_empty())
    })
    .await?;
    deprovision_of(world, &ibex.at).await?;
    world.stays_stuck(&ibex.at).await?;

    let report = plugin.why(&ibex.at).await?;
    report
        .has_rules(&["hive/credentials", "hive/dns-zone"])?
        .blames("hive/credentials", &ibex.at)?
        .says("Secret is missing")?;
    report.blames("hive/dns-zone", &zone)?.says("ActuatorNotInitialized")?;
    api.annotate(&ibex.at, "hive.openshift.io/reconcile-pause", Some("true")).await?;
    plugin.withholds(&zone, "").await?;
    api.annotate(&ibex.at, "hive.openshift.io/reconcile-pause", None).await?;
    plugin
        .frees(&ibex.at, "--allow=orphan")
        .await?
        .wrote(&[&[switch(&ibex.at), format!("dnszones/ibex-zone -finalizer {ZONE_FINALIZER}")]])?;
    plugin.left_behind("ibex.example.com")
}

async fn credentials_repaired(world: &World<'_>) -> Result<()> {
    let (api, plugin, secret) = (&world.api, &world.plugin, SECRET.at(world.name, CREDENTIALS));
    let controllers = install(world, Build::Released).await?;
    api.annotate(&secret, hive::REFUSED, Some("")).await?;
    let hare = deleted(world, "hare", |_| ()).await?;
    let deprovision = deprovision_of(world, &hare).await?;
    api.until(&deprovision, "is refused", |it| {
        it.is_some_and(|it| !it.items("/status/conditions").is_empty())
    })
    .await?;
    world.stays_stuck(&hare).await?;
    // The log and the server stamp in whole seconds, and what follows a line must have a later stamp.
    let logs = async |error: &str| {
        let now = ago(0);
        let line = format!(
            r#"time="{now}" level=warning msg="Credential check failed" clusterDeprovision={}/hare error="{error}""#,
            world.name
        );
        controllers.log(world, &line).await?;
        until_aged(&now, 2).await
    };
    plugin.withholds(&hare, "").await?;
    logs("StatusCode: 503, api error ServiceUnavailable").await?;
    plugin.why(&hare).await?.only("hive/credentials", &hare)?.says("could not test")?;
    plugin.withholds(&hare, "").await?;
    logs("StatusCode: 403, api error InvalidClientTokenId").await?;
    plugin.why(&hare).await?.only("hive/credentials", &hare)?.costs("orphan")?;

    api.patch(&secret, json!({"metadata": {"annotations": null}, "stringData": {"key": "new"}}))
        .await?;
    plugin
        .why(&hare)
        .await?
        .only("hive/credentials", &hare)?
        .says("kubectl annotate clusterdeprovision")?
        .costs("manual")?;
    plugin.withholds(&hare, "").await?;

    api.annotate(&deprovision, "retry", Some("1")).await?;
    finish_uninstall(world, &hare).await?;
    api.until_gone(&hare).await
}

pub(super) async fn finish_uninstall(world: &World<'_>, deployment: &Ref) -> Result<()> {
    world
        .api
        .set_status(&uninstall_pod(world, deployment).await?, json!({"phase": "Succeeded"}))
        .await
}

async fn paused(world: &World<'_>) -> Result<()> {
    install(world, Build::Released).await?;
    let adopted =
        deleted(world, "adopted", |it| it["spec"]["clusterMetadata"]["platform"] = json!({}))
            .await?;
    for (key, value, rule) in [
        ("reconcile-pause", "1", "hive/paused"),
        ("protected-delete", "True", "hive/protected"),
        ("relocate", "east/outgoing", "hive/relocating"),
    ] {
        let key = format!("hive.openshift.io/{key}");
        world.api.annotate(&adopted, &key, Some(value)).await?;
        world
            .plugin
            .why_with(&adopted, "")
            .await?
            .only(rule, &adopted)?
            .says(&key)?
            .costs("manual")?;
        world.plugin.withholds(&adopted, "").await?;
        world.api.annotate(&adopted, &key, None).await?;
    }
    world.api.annotate(&adopted, "hive.openshift.io/reconcile-pause", Some("yes")).await?;
    world
        .plugin
        .why(&adopted)
        .await?
        .only("hive/cannot-deprovision", &adopted)?
        .says("hostedZoneRole is not set")?;
    gives_up(world, &adopted).await.map(drop)
}

async fn private_link(world: &World<'_>) -> Result<()> {
    install(world, Build::Released).await?;
    let lynx = deleted(world, "lynx", |it| {
        it["metadata"]["finalizers"] = json!([FINALIZER, LINK_FINALIZER]);
        it["status"] =
            json!({"platformStatus": {"aws": {"privateLink": {"vpcEndpointID": "vpce-07"}}}});
    });
    let lynx = lynx.await?;
    let deprovision = deprovision_of(world, &lynx).await?;
    world
        .plugin
        .why(&lynx)
        .await?
        .blames("hive/private-link", &lynx)?
        .says("UnauthorizedOperation")?
        .costs("manual")?;
    world.plugin.withholds(&lynx, "").await?;

    world.api.set_status(&deprovision, json!({"completed": true})).await?;
    world
        .api
        .until(&lynx, "is deprovisioned", |it| {
            it.is_some_and(|it| it.items("/metadata/finalizers").len() == 1)
        })
        .await?;
    gives_up(world, &lynx).await?;
    world.plugin.left_behind("vpce-07")
}

async fn pool(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    install(world, Build::Released).await?;
    let (pool, claim) = (CLUSTER_POOL.at(world.name, "ci"), CLUSTER_CLAIM.at(world.name, "job-7"));
    api.create(&pool, json!({"metadata": {"finalizers": [POOL_FINALIZER]}})).await?;
    api.create(
        &claim,
        json!({"metadata": {"finalizers": [CLAIM_FINALIZER]}, "spec": {"namespace": world.name}}),
    )
    .await?;
    let reference =
        json!({"namespace": world.name, "poolName": pool.name, "claimName": claim.name});
    let member =
        cluster(world, world.name, |it| it["spec"]["clusterPoolRef"] = reference).await?.at;
    api.delete(&pool).await?;
    world.stays_stuck(&pool).await?;
    plugin.why(&pool).await?.only("hive/pool-claimed", &claim)?.costs("manual")?;
    plugin.withholds(&pool, "").await?;

    api.delete(&claim).await?;
    fail_uninstall(world, &member).await?;
    plugin
        .why(&claim)
        .await?
        .only("hive/destroyer-failing", &member)?
        .says("AuthorizationFailed")?;
    plugin.frees(&pool, "--allow=orphan").await?.wrote(&[&[switch(&member)]]).map(drop)
}

async fn installation(world: &World<'_>) -> Result<()> {
    let (controllers, api, plugin) =
        (install(world, Build::Released).await?, &world.api, &world.plugin);
    let otter = deleted(world, "otter", |_| ()).await?;
    uninstall_pod(world, &otter).await?;
    let config = api
        .create(&HIVE_CONFIG.named("hive"), json!({"spec": {"deprovisionsDisabled": true}}))
        .await?
        .at;
    let (lynx, ibex) =
        (deleted(world, "lynx", |_| ()).await?, deleted(world, "ibex", |_| ()).await?);
    deprovision_of(world, &lynx).await?;
    plugin.why(&lynx).await?.only("hive/deprovisions-disabled", &lynx)?;
    gives_up(world, &lynx).await?;

    let webhook = dead_admission_server(world, &ibex).await?;
    plugin
        .why(&ibex)
        .await?
        .blames("admission/webhook-down", &webhook)?
        .says("hiveadmission has 0 replicas")?;
    plugin.withholds(&ibex, "").await?;
    api.delete(&webhook).await?;
    eventually("admission lets updates through", async || {
        Ok(api.annotate(&ibex, "seen", Some("yes")).await.is_ok())
    })
    .await?;

    api.patch(&config, json!({"spec": {"maintenanceMode": true}})).await?;
    controllers.scale_to_zero().await?;
    plugin.why(&ibex).await?.only("hive/maintenance", &config)?;
    plugin.withholds(&ibex, "").await?;
    api.patch(&config, json!({"spec": {"maintenanceMode": false}})).await?;
    plugin.why(&ibex).await?.only("controller/down", &ibex)?;
    plugin.withholds(&ibex, "").await?;

    controllers.uninstall().await?;
    held::outlast_last_write(world, &CLUSTER_DEPLOYMENT, world.name).await?;
    plugin
        .frees(&ibex, "--allow=orphan")
        .await?
        .wrote(&[&[format!("clusterdeployments/ibex -finalizer {FINALIZER}")]])?;
    plugin.left_behind("ibex-9f3kd")?;

    plugin.why(&otter).await?.has_rules(&["hive/deprovisioning", "controller/gone"])?;
    plugin.withholds(&otter, "").await?;
    finish_uninstall(world, &otter).await?;
    let is_complete =
        |job: &Object| job.condition("/status/conditions", "Complete")["status"] == "True";
    api.until(&JOB.at(world.name, "otter-uninstall"), "is complete", |it| {
        it.is_some_and(is_complete)
    })
    .await?;
    plugin.why(&otter).await?.only("hive/uninstalled", &otter)?.costs("none")?;
    plugin.frees(&otter, "").await?;
    ensure!(plugin.receipt()?["leftovers"] == json!([]), "a completed uninstall left something");
    Ok(())
}

/// Hive's webhook is called through the API server, as an aggregated API.
async fn dead_admission_server(world: &World<'_>, deployment: &Ref) -> Result<Ref> {
    let (api, group, labels) =
        (&world.api, "admission.hive.openshift.io", json!({"app": "hiveadmission"}));
    let server = Workload { name: "hiveadmission", labels: labels.clone(), lease: None };
    server.deploy(world, "hive", async |_| Ok(())).await?.scale_to_zero().await?;
    api.create(
        &SERVICE.at("hive", "hiveadmission"),
        json!({"spec": {"selector": labels, "ports": [{"port": 443}]}}),
    )
    .await?;
    let spec = json!({
        "group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "insecureSkipTLSVerify": true, "service": {"namespace": "hive", "name": "hiveadmission"},
    });
    api.create(&API_SERVICE.named(&format!("v1.{group}")), json!({"spec": spec})).await?;
    let webhook = json!({
        "name": format!("clusterdeploymentvalidators.{group}"), "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": 3,
        "rules": [{"apiGroups": [deployment.kind.group], "apiVersions": ["*"], "resources": [deployment.kind.plural], "operations": ["UPDATE"]}],
        "clientConfig": {"service": {"namespace": "default", "name": "kubernetes", "path": format!("/apis/{group}/v1/clusterdeploymentvalidators")}},
    });
    let configuration =
        api.create(&VALIDATING.named("hive"), json!({"webhooks": [webhook]})).await?.at;
    eventually("admission refuses updates", async || {
        Ok(api.patch(deployment, json!({})).await.is_err())
    })
    .await?;
    Ok(configuration)
}
