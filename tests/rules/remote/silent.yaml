# The hub has given the agent up, and the spoke shows it scaled to zero.
uses: [hub, silent-spoke]
ask: ManifestWork edge/orders
remote: edge
objects:
  ManifestWork edge/orders:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
there:
  Klusterlet klusterlet: {spec: {clusterName: edge}}
  Deployment open-cluster-management-agent/klusterlet-work-agent: {state: scaled-to-zero}
  AppliedManifestWork d40a-orders: {spec: {manifestWorkName: orders}}
causes: [ocm/unreachable]
applies: [ocm/unreachable orphan]
variants:
  the agent runs, and cannot reach the hub:
    there:
      Klusterlet klusterlet:
        conditions: {HubConnectionDegraded: "True HubKubeConfigError: dial tcp 192.0.2.1:6443: connection refused"}
      Deployment open-cluster-management-agent/klusterlet-work-agent: {state: running}
    causes: [ocm/agent-down]
    withholds: [ocm/unreachable orphan]
  the agent is crashing:
    there:
      Deployment open-cluster-management-agent/klusterlet-work-agent: {state: crashing}
    causes: [ocm/agent-down]
    withholds: [ocm/unreachable orphan]
