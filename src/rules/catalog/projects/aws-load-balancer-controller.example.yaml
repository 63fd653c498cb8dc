ingress.k8s.aws/resources is left on an Ingress:
  ask: Ingress shop/web
  objects:
    Deployment operators/aws-load-balancer-controller: {state: scaled-to-zero}
    Ingress shop/web: {deleting: 1h, finalizers: [ingress.k8s.aws/resources]}
  causes: [controller/down]
  says: ["The ALB and its groups stay, are billed, and can keep the VPC from being deleted"]

group.ingress.k8s.aws/public is left on an Ingress:
  ask: Ingress shop/web
  objects:
    Deployment operators/aws-load-balancer-controller: {state: scaled-to-zero}
    Ingress shop/web: {deleting: 1h, finalizers: [group.ingress.k8s.aws/public]}
  causes: [controller/down]
  says: [Its rules stay until the controller next updates the group]

service.k8s.aws/resources is left on a Service:
  ask: Service shop/web
  objects:
    Deployment operators/aws-load-balancer-controller: {state: scaled-to-zero}
    Service shop/web: {deleting: 1h, finalizers: [service.k8s.aws/resources]}
  causes: [controller/down]
  says: ["The NLB and its target groups stay, and are billed"]

elbv2.k8s.aws/resources is left on a TargetGroupBinding:
  ask: TargetGroupBinding.elbv2.k8s.aws shop/web
  objects:
    Deployment operators/aws-load-balancer-controller: {state: scaled-to-zero}
    TargetGroupBinding.elbv2.k8s.aws shop/web: {deleting: 1h, finalizers: [elbv2.k8s.aws/resources]}
  causes: [controller/down]
  says: [Stale targets and rules probably stay]

gateway.k8s.aws/alb is left on a Gateway:
  ask: Gateway.gateway.networking.k8s.io shop/web
  objects:
    Deployment operators/aws-load-balancer-controller: {state: scaled-to-zero}
    Gateway.gateway.networking.k8s.io shop/web: {deleting: 1h, finalizers: [gateway.k8s.aws/alb]}
  causes: [controller/down]
  says: ["The load balancer probably stays, and is billed"]
