# On top of `hub`: the agent stopped answering before anything was deleted.
objects:
  ManagedCluster edge:
    conditions:
      ManagedClusterConditionAvailable: "Unknown ManagedClusterLeaseUpdateStopped for 3h"
  Lease edge/managed-cluster-lease: {spec: {renewTime: 3h5m ago}}
