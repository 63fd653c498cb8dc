# A rule knows the finalizer, so a setting in which the object differs is left out: it may be what keeps the data.
uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
objects:
  Widget shop/blue: {spec: {keepBucket: true}}
  Widget shop/green: &peer {finalizers: [example.com/cleanup], spec: {keepBucket: false}}
  Widget shop/teal: *peer
causes: [controller/running]
variants:
  what it was bound to by UID has gone, and cannot be restored:
    objects:
      Sprocket shop/other: {}
      Widget shop/blue: {spec: {sprocketRef: {name: main, uid: 4f1c}}}
    causes: [controller/running]
