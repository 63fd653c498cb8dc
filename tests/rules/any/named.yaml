# A message names only a kind, which leads to the objects of that kind that are related to the held one.
uses: [widget]
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
  Widget shop/blue: {conditions: {Deleting: "True Waiting: Gizmo still exists, retrying"}}
  Gizmo shop/blue: {deleting: 1h, finalizers: [other.example.org/cleanup]}
  Gizmo shop/green: {deleting: 1h, finalizers: [other.example.org/unrelated]}
causes: [controller/not-found]
variants:
  the one that refers to it is not deleting, and is broken:
    objects:
      Gizmo shop/blue: null
      Gizmo shop/red:
        spec: {target: {holder: blue}}
        conditions: {Ready: "False SyncFailed: failed to sync: the disk is full"}
    causes: [controller/running]
  the kind is written as two words:
    objects:
      Widget shop/blue: {conditions: {Deleting: "True Waiting: waiting for its widget class to go"}}
      WidgetClass shop/blue: {}
    causes: [controller/running]
  a cluster-scoped object waits for no stranger of that kind:
    ask: XDatabase orders
    objects:
      XDatabase orders:
        deleting: 1h
        finalizers: [example.com/cleanup]
        conditions: {Deleting: "True Waiting: waiting for gizmos to be deleted"}
    causes: [controller/running]
  a rule has listed those that it waits for, and none is left:
    ruleFile:
      - names: [example.com/cleanup]
        controller: {namespace: operators, workloads: [shop-operator]}
        guards: Its Gizmos.
        ifForced: They stay.
        waitsFor: [{kind: Gizmo.other.example.org, where: {spec.widget: "{metadata.name}"}}]
    causes: [controller/running]
  an error that is not known as a wait speaks of a user, which is deleting:
    objects:
      Widget shop/blue: {conditions: {Deleting: null, Ready: "False DeleteFailed: it can't be removed, while there are Gizmo pointing at it"}}
      Gizmo shop/blue: null
      Gizmo shop/green: {spec: {widgetRef: blue}}
    causes: [controller/not-found]
