# A hosted cluster on one bare-metal host, whose Machine waits at the provider's hook.
uses: [hosted]
ask: HostedCluster clusters/otter
objects:
  HostedCluster clusters/otter:
    spec: {platform: {type: Agent, agent: {agentNamespace: hosts}}}
  Cluster clusters-otter/otter-m4x9z:
    deleting: 1h
    finalizers: [cluster.cluster.x-k8s.io]
    annotations: {hypershift.openshift.io/cluster: clusters/otter}
    spec:
      infrastructureRef: {apiGroup: capi-provider.agent-install.openshift.io, kind: AgentCluster, name: otter}
  AgentCluster clusters-otter/otter:
    finalizers: [agentclustercapi-provider.agent-install.openshift.io/deprovision]
  Machine clusters-otter/worker:
    deleting: 1h
    finalizers: [machine.cluster.x-k8s.io]
    annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine: ""}
    conditions: {Deleting: "True WaitingForPreTerminateHook"}
    spec:
      clusterName: otter-m4x9z
      infrastructureRef: {apiGroup: capi-provider.agent-install.openshift.io, kind: AgentMachine, name: worker}
  AgentMachine clusters-otter/worker:
    finalizers: [agentmachine.agent-install.openshift.io/deprovision]
    owners: [Machine worker]
    status: {agentRef: {namespace: hosts, name: host-1}}
  Agent hosts/host-1:
    labels: {agentMachineRef: worker}
    annotations: {agentMachineRefNamespace: clusters-otter}
    spec: {clusterDeploymentName: {namespace: clusters-otter, name: otter}}
    status: {debugInfo: {state: added-to-existing-cluster}}
