# The agent answered, and was then unjoined. Only the spoke shows that, and only its address says which spoke it is.
uses: [hub]
ask: ManagedCluster edge
remote: edge
objects:
  ManagedCluster edge:
    deleting: 1h
    spec: {managedClusterClientConfigs: [{url: memory}]}
    conditions: {ManagedClusterConditionAvailable: "Unknown ManagedClusterLeaseUpdateStopped for 55m"}
  Lease edge/managed-cluster-lease: {spec: {renewTime: 1h ago}}
  ManifestWork edge/orders:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    conditions: {Deleting: "True WorkDeleting for 1h"}
  ManifestWork edge/billing:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    conditions: {Deleting: "True WorkDeleting for 1h"}
reactions:
  - {when: ManifestWork edge/orders, then: {ManagedCluster edge: null}}
causes: [ocm/unreachable]
applies: [ocm/unreachable orphan]
variants:
  the agent runs, and is cut off in words that nobody has listed:
    there:
      Klusterlet klusterlet:
        spec: {clusterName: edge}
        conditions: {HubConnectionDegraded: "True BootstrapSecretError,HubKubeConfigError: the proxy hung up"}
      Deployment open-cluster-management-agent/klusterlet-work-agent: {state: running}
    causes: [ocm/agent-down]
    withholds: [ocm/unreachable orphan]
  the agent runs, and the hub has only taken its Lease away:
    there:
      Klusterlet klusterlet:
        spec: {clusterName: edge}
        conditions: {HubConnectionDegraded: "True BootstrapSecretFunctional,HubKubeConfigUnauthorized: Operation for resource is not allowed"}
      Deployment open-cluster-management-agent/klusterlet-work-agent: {state: running}
    causes: [ocm/work-deleting]
    withholds: [ocm/unreachable orphan]
