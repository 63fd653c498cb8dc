networking.gke.io/ingress-finalizer-V2 is left on an Ingress:
  ask: Ingress shop/web
  objects:
    Ingress shop/web: {deleting: 1h, finalizers: [networking.gke.io/ingress-finalizer-V2]}
  causes: [controller/not-found]
  says: ["Forwarding rules, proxies and backend services may stay, or the controller may collect them later"]

networking.gke.io/neg-finalizer is left on a ServiceNetworkEndpointGroup:
  ask: ServiceNetworkEndpointGroup.networking.gke.io shop/web
  objects:
    ServiceNetworkEndpointGroup.networking.gke.io shop/web: {deleting: 1h, finalizers: [networking.gke.io/neg-finalizer]}
  causes: [controller/not-found]
  says: [The endpoint groups stay]

gke.networking.io/l4-ilb-v2 is left on a Service:
  ask: Service shop/web
  objects:
    Service shop/web: {deleting: 1h, finalizers: [gke.networking.io/l4-ilb-v2]}
  causes: [controller/not-found]
  says: [Forwarding and firewall rules probably stay]
