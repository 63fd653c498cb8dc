a route holds the network:
  ask: GCPCluster.infrastructure.cluster.x-k8s.io kcm-system/wren
  objects:
    Deployment capg-system/capg-controller-manager: {state: running}
    GCPCluster.infrastructure.cluster.x-k8s.io kcm-system/wren:
      deleting: 1h
      finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
      owners: [Cluster wren]
      warnings: ["GCPClusterReconcile for 1m: Reconcile error - googleapi: Error 400: RESOURCE_IN_USE_BY_ANOTHER_RESOURCE - The network resource 'net' is already being used by 'routes/kubernetes-0b7e'"]
    Cluster kcm-system/wren: {deleting: 1h}
  causes: [controller/failing]
  says: [routes/kubernetes-0b7e, deletes only what it made]

gcpmachine.infrastructure.cluster.x-k8s.io is left on a GCPMachine:
  ask: GCPMachine.infrastructure.cluster.x-k8s.io fleet/wren-1
  objects:
    Deployment operators/capg-controller-manager: {state: scaled-to-zero}
    GCPMachine.infrastructure.cluster.x-k8s.io fleet/wren-1: {deleting: 1h, finalizers: [gcpmachine.infrastructure.cluster.x-k8s.io]}
  causes: [controller/down]
  says: ["Its instances keep running, and are billed"]

gcpmanagedcontrolplane.infrastructure.cluster.x-k8s.io is left on a GCPManagedControlPlane:
  ask: GCPManagedControlPlane.infrastructure.cluster.x-k8s.io fleet/wren
  objects:
    Deployment operators/capg-controller-manager: {state: scaled-to-zero}
    GCPManagedControlPlane.infrastructure.cluster.x-k8s.io fleet/wren: {deleting: 1h, finalizers: [gcpmanagedcontrolplane.infrastructure.cluster.x-k8s.io]}
  causes: [controller/down]
  says: ["The GKE cluster keeps running, and is billed"]

gcpmanagedcluster.infrastructure.cluster.x-k8s.io is left on a GCPManagedCluster:
  ask: GCPManagedCluster.infrastructure.cluster.x-k8s.io fleet/wren
  objects:
    Deployment operators/capg-controller-manager: {state: scaled-to-zero}
    GCPManagedCluster.infrastructure.cluster.x-k8s.io fleet/wren: {deleting: 1h, finalizers: [gcpmanagedcluster.infrastructure.cluster.x-k8s.io]}
  causes: [controller/down]
  says: [Its subnets and network stay in Google Cloud]
