addons.cluster.x-k8s.io is left on a ClusterResourceSet:
  ask: ClusterResourceSet.addons.cluster.x-k8s.io fleet/cni
  objects:
    Deployment operators/capi-controller-manager: {state: scaled-to-zero}
    ClusterResourceSet.addons.cluster.x-k8s.io fleet/cni: {deleting: 1h, finalizers: [addons.cluster.x-k8s.io]}
  causes: [controller/down]
  says: [Its entries in bindings probably stay]

rosanetwork.infrastructure.cluster.x-k8s.io is left on a ROSANetwork:
  ask: ROSANetwork.infrastructure.cluster.x-k8s.io fleet/main
  objects:
    Deployment operators/capa-controller-manager: {state: scaled-to-zero}
    ROSANetwork.infrastructure.cluster.x-k8s.io fleet/main: {deleting: 1h, finalizers: [rosanetwork.infrastructure.cluster.x-k8s.io]}
  causes: [controller/down]
  says: [Its IAM roles or its network probably stay in AWS]
