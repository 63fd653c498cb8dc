# The last load balancer is gone, and the controller's shared backend security group is not.
ask: Ingress shop/front
aws: {front-1.us-east-1.elb.amazonaws.com: gone, "ingress.k8s.aws/stack:shop/front": gone}
objects:
  Deployment kube-system/aws-load-balancer-controller: {state: running}
  Ingress shop/front:
    deleting: 1h
    finalizers: [ingress.k8s.aws/resources]
    status: {loadBalancer: {ingress: [{hostname: front-1.us-east-1.elb.amazonaws.com}]}}
causes: [aws/resources-gone]
applies: [aws/resources-gone orphan]
variants:
  another Service still uses the group:
    objects:
      Service till/front: {finalizers: [service.k8s.aws/resources]}
    causes: [aws/resources-gone]
    applies: [aws/resources-gone none]
    withholds: [aws/resources-gone orphan]
  AWS gives no answer about the load balancer:
    aws: {front-1.us-east-1.elb.amazonaws.com: the credentials are for another account, "ingress.k8s.aws/stack:shop/front": gone}
    causes: [controller/running]
    withholds: [aws/resources-gone orphan]
  the load balancer exists:
    aws: {"ingress.k8s.aws/stack:shop/front": gone}
    causes: [controller/running]
    withholds: [aws/resources-gone orphan]
