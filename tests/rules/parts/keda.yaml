# KEDA was uninstalled two hours ago. Only its Lease is left.
ask: ScaledObject shop/web
objects:
  ScaledObject shop/web: {deleting: 1h, finalizers: [finalizer.keda.sh]}
  Lease keda/operator.keda.sh:
    spec: {holderIdentity: keda-operator-5d9-x2k_1, renewTime: 2h ago}
