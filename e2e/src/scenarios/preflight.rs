//! A look before deleting.

use anyhow::{Result, ensure};
use http::Method;
use serde_json::{Value, json};

use super::{admission, hive};
use crate::PLANTED;
use crate::api::eventually;
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::{held, shop};
use crate::kinds::{
    API_SERVICE, CONFIG_MAP, CRD, POD, POLICY, PVC, Ref, SECRET, SERVICE, VALIDATING, WIDGET,
};
use crate::standins::Workload;
use crate::standins::cluster_api::PAUSED;
use crate::standins::hive::{Build, CREDENTIALS};
use crate::world::World;

scenarios! {
    /// The operator and its Secret live in the namespace, and the warning comes true.
    "ahead-order": DedicatedSmall => order,
    /// A webhook and an APIService that are served from the namespace, or are dead already.
    "ahead-backends": DedicatedSmall => backends,
    /// A healthy hosted cluster gets no warning; a paused one, or one without its provider, does.
    "ahead-hosted": Shared => hosted,
    /// The gate tries every request of a namespace's deletion, changes nothing, and sees what admission refuses.
    "ahead-gate": DedicatedSmall => gate,
    /// Delete protection, and credentials that have gone.
    "ahead-protected": Shared => protected,
}

async fn warns(world: &World<'_>, target: &Ref, rules: &[&str]) -> Result<crate::plugin::Report> {
    let report = world.plugin.why(target).await?;
    report.is("not-deleting")?.has_rules(rules)?;
    for cause in &report.causes {
        ensure!(cause.costs("manual")?.says("deprovision abandon").is_err(), "{cause:#?}");
    }
    Ok(report)
}

async fn order(world: &World<'_>) -> Result<()> {
    let (api, namespace) = (&world.api, world.namespace());
    let operator = shop::operator(world, world.name).await?;
    let login = api
        .create(&SECRET.at(world.name, "login"), json!({"stringData": {"key": PLANTED}}))
        .await?
        .at;
    warns(world, &namespace, &[]).await?;
    let spec = json!({"spec": {"secretRef": {"name": login.name}, "clientSecret": PLANTED}});
    let widget = shop::widget(world, WIDGET.at(world.name, "blue"), spec).await?;
    warns(world, &widget, &[]).await?;
    let report =
        warns(world, &namespace, &["order/controller-goes-first", "order/credentials-go-first"])
            .await?;
    report.blames("order/controller-goes-first", &widget)?.says(&operator.at.name)?;
    report.blames("order/credentials-go-first", &login)?;

    api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, shop::FINALIZER).await?;
    world.plugin.why(&namespace).await?.only("controller/gone", &widget)?;
    warns(world, &CRD.named(&WIDGET.qualified()), &["controller/gone"]).await.map(drop)
}

async fn backends(world: &World<'_>) -> Result<()> {
    let (api, namespace) = (&world.api, world.namespace());
    let labels = json!({"app": "gate"});
    let gate = Workload { name: "gate", labels: labels.clone(), lease: None };
    let gate = gate.deploy(world, world.name, async |_| Ok(())).await?;
    api.create(
        &SERVICE.at(world.name, "gate"),
        json!({"spec": {"selector": labels, "ports": [{"port": 443}]}}),
    )
    .await?;
    let guarded = json!({"metadata": {"labels": {"guarded": "yes"}}});
    let settings = api.create(&CONFIG_MAP.at(world.name, "settings"), guarded).await?.at;
    let service = json!({"namespace": world.name, "name": "gate"});
    let webhook = |policy: &str, operation: &str| -> Value {
        json!({"webhooks": [{
            "name": "gate.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": policy,
            "objectSelector": {"matchLabels": {"guarded": "yes"}}, "clientConfig": {"service": service},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": [operation]}],
        }]})
    };
    let configuration =
        api.create(&VALIDATING.named("gate"), webhook("Ignore", "CREATE")).await?.at;
    warns(world, &namespace, &[]).await?;
    api.patch(&configuration, webhook("Fail", "CREATE")).await?;
    warns(world, &namespace, &["order/backend-goes-first"])
        .await?
        .blames("order/backend-goes-first", &configuration)?;
    warns(world, &settings, &[]).await?;
    gate.uninstall().await?;
    api.patch(&configuration, webhook("Fail", "DELETE")).await?;
    admission::until_refused(world, &settings, "DELETE", true).await?;
    warns(world, &settings, &["admission/webhook-down"]).await?;
    warns(world, &namespace, &["admission/webhook-down"]).await?;
    api.delete(&configuration).await?;
    admission::until_refused(world, &settings, "DELETE", false).await?;

    let spec = json!({
        "group": "gate.example.com", "version": "v1", "service": service, "insecureSkipTLSVerify": true,
        "groupPriorityMinimum": 100, "versionPriority": 10,
    });
    let registration =
        api.create(&API_SERVICE.named("v1.gate.example.com"), json!({"spec": spec})).await?.at;
    let bystander =
        crate::kinds::NAMESPACE.named(&world.another_namespace("other", json!({})).await?);
    eventually("discovery fails", async || {
        Ok(!world.plugin.why(&bystander).await?.causes.is_empty())
    })
    .await?;
    warns(world, &bystander, &["namespace/api-unavailable"])
        .await?
        .blames("namespace/api-unavailable", &registration)?;
    warns(world, &namespace, &["namespace/api-unavailable", "order/backend-goes-first"])
        .await
        .map(drop)
}

async fn gate(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    api.patch(&namespace, json!({"metadata": {"labels": {"env": world.name}}})).await?;
    let claim = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}});
    let records = CONFIG_MAP.at(world.name, "records");
    let mut made = Vec::new();
    for (at, body) in [
        (CONFIG_MAP.at(world.name, "a"), json!({})),
        (records.clone(), json!({})),
        (SECRET.at(world.name, "login"), json!({"stringData": {"key": PLANTED}})),
        (SERVICE.at(world.name, "web"), json!({"spec": {"ports": [{"port": 80}]}})),
        (POD.at(world.name, "web"), held::pod(None, 30)),
        (PVC.at(world.name, "data"), json!({"spec": claim})),
        (WIDGET.at(world.name, "blue"), json!({})),
    ] {
        made.push(api.create(&at, body).await?);
    }
    made.push(api.must_get(&namespace).await?);
    let selected = format!("ns -l env={}", world.name);
    let exits = async |code, words: &str| {
        let by_name = plugin.on("why", &namespace, "--fail-on-warning").await?;
        plugin.run(&format!("why {selected} --fail-on-warning")).await?.exits(code)?.says(words)?;
        by_name.exits(code)?.says(words)?.wrote_nothing()
    };

    let run = exits(0, "Nothing is seen that would block a deletion.").await?;
    let accepted = || run.requests.iter().filter(|sent| sent.is_dry_run() && sent.succeeded());
    for subresource in ["status", "finalize"] {
        ensure!(accepted().any(|sent| sent.object_ref.subresource == subresource), "{run}");
    }
    for object in &made {
        let delete = match object.at == namespace {
            true => format!("namespaces/{} delete", namespace.name),
            false => format!("{}/ deletecollection", object.at.kind.plural),
        };
        ensure!(accepted().any(|sent| sent.describe() == delete), "no dry run of {delete}:\n{run}");
    }
    let crd = CRD.named(&WIDGET.qualified());
    made.push(api.must_get(&crd).await?);
    let run = plugin.on("why", &crd, "--fail-on-warning").await?.exits(3)?.wrote_nothing()?;
    let delete = format!("customresourcedefinitions/{} delete", crd.name);
    ensure!(run.requests.iter().any(|sent| sent.describe() == delete && sent.succeeded()), "{run}");
    for before in &made {
        let after = api.must_get(&before.at).await?;
        let is_same = |field| after.json.pointer(field) == before.json.pointer(field);
        ensure!(
            !after.is_deleting()
                && ["/metadata/uid", "/metadata/finalizers"].into_iter().all(is_same),
            "a dry run changed {}",
            before.at
        );
    }
    let reader = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let as_reader = format!("--fail-on-warning {}", world.user_with(reader).await?);
    plugin.on("why", &namespace, &as_reader).await?.exits(4)?.says("A dry run needs the right")?;

    let binding = admission::policy(world, &records, "DELETE").await?;
    exits(3, "it is under legal hold").await?;
    warns(world, &namespace, &["admission/denied"]).await?.blames("admission/denied", &records)?;
    let admins = json!([{"expression": "'system:masters' in request.userInfo.groups"}]);
    api.patch(&POLICY.named(world.name), json!({"spec": {"validations": admins}})).await?;
    admission::until_refused(world, &records, "DELETE", false).await?;
    exits(4, "can tell that from the real request").await?;

    // This policy admits each delete by name, and fails on the namespace controller's, which has none.
    let policy = POLICY.named(world.name);
    let collection = format!("/api/v1/namespaces/{}/configmaps?dryRun=All", world.name);
    let validates = async |expression: &str, refuses_collection: bool| {
        api.patch(&policy, json!({"spec": {"validations": [{"expression": expression}]}})).await?;
        eventually("the policy changes", async || {
            let reply =
                api.call(Method::DELETE, &collection, Some(&json!({"dryRun": ["All"]}))).await;
            Ok(reply.is_err() == refuses_collection)
        })
        .await
    };
    validates("request.name != 'prod-config'", true).await?;
    plugin.on("why", &records, "--fail-on-warning").await?.exits(0)?;
    exits(3, "no such key: name").await?;
    validates("!has(oldObject.metadata.labels) || !('keep' in oldObject.metadata.labels)", false)
        .await?;
    exits(0, "Nothing is seen that would block a deletion.").await?;

    // Its parameter goes with the namespace, and it denies every delete from then on.
    let parameter = json!({"name": "a", "parameterNotFoundAction": "Deny"});
    api.patch(&binding, json!({"spec": {"paramRef": parameter}})).await?;
    api.patch(&policy, json!({"spec": {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}}))
        .await?;
    let ask = async || plugin.on("why", &namespace, "--fail-on-warning").await;
    // The server refuses every request until it has loaded the parameters.
    eventually("the parameter is a gap", async || {
        Ok(ask().await?.exits(4)?.says("without its parameter").is_ok())
    })
    .await?;
    api.delete(&binding).await?;

    let leaving = held::create(world, &WIDGET.at(world.name, "leaving"), json!({})).await?.at;
    api.delete(&leaving).await?;
    let young = "--fail-on-warning --stuck-after=1h";
    plugin.on("why", &leaving, young).await?.exits(4)?.says("it has begun already")?;
    api.patch(&leaving, json!({"metadata": {"finalizers": null}})).await?;
    api.until_gone(&leaving).await?;

    // No other object is held, so only the namespace's own updates meet this webhook.
    let claim = PVC.at(world.name, "data");
    api.delete(&claim).await?;
    api.until_gone(&claim).await?;
    let dead = json!({
        "name": "all.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "namespaceSelector": {"matchLabels": {"env": world.name}},
        "clientConfig": {"service": {"namespace": "default", "name": "uninstalled"}},
        "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"], "operations": ["UPDATE"]}],
    });
    let configuration =
        api.create(&VALIDATING.named(world.name), json!({"webhooks": [dead]})).await?.at;
    admission::until_refused(world, &records, "UPDATE", true).await?;
    exits(3, "all.example.com is down, which blocks updates").await?;
    api.delete(&namespace).await?;
    api.until_gone(&POD.at(world.name, "web")).await?;
    world.stays_stuck(&namespace).await?;
    api.delete(&configuration).await
}

async fn hosted(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (target, cluster) = (&otter.hosted.at, &otter.hosted.cluster.at);
    warns(world, target, &[]).await?;
    world.plugin.on("why", target, "").await?.says("Nothing is seen that would block")?;
    warns(
        world,
        &otter.hosted.namespace(),
        &["order/controller-goes-first", "hypershift/namespace-rebuilt"],
    )
    .await?;

    // The operator lifts its own pause on a delete, but not a NodePool's.
    let (pause, workers) = (json!({"spec": {"pausedUntil": "true"}}), &otter.hosted.deployment);
    world.api.patch(target, pause.clone()).await?;
    world
        .api
        .until(cluster, "is paused", |it| it.is_some_and(|it| it.json["spec"]["paused"] == true))
        .await?;
    warns(world, target, &[]).await?;
    world.api.patch(&otter.hosted.pool, pause).await?;
    world
        .api
        .until(workers, "is paused", |it| it.is_some_and(|it| it.annotation(PAUSED).is_some()))
        .await?;
    warns(world, target, &["capi/paused"])
        .await?
        .blames("capi/paused", workers)?
        .says("pausedUntil")?;
    otter.provider.scale_to_zero().await?;
    warns(world, target, &["capi/paused", "controller/down"])
        .await?
        .blames("controller/down", &otter.agent_machines[0])
        .map(drop)
}

async fn protected(world: &World<'_>) -> Result<()> {
    hive::install(world, Build::Released).await?;
    let lynx = hive::cluster(world, "lynx", |_| ()).await?.at;
    warns(world, &lynx, &[]).await?;
    warns(world, &world.namespace(), &["hive/namespace-leaks-cluster"]).await?;
    world.api.annotate(&lynx, "hive.openshift.io/protected-delete", Some("true")).await?;
    warns(world, &lynx, &["hive/protected"]).await?;
    world.api.delete(&SECRET.at(world.name, CREDENTIALS)).await?;
    warns(world, &lynx, &["hive/protected", "order/credentials-go-first"]).await.map(drop)
}
