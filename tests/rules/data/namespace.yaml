# The plan frees a namespace that holds two volumes and a snapshot.
uses: [keda, database]
ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
  Pod shop/db-1: null
  PersistentVolumeClaim shop/data-db-1: {finalizers: []}
  PersistentVolumeClaim shop/logs: {spec: {volumeName: pv-2}, status: {capacity: {storage: 512Mi}}}
  PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete}}
  VolumeSnapshot shop/nightly: {status: {boundVolumeSnapshotContentName: content-1, restoreSize: 20Gi}}
  VolumeSnapshotContent content-1:
    spec: {deletionPolicy: Delete, volumeSnapshotRef: {namespace: shop, name: nightly}, source: {volumeHandle: vol-1}}
    status: {snapshotHandle: snap-1}
causes: [controller/gone]
applies: [controller/gone orphan]
destroys: &all
  - PersistentVolumeClaim shop/data-db-1
  - PersistentVolumeClaim shop/logs
  - VolumeSnapshot shop/nightly
variants:
  before it is deleted:
    objects:
      Namespace shop: {deleting: "no"}
      ScaledObject shop/web: null
    destroys: *all
