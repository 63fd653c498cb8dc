a drain fails:
  ask: Machine.machine.openshift.io openshift-machine-api/worker-1
  objects:
    Deployment openshift-machine-api/machine-api-controllers: {state: running}
    Machine.machine.openshift.io openshift-machine-api/worker-1:
      deleting: 1h
      finalizers: [machine.machine.openshift.io]
      conditions: {Drained: "False DrainError: could not drain machine: the request failed"}
  causes: [controller/failing]
  says: [skips the drain]
  switches: ["metadata.annotations[machine.openshift.io/exclude-node-draining] disrupt"]

ingresscontroller.operator.openshift.io/finalizer-ingresscontroller is left on an IngressController:
  ask: IngressController.operator.openshift.io openshift-ingress-operator/default
  objects:
    Deployment operators/ingress-operator: {state: scaled-to-zero}
    IngressController.operator.openshift.io openshift-ingress-operator/default: {deleting: 1h, finalizers: [ingresscontroller.operator.openshift.io/finalizer-ingresscontroller]}
  causes: [controller/down]
  says: [The router and its load balancer probably stay]
