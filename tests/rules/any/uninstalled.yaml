# KEDA's finalizer is all that it has left.
uses: [keda]
ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
reactions:
  - when: ScaledObject shop/web
    then: {Namespace shop: null}
causes: [controller/gone]
applies: [controller/gone orphan]
