ask: ConfigMap shop/a
objects:
  ConfigMap shop/a: {deleting: 1h, finalizers: [foregroundDeletion], owners: [ConfigMap b]}
  ConfigMap shop/b: {deleting: 1h, finalizers: [foregroundDeletion], owners: [ConfigMap a]}
causes: [kubernetes/ownership-cycle]
applies: [kubernetes/ownership-cycle none]
variants:
  the dependent is held by something else:
    objects:
      ConfigMap shop/b: {finalizers: [unknown.example/hold]}
    causes: [controller/not-found]
    withholds: [kubernetes/ownership-cycle none]
  the dependent is to be orphaned:
    objects:
      ConfigMap shop/a: {finalizers: [orphan]}
      ConfigMap shop/b: {deleting: "no", finalizers: []}
    causes: [kubernetes/orphaning]
  there is no dependent:
    objects:
      ConfigMap shop/b: null
    causes: [kubernetes/not-released]
