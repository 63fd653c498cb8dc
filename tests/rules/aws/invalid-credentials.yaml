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
  the provider's log shows that AWS's sign-in is down:
    objects:
      Deployment clusters-otter/capi-provider:
        log: |
          E0302 11:59:00.000000 1 controller.go:1] "Reconciler error" err="WebIdentityErr: StatusCode: 503" namespace="clusters-otter" name="worker"
    causes: [controller/failing]
    withholds: [aws/invalid-credentials orphan]
