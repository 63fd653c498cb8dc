uses: [hive]
ask: ClusterPool fleet/pool
objects:
  ClusterPool fleet/pool: {deleting: 1h, finalizers: [hive.openshift.io/clusters]}
  ClusterDeployment fleet/lynx:
    deleting: "no"
    spec: {clusterPoolRef: {namespace: fleet, poolName: pool, claimName: team-a}}
causes: [hive/pool-claimed]
