ask: AzureClusterIdentity fleet/identity
objects:
  AzureClusterIdentity fleet/identity:
    deleting: 1h
    finalizers: [azurecluster.infrastructure.cluster.x-k8s.io/0a1b2c]
causes: [azure/identity-held]
applies: [azure/identity-held none]
variants:
  a cluster uses it:
    objects:
      AzureCluster fleet/heron: {spec: {identityRef: {name: identity}}}
    causes: [azure/identity-held]
    withholds: [azure/identity-held none]
