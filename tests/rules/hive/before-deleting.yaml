uses: [hive]
ask: Namespace fleet
objects:
  ClusterDeployment fleet/lynx: {deleting: "no"}
causes: [hive/namespace-leaks-cluster]
variants:
  it is paused:
    ask: ClusterDeployment fleet/lynx
    objects:
      ClusterDeployment fleet/lynx: {annotations: {hive.openshift.io/reconcile-pause: "true"}}
    causes: [hive/paused]
