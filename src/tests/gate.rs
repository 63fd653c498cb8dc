//! A look ahead is an all-clear only if it has no warning and no gap.

use super::harness::{Harness, block_on};
use super::runs::*;
use crate::diagnosis::{Diagnosis, Verdict};
use crate::source::Source;

const HEALTHY: &str = "
ask: Namespace shop
objects:
  ConfigMap shop/settings: {}
  Secret shop/login: {}
  Deployment shop/web: {state: running}
  PersistentVolume pv-1: {finalizers: [external-attacher/disk-example-com]}
";

async fn look(harness: &Harness) -> Diagnosis {
    let live = harness.connect().await;
    let diagnosis = harness.why(&harness.snapshot(Source::Live(&live))).await;
    assert_eq!(writes(harness), 0);
    diagnosis
}

fn gaps(diagnosis: &Diagnosis) -> String {
    diagnosis.gaps.iter().map(|gap| format!("{}: {}\n", gap.what, gap.message)).collect()
}

/// The requests that are no reads, as `METHOD PATH`.
fn dry_runs(harness: &Harness) -> Vec<String> {
    let calls = harness.server().calls.clone();
    let sent = calls.iter().filter(|call| call.method != "GET");
    let mut sent: Vec<_> = sent
        .map(|call| format!("{} {}", call.method, call.uri.split('?').next().unwrap()))
        .collect();
    sent.sort();
    sent
}

#[test]
fn a_healthy_namespace_is_clear_once_each_request_has_been_tried() {
    block_on(async {
        let harness = inline(HEALTHY);
        let diagnosis = look(&harness).await;
        assert_eq!((diagnosis.warns(), gaps(&diagnosis).as_str()), (false, ""));
        assert_eq!(
            dry_runs(&harness),
            [
                "DELETE /api/v1/namespaces/shop",
                "DELETE /api/v1/namespaces/shop/configmaps",
                "DELETE /api/v1/namespaces/shop/pods",
                "DELETE /api/v1/namespaces/shop/secrets",
                "DELETE /apis/apps/v1/namespaces/shop/deployments",
                "PUT /api/v1/namespaces/shop/finalize",
                "PUT /api/v1/namespaces/shop/status",
            ]
        );
    });
}

#[test]
fn whatever_was_not_found_out_is_a_gap() {
    let policy = "
ValidatingAdmissionPolicy admins:
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [''], resources: [secrets], operations: [DELETE]}]}
    validations: [{expression: \"'admins' in request.userInfo.groups\"}]
ValidatingAdmissionPolicyBinding admins: {spec: {policyName: admins, validationActions: [Deny]}}";
    let driver = "
ClusterRole attacher: {fields: {rules: [{apiGroups: [''], resources: [persistentvolumes], verbs: [patch]}]}}
ClusterRoleBinding attacher:
  fields:
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: attacher}
    subjects: [{kind: ServiceAccount, namespace: shop, name: default}]";
    let crowd: String = (0..1001)
        .map(|number| format!("Secret shop/s{number}: {{finalizers: [foregroundDeletion]}}\n"))
        .collect();
    for (changes, gap) in [
        (policy, "whether ValidatingAdmissionPolicy admins blocks the deletion"),
        (
            driver,
            "whether Deployment shop/web removes finalizer external-attacher/disk-example-com",
        ),
        (&crowd, "updates to Secrets in shop: only 1000 of the 1001 were tried"),
        (
            "Secret shop/login: {server: {refusesDeletes: 'admission webhook \"guard\" does not support dry run'}}",
            "deletes of Secrets in shop: admission refuses dry runs",
        ),
        (
            "Namespace shop: {spec: {finalizers: [kubernetes, example.com/archive]}}",
            "what the cleanup behind finalizer example.com/archive destroys",
        ),
    ] {
        block_on(async {
            let harness = inline(HEALTHY);
            change(&mut harness.server(), changes);
            let diagnosis = look(&harness).await;
            let gaps = gaps(&diagnosis);
            assert!(!diagnosis.warns() && gaps.contains(gap), "{gap} is not in: {gaps}");
        });
    }
}

/// Returns the rule and the evidence of each warning, and the gaps, once `HEALTHY` has these changes.
fn outcome(ask: &str, changes: &str) -> (String, String) {
    block_on(async {
        let harness = inline(&HEALTHY.replace("Namespace shop", ask));
        change(&mut harness.server(), changes);
        let diagnosis = look(&harness).await;
        let causes = diagnosis.preflight_causes();
        let warnings = causes.iter().map(|cause| {
            let related: Vec<_> = cause.first.related.iter().map(ToString::to_string).collect();
            format!("{}: {}", cause.first.rule.id, related.join(", "))
        });
        (Vec::from_iter(warnings).join("\n"), gaps(&diagnosis))
    })
}

const SHOP: &str = "Namespace shop";
const CLAIM: &str = "PersistentVolumeClaim shop/data: {finalizers: [kubernetes.io/pvc-protection]}";

fn rule(operation: &str, resource: &str) -> String {
    format!("[{{apiGroups: ['*'], operations: ['{operation}'], resources: ['{resource}']}}]")
}

/// Its parameter is the ConfigMap that `chosen` describes, unless that is `null`.
fn policy(rules: &str, expression: &str, chosen: &str) -> String {
    format!(
        "{CLAIM}
ValidatingAdmissionPolicy keep:
  spec:
    paramKind: {{apiVersion: v1, kind: ConfigMap}}
    matchConstraints: {{resourceRules: {rules}}}
    validations: [{{expression: \"{expression}\"}}]
ValidatingAdmissionPolicyBinding keep: {{spec: {{policyName: keep, validationActions: [Deny], paramRef: {chosen}}}}}\n"
    )
}

fn webhook(configuration: &str, rules: &str, more: &str) -> String {
    format!(
        "{configuration}: {{fields: {{webhooks: [{{name: guard.example.com, rules: {rules}, {more}}}]}}}}\n"
    )
}

#[test]
fn ordinary_policies_leave_a_namespace_clear() {
    let all = rule("*", "*/*");
    for (expression, chosen) in [
        ("object == null || 'team' in object.metadata.labels", "null"),
        ("object.spec.replicas <= 5 && namespaceObject.metadata.labels.env != 'prod'", "null"),
        (
            "params.data.open == 'yes'",
            "{name: settings, namespace: other, parameterNotFoundAction: Deny}",
        ),
        ("params.data.open == 'yes'", "{name: settings, parameterNotFoundAction: Allow}"),
    ] {
        assert_eq!(
            outcome(SHOP, &policy(&all, expression, chosen)),
            <_>::default(),
            "{expression}"
        );
    }
    // The user's own delete meets the object and its namespace as they are now.
    let exact = "!has(oldObject.status) && namespaceObject.status.phase == 'Active'";
    assert_eq!(outcome("Secret shop/login", &policy(&all, exact, "null")), <_>::default());
}

#[test]
fn what_a_dry_run_cannot_reproduce_is_a_named_gap() {
    let (deletes, updates) = (rule("DELETE", "secrets"), rule("UPDATE", "persistentvolumeclaims"));
    let condition = "matchConditions: [{expression: 'has(object.metadata.deletionTimestamp)'}]";
    let preferred =
        "[{apiGroups: ['*'], apiVersions: [v2], operations: [UPDATE], resources: [gadgets]}]";
    let undoes = CLAIM.replace("]}", "], server: {ignores: [/metadata/finalizers]}}");
    for (changes, gap) in [
        (
            policy(&deletes, "true", "{name: settings, parameterNotFoundAction: Deny}"),
            "keep blocks the deletion: it denies requests without its parameter ConfigMap shop/settings",
        ),
        (
            policy(
                &deletes,
                "true",
                "{selector: {}, namespace: shop, parameterNotFoundAction: Deny}",
            ),
            "without its parameter ConfigMap shop/settings",
        ),
        (
            policy(&deletes, "namespaceObject.status.phase == 'Active'", "null"),
            "real request by namespaceObject.status.phase",
        ),
        (
            policy(&updates, "!has(oldObject.metadata.deletionTimestamp)", "null"),
            "real request by oldObject.metadata.deletionTimestamp",
        ),
        (
            policy(&rule("UPDATE", "pods/status"), "object.status.phase == 'Running'", "null"),
            "real request by object.status.phase",
        ),
        (
            webhook("ValidatingWebhookConfiguration guard", &updates, condition) + CLAIM,
            "whether webhook guard.example.com blocks the deletion",
        ),
        (
            webhook("ValidatingWebhookConfiguration guard", preferred, "matchPolicy: Exact")
                + "Gadget shop/a: {finalizers: [foregroundDeletion]}",
            "real request by its API version",
        ),
        (
            webhook("MutatingWebhookConfiguration guard", &updates, "") + &undoes,
            "webhook guard.example.com puts finalizer kubernetes.io/pvc-protection back",
        ),
    ] {
        let (warnings, gaps) = outcome(SHOP, &changes);
        assert!(warnings.is_empty() && gaps.contains(gap), "{gap} is not in: {warnings}{gaps}");
    }
}

#[test]
fn the_requests_that_are_tried_are_those_that_will_be_sent() {
    let denied = "\"ValidatingAdmissionPolicy 'keep' with binding 'keep' denied request\"";
    for (resource, refusing) in [
        (
            "configmaps",
            format!("ConfigMap shop/settings: {{server: {{refusesCollection: {denied}}}}}"),
        ),
        (
            "events",
            format!("Event shop/a: {{}}\nEvent shop/b: {{server: {{refusesDeletes: {denied}}}}}"),
        ),
        ("pods/status", format!("Pod shop/web-5d9-x2k: {{server: {{refuses: {denied}}}}}")),
    ] {
        let changes = policy(&rule("*", resource), "request.name != 'prod'", "null") + &refusing;
        let (warnings, _) = outcome(SHOP, &changes);
        assert!(
            warnings.starts_with("admission/denied: ValidatingAdmissionPolicy keep"),
            "{resource}"
        );
    }
}

#[test]
fn a_dead_webhook_on_events_is_told_from_its_namesakes() {
    let events = rule("DELETE", "events");
    let changes = [
        webhook("ValidatingWebhookConfiguration events", &events, ""),
        webhook("ValidatingWebhookConfiguration nodes", &rule("DELETE", "nodes"), ""),
        webhook(
            "ValidatingWebhookConfiguration far",
            &events,
            "namespaceSelector: {matchLabels: {a: b}}",
        ),
        "Event shop/a: {server: {refusesDeletes: 'failed calling webhook \"guard.example.com\"'}}"
            .to_owned(),
    ];
    let (warnings, _) = outcome(SHOP, &changes.concat());
    assert_eq!(warnings, "admission/webhook-down: ValidatingWebhookConfiguration events");
}

#[test]
fn a_pod_goes_only_if_its_kubelet_is_there_or_is_not_needed() {
    let dead = "Node node-1: {conditions: {Ready: Unknown}}\n";
    let pod = "Pod shop/web-5d9-x2k";
    for ask in [SHOP, pod] {
        assert_eq!(outcome(ask, dead).0, "pod/node-not-ready: Node node-1");
        for changes in [
            dead.replace("Unknown", "'True'"),
            dead.replace(
                "}}",
                "}, spec: {taints: [{key: node.kubernetes.io/out-of-service, effect: NoExecute}]}}",
            ),
            format!("{dead}{pod}: {{status: {{phase: Succeeded}}}}"),
            format!("{dead}{pod}: {{spec: {{terminationGracePeriodSeconds: 0}}}}"),
        ] {
            assert_eq!(outcome(ask, &changes), <_>::default(), "{changes}");
        }
    }
}

#[test]
fn a_target_that_was_not_looked_ahead_for_is_a_gap() {
    block_on(async {
        let harness = inline(
            "{ask: ConfigMap shop/a, objects: {ConfigMap shop/a: {deleting: 5s, finalizers: [example.com/x]}}}",
        );
        let mut diagnosis = look(&harness).await;
        assert_eq!(diagnosis.verdict(), Verdict::Progressing);
        diagnosis.doubt_what_was_not_tried();
        assert!(gaps(&diagnosis).contains("whether the deletion of ConfigMap shop/a will finish"));
    });
}

#[test]
fn no_failed_request_leaves_an_all_clear() {
    block_on(async {
        let harness = inline(HEALTHY);
        look(&harness).await;
        let calls = std::mem::take(&mut harness.server().calls);
        let is_needed =
            |call: &&super::server::Call| call.method != "GET" || call.plural == "secrets";
        for failing in calls.clone().into_iter().filter(|call| is_needed(&call)) {
            for code in [403, 500] {
                let picked = failing.clone();
                harness.server().fault = Box::new(move |call| (*call == picked).then_some(code));
                assert_ne!(gaps(&look(&harness).await), "", "with a {code} on {failing:?}");
            }
        }
    });
}

#[test]
fn an_aggregated_api_gets_no_dry_run() {
    block_on(async {
        let harness = inline(HEALTHY);
        change(
            &mut harness.server(),
            "Widget shop/blue: {finalizers: [example.com/cleanup]}\n\
             APIService v1.example.com: {spec: {service: {namespace: widgets, name: api}}}",
        );
        let gaps = gaps(&look(&harness).await);
        assert!(gaps.contains("deletes of Widgets in shop: an aggregated API"), "{gaps}");
        assert!(gaps.contains("updates to Widgets in shop"), "{gaps}");
        assert!(dry_runs(&harness).iter().all(|sent| !sent.contains("widgets")));
    });
}

#[test]
fn every_object_that_may_be_stranded_is_checked_or_counted() {
    for (number, is_cut_short) in [(40, false), (600, true)] {
        block_on(async {
            let harness = inline("{uses: [keda-installed], ask: Deployment keda/keda-operator}");
            let scaled = (0..number).map(|index| {
                format!(
                    "ScaledObject team-{}/s{index}: {{finalizers: [finalizer.keda.sh]}}\n",
                    index % 20
                )
            });
            change(&mut harness.server(), &String::from_iter(scaled));
            let diagnosis = look(&harness).await;
            let causes = diagnosis.preflight_causes();
            let stranded =
                causes.iter().find(|cause| cause.first.rule.id == "order/strands-objects");
            assert_eq!(stranded.unwrap().nodes.len() < number + 2, is_cut_short);
            assert_eq!(gaps(&diagnosis).contains("of them were checked"), is_cut_short);
        });
    }
}

#[test]
fn a_recording_of_the_search_for_dependents_holds_no_bystander() {
    block_on(async {
        let harness = inline(HEALTHY);
        change(&mut harness.server(), "Secret other/bystander: {}");
        let live = harness.connect().await;
        let snapshot = harness.snapshot(Source::Live(&live));
        let checked = harness.why(&snapshot).await.checked_on("");
        let saved = serde_json::to_string(&snapshot.save(&checked)).unwrap();
        assert!(saved.contains("login") && !saved.contains("bystander"));
    });
}

#[test]
fn a_step_that_destroys_data_needs_its_own_cost_and_the_consent_to_disrupt() {
    use crate::abandon::Consent;
    use crate::diagnosis::Cost::{Disrupt, Orphan, Webhook};
    let elsewhere = "the webhook is all that keeps a claim in another namespace";
    for (fixture, variant, allowed, runs) in [
        ("data/let-go.yaml", "", &[Orphan][..], false),
        ("data/let-go.yaml", "", &[Disrupt], false),
        ("data/let-go.yaml", "", &[Orphan, Disrupt], true),
        ("data/let-go.yaml", "the volume is retained", &[Orphan], true),
        // The namespace takes its claims whether or not the step is made.
        ("data/namespace.yaml", "", &[Orphan], true),
        ("kubernetes/webhook-deletes.yaml", elsewhere, &[Orphan, Webhook], false),
    ] {
        block_on(async {
            let harness = stored(fixture, variant);
            harness.abandon(Consent::new(allowed.to_vec(), true), &[], BRIEFLY).await;
            assert_eq!(writes(&harness) > 0, runs, "{fixture} {variant} {allowed:?}");
        });
    }
}
