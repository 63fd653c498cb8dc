apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [networking.gke.io/ingress-finalizer, networking.gke.io/ingress-finalizer-V2]
    kinds: [Ingress]
    controller: &gke {name: GKE's load-balancer controller, leases: [ingress-gce-lock, l4-lb-controller-gce-lock], external: true}
    guards: The deletion of the HTTP load balancer.
    ifForced: Forwarding rules, proxies and backend services may stay, or the controller may collect them later.
    link: https://github.com/kubernetes/ingress-gce/blob/HEAD/pkg/utils/common/finalizer.go
  - names: [networking.gke.io/neg-finalizer]
    kinds: [ServiceNetworkEndpointGroup]
    controller: *gke
    guards: The deletion of its endpoint groups.
    ifForced: The endpoint groups stay.
    advice:
      - text: Look for backend services that still use them.
        controller: running
    link: https://github.com/kubernetes/ingress-gce/blob/HEAD/pkg/utils/common/finalizer.go
  - names: [gke.networking.io/l4-ilb-v*, gke.networking.io/l4-netlb-v*]
    kinds: [Service]
    controller: *gke
    guards: The deletion of the L4 load balancer.
    ifForced: Forwarding and firewall rules probably stay.
    link: https://github.com/kubernetes/ingress-gce/blob/HEAD/pkg/utils/common/finalizer.go
