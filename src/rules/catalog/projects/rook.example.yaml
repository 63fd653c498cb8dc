a cluster waits for its dependents:
  ask: CephCluster.ceph.rook.io rook-ceph/ceph
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephCluster.ceph.rook.io rook-ceph/ceph: {deleting: 1h, finalizers: [cephcluster.ceph.rook.io]}
    CephClient.ceph.rook.io rook-ceph/backup: {}
  causes: [controller/running]
  says: [waits for CephClient rook-ceph/backup]
  neverSays: [own switch]

volumes still use a cluster that is to be wiped:
  ask: CephCluster.ceph.rook.io rook-ceph/ceph
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephCluster.ceph.rook.io rook-ceph/ceph:
      deleting: 1h
      finalizers: [cephcluster.ceph.rook.io]
      spec: {cleanupPolicy: {confirmation: yes-really-destroy-data}}
      warnings: ['ReconcileFailed for 1m: failed to check if volumes exist for CephCluster in namespace "rook-ceph"']
  causes: [controller/failing]
  destroys: [CephCluster rook-ceph/ceph]
  says: [takes Ceph down, "own switch (this destroys the data)"]
  switches: [spec.cleanupPolicy.allowUninstallWithVolumes disrupt]

a pool is not empty:
  ask: CephBlockPool.ceph.rook.io rook-ceph/fast
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephBlockPool.ceph.rook.io rook-ceph/fast:
      deleting: 1h
      finalizers: [cephblockpool.ceph.rook.io]
      conditions: {PoolDeletionIsBlocked: 'True PoolNotEmpty: pool "fast" contains images or snapshots and cannot be deleted'}
  causes: [controller/failing]
  destroys: [CephBlockPool rook-ceph/fast]
  says: [destroys every image and snapshot, "own switch (this destroys the data)"]
  neverSays: ["--finalizer"]
  switches: ["metadata.annotations[rook.io/force-deletion] disrupt"]
  variants:
    an empty pool needs no force:
      objects:
        CephBlockPool.ceph.rook.io rook-ceph/fast: {conditions: {PoolDeletionIsBlocked: "False PoolEmpty"}}
      causes: [controller/running]
      says: [Rook is running]
      destroys: [CephBlockPool rook-ceph/fast]
      neverSays: [force-deletion]

a subvolume group is not empty:
  ask: CephFilesystemSubVolumeGroup.ceph.rook.io rook-ceph/csi
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephFilesystemSubVolumeGroup.ceph.rook.io rook-ceph/csi: {deleting: 1h, finalizers: [cephfilesystemsubvolumegroup.ceph.rook.io]}
  causes: [controller/running]
  destroys: [CephFilesystemSubVolumeGroup rook-ceph/csi]
  says: [destroys all that is stored in it]
  switches: ["metadata.annotations[rook.io/force-deletion] disrupt"]

a filesystem waits for its groups, and does not read the annotation:
  ask: CephFilesystem.ceph.rook.io rook-ceph/shared
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephFilesystem.ceph.rook.io rook-ceph/shared: {deleting: 1h, finalizers: [cephfilesystem.ceph.rook.io]}
    CephFilesystemSubVolumeGroup.ceph.rook.io rook-ceph/csi: {spec: {filesystemName: shared}}
  causes: [controller/running]
  destroys: [CephFilesystem rook-ceph/shared]
  says: [waits for CephFilesystemSubVolumeGroup rook-ceph/csi, preserveFilesystemOnDelete]
  neverSays: [force-deletion]

a store waits for its users, and does not read the annotation:
  ask: CephObjectStore.ceph.rook.io rook-ceph/s3
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephObjectStore.ceph.rook.io rook-ceph/s3: {deleting: 1h, finalizers: [cephobjectstore.ceph.rook.io]}
    CephObjectStoreUser.ceph.rook.io rook-ceph/ann: {spec: {store: s3}}
  causes: [controller/running]
  destroys: [CephObjectStore rook-ceph/s3]
  says: [waits for CephObjectStoreUser rook-ceph/ann, preservePoolsOnDelete]
  neverSays: [force-deletion]

another kind does not read the annotation:
  ask: CephNFS.ceph.rook.io rook-ceph/nfs
  objects:
    Deployment rook-ceph/rook-ceph-operator: {state: running}
    CephNFS.ceph.rook.io rook-ceph/nfs: {deleting: 1h, finalizers: [cephnfs.ceph.rook.io]}
  causes: [controller/running]
  says: [Rook is running]
  neverSays: [force-deletion]

ceph.rook.io/disaster-protection is left on a ConfigMap:
  ask: ConfigMap rook-ceph/rook-ceph-mon-endpoints
  objects:
    Deployment operators/rook-ceph-operator: {state: scaled-to-zero}
    ConfigMap rook-ceph/rook-ceph-mon-endpoints: {deleting: 1h, finalizers: [ceph.rook.io/disaster-protection]}
  causes: [controller/down]
  says: [The cluster becomes much harder to recover]
