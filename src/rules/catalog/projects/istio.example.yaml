istio-finalizer.install.istio.io is left on an IstioOperator:
  ask: IstioOperator.install.istio.io istio-system/mesh
  objects:
    Deployment operators/istio-operator: {state: scaled-to-zero}
    IstioOperator.install.istio.io istio-system/mesh: {deleting: 1h, finalizers: [istio-finalizer.install.istio.io]}
  causes: [controller/down]
  says: ["The control plane's objects stay, except those in a namespace that is being deleted"]
