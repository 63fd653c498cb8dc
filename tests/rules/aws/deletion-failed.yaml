uses: [aws]
objects:
  AWSMachine clusters-otter/worker:
    conditions: {InstanceReady: "False DeletingFailed: failed to terminate instance: UnauthorizedOperation"}
causes: [aws/deletion-failed]
applies: [aws/deletion-failed orphan]
variants:
  an Event shows throttling:
    objects:
      AWSMachine clusters-otter/worker:
        warnings: ["FailedTerminate for 1m: RequestLimitExceeded: Request limit exceeded"]
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
  the provider is scaled to zero:
    objects:
      Deployment clusters-otter/capi-provider: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [aws/deletion-failed orphan]
  the connection is refused:
    objects:
      AWSMachine clusters-otter/worker:
        conditions: {InstanceReady: "False DeletingFailed: dial tcp 192.0.2.1:443: connect: connection refused"}
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
  the role that is denied has a timeout in its name:
    objects:
      AWSMachine clusters-otter/worker:
        conditions: {InstanceReady: "False DeletingFailed: UnauthorizedOperation: assumed-role/session-timeout-1h is denied"}
    causes: [aws/deletion-failed]
    applies: [aws/deletion-failed orphan]
  the error is not a known one:
    objects:
      AWSMachine clusters-otter/worker:
        conditions: {InstanceReady: "False DeletingFailed: failed to terminate instance: the proxy sent a teapot"}
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
  a later Event of another sort has an error that is not known:
    objects:
      AWSMachine clusters-otter/worker: {warnings: ["FailedDescribe for 1m: the proxy sent a teapot"]}
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
  a later Event tells of a success:
    objects:
      Event clusters-otter/done:
        fields: {type: Normal, reason: SuccessfulTerminate, lastTimestamp: 1m ago, involvedObject: {kind: AWSMachine, name: worker}}
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
  its cluster's identities are as they were before the error:
    objects:
      Cluster clusters-otter/otter-m4x9z:
        spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: otter}}
      AWSCluster clusters-otter/otter: {spec: {identityRef: {kind: AWSClusterRoleIdentity, name: team}}}
      AWSClusterRoleIdentity team: {spec: {sourceIdentityRef: {kind: AWSClusterStaticIdentity, name: base}}}
      AWSClusterStaticIdentity base: {spec: {secretRef: base-keys}}
      Secret clusters-otter/base-keys: {written: {data: 3h}}
    causes: [aws/deletion-failed]
    applies: [aws/deletion-failed orphan]
  the Secret behind its cluster's identities has just been written:
    objects:
      Cluster clusters-otter/otter-m4x9z:
        spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: otter}}
      AWSCluster clusters-otter/otter: {spec: {identityRef: {kind: AWSClusterRoleIdentity, name: team}}}
      AWSClusterRoleIdentity team: {spec: {sourceIdentityRef: {kind: AWSClusterStaticIdentity, name: base}}}
      AWSClusterStaticIdentity base: {spec: {secretRef: base-keys}}
      Secret clusters-otter/base-keys: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [aws/deletion-failed orphan]
  the role of its cluster has just been corrected:
    objects:
      Cluster clusters-otter/otter-m4x9z:
        spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: otter}}
      AWSCluster clusters-otter/otter: {spec: {identityRef: {kind: AWSClusterRoleIdentity, name: team}}}
      AWSClusterRoleIdentity team: {written: {spec: 1m}, spec: {sourceIdentityRef: {kind: AWSClusterStaticIdentity, name: base}}}
      AWSClusterStaticIdentity base: {spec: {secretRef: base-keys}}
      Secret clusters-otter/base-keys: {written: {data: 3h}}
    causes: [controller/repaired]
    withholds: [aws/deletion-failed orphan]
