tigera.io/operator-cleanup is left on an Installation:
  ask: Installation.operator.tigera.io default
  objects:
    Deployment operators/tigera-operator: {state: scaled-to-zero}
    Installation.operator.tigera.io default: {deleting: 1h, finalizers: [tigera.io/operator-cleanup]}
  causes: [controller/down]
  says: [The network of the remaining Pods cannot be torn down]

tigera.io/cni-protector is left on a ServiceAccount:
  ask: ServiceAccount calico-system/calico-node
  objects:
    Deployment operators/tigera-operator: {state: scaled-to-zero}
    ServiceAccount calico-system/calico-node: {deleting: 1h, finalizers: [tigera.io/cni-protector]}
  causes: [controller/down]
  says: [Tearing down Pods can fail]
