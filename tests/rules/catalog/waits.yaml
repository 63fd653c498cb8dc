uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {namespace: operators, workloads: [shop-operator]}
    guards: Its Sprocket.
    ifForced: The Sprocket stays.
    waitsFor: [{kind: Sprocket.example.com, name: small}]
  - names: [example.com/sprocket]
    controller: {namespace: operators, workloads: [shop-operator]}
    guards: Its Widget.
    ifForced: The Widget stays.
    waitsFor: [{kind: Widget.example.com, name: blue}]
objects:
  Sprocket shop/small: {deleting: 1h, finalizers: [unknown.example/hold]}
causes: [controller/not-found]
variants:
  they wait for each other:
    objects:
      Sprocket shop/small: {finalizers: [example.com/sprocket]}
    causes: [chain/cycle]
