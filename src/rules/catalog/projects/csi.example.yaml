the stored snapshot cannot be deleted:
  ask: VolumeSnapshotContent nightly
  objects:
    VolumeSnapshotContent nightly:
      deleting: 1h
      finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
      spec: {deletionPolicy: Delete}
    Lease kube-system/external-snapshotter-leader-disk-example-com: {spec: {holderIdentity: csi-controller-5d9-x2k, leaseDurationSeconds: 15, renewTime: 1s ago}}
  causes: [controller/running]
  destroys: [VolumeSnapshotContent nightly]
  says: [Sets spec.deletionPolicy]
  switches: [spec.deletionPolicy orphan]

provisioner.storage.kubernetes.io/cloning-protection is left on a PersistentVolumeClaim:
  ask: PersistentVolumeClaim shop/data
  objects:
    PersistentVolumeClaim shop/data: {deleting: 1h, finalizers: [provisioner.storage.kubernetes.io/cloning-protection]}
  causes: [controller/not-found]
  says: [The clone fails]

provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection is left on a VolumeSnapshot:
  ask: VolumeSnapshot shop/nightly
  objects:
    VolumeSnapshot shop/nightly: {deleting: 1h, finalizers: [provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection]}
  causes: [controller/not-found]
  says: [A running restore fails]

snapshot.storage.kubernetes.io/volumesnapshot-bound-protection is left on a VolumeSnapshot:
  ask: VolumeSnapshot shop/nightly
  objects:
    Deployment operators/snapshot-controller: {state: scaled-to-zero}
    VolumeSnapshot shop/nightly: {deleting: 1h, finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]}
  causes: [controller/down]
  says: ["If its content is deleting already, the stored snapshot is still destroyed"]

snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection is left on a VolumeSnapshot:
  ask: VolumeSnapshot shop/nightly
  objects:
    Deployment operators/snapshot-controller: {state: scaled-to-zero}
    VolumeSnapshot shop/nightly: {deleting: 1h, finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection]}
  causes: [controller/down]
  says: [The restore fails]

snapshot.storage.kubernetes.io/pvc-as-source-protection is left on a PersistentVolumeClaim:
  ask: PersistentVolumeClaim shop/data
  objects:
    Deployment operators/snapshot-controller: {state: scaled-to-zero}
    PersistentVolumeClaim shop/data: {deleting: 1h, finalizers: [snapshot.storage.kubernetes.io/pvc-as-source-protection]}
  causes: [controller/down]
  says: [A snapshot in progress is lost]

a snapshot waits for the claim that is being restored from it:
  ask: VolumeSnapshot shop/nightly
  objects:
    Deployment operators/snapshot-controller: {state: running}
    VolumeSnapshot shop/nightly:
      deleting: 1h
      finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection, snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]
    PersistentVolumeClaim shop/clone: {spec: {dataSource: {kind: VolumeSnapshot, name: nightly}}, status: {phase: Pending}}
  causes: [controller/running]
  says: [1 cause, It waits for PersistentVolumeClaim shop/clone]
