//! Webhooks, policies and schemas in the way.

use anyhow::Result;
use base64::Engine;
use http::Method;
use serde_json::{Value, json};

use crate::api::eventually;
use crate::fixtures::held::{self, until_namespace_reports};
use crate::https;
use crate::kinds::{
    CONFIG_MAP, CRD, Kind, MUTATING, POD, POLICY, POLICY_BINDING, Ref, VALIDATING, WIDGET,
};
use crate::world::World;

scenarios! {
    /// A webhook that is down blocks updates, which looks exactly like an operator that is gone.
    "admission-update-down": Shared => update_down,
    /// One webhook denies the update, and another puts the finalizer back.
    "admission-update-denied": Shared => update_denied,
    /// Only the dead webhook is removed, only with its own consent, and the receipt can put it back.
    "admission-remove-webhook": Shared => remove_webhook,
    /// A policy refuses the update of one object among several.
    "admission-update-policy": Shared => update_policy,
    /// A policy has lost the kind of its parameters, and a webhook's condition cannot be evaluated.
    "admission-misconfigured": DedicatedSmall => misconfigured,
    /// A webhook and a policy refuse the namespace controller's deletes.
    "admission-delete": Shared => delete_refused,
    /// A webhook on namespaces keeps the namespace controller from even reporting.
    "admission-namespace": Shared => on_namespaces,
    /// Kubernetes' own controllers are held up too: job tracking, orphaning and foreground deletion.
    "admission-built-in": Shared => built_in,
    /// The CRD gained a required field.
    "admission-schema": DedicatedSmall => schema,
}

fn own_namespace(world: &World) -> Value {
    json!({"matchLabels": {"kubernetes.io/metadata.name": world.name}})
}

fn covering(kind: &Kind, operation: &str) -> Value {
    let resources = [
        kind.plural.to_owned(),
        format!("{}/finalize", kind.plural),
        format!("{}/status", kind.plural),
    ];
    json!([{"apiGroups": [kind.group], "apiVersions": ["*"], "resources": resources, "operations": [operation]}])
}

/// Waits until admission has caught up with a change, as a dry run shows.
pub(super) async fn until_refused(
    world: &World<'_>,
    object: &Ref,
    operation: &str,
    refused: bool,
) -> Result<()> {
    let (method, body) = match operation {
        "DELETE" => (Method::DELETE, json!({"dryRun": ["All"]})),
        _ => (Method::PATCH, json!({})),
    };
    let path = format!("{}?dryRun=All", world.api.path(object));
    eventually("admission changes", async || {
        Ok(world.api.call(method.clone(), &path, Some(&body)).await.is_err() == refused)
    })
    .await
}

/// With no `client`, it calls a Service that does not exist.
async fn webhook(
    world: &World<'_>,
    sort: &'static Kind,
    object: &Ref,
    operation: &str,
    client: Option<Value>,
) -> Result<Ref> {
    let at = sort.named(&format!("{}-{}", world.name, operation.to_lowercase()));
    let webhook = json!({
        "name": format!("{}.{}.example.com", operation.to_lowercase(), world.name),
        "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Fail",
        "namespaceSelector": own_namespace(world), "rules": covering(object.kind, operation),
        "clientConfig": client.unwrap_or(json!({"service": {"namespace": "default", "name": "uninstalled"}})),
    });
    world.api.create(&at, json!({"webhooks": [webhook]})).await?;
    if *sort == VALIDATING {
        until_refused(world, object, operation, true).await?;
    }
    Ok(at)
}

/// A server that gives every review this response.
async fn answering(world: &World<'_>, response: Value) -> Result<Option<Value>> {
    let server = https::serve(world, move |_, body| {
        let mut response = response.clone();
        response["uid"] =
            serde_json::from_slice::<Value>(body).unwrap_or_default()["request"]["uid"].take();
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}).to_string()
    });
    let server = server.await?;
    Ok(Some(server.as_client_config()))
}

pub(super) async fn policy(world: &World<'_>, object: &Ref, operation: &str) -> Result<Ref> {
    let validation = json!({"expression": format!("oldObject.metadata.name != '{}'", object.name), "message": "it is under legal hold"});
    let spec = json!({"matchConstraints": {"resourceRules": covering(object.kind, operation)}, "validations": [validation]});
    world.api.create(&POLICY.named(world.name), json!({"spec": spec})).await?;
    let spec = json!({"policyName": world.name, "validationActions": ["Deny"], "matchResources": {"namespaceSelector": own_namespace(world)}});
    let binding =
        world.api.create(&POLICY_BINDING.named(world.name), json!({"spec": spec})).await?.at;
    until_refused(world, object, operation, true).await?;
    Ok(binding)
}

async fn deleting_widget(world: &World<'_>, name: &str) -> Result<Ref> {
    let widget = held::create(world, &WIDGET.at(world.name, name), json!({})).await?.at;
    world.api.delete(&widget).await?;
    Ok(widget)
}

async fn update_down(world: &World<'_>) -> Result<()> {
    let (widget, namespace, plugin) =
        (deleting_widget(world, "blue").await?, world.namespace(), &world.plugin);
    let configuration = webhook(world, &VALIDATING, &widget, "UPDATE", None).await?;
    world.api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, held::FINALIZER).await?;

    let report = plugin.why(&namespace).await?;
    report
        .blames("admission/webhook-down", &widget)?
        .says("uninstalled does not exist")?
        .costs("webhook")?;
    report.blames("admission/webhook-down", &configuration)?;
    let reader = world
        .user_with(json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]))
        .await?;
    plugin
        .why_with(&widget, &reader)
        .await?
        .has_rules(&["controller/not-found"])?
        .has_gap("ask for patch on widgets")?;
    plugin.withholds(&namespace, "").await?;
    plugin
        .abandon(&namespace, &held::named())
        .await?
        .exits(3)?
        .says("failed calling webhook")?
        .wrote_nothing()?;
    let flags = format!("{} --allow=webhook --dry-run=server", held::named());
    plugin.abandon(&namespace, &flags).await?.exits(0)?.says("cannot be tried until webhook")?;

    world.api.delete(&configuration).await?;
    until_refused(world, &widget, "UPDATE", false).await?;
    plugin.frees(&namespace, &held::named()).await.map(drop)
}

async fn remove_webhook(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    let widget = held::create(world, &WIDGET.at(world.name, "blue"), json!({})).await?.at;
    let service = |name: &str| json!({"service": {"namespace": format!("{}-gone", world.name), "name": name}});
    let entry = |name: &str, kind: &Kind, operation: &str| {
        json!({
            "name": format!("{name}.{}.example.com", world.name), "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "namespaceSelector": own_namespace(world), "rules": covering(kind, operation), "clientConfig": service(name),
        })
    };
    let entries = [
        entry("pods", &POD, "CREATE"),
        entry("deletes", &WIDGET, "DELETE"),
        entry("updates", &WIDGET, "UPDATE"),
    ];
    let configuration =
        api.create(&VALIDATING.named(world.name), json!({"webhooks": entries})).await?;
    until_refused(world, &widget, "DELETE", true).await?;
    api.delete(&namespace).await?;
    until_namespace_reports(world, &namespace, "NamespaceDeletionContentFailure", "deletes.")
        .await?;

    plugin.withholds(&namespace, "").await?;
    let run = plugin.why_then_abandon(&format!("namespace/{}", world.name), "last resort").await?;
    let after = api.must_get(&configuration.at).await?;
    let before = configuration.items("/webhooks");
    anyhow::ensure!(
        after.items("/webhooks") == &before[..1],
        "the wrong webhooks were removed: {run}"
    );

    let receipt = plugin.receipt()?;
    for manifest in
        receipt["steps"].as_array().into_iter().flatten().rev().filter_map(|it| it.get("manifest"))
    {
        let patch = plugin.file("webhook.json", &manifest.to_string())?;
        plugin.kubectl(&format!("patch -f {patch} --patch-file {patch}")).await?;
    }
    let restored = api.must_get(&configuration.at).await?;
    anyhow::ensure!(
        restored.items("/webhooks") == before,
        "they did not come back whole and in order: {}",
        restored.json
    );
    Ok(())
}

async fn update_denied(world: &World<'_>) -> Result<()> {
    let (widget, plugin) = (deleting_widget(world, "blue").await?, &world.plugin);
    let denying = answering(
        world,
        json!({"allowed": false, "status": {"code": 403, "message": "not on Fridays"}}),
    )
    .await?;
    let configuration = webhook(world, &VALIDATING, &widget, "UPDATE", denying).await?;
    world.stays_stuck(&widget).await?;
    plugin
        .why(&widget)
        .await?
        .blames("admission/denied", &configuration)?
        .says("not on Fridays")?;

    let patch = json!([{"op": "add", "path": "/metadata/finalizers", "value": [held::FINALIZER]}]);
    let patch = base64::engine::general_purpose::STANDARD.encode(patch.to_string());
    let undoing =
        answering(world, json!({"allowed": true, "patchType": "JSONPatch", "patch": patch}))
            .await?;
    let mutating = webhook(world, &MUTATING, &widget, "UPDATE", undoing).await?;
    world.api.delete(&configuration).await?;
    let path = format!("{}?dryRun=All", world.api.path(&widget));
    let release = json!({"metadata": {"finalizers": null}});
    eventually("the finalizer is put back", async || {
        let reply = world.api.call(Method::PATCH, &path, Some(&release)).await?;
        Ok(reply.is_some_and(|it| it["metadata"]["finalizers"][0] == held::FINALIZER))
    })
    .await?;
    plugin.why(&widget).await?.blames("admission/denied", &mutating)?.says("puts finalizer")?;
    plugin
        .abandon(&widget, &held::named())
        .await?
        .exits(3)?
        .says("undid it")?
        .wrote_nothing()
        .map(drop)
}

async fn update_policy(world: &World<'_>) -> Result<()> {
    let (kept, free) =
        (deleting_widget(world, "evidence").await?, deleting_widget(world, "spare").await?);
    let binding = policy(world, &kept, "UPDATE").await?;
    world.api.delete(&world.namespace()).await?;
    held::until_namespace_waits_for(world, &world.namespace(), held::FINALIZER).await?;

    let report = world.plugin.why(&world.namespace()).await?;
    report.blames("admission/denied", &kept)?.says("legal hold")?;
    report.blames("admission/denied", &binding)?;
    anyhow::ensure!(
        report.blames("admission/denied", &free).is_err(),
        "the policy is blamed for an object that it lets go"
    );
    let run = world.plugin.abandon(&world.namespace(), &held::named()).await?.exits(3)?;
    anyhow::ensure!(!run.stdout.contains("--left-by"), "that would be refused too:\n{run}");
    run.wrote(&[&[held::release(&free)]]).map(drop)
}

async fn misconfigured(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let (widget, broken) = (deleting_widget(world, "blue").await?, POLICY.named(world.name));
    let binding = policy(world, &widget, "UPDATE").await?;
    let uninstalled = json!({"paramKind": {"apiVersion": "gone.example.com/v1", "kind": "Limit"}});
    api.patch(&broken, json!({"spec": uninstalled})).await?;
    let refuses_with = async |words: &str| {
        let path = format!("{}?dryRun=All", api.path(&widget));
        eventually(&format!("admission says {words}"), async || {
            let reply = api.call(Method::PATCH, &path, Some(&json!({}))).await;
            Ok(reply.is_err_and(|error| error.to_string().contains(words)))
        })
        .await
    };
    refuses_with("failed to configure policy").await?;
    plugin.why(&widget).await?.blames("admission/denied", &broken)?.says("is misconfigured")?;
    api.delete(&binding).await?;
    api.delete(&broken).await?;
    until_refused(world, &widget, "UPDATE", false).await?;

    let configuration = webhook(world, &VALIDATING, &widget, "UPDATE", None).await?;
    let conditions = json!([{"name": "tier", "expression": "object.spec.tier == 'gold'"}]);
    let addition =
        json!([{"op": "add", "path": "/webhooks/0/matchConditions", "value": conditions}]);
    api.patch(&configuration, addition).await?;
    refuses_with("resulted in error").await?;
    plugin.why(&widget).await?.blames("admission/denied", &widget)?.says("object.spec.tier")?;
    plugin.withholds(&widget, "").await
}

async fn delete_refused(world: &World<'_>) -> Result<()> {
    let (namespace, api) = (world.namespace(), &world.api);
    let widget = api.create(&WIDGET.at(world.name, "blue"), json!({})).await?.at;
    let settings = api.create(&CONFIG_MAP.at(world.name, "evidence"), json!({})).await?.at;
    let configuration = webhook(world, &VALIDATING, &widget, "DELETE", None).await?;
    let binding = policy(world, &settings, "DELETE").await?;
    api.delete(&namespace).await?;
    until_namespace_reports(world, &namespace, "NamespaceDeletionContentFailure", "2 remaining")
        .await?;

    let report = world.plugin.why(&namespace).await?;
    report
        .has_rules(&["admission/webhook-down", "admission/denied"])?
        .blames("admission/webhook-down", &configuration)?
        .says("Widget/blue")?;
    report.blames("admission/denied", &binding)?.says("ConfigMap/evidence")?;
    world.plugin.withholds(&namespace, "").await?;
    api.delete(&configuration).await?;
    api.delete(&binding).await?;
    api.until_gone(&namespace).await
}

async fn on_namespaces(world: &World<'_>) -> Result<()> {
    let namespace = world.namespace();
    let configuration = webhook(world, &VALIDATING, &namespace, "UPDATE", None).await?;
    world.api.delete(&namespace).await?;
    world.api.until_gone(&crate::kinds::SERVICE_ACCOUNT.at(world.name, "default")).await?;
    world.stays_stuck(&namespace).await?;
    world.plugin.why(&namespace).await?.only("admission/webhook-down", &configuration)?;
    world.plugin.withholds(&namespace, "").await
}

async fn built_in(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let keeper = api.create(&CONFIG_MAP.at(world.name, "keeper"), json!({})).await?;
    let waiter = api.create(&CONFIG_MAP.at(world.name, "waiter"), json!({})).await?;
    let pod = async |name: &str, metadata: Value| {
        let mut pod = held::pod(None, 0);
        pod["metadata"] = metadata;
        anyhow::Ok(api.create(&POD.at(world.name, name), pod).await?.at)
    };
    let kept = pod("kept", json!({"ownerReferences": keeper.as_owner()})).await?;
    let configuration = webhook(world, &VALIDATING, &kept, "UPDATE", None).await?;
    let tracked =
        pod("tracked", json!({"finalizers": ["batch.kubernetes.io/job-tracking"]})).await?;
    let doomed = api
        .create(
            &WIDGET.at(world.name, "doomed"),
            json!({"metadata": {"ownerReferences": waiter.as_owner()}}),
        )
        .await?
        .at;
    for dependent in [&kept, &doomed] {
        world.until_collector_knows(dependent.kind).await?;
    }
    webhook(world, &VALIDATING, &doomed, "DELETE", None).await?;
    api.delete(&tracked).await?;
    api.delete_with(&keeper.at, json!({"propagationPolicy": "Orphan"})).await?;
    api.delete_with(&waiter.at, json!({"propagationPolicy": "Foreground"})).await?;
    world.stays_stuck(&keeper.at).await?;

    plugin.why(&tracked).await?.has_rules(&["admission/webhook-down"])?;
    let report = plugin.why(&keeper.at).await?;
    report.blames("kubernetes/orphaning", &kept)?;
    report.blames("admission/webhook-down", &configuration)?;
    plugin
        .why(&waiter.at)
        .await?
        .only("chain/finishing", &waiter.at)?
        .says("doomed has not been deleted")?;
    for target in [&tracked, &keeper.at, &waiter.at] {
        plugin.withholds(target, "").await?;
    }
    Ok(())
}

async fn schema(world: &World<'_>) -> Result<()> {
    let widget = deleting_widget(world, "blue").await?;
    let required = json!([{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/required", "value": ["spec"]}]);
    world.api.patch(&CRD.named(&WIDGET.qualified()), required).await?;
    let path = format!("{}?dryRun=All", world.api.path(&widget));
    let release = json!({"metadata": {"finalizers": null}});
    eventually("the schema bites", async || {
        Ok(world.api.call(Method::PATCH, &path, Some(&release)).await.is_err())
    })
    .await?;
    world
        .plugin
        .why(&widget)
        .await?
        .is("stuck")?
        .blames("admission/invalid", &widget)?
        .says("spec: Required value")
        .map(drop)
}
