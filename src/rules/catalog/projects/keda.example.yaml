finalizer.keda.sh is left on a ScaledObject:
  ask: ScaledObject shop/web
  objects:
    Deployment operators/keda-operator: {state: scaled-to-zero}
    ScaledObject shop/web: {deleting: 1h, finalizers: [finalizer.keda.sh]}
  causes: [controller/down]
  says: ["The workload stays at its present size, which may be zero"]
