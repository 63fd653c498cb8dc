# KEDA is gone, so `abandon` would free the ScaledObject. An inferred link must not lead it there.
uses: [keda, widget]
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
  ScaledObject shop/web: {owners: [Widget blue]}
causes: [controller/gone]
variants:
  it is in an inventory, in another namespace:
    objects:
      ScaledObject shop/web: null
      ScaledObject store/web: {deleting: 1h, finalizers: [finalizer.keda.sh]}
      Widget shop/blue:
        status: {resources: [{group: keda.sh, kind: ScaledObject, namespace: store, name: web}]}
    causes: [controller/gone]
  it is in Flux's kind of inventory:
    objects:
      ScaledObject shop/web: {owners: []}
      Widget shop/blue: {status: {inventory: {entries: [{id: shop_web_keda.sh_ScaledObject}]}}}
    causes: [controller/gone]
  a condition names it:
    objects:
      ScaledObject shop/web: {owners: []}
      Widget shop/blue: {conditions: {Deleting: "True Waiting: waiting for ScaledObject web to be deleted"}}
    causes: [controller/gone]
  it is only deleting nearby:
    objects:
      ScaledObject shop/web: {owners: []}
    causes: [controller/running]
  the owner has a failure of its own:
    objects:
      Widget shop/blue: {conditions: {Ready: "False DeleteFailed: deleting the bucket: access denied"}}
    causes: [controller/failing, controller/gone]
  the namespace holds both, so its plan is the same as without the link:
    ask: Namespace shop
    objects:
      Namespace shop: {deleting: 1h}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  a Secret is held for its user:
    ask: Namespace shop
    objects:
      ScaledObject shop/web: null
      Namespace shop: {deleting: 1h}
      Secret shop/keys: {deleting: 1h, finalizers: [example.com/secret]}
      Widget shop/blue:
        spec: {secretRef: {name: keys}}
        conditions: {Ready: "False DeleteFailed: deleting the bucket: access denied"}
    causes: [controller/failing]
  a class is kept for a user that nobody has deleted:
    ask: WidgetClass shop/large
    objects:
      Widget shop/blue: {deleting: "no", spec: {widgetClassName: large}}
      WidgetClass shop/large: {deleting: 1h, finalizers: [example.com/in-use]}
    causes: [controller/running]
  each waits for the other:
    objects:
      ScaledObject shop/web: null
      Widget shop/blue: {status: {resources: [{kind: Sprocket, name: left}]}}
      Sprocket shop/left:
        deleting: 1h
        finalizers: [example.com/cleanup]
        conditions: {Deleting: "True Waiting: waiting for Widget blue to be deleted"}
    causes: [chain/cycle]
  its provider is in another group, and its Cluster is gone:
    objects:
      Cluster shop/other: {}
      Widget shop/blue: {labels: {cluster.x-k8s.io/cluster-name: otter}}
    causes: [capi/stranded]
  a user names it in a plain field:
    objects:
      ScaledObject shop/web: null
      Sprocket shop/left: {spec: {widget: blue}}
    causes: [controller/running]
  it fails while a user that nobody has deleted is left:
    objects:
      ScaledObject shop/web: null
      Sprocket shop/left: {spec: {widget: blue}}
      Widget shop/blue:
        conditions: {Ready: "False DeleteFailed: failed to delete widget blue: has 1 using ips"}
    causes: [controller/failing]
