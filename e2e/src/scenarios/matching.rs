//! The plugin's reading of a webhook's configuration is held against the API server's own.

use anyhow::{Context, Result, ensure};
use http::Method;
use serde_json::{Value, json};

use crate::api::eventually;
use crate::crds;
use crate::kinds::{CLUSTER_ROLE, CONFIG_MAP, CRD, EVENT, Kind, MUTATING, Ref, VALIDATING, WIDGET};
use crate::world::World;

scenarios! {
    /// Each rule by which the server chooses a webhook is tried, with and without the right to a dry run.
    "admission-matching": DedicatedSmall => matching,
}

static AUTOSCALER: Kind = Kind {
    group: "autoscaling",
    version: "v2",
    name: "HorizontalPodAutoscaler",
    plural: "horizontalpodautoscalers",
    short_names: &[],
    namespaced: true,
};

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Called,
    Skipped,
    /// The server calls it, and its configuration alone does not show that.
    CalledByCondition,
}

async fn matching(world: &World<'_>) -> Result<()> {
    use Outcome::{Called, CalledByCondition, Skipped};
    let (api, plugin) = (&world.api, &world.plugin);
    let create = async |at: Ref, mut body: Value| {
        body["metadata"] = json!({"labels": {"tried": "yes"}});
        anyhow::Ok(api.create(&at, body).await?.at)
    };
    let settings = create(CONFIG_MAP.at(world.name, "settings"), json!({})).await?;
    let role = create(CLUSTER_ROLE.named(world.name), json!({})).await?;
    let exempt = create(MUTATING.named(world.name), json!({})).await?;
    let about = json!({"involvedObject": {"namespace": world.name}});
    let event = create(EVENT.at(world.name, "note"), about).await?;
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let scaling = json!({"spec": {"maxReplicas": 2, "scaleTargetRef": target}});
    let scaler = create(AUTOSCALER.at(world.name, "web"), scaling).await?;
    let mut retired = crds::small(&WIDGET)["spec"]["versions"][0].take();
    (retired["name"], retired["served"], retired["storage"]) =
        ("v1alpha1".into(), false.into(), false.into());
    let addition = json!([{"op": "add", "path": "/spec/versions/-", "value": retired}]);
    api.patch(&CRD.named(&WIDGET.qualified()), addition).await?;
    let widget = create(WIDGET.at(world.name, "blue"), json!({})).await?;
    let namespace = world.namespace();
    api.patch(&namespace, json!({"metadata": {"labels": {"tried": "yes"}}})).await?;
    let marker = json!({"metadata": {"labels": {"marker": "yes"}}});
    let marker = api.create(&CONFIG_MAP.at("default", world.name), marker).await?.at;

    let (none, exact) = (json!({}), json!({"matchPolicy": "Exact"}));
    let elsewhere = json!({"namespaceSelector": {"matchLabels": {"tried": "no"}}});
    let named = |name: &str| {
        let expression = format!("oldObject.metadata.name == '{name}'");
        json!({"matchConditions": [{"name": "named", "expression": expression}]})
    };
    // Each case changes a rule that covers every delete, and the rest of the webhook.
    let cases = [
        (&settings, json!({"operations": ["*"]}), &none, Called),
        (&settings, json!({"operations": ["CREATE", "UPDATE"]}), &none, Skipped),
        (&settings, json!({"apiGroups": ["apps"]}), &none, Skipped),
        (&settings, json!({"apiVersions": ["v1beta1"]}), &none, Skipped),
        (&settings, json!({"resources": ["configmaps/*"]}), &none, Called),
        (&settings, json!({"resources": ["*/status"]}), &none, Skipped),
        (&settings, json!({"scope": "Namespaced"}), &none, Called),
        (&settings, json!({"scope": "Cluster"}), &none, Skipped),
        (&role, json!({"scope": "Namespaced"}), &none, Skipped),
        (&namespace, json!({"scope": "Cluster"}), &none, Called),
        (&namespace, json!({"scope": "Namespaced", "resources": ["namespaces"]}), &none, Skipped),
        (&scaler, json!({"apiVersions": ["v1"]}), &none, Called),
        (&scaler, json!({"apiVersions": ["v1"]}), &exact, Skipped),
        (&scaler, json!({"apiVersions": ["v2"]}), &exact, Called),
        (&widget, json!({"apiVersions": ["v1alpha1"]}), &none, Called),
        (&widget, json!({"apiVersions": ["v1alpha1"]}), &exact, Skipped),
        (&widget, json!({"apiVersions": ["v9"]}), &none, Skipped),
        (&event, json!({"apiGroups": ["events.k8s.io"]}), &none, Called),
        (&event, json!({"apiGroups": ["events.k8s.io"]}), &exact, Skipped),
        (&settings, json!({}), &elsewhere, Skipped),
        (&namespace, json!({}), &elsewhere, Skipped),
        (&role, json!({}), &elsewhere, Called),
        (
            &settings,
            json!({}),
            &json!({"objectSelector": {"matchLabels": {"tried": "no"}}}),
            Skipped,
        ),
        (&settings, json!({}), &json!({"failurePolicy": "Ignore"}), Skipped),
        (&settings, json!({}), &named("other"), Skipped),
        (&settings, json!({}), &named("settings"), CalledByCondition),
        (&exempt, json!({}), &none, Skipped),
    ];

    let reader = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let reader = world.user_with(reader).await?;
    let configuration = api.create(&VALIDATING.named(world.name), json!({})).await?.at;
    for (number, (object, rule, more, outcome)) in cases.iter().enumerate() {
        let mut tried = dead_webhook("tried", "tried");
        overlay(&mut tried["rules"][0], rule);
        overlay(&mut tried, more);
        // The server takes up a configuration as a whole, so the marker's refusal shows that it has this one.
        let sign = format!("case-{number}");
        api.patch(&configuration, json!({"webhooks": [tried, dead_webhook(&sign, "marker")]}))
            .await?;
        eventually("admission changes", async || is_refused_by(world, &marker, &sign).await)
            .await?;

        let case = format!("{object} with {rule} and {more}");
        let is_called = *outcome != Skipped;
        ensure!(
            is_refused_by(world, object, "tried").await? == is_called,
            "the server differs for {case}"
        );
        for (user, is_expected) in [("", is_called), (&reader, *outcome == Called)] {
            let run = plugin.on("why", object, &format!("-o json {user}")).await?;
            let report = run.report().context(case.clone())?;
            let warns = report.causes.iter().any(|cause| cause.rule == "admission/webhook-down");
            ensure!(warns == is_expected, "the plugin differs for {case}:\n{run}");
        }
    }
    api.delete(&configuration).await
}

/// It covers every delete of the objects that have this label.
fn dead_webhook(name: &str, label: &str) -> Value {
    json!({
        "name": format!("{name}.example.com"), "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "default", "name": "uninstalled"}},
        "objectSelector": {"matchLabels": {label: "yes"}},
        "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["DELETE"]}],
    })
}

fn overlay(target: &mut Value, fields: &Value) {
    for (key, value) in fields.as_object().into_iter().flatten() {
        target[key] = value.clone();
    }
}

async fn is_refused_by(world: &World<'_>, object: &Ref, webhook: &str) -> Result<bool> {
    let path = format!("{}?dryRun=All", world.api.path(object));
    let reply = world.api.call(Method::DELETE, &path, Some(&json!({"dryRun": ["All"]}))).await;
    Ok(reply.is_err_and(|error| error.to_string().contains(&format!("{webhook}.example.com"))))
}
