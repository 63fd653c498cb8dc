an Agent does not finish:
  ask: Agent hosts/host-1
  objects:
    Deployment multicluster-engine/assisted-service: {state: running}
    Agent hosts/host-1: {deleting: 1h, finalizers: [agent.agent-install.openshift.io/ai-deprovision]}
  causes: [controller/running]
  says: [skip-spoke-cleanup]
  switches: ["metadata.annotations[agent.agent-install.openshift.io/skip-spoke-cleanup] orphan"]

agentclusterinstall.agent-install.openshift.io/ai-deprovision is left on an AgentClusterInstall:
  ask: AgentClusterInstall.extensions.hive.openshift.io hosts/edge
  objects:
    Deployment operators/assisted-service: {state: scaled-to-zero}
    AgentClusterInstall.extensions.hive.openshift.io hosts/edge: {deleting: 1h, finalizers: [agentclusterinstall.agent-install.openshift.io/ai-deprovision]}
  causes: [controller/down]
  says: [The service's record and the bound Agents stay]

infraenv.agent-install.openshift.io/ai-deprovision is left on an InfraEnv:
  ask: InfraEnv.agent-install.openshift.io hosts/edge
  objects:
    Deployment operators/assisted-service: {state: scaled-to-zero}
    InfraEnv.agent-install.openshift.io hosts/edge: {deleting: 1h, finalizers: [infraenv.agent-install.openshift.io/ai-deprovision]}
  causes: [controller/down]
  says: [The service's records probably stay]
