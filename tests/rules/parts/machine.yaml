# A deleted Machine in a Cluster that stays, under a management cluster's own Cluster API.
ask: Machine fleet/worker
objects:
  Deployment capi-system/capi-controller-manager: {state: running}
  Cluster fleet/marten: {finalizers: [cluster.cluster.x-k8s.io]}
  Machine fleet/worker:
    deleting: 1h
    finalizers: [machine.cluster.x-k8s.io]
    spec: {clusterName: marten}
    status: {nodeRef: {name: node-7}}
