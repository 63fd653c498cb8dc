apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [k0rdent.mirantis.com/cluster-deployment]
    kinds: [ClusterDeployment.k0rdent.mirantis.com]
    controller: &kcm {name: k0rdent, workloads: ['*kcm-controller-manager'], leases: [31c555b4.k0rdent.mirantis.com]}
    guards: The deletion of its HelmRelease, its ServiceSets and its Cluster.
    ifForced: Its cluster may stay, and nothing takes k0rdent's finalizer off the cluster's infrastructure.
    destroys: {what: its cluster, dataKinds: []}
    waitsFor:
      - {kind: HelmRelease.helm.toolkit.fluxcd.io, name: '{metadata.name}'}
      - {kind: ServiceSet.k0rdent.mirantis.com, where: {spec.cluster: '{metadata.name}'}}
      - {kind: Cluster.cluster.x-k8s.io, name: '{metadata.name}'}
    link: https://github.com/k0rdent/kcm/tree/HEAD/internal/controller
  # The cluster templates put this on the infrastructure cluster, and the ClusterDeployment's controller takes it off.
  - names: [k0rdent.mirantis.com/cleanup]
    kinds: ['*.infrastructure.cluster.x-k8s.io']
    controller: *kcm
    guards: Keeping the infrastructure cluster until the Machines have gone.
    ifForced: The provider may be unable to delete the remaining machines.
    advice:
      - text: k0rdent removes this finalizer only while the cluster's ClusterDeployment is being deleted, and once no Machine is left.
        controller: running
    link: https://github.com/k0rdent/kcm/tree/HEAD/internal/controller
  - names: [k0rdent.mirantis.com/multicluster-service]
    kinds: [MultiClusterService.k0rdent.mirantis.com]
    controller: *kcm
    guards: The deletion of its ServiceSets, once no other MultiClusterService depends on it.
    cleanupUnknown: true
    ifForced: Its services may stay on the clusters.
    waitsFor:
      - {kind: ServiceSet.k0rdent.mirantis.com, namespace: '*', where: {spec.multiClusterService: '{metadata.name}'}}
    link: https://github.com/k0rdent/kcm/tree/HEAD/internal/controller
  - names: [k0rdent.mirantis.com/service-set]
    kinds: [ServiceSet]
    controller: *kcm
    guards: The removal of its services from the cluster.
    cleanupUnknown: true
    ifForced: Its services may stay on the cluster.
    link: https://github.com/k0rdent/kcm/tree/HEAD/internal/controller
  - names: [k0rdent.mirantis.com/credential]
    kinds: [Credential]
    controller: *kcm
    guards: The release of the cluster identities that were copied for it.
    ifForced: Copies of its cluster identity may stay.
    link: https://github.com/k0rdent/kcm/tree/HEAD/internal/controller
  - names: [k0rdent.mirantis.com/management]
    kinds: [Management]
    controller: *kcm
    guards: The uninstall of the providers and other components, and of their CRDs under `spec.cleanup`.
    cleanupUnknown: true
    ifForced: The HelmReleases of its components may stay.
    link: https://github.com/k0rdent/kcm/tree/HEAD/internal/controller
