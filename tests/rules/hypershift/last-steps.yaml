uses: [hosted]
ask: HostedCluster clusters/otter
objects:
  HostedCluster clusters/otter:
    annotations: {hypershift.openshift.io/destroy-grace-period: 2h}
    conditions: {HostedClusterDestroyed: "True for 30m"}
causes: [hypershift/grace-period]
variants:
  the grace period is no duration:
    objects:
      HostedCluster clusters/otter: {annotations: {hypershift.openshift.io/destroy-grace-period: 2 hours}}
    causes: [hypershift/grace-period]
  the destroy command was interrupted:
    objects:
      HostedCluster clusters/otter: {finalizers: [openshift.io/destroy-cluster], spec: {platform: {type: AWS}}}
    causes: [hypershift/destroy-cli]
