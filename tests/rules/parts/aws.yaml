# A hosted cluster's deleted AWSMachine.
uses: [hosted]
ask: AWSMachine clusters-otter/worker
objects:
  Cluster clusters-otter/otter-m4x9z:
    annotations: {hypershift.openshift.io/cluster: clusters/otter}
  AWSMachine clusters-otter/worker:
    deleting: 1h
    finalizers: [awsmachine.infrastructure.cluster.x-k8s.io]
    labels: {cluster.x-k8s.io/cluster-name: otter-m4x9z}
    spec: {providerID: "aws:///us-east-1a/i-0abc"}
