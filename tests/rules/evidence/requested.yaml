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
  an old Application lists its Deployment:
    objects:
      Application argocd/platform:
        metadata: {creationTimestamp: 24h ago}
        status: {resources: [{kind: Deployment, namespace: keda, name: keda-operator}]}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  an old Kustomization lists its Deployment:
    objects:
      Kustomization flux-system/controllers:
        metadata: {creationTimestamp: 24h ago}
        status: {inventory: {entries: [{id: keda_keda-operator_apps_Deployment}]}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  an old release of another name has its chart:
    objects:
      HelmRelease flux-system/scaling:
        metadata: {creationTimestamp: 24h ago}
        spec: {chart: {spec: {chart: ./charts/keda}}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  one of an Application's sources is its chart:
    objects:
      Application argocd/scaling:
        metadata: {creationTimestamp: 24h ago}
        spec: {destination: {server: 'https://kubernetes.default.svc'}, sources: [{ref: values}, {chart: keda}]}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  its chart is for another cluster:
    objects:
      Application argocd/prod-keda:
        metadata: {creationTimestamp: 20s ago}
        spec: {destination: {server: 'https://prod.example:6443'}, source: {chart: keda}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  an Application of a like name lists only other things:
    objects:
      Application argocd/keda-dashboards:
        metadata: {creationTimestamp: 20s ago}
        status: {resources: [{kind: ConfigMap, name: keda}, {kind: Deployment, name: keda-exporter}]}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  an old release has the chart of an add-on:
    objects:
      HelmRelease keda/http:
        metadata: {creationTimestamp: 24h ago}
        spec: {chart: {spec: {chart: keda-add-ons-http}}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
