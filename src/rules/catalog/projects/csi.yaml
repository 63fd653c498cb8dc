apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # The attacher's and the provisioner's own finalizers have built-in rules.
  - names: [provisioner.storage.kubernetes.io/cloning-protection]
    kinds: [PersistentVolumeClaim]
    controller: &provisioner {name: the CSI provisioner, external: true}
    guards: A clone that is being made from it.
    ifForced: The clone fails.
    removal: manual
    advice: Let the cloning claim finish, or delete it.
    link: https://github.com/kubernetes-csi/external-provisioner/blob/HEAD/README.md
  - names: [provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection]
    kinds: [VolumeSnapshot]
    controller: *provisioner
    guards: A restore from it.
    ifForced: A running restore fails.
    removal: manual
    advice: Recent provisioners sweep a leaked one away within minutes.
    link: https://github.com/kubernetes-csi/external-provisioner/blob/HEAD/README.md
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]
    kinds: [VolumeSnapshot]
    controller: &snapshot {name: the snapshot controller, workloads: ['*snapshot-controller'], leases: [snapshot-controller-leader], external: true}
    guards: Its VolumeSnapshotContent.
    ifForced: If its content is deleting already, the stored snapshot is still destroyed. Otherwise both may stay.
    waitsFor:
      - &restoring {kind: PersistentVolumeClaim, where: {spec.dataSource.kind: VolumeSnapshot, spec.dataSource.name: '{metadata.name}', status.phase: Pending}}
      - {kind: VolumeSnapshotContent.snapshot.storage.k8s.io, namespace: '*', where: {spec.volumeSnapshotRef.uid: '{metadata.uid}', spec.deletionPolicy: Delete}}
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection]
    kinds: [VolumeSnapshot]
    controller: *snapshot
    guards: Claims that are being restored from it.
    ifForced: The restore fails.
    removal: manual
    waitsFor: [*restoring]
    advice: Let the pending claim finish, or delete it. A claim may stay Pending until a Pod uses it.
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    kinds: [VolumeSnapshotContent]
    controller: {name: the CSI snapshotter, leases: [external-snapshotter-leader*], external: true}
    guards: The deletion of the stored snapshot.
    ifForced: The snapshot stays, and is still billed.
    advice:
      - text: Restore the Secret that its deletion-secret annotations name.
        errors: ['*secret*']
    switches:
      - {field: spec.deletionPolicy, value: Retain, where: {spec.deletionPolicy: Delete}}
    record: [status.snapshotHandle]
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [snapshot.storage.kubernetes.io/pvc-as-source-protection]
    kinds: [PersistentVolumeClaim]
    controller: *snapshot
    guards: Snapshots of it that are not ready, failed ones too.
    ifForced: A snapshot in progress is lost.
    removal: manual
    advice: Delete the VolumeSnapshot that failed.
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
