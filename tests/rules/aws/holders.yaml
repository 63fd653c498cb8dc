ask: AWSCluster fleet/marten
objects:
  Deployment capa-system/capa-controller-manager: {state: running}
  Cluster fleet/marten: {deleting: 1h}
  AWSCluster fleet/marten:
    deleting: 1h
    finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
    labels: {cluster.x-k8s.io/cluster-name: marten}
    owners: [Cluster marten]
    spec: {region: eu-west-1, network: {vpc: {id: vpc-0aaa}}}
    conditions:
      VpcReady: "False DeletingFailed: failed to delete vpc: DependencyViolation: The vpc 'vpc-0aaa' has dependencies and cannot be deleted."
causes: [controller/failing]
variants:
  AWS is asked:
    aws:
      vpc-0aaa:
        - {what: load balancer front, detail: through eni-1, clusters: [marten]}
        - {what: instance i-0bad, detail: "jump-host, through eni-2", clusters: []}
    causes: [controller/failing]
  AWS sees nothing in it:
    aws: {}
    causes: [controller/failing]
