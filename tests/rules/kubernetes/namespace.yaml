ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
  ConfigMap shop/notes: {deleting: 1h, finalizers: [unknown.example/hold]}
causes: [controller/not-found]
variants:
  its contents cannot be read:
    forbidden: [configmaps]
    causes: [chain/unreadable]
  it is empty:
    objects:
      ConfigMap shop/notes: null
    causes: [chain/finishing]
  it has a foreign entry:
    objects:
      ConfigMap shop/notes: null
      Namespace shop: {spec: {finalizers: [unknown.example/archive]}}
    causes: [namespace/spec-finalizer]
