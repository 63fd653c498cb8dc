//! `rescue` saves before it writes, writes only what protects, and says what it could not do.

use std::time::Duration;

use serde_json::json;

use super::harness::{Harness, block_on, steps};
use super::runs::*;
use super::simulation::mistakes::kubernetes::Kubernetes;
use super::simulation::mistakes::shop::{PASSWORD, Shop};
use super::undo::{Home, in_order};
use crate::rescue::Verdict;

/// Returns the verdict, what the user reads, and the manifests that would be applied.
async fn rescue(harness: &Harness) -> (Verdict, String, String) {
    let home = Home::new();
    let (verdict, said) = home.rescue(harness).await.unwrap();
    (verdict, said, home.read("to", 1))
}

fn claims_in(saved: &str) -> usize {
    saved.matches("kind: PersistentVolumeClaim\n").count()
}

#[test]
fn a_claim_keeps_its_volume_and_a_second_run_changes_nothing() {
    block_on(async {
        let (harness, home) = (stored("data/claim.yaml", ""), Home::new());
        change(&mut harness.server(), "PersistentVolume pv-1: {status: {phase: Bound}}");
        let (verdict, said) = home.rescue(&harness).await.unwrap();
        in_order(
            &said,
            &[
                "cannot be cancelled",
                "20Gi",
                "Done: Set",
                "is saved and protected",
                "restore /to\n",
                "audit log",
            ],
        );
        in_order(
            &home.read("to", 1),
            &[
                "kind: PersistentVolume\n",
                "Policy: Retain",
                "kind: PersistentVolumeClaim\n",
                "volumeName: pv-1",
            ],
        );
        assert_eq!((verdict, writes(&harness)), (Verdict::Whole, 1));

        let (verdict, again) = home.rescue(&harness).await.unwrap();
        in_order(&again, &["An earlier run saved 2"]);
        assert_eq!((verdict, writes(&harness)), (Verdict::Whole, 1));
    });
}

#[test]
fn what_an_earlier_deletion_of_that_name_left_in_the_folder_is_named() {
    block_on(async {
        let (harness, home) = (stored("data/claim.yaml", ""), Home::new());
        assert!(!home.rescue(&harness).await.unwrap().1.contains("earlier deletion"));
        let again = "PersistentVolumeClaim shop/data-db-1: {metadata: {uid: second}, spec: {volumeName: pv-2}}\n\
            PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-db-1, uid: second}}}";
        change(&mut harness.server(), again);
        // The tests name a receipt after its object, and the new claim needs one of its own.
        std::fs::remove_file(home.path("state/data-db-1.json")).unwrap();
        let (_, said) = home.rescue(&harness).await.unwrap();
        in_order(&said, &["also has PersistentVolume pv-1 from an earlier deletion"]);
    });
}

#[test]
fn without_a_write_that_landed_it_names_what_is_not_protected() {
    for (variant, agrees, refuses) in
        [("", false, false), ("", true, true), ("the volume cannot be read", true, false)]
    {
        block_on(async {
            let (harness, mut home) = (stored("data/claim.yaml", variant), Home::new());
            home.agrees = agrees;
            if refuses {
                change(
                    &mut harness.server(),
                    "PersistentVolume pv-1: {server: {refuses: not today}}",
                );
            }
            let (verdict, said) = home.rescue(&harness).await.unwrap();
            in_order(
                &said,
                &["Not protected: PersistentVolumeClaim shop/data-db-1", "Retain", "restore"],
            );
            assert_eq!((verdict, writes(&harness)), (Verdict::Incomplete, 0));
        });
    }
}

#[test]
fn an_emptied_namespace_keeps_its_snapshots_and_a_volume_whose_claim_has_gone() {
    block_on(async {
        let harness = stored("data/namespace.yaml", "");
        change(
            &mut harness.server(),
            "StatefulSet shop/db: {spec: {template: {spec: {volumes: [{name: a, secret: {secretName: lost}}, {name: b, secret: {secretName: spare, optional: true}}]}}}}\n\
             PersistentVolume pv-3: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: went, uid: x}}}\n\
             PersistentVolume pv-4: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: ancient, uid: older}}, status: {phase: Released, lastPhaseTransitionTime: 48h ago}}",
        );
        let (verdict, said, saved) = rescue(&harness).await;
        in_order(
            &said,
            &[
                "Rebuilt PersistentVolumeClaim shop/went",
                "has begun to empty",
                "Secret shop/lost has gone already",
                "The cleanup of PersistentVolume pv-3",
            ],
        );
        in_order(
            &saved,
            &[
                "kind: Namespace",
                "snapshotHandle: snap-1",
                "name: went",
                "volumeSnapshotContentName: content-1-rescued",
                "kind: StatefulSet",
            ],
        );
        assert!(
            !saved.contains("finalizers:")
                && !saved.contains("deletionTimestamp")
                && !said.contains("pv-4")
        );
        assert_eq!((verdict, writes(&harness)), (Verdict::Incomplete, 4));
    });
}

#[test]
fn secrets_are_saved_before_the_question_and_only_in_the_private_folder() {
    block_on(async {
        let (mut shop, mut home) = (Shop::plain().await, Home::new());
        shop.delete("Namespace shop");
        home.hesitation = Duration::from_secs(60);
        shop.kubernetes().ticks_to_delete_a_disk = None;
        let (_, said) = home.rescue(&shop.harness).await.unwrap();
        shop.pass(Duration::from_secs(30)).await;
        assert!(shop.get("Secret shop/login").is_null());
        assert_eq!(home.read("secrets", 9).matches(PASSWORD).count(), 2);
        assert!(
            ![said.clone(), home.read("to", 9), home.read("state", 9)].concat().contains(PASSWORD)
        );
        in_order(&said, &["2 Secrets apart", "/secrets/"]);
        #[cfg(unix)]
        for file in walkdir::WalkDir::new(home.path("secrets")).into_iter().flatten() {
            assert_eq!(
                std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions())
                    & 0o077,
                0
            );
        }
    });
}

#[test]
fn a_secret_that_is_declined_or_cannot_be_read_is_named() {
    for is_declined in [true, false] {
        block_on(async {
            let (mut shop, mut home) = (Shop::plain().await, Home::new());
            shop.delete("Namespace shop");
            home.saves_secrets = !is_declined;
            fail(&shop.harness, 99, 500, |call| call.plural == "secrets" && !call.name.is_empty());
            let (verdict, said) = home.rescue(&shop.harness).await.unwrap();
            in_order(&said, &["Not saved, because", "Secret shop/derived and Secret shop/login"]);
            assert_eq!((verdict, home.read("secrets", 9)), (Verdict::Incomplete, String::new()));
        });
    }
}

#[test]
fn one_claim_of_a_deleting_namespace_stands_for_all_of_it() {
    block_on(async {
        let mut shop = Shop::plain().await;
        shop.delete("Namespace shop");
        shop.ask("PersistentVolumeClaim shop/uploads");
        let (verdict, said, saved) = rescue(&shop.harness).await;
        in_order(&said, &["goes with Namespace shop", "Retain on 3 PersistentVolumes"]);
        assert_eq!((verdict, claims_in(&saved)), (Verdict::Whole, 3));
        assert!(!saved.contains("kind: Job"), "a finished Job would run again");
    });
}

#[test]
fn the_claims_of_a_stateful_set_that_has_gone_are_found_from_it_and_from_each_other() {
    for ask in ["StatefulSet shop/db", "PersistentVolumeClaim shop/data-db-0"] {
        block_on(async {
            let kubernetes = Kubernetes::new(fastrand::Rng::with_seed(0));
            let mut shop = Shop::open(kubernetes, json!({"whenDeleted": "Delete"}), false).await;
            shop.delete("StatefulSet shop/db");
            shop.pass(Duration::from_secs(2)).await;
            shop.ask(ask);
            let (verdict, said, saved) = rescue(&shop.harness).await;
            in_order(
                &said,
                &["Retain on 2 PersistentVolumes", "StatefulSet shop/db has gone already"],
            );
            assert_eq!((verdict, claims_in(&saved)), (Verdict::Incomplete, 2));
        });
    }
}

#[test]
fn a_cascade_is_stopped_by_the_projects_own_means() {
    for (key, step) in [
        (
            "Application argocd/shop",
            "Done: Remove finalizer resources-finalizer.argocd.argoproj.io from",
        ),
        ("Kustomization flux-system/shop", "Done: Set spec.deletionPolicy to Orphan"),
    ] {
        block_on(async {
            let mut shop = Shop::plain().await;
            shop.kubernetes().operators_run = false;
            shop.delete(key);
            shop.ask("PersistentVolumeClaim shop/uploads");
            let (verdict, said, _) = rescue(&shop.harness).await;
            in_order(&said, &[&format!("goes with {key}"), step]);
            shop.kubernetes().operators_run = true;
            shop.pass(Duration::from_secs(60)).await;
            assert_eq!((verdict, shop.changed()), (Verdict::Whole, vec![key.to_owned()]));
        });
    }
}

#[test]
fn an_application_that_stays_keeps_its_finalizer() {
    block_on(async {
        let harness = inline(
            "ask: Application argocd/all\nobjects:\n  \
             Application argocd/all: {deleting: 1m, finalizers: &cascade [resources-finalizer.argocd.argoproj.io], status: {resources: [{group: argoproj.io, kind: Application, name: web}]}}\n  \
             Application argocd/web: {finalizers: *cascade}",
        );
        let (verdict, said, _) = rescue(&harness).await;
        in_order(
            &said,
            &[
                "Done: Remove finalizer resources-finalizer.argocd.argoproj.io from Application argocd/all",
            ],
        );
        assert_eq!((verdict, writes(&harness)), (Verdict::Whole, 1));
    });
}

#[test]
fn a_finalizer_whose_cleanup_is_not_known_leaves_it_in_doubt() {
    block_on(async {
        let (verdict, said, _) = rescue(&inline(WIDGET)).await;
        in_order(&said, &["It is not known what the cleanup behind finalizer example.com/cleanup"]);
        assert_eq!(verdict, Verdict::InDoubt);
    });
}

#[test]
fn each_policy_gets_the_switch_that_its_controller_reads() {
    for (spec, switch) in [
        (
            "{deletionPolicy: Delete, managementPolicies: ['*']}",
            Some("spec.deletionPolicy to Orphan"),
        ),
        (
            "{deletionPolicy: Orphan, managementPolicies: [Observe, Delete]}",
            Some("spec.managementPolicies to"),
        ),
        ("{managementPolicies: ['*']}", Some("spec.managementPolicies to")),
        ("{deletionPolicy: Orphan, managementPolicies: ['*']}", None),
        ("{deletionPolicy: Delete, managementPolicies: [Observe]}", None),
    ] {
        block_on(async {
            let vpc = format!(
                "{{deleting: 1m, finalizers: [finalizer.managedresource.crossplane.io], spec: {spec}}}"
            );
            let harness = inline(&format!("ask: VPC main\nobjects:\n  VPC main: {vpc}"));
            in_order(&rescue(&harness).await.1, switch.as_slice());
            assert_eq!(writes(&harness), switch.iter().count());
        });
    }
}

#[test]
fn a_file_in_the_way_or_an_object_that_is_not_deleting_changes_nothing() {
    block_on(async {
        let (harness, mut home) = (stored("data/claim.yaml", ""), Home::new());
        home.agrees = false;
        home.rescue(&harness).await.unwrap();
        for file in std::fs::read_dir(home.path("to")).unwrap().flatten() {
            match file.path().extension().is_some_and(|it| it == "yaml") {
                true => std::fs::write(file.path(), "mine").unwrap(),
                false => std::fs::remove_file(file.path()).unwrap(),
            }
        }
        home.agrees = true;
        in_order(
            &home.rescue(&harness).await.unwrap_err().to_string(),
            &["is not the manifest of"],
        );
        assert_eq!(home.read("to", 1), "mine---\nmine");

        change(&mut harness.server(), "PersistentVolumeClaim shop/data-db-1: {deleting: 'no'}");
        in_order(&home.rescue(&harness).await.unwrap_err().to_string(), &["is not deleting"]);
        assert_eq!(writes(&harness), 0);
    });
}

#[test]
fn every_claim_that_stopping_the_pods_would_free_is_protected() {
    block_on(async {
        let harness =
            stored("data/claim.yaml", "its Pod and its fellow replica hold other deleting claims");
        let (_, said, saved) = rescue(&harness).await;
        in_order(&said, &["Retain on 3 PersistentVolumes"]);
        assert_eq!(claims_in(&saved), 3);
    });
}

#[test]
fn a_stateful_set_gets_back_a_volume_whose_claim_has_gone() {
    block_on(async {
        let harness = stored("data/claim.yaml", "before a StatefulSet that owns it is deleted");
        change(
            &mut harness.server(),
            "StatefulSet shop/db: {deleting: 1m, finalizers: [foregroundDeletion], spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}\n\
             PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-db-2, uid: x}}}\n\
             PersistentVolume pv-9: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-db-old-0, uid: z}}}",
        );
        let (_, said, saved) = rescue(&harness).await;
        in_order(&saved, &["name: data-db-2", "volumeName: pv-2", "kind: StatefulSet"]);
        in_order(&said, &["PersistentVolumeClaim shop/data-db-0 has gone already"]);
        assert!(writes(&harness) == 2 && !saved.contains("pv-9"), "{said}");
    });
}

#[test]
fn a_scale_down_keeps_the_volume_of_every_replica_that_must_go() {
    for ask in [
        "PersistentVolumeClaim shop/data-db-1",
        "PersistentVolumeClaim shop/data-db-0",
        "StatefulSet shop/db",
    ] {
        block_on(async {
            let mut harness =
                stored("data/scaled-down.yaml", "another replica waits for its turn to stop");
            harness.query = inline(&format!("ask: {ask}")).query;
            let (_, said, saved) = rescue(&harness).await;
            in_order(&said, &["Retain on 2 PersistentVolumes"]);
            assert_eq!(claims_in(&saved), 2);
        });
    }
}

#[test]
fn an_ephemeral_claim_is_protected_only_if_it_is_named() {
    let ephemeral = "Pod shop/job: {deleting: 1m, spec: {volumes: [{name: tmp, ephemeral: {}}]}}\n\
        PersistentVolumeClaim shop/job-tmp: {owners: [Pod job], spec: {volumeName: pv-9}}\n\
        PersistentVolume pv-9: {spec: {persistentVolumeReclaimPolicy: Delete}}";
    for (ask, kept) in [("PersistentVolumeClaim shop/job-tmp", 1), ("Pod shop/job", 0)] {
        block_on(async {
            let harness = inline(&format!("ask: {ask}"));
            change(&mut harness.server(), ephemeral);
            let (_, _, saved) = rescue(&harness).await;
            assert_eq!((writes(&harness), claims_in(&saved)), (kept, kept));
        });
    }
}

#[test]
fn a_switch_is_in_doubt_while_its_controller_may_be_cleaning_up() {
    let topic = "KafkaTopic shop/orders: {deleting: 1m}";
    let stopped =
        format!("{topic}\nDeployment shop/main-entity-operator: {{state: scaled-to-zero}}");
    for (fixture, changes, verdict) in [
        ("data/catalog.yaml", topic, Verdict::InDoubt),
        ("data/catalog.yaml", &stopped, Verdict::Whole),
        ("data/claim.yaml", "PersistentVolume pv-1: {deleting: 1m}", Verdict::Whole),
    ] {
        block_on(async {
            let harness = stored(fixture, "");
            change(&mut harness.server(), changes);
            assert_eq!((rescue(&harness).await.0, writes(&harness)), (verdict, 1), "{changes}");
        });
    }
}

#[test]
fn a_claim_that_went_at_the_same_time_with_no_link_is_named_and_left_alone() {
    block_on(async {
        let mut shop = Shop::plain().await;
        shop.delete("PersistentVolumeClaim shop/uploads");
        shop.delete("PersistentVolumeClaim shop/data-db-0");
        let (verdict, said, _) = rescue(&shop.harness).await;
        in_order(&said, &["is not covered", "rescue persistentvolumeclaim/uploads -n shop"]);
        assert_eq!((verdict, writes(&shop.harness)), (Verdict::InDoubt, 1));
    });
}

#[test]
fn a_released_volume_gets_its_claim_back() {
    block_on(async {
        let volume = "{spec: {persistentVolumeReclaimPolicy: Retain, claimRef: {namespace: shop, name: went, uid: x}}}";
        let harness = inline(&format!(
            "ask: PersistentVolume pv-1\nobjects:\n  PersistentVolume pv-1: {volume}"
        ));
        let (_, said, saved) = rescue(&harness).await;
        in_order(&said, &["has lost its claim", "Rebuilt PersistentVolumeClaim shop/went"]);
        in_order(&saved, &["kind: Namespace", "volumeName: pv-1"]);
    });
}

#[test]
fn an_installer_that_has_gone_has_taken_more_than_can_be_seen() {
    let helm =
        "{annotations: {meta.helm.sh/release-name: db, meta.helm.sh/release-namespace: shop}}";
    let flux = "{labels: {kustomize.toolkit.fluxcd.io/name: db, kustomize.toolkit.fluxcd.io/namespace: shop}}";
    let argo = "{annotations: {argocd.argoproj.io/tracking-id: 'db:/PersistentVolumeClaim:shop/data-db-1'}}";
    let revision = |status| {
        format!(
            "Secret shop/sh.helm.release.v1.db.v1: {{labels: {{owner: helm, name: db, status: {status}}}}}"
        )
    };
    for (marks, installer, verdict) in [
        (helm, revision("deployed"), Verdict::Whole),
        (helm, revision("uninstalled"), Verdict::Incomplete),
        (flux, "Kustomization shop/db: {}".to_owned(), Verdict::Whole),
        (flux, "Kustomization shop/other: {}".to_owned(), Verdict::Incomplete),
        (argo, "Application argocd/db: {}".to_owned(), Verdict::Whole),
        (argo, "Application argocd/other: {}".to_owned(), Verdict::Incomplete),
    ] {
        block_on(async {
            let harness = stored("data/claim.yaml", "");
            change(
                &mut harness.server(),
                &format!("PersistentVolumeClaim shop/data-db-1: {marks}\n{installer}"),
            );
            assert_eq!(rescue(&harness).await.0, verdict, "{installer}");
        });
    }
}

#[test]
fn a_stateful_set_that_was_scaled_down_is_not_said_to_have_gone() {
    block_on(async {
        let harness = inline(
            "uses: [database]
ask: StatefulSet shop/db
objects:
  StatefulSet shop/db: {spec: {replicas: 1, volumeClaimTemplates: [{metadata: {name: data}}]}}
  Pod shop/db-1: null
  PersistentVolumeClaim shop/data-db-1: null
  PersistentVolume pv-1: {spec: {claimRef: {uid: old}}, status: {phase: Released}}",
        );
        let (_, said, saved) = rescue(&harness).await;
        in_order(&said, &["StatefulSet shop/db stays", "Retain on PersistentVolume pv-1"]);
        assert!(claims_in(&saved) == 1 && !said.contains("has gone already"));
    });
}

/// This is no fixture, because the sweep would forbid the type, and docs/reference.md excuses that.
#[test]
fn a_cloud_resource_of_any_kind_is_found_below_its_owner_or_the_step_is_withheld() {
    block_on(async {
        let harness = inline(
            "uses: [keda]
ask: ScaledObject shop/web
objects:
  Store shop/orders: {owners: [ScaledObject web], finalizers: [finalizer.managedresource.crossplane.io]}",
        );
        let look = async || harness.look(&harness.connect().await).await.unwrap();
        let diagnosis = look().await;
        let lost = Vec::from_iter(diagnosis.losses.iter().map(|it| it.object.to_string()));
        assert_eq!(lost, ["Store shop/orders"]);
        let planned = Vec::from_iter(steps(&diagnosis).into_values().map(|it| it.destroys_data));
        assert_eq!(planned, [true]);

        fail(&harness, usize::MAX, 500, |call| call.plural == "stores");
        assert!(steps(&look().await).is_empty());
    });
}

#[test]
fn the_switch_of_a_stuck_owner_is_withheld_while_its_dependents_cannot_be_listed() {
    block_on(async {
        let variant = "it owns a storage account, which would be collected and deleted in Azure";
        let harness = stored("catalog/dependents.yaml", variant);
        fail(&harness, usize::MAX, 500, |call| call.plural == "storageaccounts");
        let diagnosis = harness.look(&harness.connect().await).await.unwrap();
        let lost =
            diagnosis.losses.iter().map(|it| (it.object.to_string(), it.setting().is_some()));
        assert_eq!(Vec::from_iter(lost), [("ResourceGroup shop/web".to_owned(), false)]);
    });
}
