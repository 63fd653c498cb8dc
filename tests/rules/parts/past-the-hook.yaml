# On top of `agent`: the hook has gone, and Cluster API has deleted the AgentMachine.
objects:
  Machine clusters-otter/worker:
    annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine: null}
    conditions: {Deleting: "True WaitingForInfrastructureDeletion"}
  AgentMachine clusters-otter/worker: {deleting: 50m}
