uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, namespace: operators, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
    removal: orphan
objects:
  Deployment operators/shop-operator: null
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  its Lease is fresh:
    objects:
      Lease operators/shop-lock: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 1s ago}}
    causes: [controller/running]
    withholds: [controller/gone orphan]
  it is scaled to zero:
    objects:
      Deployment operators/shop-operator: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [controller/gone orphan]
  its Pods cannot be read:
    forbidden: [pods]
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  admission refuses:
    objects:
      Widget shop/blue: {server: {refuses: 'Widget.example.com "blue" is invalid: spec.size: Required value'}}
    causes: [admission/invalid, controller/gone]
    withholds: [controller/gone orphan]
  its namespace was forced:
    objects:
      Namespace shop: null
    causes: [namespace/forced, controller/gone]
    withholds: [controller/gone orphan]
  the rule file misspells the workload:
    objects:
      Deployment operators/shop-operater: {state: running}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  the rule file's kind can never match:
    ruleFile:
      - names: [example.com/cleanup]
        kinds: [widgets]
        controller: {namespace: operators, workloads: [shop-operator]}
        guards: Its bucket.
        ifForced: The bucket stays.
        removal: orphan
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
