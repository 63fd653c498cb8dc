//! A look ahead is an all-clear only if it has no warning and no gap.

use super::harness::{Harness, block_on};
use super::runs::*;
use crate::diagnosis::Diagnosis;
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
                "DELETE /api/v1/namespaces/shop/configmaps/settings",
                "DELETE /api/v1/namespaces/shop/pods/web-5d9-x2k",
                "DELETE /api/v1/namespaces/shop/secrets/login",
                "DELETE /apis/apps/v1/namespaces/shop/deployments/web",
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
    let crowd: String = (0..1000).map(|number| format!("Secret shop/s{number}: {{}}\n")).collect();
    for (changes, gap) in [
        (policy, "whether ValidatingAdmissionPolicy admins blocks the deletion"),
        (
            driver,
            "whether Deployment shop/web removes finalizer external-attacher/disk-example-com",
        ),
        (&crowd, "deletes of Secrets in shop: only 1000 of the 1001 were tried"),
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
