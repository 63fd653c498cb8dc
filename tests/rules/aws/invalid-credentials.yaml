uses: [aws]
objects:
  HostedCluster clusters/otter:
    conditions: {ValidAWSIdentityProvider: "False InvalidIdentityProvider: WebIdentityErr"}
causes: [aws/invalid-credentials]
applies: [aws/invalid-credentials orphan]
variants:
  on an endpoint:
    ask: AWSEndpointService clusters-otter/private-router
    objects:
      AWSEndpointService clusters-otter/private-router:
        deleting: 1h
        finalizers: [hypershift.openshift.io/control-plane-operator-finalizer]
        status: {endpointID: vpce-0abc, dnsZoneID: Z123, dnsNames: [api.otter.hypershift.local]}
    causes: [aws/invalid-credentials]
    applies: [aws/invalid-credentials orphan]
  unknown is not invalid:
    objects:
      HostedCluster clusters/otter: {conditions: {ValidAWSIdentityProvider: Unknown}}
    causes: [controller/running]
    withholds: [aws/invalid-credentials orphan]
