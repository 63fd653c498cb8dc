a class waits for its Gateways:
  ask: GatewayClass.gateway.networking.k8s.io public
  objects:
    GatewayClass.gateway.networking.k8s.io public: {deleting: 1h, finalizers: [gateway-exists-finalizer.gateway.networking.k8s.io]}
    Gateway.gateway.networking.k8s.io shop/web: {spec: {gatewayClassName: public}}
  causes: [controller/not-found]
  says: [1 Gateway]
