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
  an OpenStack image is left:
    objects:
      HostedCluster clusters/otter:
        conditions: {HostedClusterDestroyed: null}
        spec: {platform: {type: OpenStack}}
      Image clusters-otter/rhcos: {deleting: 1h, finalizers: [openstack.k-orc.cloud/image]}
    causes: [controller/not-found]
