# An entry says what its cleanup destroys, and which switch keeps that.
ask: KafkaTopic shop/orders
objects:
  KafkaTopic shop/orders: {finalizers: [strimzi.io/topic-operator]}
  Deployment shop/main-entity-operator: {state: running}
destroys: [KafkaTopic shop/orders]
variants:
  the switch is set:
    objects:
      KafkaTopic shop/orders: {annotations: {strimzi.io/managed: "false"}}
  the plan skips the cleanup, so it destroys nothing:
    objects:
      KafkaTopic shop/orders: {deleting: 1h}
      Deployment shop/main-entity-operator: {state: scaled-to-zero}
    assumeGone: [shop/main-entity-operator]
    causes: [controller/gone]
    applies: [controller/gone orphan]
    destroys: [KafkaTopic shop/orders]
  a CRD takes its instances:
    ask: CustomResourceDefinition widgets.example.com
    objects:
      CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
      Widget shop/blue: {}
      Widget lab/red: {}
    destroys: [CustomResourceDefinition widgets.example.com]
