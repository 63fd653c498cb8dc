kopf.zalando.org/KopfFinalizerMarker is left on a Widget:
  ask: Widget shop/blue
  objects:
    Widget shop/blue: {deleting: 1h, finalizers: [kopf.zalando.org/KopfFinalizerMarker]}
  causes: [controller/not-found]
  says: [The operator's deletion handlers do not run]
