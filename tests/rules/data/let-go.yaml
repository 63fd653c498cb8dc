# Removing the owner's finalizer lets the garbage collector take its claim.
uses: [keda, database]
objects:
  Pod shop/db-1: null
  PersistentVolumeClaim shop/data-db-1: {owners: [ScaledObject web]}
causes: [controller/gone]
applies: [controller/gone orphan]
destroys: &claim [PersistentVolumeClaim shop/data-db-1]
variants:
  the volume is retained:
    objects:
      PersistentVolume pv-1: {spec: {persistentVolumeReclaimPolicy: Retain}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  the claim's other owner has gone:
    objects:
      PersistentVolumeClaim shop/data-db-1: {owners: [ScaledObject web, StatefulSet old]}
    causes: [controller/gone]
    applies: [controller/gone orphan]
    destroys: *claim
  the claim's other owner stays:
    objects:
      PersistentVolumeClaim shop/data-db-1: {owners: [ScaledObject web, StatefulSet db]}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  claims cannot be listed:
    forbidden: [persistentvolumeclaims]
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  a volume of the namespace has been released:
    ask: Namespace shop
    objects:
      Namespace shop: {deleting: 1h}
      PersistentVolumeClaim shop/data-db-1: null
      PersistentVolume pv-1: {spec: {claimRef: {uid: old}}, status: {phase: Released}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
    destroys: [PersistentVolume pv-1]
