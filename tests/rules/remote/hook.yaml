uses: [hub]
ask: ManagedClusterAddOn edge/backup
remote: edge
objects:
  ManagedClusterAddOn edge/backup:
    deleting: 1h
    finalizers: [addon.open-cluster-management.io/addon-pre-delete]
    conditions: {HookManifestCompleted: "False HookManifestIsNotCompleted"}
  ManifestWork edge/addon-backup-pre-delete:
    status: {resourceStatus: {manifests: [{resourceMeta: {group: batch, kind: Job, namespace: agent, name: cleanup}}]}}
there:
  Klusterlet klusterlet: {spec: {clusterName: edge}}
  Deployment open-cluster-management-agent/klusterlet-work-agent: {state: running}
  AppliedManifestWork d40a-hook: {spec: {manifestWorkName: addon-backup-pre-delete}}
  Job agent/cleanup: {conditions: {Failed: "True BackoffLimitExceeded"}}
causes: [ocm/pre-delete-hook]
variants:
  it still runs, and the agent has only lost some rights:
    there:
      Klusterlet klusterlet:
        conditions: {HubConnectionDegraded: "True HubKubeConfigUnauthorized: Operation for resource leases is not allowed"}
      Job agent/cleanup: {conditions: {Failed: null}}
    causes: [ocm/pre-delete-hook]
