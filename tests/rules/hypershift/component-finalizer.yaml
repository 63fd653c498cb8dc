uses: [hosted]
ask: Deployment clusters-otter/cluster-api
objects:
  HostedCluster clusters/otter: null
  Deployment clusters-otter/cluster-api:
    deleting: 1h
    finalizers: [hypershift.openshift.io/component-finalizer]
causes: [hypershift/component-finalizer]
applies: [hypershift/component-finalizer none]
variants:
  the Cluster stays:
    objects:
      Cluster clusters-otter/otter-m4x9z: {finalizers: [cluster.cluster.x-k8s.io]}
    causes: [hypershift/component-finalizer]
    withholds: [hypershift/component-finalizer none]
