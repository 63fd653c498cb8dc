uses: [hub]
ask: ManifestWork edge/orders
objects:
  ManifestWork edge/orders:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    conditions: {Deleting: "True WorkDeleting"}
    status:
      resourceStatus:
        manifests:
          - resourceMeta: {kind: ConfigMap, namespace: orders, name: database}
          - resourceMeta: {kind: ConfigMap, namespace: orders, name: deleted}
            conditions: [{type: Available, status: "False"}]
causes: [ocm/work-deleting]
variants:
  the work agent is dead:
    objects:
      ManifestWork edge/orders: {conditions: {Deleting: null}}
    causes: [ocm/work-deleting]
  on the spoke:
    ask: AppliedManifestWork d40a-orders
    objects:
      Deployment agent/klusterlet-agent: {state: running}
      AppliedManifestWork d40a-orders:
        deleting: 1h
        finalizers: [cluster.open-cluster-management.io/applied-manifest-work-cleanup]
        status: {appliedResources: [{resource: configmaps, namespace: orders, name: database, uid: u1}]}
      ConfigMap orders/database: {deleting: 1h, finalizers: [unknown.example/hold], owners: [AppliedManifestWork d40a-orders], metadata: {uid: u1}}
    causes: [controller/not-found]
