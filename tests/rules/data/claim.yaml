# Deleting the Pod frees the claim, and the volume goes with it.
uses: [database]
ask: PersistentVolumeClaim shop/data-db-1
objects:
  PersistentVolumeClaim shop/data-db-1: {deleting: 1h}
causes: [kubernetes/in-use]
destroys: [PersistentVolumeClaim shop/data-db-1]
variants:
  the volume is retained:
    objects:
      PersistentVolume pv-1: {spec: {persistentVolumeReclaimPolicy: Retain}}
    causes: [kubernetes/in-use]
  the volume is bound to another claim:
    objects:
      PersistentVolume pv-1: {spec: {claimRef: {uid: another}}}
    causes: [kubernetes/in-use]
  the volume cannot be read:
    forbidden: [persistentvolumes]
    causes: [kubernetes/in-use]
    destroys: [PersistentVolumeClaim shop/data-db-1]
  asked about the Pod, whose Node is down:
    ask: Pod shop/db-1
    objects:
      Pod shop/db-1: {deleting: 1h, metadata: {deletionGracePeriodSeconds: 30}}
      Node worker: {conditions: {Ready: Unknown}}
    causes: [pod/node-not-ready]
    destroys: [PersistentVolumeClaim shop/data-db-1]
  the volume was deleted, and not the claim:
    ask: PersistentVolume pv-1
    objects:
      PersistentVolumeClaim shop/data-db-1: {deleting: "no"}
      PersistentVolume pv-1: {deleting: 1h}
    causes: [kubernetes/in-use]
    destroys: [PersistentVolume pv-1]
  before a volume that is available is deleted:
    ask: PersistentVolume pv-2
    objects:
      PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete}, status: {phase: Available}}
  before a volume that is released is deleted:
    ask: PersistentVolume pv-2
    objects:
      PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete}, status: {phase: Released}}
    destroys: [PersistentVolume pv-2]
  before its StatefulSet is deleted:
    ask: StatefulSet shop/db
    objects:
      PersistentVolumeClaim shop/data-db-1: {deleting: "no"}
  before a StatefulSet that owns it is deleted:
    ask: StatefulSet shop/db
    objects:
      PersistentVolumeClaim shop/data-db-1: {deleting: "no", owners: [StatefulSet db]}
    destroys: [PersistentVolumeClaim shop/data-db-1]
  its Pod and its fellow replica hold other deleting claims:
    objects:
      Pod shop/db-1:
        spec:
          volumes:
            - {name: data, persistentVolumeClaim: {claimName: data-db-1}}
            - {name: wal, persistentVolumeClaim: {claimName: wal-db-1}}
      Pod shop/db-2:
        owners: [StatefulSet db]
        spec: {nodeName: worker, volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-2}}]}
      PersistentVolumeClaim shop/wal-db-1: {deleting: 1h, finalizers: [kubernetes.io/pvc-protection], spec: {volumeName: pv-2}}
      PersistentVolumeClaim shop/data-db-2: {deleting: 1h, finalizers: [kubernetes.io/pvc-protection], spec: {volumeName: pv-3}}
      PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete}}
      PersistentVolume pv-3: {spec: {persistentVolumeReclaimPolicy: Delete}}
    causes: [kubernetes/in-use]
    destroys:
      - PersistentVolumeClaim shop/data-db-1
      - PersistentVolumeClaim shop/data-db-2
      - PersistentVolumeClaim shop/wal-db-1
  before the workload that keeps it is deleted:
    ask: StatefulSet shop/db
    destroys: [PersistentVolumeClaim shop/data-db-1]
  a manifest has its namespace:
    manifest: [Namespace shop]
    objects:
      PersistentVolumeClaim shop/data-db-1: {deleting: "no"}
    destroys: [PersistentVolumeClaim shop/data-db-1]
