apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [gateway-exists-finalizer.gateway.networking.k8s.io]
    kinds: [GatewayClass]
    guards: Gateways of this class.
    ifForced: Its Gateways are left with no class.
    waitsFor:
      - {kind: Gateway.gateway.networking.k8s.io, namespace: '*', where: {spec.gatewayClassName: '{metadata.name}'}}
    link: https://github.com/kubernetes-sigs/gateway-api/blob/HEAD/apis/v1/gatewayclass_types.go
