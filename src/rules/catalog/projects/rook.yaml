apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [cephcluster.ceph.rook.io]
    kinds: [CephCluster]
    controller: &rook {name: Rook, workloads: [rook-ceph-operator]}
    guards: Volumes and Ceph objects that depend on it.
    ifForced: Storage that is in use goes down.
    removal: manual
    destroys:
      what: the data on its disks, which its cleanupPolicy wipes
      keep: [{field: spec.cleanupPolicy.confirmation, value: '', where: {spec.cleanupPolicy.confirmation: yes-really-destroy-data}}]
    waitsFor:
      - {kind: CephBlockPool*.ceph.rook.io, all: true}
      - {kind: CephFilesystem*.ceph.rook.io, all: true}
      - {kind: CephObjectStore.ceph.rook.io, all: true}
      - {kind: CephObjectStoreUser.ceph.rook.io, all: true}
      - {kind: CephObjectZone*.ceph.rook.io, all: true}
      - {kind: CephObjectRealm.ceph.rook.io, all: true}
      - {kind: CephBucket*.ceph.rook.io, all: true}
      - {kind: CephNFS.ceph.rook.io, all: true}
      - {kind: CephClient.ceph.rook.io, all: true}
      - {kind: CephRBDMirror.ceph.rook.io, all: true}
    switches:
      - field: spec.cleanupPolicy.allowUninstallWithVolumes
        value: true
        errors: ['*volumes exist*']
        disrupts: takes Ceph down under the volumes that still use it
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph*.ceph.rook.io]
    kinds: [CephBlockPool]
    controller: *rook
    guards: The images and RADOS namespaces in the pool.
    ifForced: It stays in Ceph, unmanaged.
    removal: manual
    destroys: &data {what: the data in it}
    waitsFor:
      - {kind: CephBlockPoolRadosNamespace.ceph.rook.io, where: {spec.blockPoolName: '{metadata.name}'}}
    switches:
      - field: &force 'metadata.annotations[rook.io/force-deletion]'
        value: 'true'
        conditions: {PoolDeletionIsBlocked: 'True'}
        destroys: every image and snapshot in the pool
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  # No other kinds read the annotation.
  - names: [ceph*.ceph.rook.io]
    kinds: [CephBlockPoolRadosNamespace, CephFilesystemSubVolumeGroup, CephObjectStoreAccount]
    controller: *rook
    guards: The images, subvolumes or buckets in it.
    ifForced: It stays in Ceph, unmanaged.
    removal: manual
    destroys: *data
    switches:
      - {field: *force, value: 'true', destroys: all that is stored in it}
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph*.ceph.rook.io]
    kinds: [CephFilesystem]
    controller: *rook
    guards: Its subvolume groups, and the data in it.
    ifForced: It stays in Ceph, unmanaged.
    removal: manual
    destroys:
      what: the data in it
      keep: [{field: spec.preserveFilesystemOnDelete, value: true, unless: {spec.preservePoolsOnDelete: 'true'}}]
    waitsFor:
      - {kind: CephFilesystemSubVolumeGroup.ceph.rook.io, where: {spec.filesystemName: '{metadata.name}'}}
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph*.ceph.rook.io]
    kinds: [CephObjectStore]
    controller: *rook
    guards: Its users and buckets, and the data in it.
    ifForced: It stays in Ceph, unmanaged.
    removal: manual
    destroys:
      what: the data in it
      keep: [{field: spec.preservePoolsOnDelete, value: true}]
    waitsFor:
      - {kind: CephObjectStoreUser.ceph.rook.io, where: {spec.store: '{metadata.name}'}}
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph*.ceph.rook.io]
    kinds: ['*.ceph.rook.io']
    controller: *rook
    guards: The data in it.
    ifForced: It stays in Ceph, unmanaged.
    destroys: {what: the data in it, noDataKinds: [CephClient, CephNFS, CephObjectStoreUser, '*Mirror', 'CephBucket*']}
    removal: manual
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph.rook.io/disaster-protection]
    kinds: [Secret, ConfigMap]
    controller: *rook
    guards: The Ceph cluster's keys and monitor addresses.
    ifForced: The cluster becomes much harder to recover.
    removal: manual
    advice: It goes with the CephCluster.
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
