acme.cert-manager.io/finalizer is left on a Challenge:
  ask: Challenge shop/web
  objects:
    Deployment operators/cert-manager: {state: scaled-to-zero}
    Challenge shop/web: {deleting: 1h, finalizers: [acme.cert-manager.io/finalizer]}
  causes: [controller/down]
  says: ["A DNS TXT record stays, if its solver made one"]
