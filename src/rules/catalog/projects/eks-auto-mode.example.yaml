ingress.eks.amazonaws.com/resources is left on an Ingress:
  ask: Ingress shop/web
  objects:
    Ingress shop/web: {deleting: 1h, finalizers: [ingress.eks.amazonaws.com/resources]}
  causes: [controller/not-found]
  says: ["The load balancer probably stays, and is billed"]

eks.amazonaws.com/termination is left on a NodeClass:
  ask: NodeClass.eks.amazonaws.com default
  objects:
    NodeClass.eks.amazonaws.com default: {deleting: 1h, finalizers: [eks.amazonaws.com/termination]}
  causes: [controller/not-found]
  says: [Its nodes are left with no class]
