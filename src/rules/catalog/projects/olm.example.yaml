operators.coreos.com/csv-cleanup is left on a ClusterServiceVersion:
  ask: ClusterServiceVersion shop/demo.v1
  objects:
    Deployment operators/olm-operator: {state: scaled-to-zero}
    ClusterServiceVersion shop/demo.v1: {deleting: 1h, finalizers: [operators.coreos.com/csv-cleanup]}
  causes: [controller/down]
  says: ["The operator's roles and webhook configurations stay, and a dead webhook can block other deletions"]

olm.operatorframework.io/cleanup-unpack-cache is left on a ClusterExtension:
  ask: ClusterExtension.olm.operatorframework.io demo
  objects:
    Deployment operators/operator-controller-controller-manager: {state: scaled-to-zero}
    ClusterExtension.olm.operatorframework.io demo: {deleting: 1h, finalizers: [olm.operatorframework.io/cleanup-unpack-cache]}
  causes: [controller/down]
  says: [Cache entries may stay]
