# A deleted HostedCluster with its control-plane namespace, and every controller running.
objects:
  Deployment hypershift/operator: {state: running}
  Namespace clusters-otter:
    labels: {hypershift.openshift.io/hosted-control-plane: "true"}
  Deployment clusters-otter/cluster-api: {state: running}
  Deployment clusters-otter/capi-provider: {state: running}
  Deployment clusters-otter/control-plane-operator: {state: running}
  HostedCluster clusters/otter:
    deleting: 1h
    finalizers: [hypershift.openshift.io/finalizer]
    spec: {infraID: otter-m4x9z}
