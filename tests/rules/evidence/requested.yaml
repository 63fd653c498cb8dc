# KEDA has gone, and a package manager may be about to bring it back.
uses: [keda]
objects:
  Subscription keda/keda: {metadata: {creationTimestamp: 24h ago}}
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  it has just been asked to:
    objects:
      Subscription keda/keda: {metadata: {creationTimestamp: 20s ago}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  its reinstall has waited for longer than a stuck deletion must:
    objects:
      Subscription keda/keda: {metadata: {creationTimestamp: 30m ago}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  you vouch that the waiting reinstall will not finish:
    assumeGone: [keda/keda-operator]
    objects:
      Subscription keda/keda: {metadata: {creationTimestamp: 30m ago}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  its release has just been edited:
    objects:
      HelmRelease flux-system/prod-keda: {written: {spec: 1m}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  the new request is for another project:
    objects:
      Subscription operators/grafana: {metadata: {creationTimestamp: 20s ago}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
