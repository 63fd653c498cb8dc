apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [istio-finalizer.install.istio.io]
    kinds: [IstioOperator]
    controller: {name: the Istio operator, workloads: [istio-operator*]}
    guards: The removal of what the operator installed.
    ifForced: The control plane's objects stay, except those in a namespace that is being deleted.
    removal: orphan
    advice:
      - text: Next time, delete this object before the operator.
        controller: down
    link: https://github.com/istio/istio/issues/18815
