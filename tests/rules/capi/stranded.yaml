uses: [machine]
ask: MachineSet fleet/workers
objects:
  Cluster fleet/marten: null
  MachineSet fleet/workers:
    deleting: 1h
    finalizers: [cluster.x-k8s.io/machineset]
    spec: {clusterName: marten}
  Machine fleet/worker: {deleting: "no", owners: [MachineSet workers]}
causes: [capi/stranded]
applies: [capi/stranded disrupt, capi/stranded orphan]
variants:
  the Cluster exists:
    objects:
      Cluster fleet/marten: {}
    causes: [controller/running]
    withholds: [capi/stranded disrupt, capi/stranded orphan]
  a cloud machine whose AzureCluster was forced:
    uses: [azure]
    objects:
      AzureCluster fleet/heron: null
    causes: [capi/stranded]
    applies: [capi/stranded orphan]
  its namespace is terminating, so no Cluster can be made:
    objects:
      Namespace fleet: {deleting: 1h}
      Machine fleet/worker: {deleting: 1h}
    causes: [capi/stranded]
    applies: [capi/stranded orphan]
