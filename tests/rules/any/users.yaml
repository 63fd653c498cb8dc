# A spec says what its object would like, and a status what it has got hold of.
uses: [widget]
ask: WidgetClass shop/large
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
  WidgetClass shop/large:
    deleting: 1h
    finalizers: [example.com/in-use]
    conditions: {Active: "False CheckInactive: Can't admit new widgets"}
  Widget shop/blue:
    deleting: "no"
    status: {admission: {widgetClass: large}, sprockets: [{name: capacity, state: Pending}]}
  Widget shop/idle: {spec: {widgetClassName: large}}
  Sprocket shop/capacity: {conditions: {Active: "False BadParameters: its parameters are not found"}}
causes: [controller/failing]
variants:
  a user that only names it is deleting, and the holder still counts for more:
    objects:
      Widget shop/idle: {deleting: 1h, finalizers: [example.com/cleanup]}
    causes: [controller/failing]
  an inventory that lists it does not hold it:
    objects:
      Widget shop/blue: {status: {admission: null, resources: [{kind: WidgetClass, name: large}]}}
    causes: [controller/failing]
  a name in a spec shows no cycle:
    objects:
      WidgetClass shop/large: {conditions: {Active: null}, spec: {widget: idle}}
      Widget shop/blue: null
      Widget shop/idle: {deleting: 1h, finalizers: [example.com/cleanup]}
    causes: [controller/running]
  its holder has outlived its own Pod:
    objects:
      Widget shop/blue: {spec: {podName: gateway-0}, status: {sprockets: null}}
    causes: [controller/failing]
  its holder says in a plain field that it is not ready:
    objects:
      Widget shop/blue: {status: {sprockets: null, readyToUse: false}}
    causes: [controller/failing]
