uses: [agent]
objects:
  Deployment clusters-otter/capi-provider: null
reactions:
  - when: Machine clusters-otter/worker
    lacks: /metadata/annotations/pre-terminate.delete.hook.machine.cluster.x-k8s.io~1agentmachine
    then:
      Machine clusters-otter/worker: {conditions: {Deleting: "True WaitingForInfrastructureDeletion"}}
      AgentMachine clusters-otter/worker: {deleting: 0s}
  - when: AgentMachine clusters-otter/worker
    then:
      Machine clusters-otter/worker: null
      AgentCluster clusters-otter/otter: {deleting: 0s}
  - when: AgentCluster clusters-otter/otter
    then: {Cluster clusters-otter/otter-m4x9z: null, HostedCluster clusters/otter: null}
causes: [capi/orphaned-hook]
applies: [capi/orphaned-hook orphan, agent/orphaned-machine orphan, agent/orphaned-cluster orphan]
variants:
  the provider is crashing:
    objects:
      Deployment clusters-otter/capi-provider: {state: crashing, log: "panic: out of memory"}
    causes: [controller/down]
    withholds: [capi/orphaned-hook orphan, agent/orphaned-machine orphan, agent/orphaned-cluster orphan]
  the provider runs:
    objects:
      Deployment clusters-otter/capi-provider: {state: running}
    causes: [agent/reclaiming]
    withholds: [capi/orphaned-hook orphan]
