# A hub with one spoke, whose agent answers.
objects:
  Deployment open-cluster-management-hub/cluster-manager-registration-controller: {state: running}
  Deployment fleetconfig-system/fleetconfig-controller-manager: {state: running}
  ManagedCluster edge:
    finalizers: [cluster.open-cluster-management.io/resource-cleanup]
    conditions: {ManagedClusterJoined: "True", ManagedClusterConditionAvailable: "True"}
  Lease edge/managed-cluster-lease: {spec: {renewTime: 10s ago}}
