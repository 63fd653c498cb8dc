uses: [control-plane]
objects:
  HostedControlPlane clusters-otter/otter:
    annotations: {hypershift.openshift.io/cleanup-cloud-resources: "true"}
    conditions: {CloudResourcesDestroyed: "False RemainingCloudResources for 4m: Remaining resources: loadbalancers"}
causes: [hypershift/guest-cleanup]
variants:
  only CVOScaledDown shows it:
    objects:
      HostedControlPlane clusters-otter/otter:
        conditions: {CloudResourcesDestroyed: null, CVOScaledDown: "True for 9m"}
    causes: [hypershift/guest-cleanup]
  the cluster-version operator does not stop:
    objects:
      HostedControlPlane clusters-otter/otter: {conditions: {CloudResourcesDestroyed: null}}
      Deployment clusters-otter/cluster-version-operator: {spec: {replicas: 0}, status: {replicas: 1}}
    causes: [hypershift/guest-cleanup]
  the default security group stays:
    objects:
      HostedControlPlane clusters-otter/otter:
        conditions:
          CloudResourcesDestroyed: null
          AWSDefaultSecurityGroupDeleted: "False AWSError: failed to delete AWS default security group"
    causes: [hypershift/guest-cleanup]
