# With `whenScaled: Delete`, a scale-down makes each Pod that must go the owner of its claim.
uses: [database]
ask: Pod shop/db-1
objects:
  StatefulSet shop/db: {spec: {replicas: 1, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
  Node worker: {conditions: {Ready: Unknown}}
  Pod shop/db-1: {deleting: 1h, metadata: {deletionGracePeriodSeconds: 30}}
  PersistentVolumeClaim shop/data-db-1: {owners: [Pod db-1]}
causes: [pod/node-not-ready]
destroys: [PersistentVolumeClaim shop/data-db-1]
variants:
  asked about the claim:
    ask: PersistentVolumeClaim shop/data-db-1
    causes: [pod/node-not-ready]
    destroys: [PersistentVolumeClaim shop/data-db-1]
  another replica waits for its turn to stop:
    objects:
      StatefulSet shop/db: {spec: {replicas: 0}}
      Pod shop/db-0:
        owners: [StatefulSet db]
        spec: {nodeName: worker, volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]}
      PersistentVolumeClaim shop/data-db-0: {owners: [Pod db-0], spec: {volumeName: pv-0}}
      PersistentVolume pv-0: {spec: {persistentVolumeReclaimPolicy: Delete}}
    causes: [pod/node-not-ready]
    destroys: [PersistentVolumeClaim shop/data-db-0, PersistentVolumeClaim shop/data-db-1]
