//! `restore` brings back what was saved, checks it, and overwrites nothing.

use std::time::Duration;

use serde_json::json;

use super::cluster::id_of;
use super::harness::{block_on, full_consent};
use super::runs::*;
use super::simulation::mistakes::kubernetes::{self, Kubernetes};
use super::simulation::mistakes::shop::{PASSWORD, Shop};
use super::undo::{Home, in_order};

const MINUTE: Duration = Duration::from_secs(60);
const POLICY: &str = "/spec/persistentVolumeReclaimPolicy";

/// Returns the shop once this deletion has been rescued, and has had a minute to finish.
async fn after(key: &str) -> (Shop, Home) {
    let (mut shop, home) = (Shop::plain().await, Home::new());
    shop.delete(key);
    home.rescue(&shop.harness).await.unwrap();
    shop.pass(MINUTE).await;
    (shop, home)
}

fn create(shop: &Shop, key: &str, manifest: serde_json::Value) {
    shop.harness.server().cluster.create(&id_of(key), manifest);
}

#[test]
fn a_namespace_comes_back_whole_and_a_second_run_writes_nothing() {
    block_on(async {
        let (shop, mut home) = after("Namespace shop").await;
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(
            &said,
            &[
                "Clear the old claim from 3",
                "Create Namespace",
                "Create StatefulSet",
                "All that was saved is back",
                "are Bound to their old",
                "2 Secrets have their old",
                r#"Policy":"Delete""#,
            ],
        );
        assert_eq!((is_whole, shop.changed(), shop.kubernetes().job_runs), (true, vec![], 1));
        assert_eq!(home.read("secrets", 9), "");

        let before = writes(&shop.harness);
        assert!(home.restore(&shop.harness).await.unwrap().0 && writes(&shop.harness) == before);
        assert_eq!(shop.get("PersistentVolume pv-0").pointer(POLICY).unwrap(), "Retain");
        home.puts_back = true;
        home.restore(&shop.harness).await.unwrap();
        assert_eq!(shop.get("PersistentVolume pv-0").pointer(POLICY).unwrap(), "Delete");
    });
}

#[test]
fn the_claims_of_a_namespace_that_had_gone_are_bound_again() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        shop.kubernetes().ticks_to_delete_a_disk = None;
        shop.delete("Namespace shop");
        shop.pass(MINUTE).await;
        let (_, said) = home.rescue(&shop.harness).await.unwrap();
        in_order(&said, &["Rebuilt", "Namespace shop has gone with its workloads"]);
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(&said, &["3 PersistentVolumeClaims are Bound", "come too late"]);
        assert!(
            is_whole && shop.changed().iter().all(|it| !it.starts_with("PersistentVolumeClaim"))
        );
    });
}

#[test]
fn only_the_replicas_that_must_stop_do_and_a_killed_run_starts_them_again() {
    block_on(async {
        let kubernetes = Kubernetes::new(fastrand::Rng::with_seed(0));
        let (mut shop, home) =
            (Shop::open(kubernetes, json!({"whenScaled": "Delete"}), false).await, Home::new());
        let (first, spec) =
            (shop.get("Pod shop/db-0"), shop.get("StatefulSet shop/db")["spec"].clone());
        shop.delete("PersistentVolumeClaim shop/data-db-1");
        home.rescue(&shop.harness).await.unwrap();
        tokio::time::timeout(Duration::from_secs(3), home.restore(&shop.harness))
            .await
            .unwrap_err();
        assert_eq!(shop.get("StatefulSet shop/db")["spec"]["replicas"], 1);

        std::fs::remove_dir_all(home.path("state")).unwrap();
        assert!(home.restore(&shop.harness).await.unwrap().0);
        assert_eq!((shop.get("Pod shop/db-0"), shop.changed()), (first, vec![]));
        assert_eq!(shop.get("StatefulSet shop/db")["spec"], spec);
    });
}

#[test]
fn no_pod_is_stopped_while_its_volume_cannot_be_kept() {
    for refusal in ["PersistentVolume pv-0: {server: {refuses: not today}}", ""] {
        block_on(async {
            let (mut shop, mut home) = (Shop::plain().await, Home::new());
            shop.delete("PersistentVolumeClaim shop/data-db-0");
            home.agrees = false;
            home.rescue(&shop.harness).await.unwrap();
            match refusal {
                "" => shop.harness.server().cluster.forbidden.push("persistentvolumes".to_owned()),
                _ => change(&mut shop.harness.server(), refusal),
            }
            assert!(!home.restore(&shop.harness).await.unwrap().0);
            assert_eq!(writes(&shop.harness), 0);
        });
    }
}

#[test]
fn a_live_object_is_never_overwritten() {
    block_on(async {
        let (shop, home) = after("Namespace shop").await;
        create(&shop, "Namespace shop", json!({}));
        create(&shop, "Secret shop/login", json!({"data": {"password": "bmV3"}}));
        create(&shop, "PersistentVolumeClaim shop/data-db-0", json!({"spec": {}}));
        shop.pass(MINUTE).await;
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(
            &said,
            &[
                "Not everything",
                "stay in /secrets/",
                "A new PersistentVolumeClaim shop/data-db-0",
                "Secret shop/login exists with other content",
            ],
        );
        assert!(!is_whole && shop.get("StatefulSet shop/db").is_null() && !said.contains(PASSWORD));
        assert_eq!(shop.get("Secret shop/login")["data"]["password"], "bmV3");

        for key in ["Secret shop/login", "PersistentVolumeClaim shop/data-db-0"] {
            kubernetes::delete(&mut shop.harness.server().cluster, &id_of(key));
        }
        assert_eq!((home.restore(&shop.harness).await.unwrap().0, shop.changed()), (true, vec![]));
    });
}

#[test]
fn a_volume_that_was_destroyed_is_not_made_again_and_nothing_starts_without_it() {
    block_on(async {
        let (mut shop, mut home) = (Shop::plain().await, Home::new());
        shop.delete("Namespace shop");
        home.agrees = false;
        home.rescue(&shop.harness).await.unwrap();
        shop.pass(MINUTE).await;
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(
            &said,
            &["nothing shows that its data was kept", "StatefulSet shop/db is not made"],
        );
        assert!(
            !is_whole
                && shop.get("PersistentVolume pv-0").is_null()
                && shop.kubernetes().data.is_empty()
        );
    });
}

#[test]
fn a_secret_that_was_not_saved_is_no_success() {
    block_on(async {
        let (shop, home) = after("Namespace shop").await;
        std::fs::remove_dir_all(home.path("secrets")).unwrap();
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(
            &said,
            &["Not everything", "Secret shop/derived has no copy", "Secret shop/login has no copy"],
        );
        assert!(!is_whole);
    });
}

#[test]
fn a_refusal_that_quotes_a_secret_reaches_no_output() {
    block_on(async {
        let (shop, home) = after("Namespace shop").await;
        let refusal = super::sketch::Behaviour {
            refuses: Some(format!("hunter2-hunter2 is weak, as is {PASSWORD}")),
            ..<_>::default()
        };
        shop.harness.server().cluster.behaviours.insert(id_of("Secret shop/login"), refusal);
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(&said, &["Create Secret shop/login failed", "is weak"]);
        assert!(
            !is_whole
                && [PASSWORD, "hunter2"]
                    .iter()
                    .all(|it| !(home.read("state", 9) + &said).contains(it))
        );
    });
}

#[test]
fn another_cluster_is_refused() {
    block_on(async {
        let ((_, home), other) = (after("Namespace shop").await, Shop::plain().await);
        in_order(
            &home.restore(&other.harness).await.unwrap_err().to_string(),
            &["another cluster"],
        );
        assert_eq!(writes(&other.harness), 0);
    });
}

#[test]
fn a_backup_brings_back_no_dead_finalizer_webhook_or_api() {
    block_on(async {
        let (mut harness, home) = (stored("any/left.yaml", ""), Home::new());
        harness.backup = Some(home.path("to"));
        change(
            &mut harness.server(),
            "Namespace shop: {deleting: 1h}\nScaledObject shop/web: {deleting: 1h}",
        );
        harness.abandon(full_consent(), &[], BRIEFLY).await;
        let (applied, all) = (home.read("to", 1), home.read("to", 2));
        assert!(
            applied.contains("kind: ScaledObject") && all.contains("kind: APIService"),
            "{all}"
        );
        assert!(
            ["finalizers:", "kind: APIService", "webhooks:"].iter().all(|it| !applied.contains(it)),
            "{applied}"
        );
    });
}

/// These files are as release 0.1.0 named and wrote them.
#[test]
fn the_folders_of_the_first_release_are_taken() {
    let files = [
        (
            "0_namespace_shop_aaaaaaaa_aaaaaaaa.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: shop}, spec: {finalizers: [kubernetes]}}",
        ),
        (
            "1_persistentvolume_pv-1_bbbbbbbb_aaaaaaaa.yaml",
            "{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-1}, spec: {persistentVolumeReclaimPolicy: Retain}}",
        ),
        (
            "2_shop_persistentvolumeclaim_data_cccccccc_aaaaaaaa.yaml",
            "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, spec: {volumeName: pv-1}}",
        ),
        (
            "2_shop_secrets_aaaaaaaa.yaml",
            "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop, uid: x, resourceVersion: '7'}, data: {a: Yg==}}]}",
        ),
        (
            "3_shop_job_seed_dddddddd_aaaaaaaa.yaml",
            "{apiVersion: batch/v1, kind: Job, metadata: {name: seed, namespace: shop}, spec: {template: {spec: {}}}}",
        ),
        (
            "shop_widget_blue_eeeeeeee-0000-0000-0000-000000000000.yaml",
            "{apiVersion: example.com/v1, kind: Widget, metadata: {name: blue, namespace: shop, finalizers: [example.com/dead]}}",
        ),
        (
            "0_apiservice_v1-dead_ffffffff-0000-0000-0000-000000000000.yaml",
            "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.dead.io}, spec: {service: {namespace: keda, name: metrics}}}",
        ),
        ("mine.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: mine, namespace: shop}}"),
    ];
    block_on(async {
        let (shop, home) = after("Namespace shop").await;
        change(
            &mut shop.harness.server(),
            "PersistentVolume pv-1: {metadata: {uid: bbbbbbbb-1}, spec: {claimRef: {name: data}}}\nWidget lab/other: {}",
        );
        ["to", "state"].iter().for_each(|it| std::fs::remove_dir_all(home.path(it)).unwrap());
        std::fs::create_dir(home.path("to")).unwrap();
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(home.path("to").join(name), text).unwrap());
        let elsewhere = home.restore(&Shop::plain().await.harness).await.unwrap_err();
        in_order(&elsewhere.to_string(), &["seems to be from another"]);
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(
            &said,
            &[
                "is Bound to its old volume",
                "APIService v1.dead.io is left out",
                "Job shop/seed is left out",
                "example.com/dead",
                "mine.yaml",
            ],
        );
        assert!(is_whole && shop.get("Secret shop/login")["data"]["a"] == "Yg==", "{said}");
        assert!(
            shop.get("Widget shop/blue")["metadata"]
                .as_object()
                .is_some_and(|it| !it.contains_key("finalizers"))
        );
        assert!(
            ["Job shop/seed", "APIService v1.dead.io", "ConfigMap shop/mine"]
                .iter()
                .all(|it| shop.get(it).is_null())
        );
    });
}

#[test]
fn a_switch_that_came_too_late_does_not_make_its_volume_count_as_kept() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        shop.kubernetes().ticks_to_delete_a_disk = Some(100);
        shop.delete("Namespace shop");
        shop.pass(Duration::from_secs(22)).await;
        in_order(&home.rescue(&shop.harness).await.unwrap().1, &["Done: Set", "may have begun"]);
        shop.pass(MINUTE).await;
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(&said, &["nothing shows that its data was kept", "may have begun"]);
        assert!(!is_whole && shop.get("PersistentVolume pv-0").is_null());
    });
}

#[test]
fn a_webhook_comes_back_only_once_its_restored_server_runs() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        let webhook = "ValidatingWebhookConfiguration guard";
        change(
            &mut shop.harness.server(),
            &format!(
                "Service policy/guard: {{spec: {{selector: {{app: guard}}}}}}\n\
                 {webhook}: {{fields: {{webhooks: [{{name: guard.example.com, clientConfig: {{service: {{namespace: policy, name: guard}}}}}}]}}}}\n\
                 Application argocd/shop: {{status: {{resources: [{{kind: Service, namespace: policy, name: guard}}, {{group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration, name: guard}}]}}}}"
            ),
        );
        shop.delete("Application argocd/shop");
        home.rescue(&shop.harness).await.unwrap();
        change(
            &mut shop.harness.server(),
            &format!("{{Service policy/guard: null, {webhook}: null}}"),
        );
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(&said, &["once its server runs", "The time ran out"]);
        assert!(!is_whole && shop.get(webhook).is_null());

        change(&mut shop.harness.server(), "Deployment policy/guard: {state: running}");
        assert!(home.restore(&shop.harness).await.unwrap().0 && !shop.get(webhook).is_null());
    });
}

#[test]
fn a_job_that_had_not_finished_comes_back_suspended() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        create(&shop, "Job shop/migrate", json!({"spec": {"template": {"spec": {}}}}));
        shop.delete("Namespace shop");
        home.rescue(&shop.harness).await.unwrap();
        shop.pass(MINUTE).await;
        let runs = shop.kubernetes().job_runs;
        in_order(&home.restore(&shop.harness).await.unwrap().1, &["patch job/migrate"]);
        shop.pass(MINUTE).await;
        assert_eq!(shop.kubernetes().job_runs, runs);
    });
}

/// Returns the shop with its deleted claim `uploads` rescued, and with its bare Pod turned into these objects.
async fn with_users(objects: &str) -> (Shop, Home) {
    let (mut shop, home) = (Shop::plain().await, Home::new());
    change(&mut shop.harness.server(), objects);
    shop.delete("PersistentVolumeClaim shop/uploads");
    home.rescue(&shop.harness).await.unwrap();
    (shop, home)
}

#[test]
fn a_job_that_is_running_is_not_killed() {
    block_on(async {
        let (shop, home) = with_users("Job shop/migrate: {}\nPod shop/web: {owners: [Job migrate], spec: {restartPolicy: Never}}").await;
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(&said, &["Pod shop/web keeps an old claim", "Let it finish"]);
        assert_eq!((is_whole, writes(&shop.harness)), (false, 1));
    });
}

#[test]
fn a_deployment_is_scaled_down_since_its_next_pod_might_hold_the_claim_too() {
    block_on(async {
        let (shop, home) = with_users(
            "Deployment shop/web: {spec: {replicas: 2, template: {spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: uploads}}]}}}}\n\
             ReplicaSet shop/web-1: {owners: [Deployment web]}\nPod shop/web: {owners: [ReplicaSet web-1]}",
        )
        .await;
        in_order(
            &home.restore(&shop.harness).await.unwrap().1,
            &["from 2 to 0 on Deployment shop/web", "The time ran out"],
        );
        change(&mut shop.harness.server(), "Pod shop/web: null");
        assert!(home.restore(&shop.harness).await.unwrap().0);
        assert_eq!(shop.get("Deployment shop/web")["spec"]["replicas"], 2);
    });
}

#[test]
fn nobody_is_told_to_delete_a_new_claim_for_data_that_has_gone() {
    block_on(async {
        let (mut shop, mut home) = (Shop::plain().await, Home::new());
        shop.delete("PersistentVolumeClaim shop/data-db-0");
        home.agrees = false;
        home.rescue(&shop.harness).await.unwrap();
        shop.delete("Pod shop/db-0");
        shop.pass(MINUTE).await;
        let (_, said) = home.restore(&shop.harness).await.unwrap();
        assert!(
            said.contains("cannot have its old data") && !said.contains("delete the new"),
            "{said}"
        );
    });
}

#[test]
fn a_token_is_said_to_be_new() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        create(
            &shop,
            "Secret shop/ci",
            json!({"type": "kubernetes.io/service-account-token", "data": {"token": "b2xk"}}),
        );
        shop.delete("Namespace shop");
        home.rescue(&shop.harness).await.unwrap();
        let (is_whole, said) = home.restore(&shop.harness).await.unwrap();
        in_order(&said, &["2 Secrets have their old content", "Secret shop/ci has a new token"]);
        assert!(is_whole && shop.get("Secret shop/ci")["data"].is_null());
    });
}

#[test]
fn a_claim_whose_pod_has_yet_to_be_scaled_away_is_waited_for() {
    block_on(async {
        let harness = stored("data/scaled-down.yaml", "another replica waits for its turn to stop");
        let home = Home::new();
        home.rescue(&harness).await.unwrap();
        in_order(
            &home.restore(&harness).await.unwrap().1,
            &[
                "Wait for PersistentVolumeClaim shop/data-db-0 and PersistentVolumeClaim shop/data-db-1",
            ],
        );
    });
}

#[test]
fn what_a_controller_would_make_anew_comes_back_before_that_controllers_object() {
    block_on(async {
        let variant =
            "a Crossplane claim takes a cloud resource of a kind that is not known to be empty";
        let (harness, home) = (stored("data/inventory.yaml", variant), Home::new());
        change(&mut harness.server(), "Database shop/orders: {deleting: 1s}");
        home.rescue(&harness).await.unwrap();
        change(
            &mut harness.server(),
            "{Database shop/orders: null, XDatabase orders-1: null, Host box: null, VPC net: null}",
        );
        in_order(
            &home.restore(&harness).await.unwrap().1,
            &["Done: Create Host", "Done: Create XDatabase", "Done: Create Database"],
        );
    });
}

#[test]
fn an_emptied_manifest_or_index_is_an_error() {
    for name in ["secret", "statefulset", ".index"] {
        block_on(async {
            let (shop, home) = after("Namespace shop").await;
            let files = walkdir::WalkDir::new(home.path("")).into_iter().flatten();
            let mut files = files.filter(|it| it.file_type().is_file());
            let file = files.find(|it| it.file_name().to_string_lossy().contains(name)).unwrap();
            std::fs::write(file.path(), "").unwrap();
            let before = writes(&shop.harness);
            let error = home.restore(&shop.harness).await.unwrap_err().to_string();
            in_order(&error, &[&file.file_name().to_string_lossy(), "mend it"]);
            assert_eq!(writes(&shop.harness), before);
        });
    }
}

#[test]
fn a_quota_comes_last_and_a_workload_that_was_replaced_is_named() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        create(&shop, "ResourceQuota shop/few", json!({"spec": {"hard": {"services": "0"}}}));
        create(&shop, "Service shop/fixed", json!({"spec": {"clusterIP": "10.0.0.53"}}));
        let front = |replicas| json!({"spec": {"replicas": replicas, "template": {"spec": {}}}});
        create(&shop, "Deployment shop/front", front(0));
        shop.delete("Namespace shop");
        home.rescue(&shop.harness).await.unwrap();
        shop.pass(MINUTE).await;
        create(&shop, "Namespace shop", json!({}));
        create(&shop, "Deployment shop/front", front(3));
        let (_, said) = home.restore(&shop.harness).await.unwrap();
        in_order(
            &said,
            &[
                "Create StatefulSet",
                "Create ResourceQuota",
                "All that was saved",
                "Deployment shop/front exists again with another spec",
                "old cluster IPs",
            ],
        );
    });
}

#[test]
fn a_type_that_discovery_lacks_at_first_is_looked_for_again() {
    block_on(async {
        let (mut shop, home) = (Shop::plain().await, Home::new());
        create(&shop, "Widget shop/blue", json!({}));
        shop.delete("Namespace shop");
        home.rescue(&shop.harness).await.unwrap();
        shop.pass(MINUTE).await;
        shop.harness.server().hidden = Some(id_of("Widget shop/blue").kind.group.to_string());
        let answer_again = async {
            tokio::time::sleep(Duration::from_millis(100)).await;
            shop.harness.server().hidden = None;
        };
        let (restored, ()) = futures::join!(home.restore(&shop.harness), answer_again);
        let (is_whole, said) = restored.unwrap();
        assert!(is_whole && !shop.get("Widget shop/blue").is_null(), "{said}");
    });
}
