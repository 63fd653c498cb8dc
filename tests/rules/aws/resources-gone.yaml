uses: [aws]
aws: {i-0abc: gone}
causes: [aws/resources-gone]
applies: [aws/resources-gone none]
variants:
  the instance exists:
    aws: {}
    causes: [controller/running]
    withholds: [aws/resources-gone none]
  AWS gives no answer:
    aws: {i-0abc: the credentials are for another account}
    causes: [controller/running]
    withholds: [aws/resources-gone none]
  the finalizer also guards bootstrap data:
    objects:
      AWSMachine clusters-otter/worker: {spec: {cloudInit: {secretPrefix: otter/worker}}}
    causes: [controller/running]
    withholds: [aws/resources-gone none]
  its cluster is in another region than its providerID:
    objects:
      HostedCluster clusters/otter: {spec: {platform: {aws: {region: eu-west-1}}}}
    causes: [controller/running]
    withholds: [aws/resources-gone none]
  an endpoint service is gone:
    ask: AWSEndpointService clusters-otter/router
    aws: {vpce-svc-0a: gone}
    objects:
      AWSEndpointService clusters-otter/router:
        deleting: 1h
        finalizers: [hypershift.openshift.io/hypershift-operator-finalizer]
        status: {endpointServiceName: com.amazonaws.vpce.us-east-1.vpce-svc-0a}
    causes: [aws/resources-gone]
    applies: [aws/resources-gone none]
  an endpoint is gone, and its DNS record is not:
    ask: AWSEndpointService clusters-otter/router
    aws: {vpce-0b: gone}
    objects:
      HostedCluster clusters/otter: {spec: {platform: {aws: {region: us-east-1}}}}
      AWSEndpointService clusters-otter/router:
        deleting: 1h
        finalizers: [hypershift.openshift.io/control-plane-operator-finalizer]
        status: {endpointID: vpce-0b, dnsZoneID: Z1, dnsNames: [api.otter.example.com]}
    causes: [controller/running]
    withholds: [aws/resources-gone none]
  a load balancer is gone, with all that had its tag:
    ask: Ingress shop/front
    aws:
      front-1.us-east-1.elb.amazonaws.com: gone
      ingress.k8s.aws/stack:shop/front: gone
      elbv2.k8s.aws/resource:backend-sg: gone
    objects: &ingress
      Deployment kube-system/aws-load-balancer-controller: {state: running}
      Ingress shop/front:
        deleting: 1h
        finalizers: [ingress.k8s.aws/resources]
        status: {loadBalancer: {ingress: [{hostname: front-1.us-east-1.elb.amazonaws.com}]}}
    causes: [aws/resources-gone]
    applies: [aws/resources-gone none]
  its target group has outlived it:
    ask: Ingress shop/front
    aws: {front-1.us-east-1.elb.amazonaws.com: gone}
    objects: *ingress
    causes: [controller/running]
    withholds: [aws/resources-gone none]
