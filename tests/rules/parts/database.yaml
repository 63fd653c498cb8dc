# A StatefulSet's second replica, on a volume that is deleted with its claim.
objects:
  StatefulSet shop/db: {spec: {replicas: 3}}
  Pod shop/db-1:
    owners: [StatefulSet db]
    spec: {nodeName: worker, volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-1}}]}
  PersistentVolumeClaim shop/data-db-1:
    finalizers: [kubernetes.io/pvc-protection]
    spec: {volumeName: pv-1}
    status: {capacity: {storage: 20Gi}}
  PersistentVolume pv-1:
    finalizers: [kubernetes.io/pv-protection]
    spec:
      persistentVolumeReclaimPolicy: Delete
      capacity: {storage: 20Gi}
      claimRef: {namespace: shop, name: data-db-1}
