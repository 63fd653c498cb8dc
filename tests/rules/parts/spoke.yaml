# A deleted Spoke of the hub's one cluster.
uses: [hub]
ask: Spoke fleet/edge
objects:
  Spoke fleet/edge:
    deleting: 1h
    finalizers:
      - fleetconfig.open-cluster-management.io/hub-cleanup-preflight
      - fleetconfig.open-cluster-management.io/spoke-cleanup
      - fleetconfig.open-cluster-management.io/hub-cleanup
    conditions: {SpokeJoined: "True"}
