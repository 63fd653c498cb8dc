uses: [control-plane]
objects:
  HostedControlPlane clusters-otter/otter:
    annotations: {hypershift.openshift.io/cleanup-cloud-resources: "true"}
    conditions: {CloudResourcesDestroyed: "False RemainingCloudResources for 4m: Remaining resources: loadbalancers"}
causes: [hypershift/guest-cleanup]
