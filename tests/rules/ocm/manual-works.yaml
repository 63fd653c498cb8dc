uses: [spoke]
objects:
  ManifestWork edge/handmade: {}
  Placement apps/stubborn:
    spec:
      tolerations: [{key: fleetconfig.open-cluster-management.io/workload-cleanup, operator: Exists}]
  ManifestWork edge/web:
    labels:
      work.open-cluster-management.io/manifestworkreplicaset: apps.web
      work.open-cluster-management.io/placementname: stubborn
causes: [ocm/manual-works, ocm/taint-tolerated]
variants:
  the hub's cleanup gate is off:
    ask: ManagedCluster edge
    objects:
      ManagedCluster edge:
        deleting: 1h
        finalizers: [cluster.open-cluster-management.io/api-resource-cleanup]
    causes: [ocm/manual-works]
