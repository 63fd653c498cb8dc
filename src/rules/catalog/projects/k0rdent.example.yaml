the chain goes on into the Cluster of the same name:
  ask: ClusterDeployment.k0rdent.mirantis.com kcm-system/wren
  objects:
    Deployment kcm-system/kcm-controller-manager: {state: running}
    ClusterDeployment.k0rdent.mirantis.com kcm-system/wren: {deleting: 1h, finalizers: [k0rdent.mirantis.com/cluster-deployment]}
    Deployment capi-system/capi-controller-manager: {state: running}
    Deployment capg-system/capg-controller-manager: {state: running}
    Cluster kcm-system/wren:
      deleting: 1h
      finalizers: [cluster.cluster.x-k8s.io]
      spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: wren}}
    GCPCluster.infrastructure.cluster.x-k8s.io kcm-system/wren:
      deleting: 1h
      finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
      owners: [Cluster wren]
      warnings: ["GCPClusterReconcile for 1m: Reconcile error - googleapi: Error 400: RESOURCE_IN_USE_BY_ANOTHER_RESOURCE - The network resource 'net' is already being used by 'routes/kubernetes-0b7e'"]
  causes: [controller/failing]
  says: [its Cluster, GCPCluster/wren, routes/kubernetes-0b7e]

k0rdent.mirantis.com/cleanup is left on an AWSCluster:
  ask: AWSCluster kcm-system/wren
  objects:
    Deployment operators/kcm-controller-manager: {state: scaled-to-zero}
    AWSCluster kcm-system/wren: {deleting: 1h, finalizers: [k0rdent.mirantis.com/cleanup]}
  causes: [controller/down]
  says: [The provider may be unable to delete the remaining machines]

k0rdent.mirantis.com/multicluster-service is left on a MultiClusterService:
  ask: MultiClusterService.k0rdent.mirantis.com ingress
  objects:
    Deployment operators/kcm-controller-manager: {state: scaled-to-zero}
    MultiClusterService.k0rdent.mirantis.com ingress: {deleting: 1h, finalizers: [k0rdent.mirantis.com/multicluster-service]}
  causes: [controller/down]
  says: [Its services may stay on the clusters]

k0rdent.mirantis.com/service-set is left on a ServiceSet:
  ask: ServiceSet.k0rdent.mirantis.com kcm-system/wren
  objects:
    Deployment operators/kcm-controller-manager: {state: scaled-to-zero}
    ServiceSet.k0rdent.mirantis.com kcm-system/wren: {deleting: 1h, finalizers: [k0rdent.mirantis.com/service-set]}
  causes: [controller/down]
  says: [Its services may stay on the cluster]

k0rdent.mirantis.com/credential is left on a Credential:
  ask: Credential.k0rdent.mirantis.com kcm-system/aws
  objects:
    Deployment operators/kcm-controller-manager: {state: scaled-to-zero}
    Credential.k0rdent.mirantis.com kcm-system/aws: {deleting: 1h, finalizers: [k0rdent.mirantis.com/credential]}
  causes: [controller/down]
  says: [Copies of its cluster identity may stay]

k0rdent.mirantis.com/management is left on a Management:
  ask: Management.k0rdent.mirantis.com kcm
  objects:
    Deployment operators/kcm-controller-manager: {state: scaled-to-zero}
    Management.k0rdent.mirantis.com kcm: {deleting: 1h, finalizers: [k0rdent.mirantis.com/management]}
  causes: [controller/down]
  says: [The HelmReleases of its components may stay]
