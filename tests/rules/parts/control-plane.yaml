# The same, once the deletion has reached the HostedControlPlane.
uses: [hosted]
ask: HostedControlPlane clusters-otter/otter
objects:
  HostedControlPlane clusters-otter/otter:
    deleting: 1h
    finalizers: [hypershift.openshift.io/finalizer]
    annotations: {hypershift.openshift.io/cluster: clusters/otter}
    spec: {infraID: otter-m4x9z}
