# OLM was removed before its operators. A ClusterServiceVersion's conditions are a history, and have no type.
ask: ClusterServiceVersion shop/demo.v1
objects:
  ClusterServiceVersion shop/demo.v1:
    deleting: 1h
    finalizers: [operators.coreos.com/csv-cleanup]
    spec:
      install: {spec: {deployments: [{name: demo, spec: {template: {spec: {serviceAccountName: demo}}}}]}}
    status:
      conditions:
        - {phase: Failed, reason: InstallCheckFailed, message: "install failed: deployment demo not ready before timeout", lastTransitionTime: 20h ago}
        - {phase: Succeeded, reason: InstallSucceeded, message: install strategy completed with no errors, lastTransitionTime: 19h ago}
causes: [controller/not-found]
variants:
  OLM runs, and needs no account of the operator's:
    ask: Namespace shop
    objects:
      ClusterServiceVersion shop/demo.v1: {deleting: "no"}
      ServiceAccount shop/demo: {}
      Deployment olm/olm-operator: {state: running}
    causes: []
