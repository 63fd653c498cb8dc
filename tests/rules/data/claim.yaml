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
  before its StatefulSet is deleted:
    ask: StatefulSet shop/db
    objects:
      PersistentVolumeClaim shop/data-db-1: {deleting: "no"}
  before a StatefulSet that owns it is deleted:
    ask: StatefulSet shop/db
    objects:
      PersistentVolumeClaim shop/data-db-1: {deleting: "no", owners: [StatefulSet db]}
    destroys: [PersistentVolumeClaim shop/data-db-1]
