# An earlier force left the Agent bound.
uses: [agent]
ask: AgentCluster clusters-otter/otter
objects:
  Deployment clusters-otter/capi-provider: null
  Machine clusters-otter/worker: null
  AgentMachine clusters-otter/worker: null
  AgentCluster clusters-otter/otter: {deleting: 1h}
causes: [agent/orphaned-cluster]
applies: [agent/orphaned-cluster orphan]
variants:
  it is paused:
    objects:
      AgentCluster clusters-otter/otter: {annotations: {cluster.x-k8s.io/paused: "true"}}
    causes: [agent/orphaned-cluster]
    withholds: [agent/orphaned-cluster orphan]
