ask: Widget shop/blue
objects:
  Widget shop/blue: {deleting: 3h, finalizers: [foregroundDeletion]}
  Pod shop/blue-0:
    owners: [Widget blue]
    deleting: 1s
    metadata: {creationTimestamp: 9s ago, deletionTimestamp: 25s ahead, deletionGracePeriodSeconds: 30}
causes: [kubernetes/dependents-recreated]
variants:
  the Pod was made for its cleanup:
    objects:
      Widget shop/blue: {deleting: 5m, finalizers: [foregroundDeletion, example.com/cleanup]}
      Deployment operators/shop-operator: {state: running}
      Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
    causes: [pod/grace]
  it has a finalizer of its own, and the Pods still come after hours:
    objects:
      Widget shop/blue: {finalizers: [foregroundDeletion, example.com/cleanup]}
      Deployment operators/shop-operator: {state: running}
      Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
    causes: [kubernetes/dependents-recreated, controller/running]
  its dependent was never deleted:
    objects:
      Pod shop/blue-0: null
      ConfigMap shop/blue: {owners: [Widget blue]}
    causes: [kubernetes/collector-stalled]
  the collector's log says why:
    objects:
      Pod shop/blue-0: null
      ConfigMap shop/blue-settings: {owners: [Widget blue]}
      Pod kube-system/kube-controller-manager-one:
        labels: {component: kube-controller-manager}
        spec: {nodeName: one, containers: [{name: manager}]}
        log: |
          E0302 11:59:00.000000 1 garbagecollector.go:1] error syncing item shop/blue-settings: admission webhook "guard.example.com" denied the request: it is protected
    causes: [kubernetes/collector-stalled]
  a conversion webhook of another type is down:
    objects:
      Pod shop/blue-0: null
      ConfigMap shop/blue: {owners: [Widget blue]}
      Gadget elsewhere/old: {}
      Service operators/converter: {spec: {selector: {app: converter}}}
      CustomResourceDefinition gadgets.convert.example.com:
        spec:
          versions: [{name: v1, storage: true}, {name: v2}]
          conversion: {webhook: {clientConfig: {service: {namespace: operators, name: converter}}}}
        server: {conversionFails: "conversion webhook for convert.example.com/v1, Kind=Gadget failed: no endpoints"}
    causes: [kubernetes/conversion-webhook]
