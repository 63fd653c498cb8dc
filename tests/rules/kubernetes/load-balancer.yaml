ask: Service shop/web
objects:
  Service shop/web:
    deleting: 1h
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}
causes: [kubernetes/load-balancer]
