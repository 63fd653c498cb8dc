uses: [hosted]
ask: HostedCluster clusters/otter
objects:
  HostedCluster clusters/otter: {deleting: "no", spec: {pausedUntil: "true"}}
  Cluster clusters-otter/otter-m4x9z:
    finalizers: [cluster.cluster.x-k8s.io]
    annotations: {hypershift.openshift.io/cluster: clusters/otter}
    spec: {paused: true}
variants:
  a NodePool is paused:
    objects:
      NodePool clusters/workers: {spec: {pausedUntil: "true"}}
      MachineDeployment clusters-otter/workers:
        finalizers: [cluster.x-k8s.io/machinedeployment]
        annotations: {hypershift.openshift.io/nodePool: clusters/workers, cluster.x-k8s.io/paused: "true"}
        spec: {clusterName: otter-m4x9z}
    causes: [capi/paused]
  only the control-plane namespace is to go:
    ask: Namespace clusters-otter
    objects:
      Cluster clusters-otter/otter-m4x9z: null
    causes: [hypershift/namespace-rebuilt]
