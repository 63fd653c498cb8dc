# A deleted AzureMachine, with its provider running.
ask: AzureMachine fleet/vm
objects:
  Deployment capz-system/capz-controller-manager: {state: running}
  Cluster fleet/heron:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: heron}
  AzureCluster fleet/heron:
    spec: {subscriptionID: s, resourceGroup: heron}
  AzureMachine fleet/vm:
    deleting: 1h
    finalizers: [azuremachine.infrastructure.cluster.x-k8s.io]
    labels: {cluster.x-k8s.io/cluster-name: heron}
