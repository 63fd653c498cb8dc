uses: [hub]
ask: ManifestWork edge/orders
remote: edge
objects:
  ManifestWork edge/orders:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    conditions: {Deleting: "True WorkDeleting"}
there:
  Klusterlet klusterlet: {spec: {clusterName: edge, deployOption: {mode: Singleton}}}
  Deployment open-cluster-management-agent/klusterlet-agent: {state: running}
  AppliedManifestWork d40a-orders:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/applied-manifest-work-cleanup]
    spec: {manifestWorkName: orders}
    status: {appliedResources: [{resource: configmaps, namespace: orders, name: database, uid: u1}]}
  ConfigMap orders/database: {deleting: 1h, finalizers: [unknown.example/hold], owners: [AppliedManifestWork d40a-orders], metadata: {uid: u1}}
causes: [controller/not-found]
variants:
  a remedy there is printed, and not run from here:
    there:
      ConfigMap orders/database: {finalizers: [foregroundDeletion], owners: [AppliedManifestWork d40a-orders, ConfigMap other]}
      ConfigMap orders/other:
        deleting: 1h
        finalizers: [foregroundDeletion]
        metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: database, uid: u1, blockOwnerDeletion: true}]}
    causes: [kubernetes/ownership-cycle]
  the work agent is crashing:
    there:
      Deployment open-cluster-management-agent/klusterlet-agent: {state: crashing, log: "panic: out of memory"}
    causes: [ocm/agent-down]
  the agent has not begun:
    there:
      AppliedManifestWork d40a-orders: {deleting: "no"}
    causes: [ocm/work-deleting]
  the deleting resource was orphaned, so the agent does not wait for it:
    there:
      ConfigMap orders/database: {owners: []}
    causes: [controller/running]
  another work shares the deleting resource, so the agent does not wait for it:
    there:
      AppliedManifestWork d40a-billing: {spec: {manifestWorkName: billing}}
      ConfigMap orders/database: {owners: [AppliedManifestWork d40a-orders, AppliedManifestWork d40a-billing]}
    causes: [controller/running]
