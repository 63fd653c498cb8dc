# KEDA is scaled to zero, and the user vouches that it will not come back.
uses: [keda]
objects:
  Deployment keda/keda-operator: {state: scaled-to-zero}
assumeGone: [keda/keda-operator]
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  nobody has vouched:
    causes: [controller/down]
    withholds: [controller/gone orphan]
  it runs:
    objects:
      Deployment keda/keda-operator: {state: running}
    assumeGone: [keda/keda-operator]
    causes: [controller/running]
    withholds: [controller/gone orphan]
  its Lease is still renewed:
    objects:
      Lease keda/operator.keda.sh: {spec: {renewTime: 2s ago, leaseDurationSeconds: 15}}
    assumeGone: [keda/keda-operator]
    causes: [controller/running]
    withholds: [controller/gone orphan]
  another workload is vouched for:
    objects:
      Deployment keda/keda-admission: {state: scaled-to-zero}
    assumeGone: [keda/keda-admission, elsewhere/keda-operator]
    causes: [controller/down]
    withholds: [controller/gone orphan]
  it holds only one of two finalizers:
    objects:
      ScaledObject shop/web: {finalizers: [finalizer.keda.sh, example.com/cleanup]}
    assumeGone: [keda/keda-operator]
    causes: [controller/gone, controller/down]
    applies: [controller/gone orphan]
  the deletion is young:
    objects:
      ScaledObject shop/web: {deleting: 1m}
    assumeGone: [keda/keda-operator]
    causes: [controller/gone]
    withholds: [controller/gone orphan]
