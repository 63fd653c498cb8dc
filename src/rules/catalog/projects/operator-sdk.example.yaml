helm.sdk.operatorframework.io/uninstall-release is left on a Widget:
  ask: Widget shop/blue
  objects:
    Widget shop/blue: {deleting: 1h, finalizers: [helm.sdk.operatorframework.io/uninstall-release]}
  causes: [controller/not-found]
  says: [Release objects that it owns are still garbage-collected]
