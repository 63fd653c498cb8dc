apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [agent.agent-install.openshift.io/ai-deprovision]
    kinds: [Agent]
    controller: &assisted {name: assisted-service, workloads: [assisted-service]}
    guards: The removal of the host's Node from the installed cluster.
    ifForced: The host's Node and its related objects stay.
    removal: orphan
    failure:
      conditions: [{type: Cleanup, status: 'False', reasons: [CleanupFailed]}]
    switches:
      - {field: 'metadata.annotations[agent.agent-install.openshift.io/skip-spoke-cleanup]', value: 'true'}
    link: https://github.com/openshift/assisted-service/blob/HEAD/docs/hive-integration/late-binding.md
  - names: [agentclusterinstall.agent-install.openshift.io/ai-deprovision, clusterdeployments.agent-install.openshift.io/ai-deprovision]
    kinds: [AgentClusterInstall, ClusterDeployment]
    controller: *assisted
    guards: Deregistering the cluster and unbinding its Agents.
    ifForced: The service's record and the bound Agents stay.
    removal: orphan
    link: https://github.com/openshift/assisted-service/blob/HEAD/docs/hive-integration/README.md
  - names: [infraenv.agent-install.openshift.io/ai-deprovision]
    kinds: [InfraEnv]
    controller: *assisted
    guards: Deregistering it and its hosts.
    ifForced: The service's records probably stay.
    link: https://github.com/openshift/assisted-service/blob/HEAD/docs/hive-integration/README.md
