//! `rescue` saves before it writes, and writes only what protects.

use std::path::Path;

use super::harness::{Harness, block_on};
use super::promises::commands;
use super::runs::*;
use crate::abandon::{Protections, Receipt, ReceiptFile};
use crate::report::Page;
use crate::report::rescue::RescueReport;
use crate::rescue::{Folder, Rescue};
use crate::source::Source;

/// Returns what the operator reads, with the folder called DIR.
async fn rescue(harness: &Harness, to: &Path, agrees: bool) -> anyhow::Result<String> {
    let live = harness.connect().await;
    let (snapshot, diagnosis) = (harness.snapshot(Source::Live(&live)), harness.look(&live).await?);
    let rescue = Rescue::of(&snapshot, &diagnosis, &harness.rules).await?;
    let folder = Folder::plan(to, &rescue)?;
    folder.save()?;
    let mut protections = Protections::new(&rescue.losses, &rescue.target, diagnosis.clock());
    if agrees {
        let fresh = Receipt::new("memory", None, &rescue.target, &[]);
        let mut file = ReceiptFile::open(Some(&harness.receipt_path()), None, fresh)?;
        file.lock()?;
        protections.make(&live, &diagnosis, &mut file, || false).await?;
    }
    let (commands, mut page) = (&commands(&live.types), Page::new(Some(100)));
    let report = RescueReport {
        rescue: &rescue,
        folder: &folder,
        commands,
        is_dry: false,
        now: diagnosis.now,
    };
    report.opening(&mut page);
    report.closing(&mut page, &protections, None);
    Ok(anstream::adapter::strip_str(&page.finish())
        .to_string()
        .replace(&*to.to_string_lossy(), "DIR"))
}

fn saved(folder: &Path) -> String {
    let files =
        walkdir::WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten();
    files.filter_map(|it| std::fs::read_to_string(it.path()).ok()).collect::<Vec<_>>().join("---\n")
}

fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{text}")).1
    });
}

#[test]
fn a_claim_keeps_its_volume_and_only_its_own_replicas_stop() {
    block_on(async {
        let (harness, to) = (stored("data/claim.yaml", ""), tempfile::tempdir().unwrap());
        change(
            &mut harness.server(),
            "StatefulSet shop/db: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}",
        );
        let said = rescue(&harness, to.path(), true).await.unwrap();
        let steps = [
            "cannot be cancelled",
            "20Gi",
            "Done: Set",
            "whenScaled",
            "--replicas=1",
            "--for=delete",
            "claimRef",
            "apply -f DIR\n",
            "--replicas=3",
            "audit log",
        ];
        in_order(&said, &steps);
        in_order(
            &saved(to.path()),
            &[
                "kind: PersistentVolume\n",
                "Policy: Retain",
                "kind: PersistentVolumeClaim\n",
                "volumeName: pv-1",
            ],
        );
        assert_eq!(writes(&harness), 1);

        let again = rescue(&harness, to.path(), true).await.unwrap();
        in_order(&again, &["An earlier run saved 2", "no switch is left"]);
        assert_eq!(writes(&harness), 1);
    });
}

#[test]
fn without_a_write_that_landed_the_way_back_starts_by_protecting() {
    for (variant, agrees, refuses) in
        [("", false, false), ("", true, true), ("the volume cannot be read", true, false)]
    {
        block_on(async {
            let (harness, to) = (stored("data/claim.yaml", variant), tempfile::tempdir().unwrap());
            if refuses {
                change(
                    &mut harness.server(),
                    "PersistentVolume pv-1: {server: {refuses: not today}}",
                );
            }
            let said = rescue(&harness, to.path(), agrees).await.unwrap();
            in_order(
                &said,
                &["Not protected", "1. Protect the data", "Retain", "2. Stop the Pods"],
            );
            assert_eq!(writes(&harness), 0);
        });
    }
}

#[test]
fn a_namespace_keeps_its_snapshots_and_a_volume_whose_claim_has_gone() {
    block_on(async {
        let (harness, to) = (stored("data/namespace.yaml", ""), tempfile::tempdir().unwrap());
        change(
            &mut harness.server(),
            "Secret shop/login: {fields: {data: {key: hunter2}}}\n\
             PersistentVolume pv-3: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: went, uid: x}}}",
        );
        let said = rescue(&harness, to.path(), true).await.unwrap();
        in_order(
            &said,
            &["get secret/login -n shop", "wait namespace/shop", "persistentvolume/pv-3"],
        );
        let saved = saved(to.path());
        in_order(
            &saved,
            &[
                "kind: Namespace",
                "snapshotHandle: snap-1",
                "name: went",
                "kind: StatefulSet",
                "volumeSnapshotContentName: content-1-rescued",
            ],
        );
        assert!(!saved.contains("hunter2") && !saved.contains("deletionTimestamp"));
        assert_eq!(writes(&harness), 4);
        assert!(!ReceiptFile::read(&harness.receipt_path()).unwrap().has_changes());
    });
}

#[test]
fn each_policy_gets_the_switch_that_its_controller_reads() {
    for (spec, switch) in [
        ("{deletionPolicy: Delete, managementPolicies: ['*']}", "spec.deletionPolicy to Orphan"),
        (
            "{deletionPolicy: Orphan, managementPolicies: [Observe, Delete]}",
            "spec.managementPolicies to",
        ),
        ("{managementPolicies: ['*']}", "spec.managementPolicies to"),
        ("{deletionPolicy: Orphan, managementPolicies: ['*']}", "no switch is left"),
        ("{deletionPolicy: Delete, managementPolicies: [Observe]}", "no switch is left"),
    ] {
        block_on(async {
            let vpc = format!(
                "{{deleting: 1m, finalizers: [finalizer.managedresource.crossplane.io], spec: {spec}}}"
            );
            let harness = inline(&format!("ask: VPC main\nobjects:\n  VPC main: {vpc}"));
            let said = rescue(&harness, tempfile::tempdir().unwrap().path(), true).await.unwrap();
            in_order(&said, &[switch]);
        });
    }
}

#[test]
fn a_file_in_the_way_or_an_object_that_is_not_deleting_changes_nothing() {
    block_on(async {
        let (harness, to) = (stored("data/claim.yaml", ""), tempfile::tempdir().unwrap());
        std::fs::write(to.path().join("mine.yaml"), "kind: Namespace").unwrap();
        let said = rescue(&harness, to.path(), false).await.unwrap();
        assert!(!said.contains("apply -f DIR\n") && !said.contains("mine.yaml"), "{said}");

        for file in std::fs::read_dir(to.path()).unwrap() {
            std::fs::write(file.unwrap().path(), "mine").unwrap();
        }
        let error = rescue(&harness, to.path(), true).await.unwrap_err();
        in_order(&error.to_string(), &["is not the manifest of"]);
        assert_eq!(saved(to.path()), "mine---\nmine---\nmine");

        change(&mut harness.server(), "PersistentVolumeClaim shop/data-db-1: {deleting: 'no'}");
        in_order(
            &rescue(&harness, to.path(), true).await.unwrap_err().to_string(),
            &["is not deleting"],
        );
        assert_eq!(writes(&harness), 0);
    });
}

#[test]
fn every_claim_that_the_steps_would_free_is_protected() {
    block_on(async {
        let harness =
            stored("data/claim.yaml", "its Pod and its fellow replica hold other deleting claims");
        let to = tempfile::tempdir().unwrap();
        let said = rescue(&harness, to.path(), true).await.unwrap();
        in_order(&said, &["Retain on 3 PersistentVolumes", "--replicas=1", "pv-1", "pv-2", "pv-3"]);
        assert_eq!(saved(to.path()).matches("kind: PersistentVolumeClaim\n").count(), 3);
    });
}

#[test]
fn a_stateful_set_gets_back_a_volume_whose_claim_has_gone() {
    block_on(async {
        let (harness, to) = (
            stored("data/claim.yaml", "before a StatefulSet that owns it is deleted"),
            tempfile::tempdir().unwrap(),
        );
        change(
            &mut harness.server(),
            "StatefulSet shop/db: {deleting: 1m, finalizers: [foregroundDeletion], spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}\n\
             PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-db-2, uid: x}}}\n\
             PersistentVolume pv-9: {spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-db-old-0, uid: z}}}",
        );
        let said = rescue(&harness, to.path(), true).await.unwrap();
        in_order(&saved(to.path()), &["name: data-db-2", "volumeName: pv-2", "kind: StatefulSet"]);
        assert!(writes(&harness) == 2 && !said.contains("pv-9"), "{said}");
    });
}

#[test]
fn a_scale_down_keeps_the_volume_of_every_replica_that_must_go() {
    block_on(async {
        let mut harness =
            stored("data/scaled-down.yaml", "another replica waits for its turn to stop");
        harness.query = inline("ask: PersistentVolumeClaim shop/data-db-1").query;
        let to = tempfile::tempdir().unwrap();
        let said = rescue(&harness, to.path(), true).await.unwrap();
        let steps =
            ["Retain on 2 PersistentVolumes", r#""whenScaled":"Retain""#, "apply", "--replicas=2"];
        in_order(&said, &steps);
        assert_eq!(saved(to.path()).matches("kind: PersistentVolumeClaim\n").count(), 2);
    });
}

#[test]
fn what_waits_for_its_turn_in_a_scale_down_leads_to_the_pod_that_is_going() {
    for ask in ["PersistentVolumeClaim shop/data-db-0", "StatefulSet shop/db"] {
        block_on(async {
            let mut harness =
                stored("data/scaled-down.yaml", "another replica waits for its turn to stop");
            harness.query = inline(&format!("ask: {ask}")).query;
            let to = tempfile::tempdir().unwrap();
            let refusal = rescue(&harness, to.path(), true).await.unwrap_err().to_string();
            assert!(refusal.contains("run rescue on pod/db-1 -n shop"), "{refusal}");
        });
    }
}

#[test]
fn an_ephemeral_claim_is_protected_only_if_it_is_named() {
    let ephemeral = "Pod shop/job: {deleting: 1m, spec: {volumes: [{name: tmp, ephemeral: {}}]}}\n\
        PersistentVolumeClaim shop/job-tmp: {owners: [Pod job], spec: {volumeName: pv-9}}\n\
        PersistentVolume pv-9: {spec: {persistentVolumeReclaimPolicy: Delete}}";
    for (ask, is_kept) in [("PersistentVolumeClaim shop/job-tmp", true), ("Pod shop/job", false)] {
        block_on(async {
            let harness = inline(&format!("ask: {ask}"));
            change(&mut harness.server(), ephemeral);
            let to = tempfile::tempdir().unwrap();
            let said = rescue(&harness, to.path(), true).await.unwrap();
            assert_eq!(
                (writes(&harness) == 1, said.contains("each kept volume")),
                (is_kept, is_kept),
                "{said}"
            );
        });
    }
}

#[test]
fn a_switch_is_in_doubt_while_its_controller_may_be_cleaning_up() {
    let topic = "KafkaTopic shop/orders: {deleting: 1m}";
    let stopped =
        format!("{topic}\nDeployment shop/main-entity-operator: {{state: scaled-to-zero}}");
    for (fixture, changes, is_in_doubt) in [
        ("data/catalog.yaml", topic, true),
        ("data/catalog.yaml", &stopped, false),
        ("data/claim.yaml", "PersistentVolume pv-1: {deleting: 1m}", false),
    ] {
        block_on(async {
            let harness = stored(fixture, "");
            change(&mut harness.server(), changes);
            let live = harness.connect().await;
            let (snapshot, diagnosis) =
                (harness.snapshot(Source::Live(&live)), harness.look(&live).await.unwrap());
            let rescue = Rescue::of(&snapshot, &diagnosis, &harness.rules).await.unwrap();
            assert_eq!((rescue.losses.len(), rescue.is_in_doubt()), (1, is_in_doubt), "{changes}");
        });
    }
}
