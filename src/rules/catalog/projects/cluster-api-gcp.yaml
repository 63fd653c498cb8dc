apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # The provider has no switch that skips a cleanup.
  - names: [gcpcluster.infrastructure.cluster.x-k8s.io]
    kinds: [GCPCluster]
    controller: &gcp {name: the GCP provider, workloads: [capg-controller-manager], leases: [controller-leader-election-capg], siblings: [capi-*]}
    guards: The deletion of its load balancers, subnets, firewall rules and network, in that order.
    ifForced: Its load balancers, subnets, firewall rules and network stay in Google Cloud.
    destroys: {what: its load balancers and network, dataKinds: []}
    removal: orphan
    advice: &in-use
      - text: The provider deletes only what it made. Delete what the error names in Google Cloud, such as a route that the cluster itself added.
        errors: ['*RESOURCE_IN_USE_BY_ANOTHER_RESOURCE*', '*is already being used by*']
    record: [status.network.selfLink]
    link: https://github.com/kubernetes-sigs/cluster-api-provider-gcp/tree/HEAD/controllers
  - names: [gcpmachine.infrastructure.cluster.x-k8s.io, gcpmachinepool.infrastructure.cluster.x-k8s.io, gcpmanagedmachinepool.infrastructure.cluster.x-k8s.io]
    kinds: [GCPMachine, GCPMachinePool, GCPManagedMachinePool]
    controller: *gcp
    guards: The deletion of its instances.
    ifForced: Its instances keep running, and are billed.
    destroys: {what: its instances, dataKinds: []}
    removal: orphan
    record: [spec.providerID, spec.providerIDList]
    link: https://github.com/kubernetes-sigs/cluster-api-provider-gcp/tree/HEAD/controllers
  - names: [gcpmanagedcontrolplane.infrastructure.cluster.x-k8s.io]
    kinds: [GCPManagedControlPlane]
    controller: *gcp
    guards: The deletion of the GKE cluster.
    ifForced: The GKE cluster keeps running, and is billed.
    destroys: {what: the GKE cluster, dataKinds: []}
    removal: orphan
    record: [spec.clusterName]
    link: https://github.com/kubernetes-sigs/cluster-api-provider-gcp/tree/HEAD/exp/controllers
  - names: [gcpmanagedcluster.infrastructure.cluster.x-k8s.io]
    kinds: [GCPManagedCluster]
    controller: *gcp
    guards: The deletion of its subnets and network, once its control plane has gone.
    ifForced: Its subnets and network stay in Google Cloud.
    destroys: {what: its network, dataKinds: []}
    removal: orphan
    advice: *in-use
    record: [status.network.selfLink]
    link: https://github.com/kubernetes-sigs/cluster-api-provider-gcp/tree/HEAD/exp/controllers
