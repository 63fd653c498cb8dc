# Flux's Event is the same for any error, so the error is taken from its log.
ask: Kustomization shop/web
objects:
  Deployment flux-system/kustomize-controller:
    state: running
    log: |
      {"level":"error","ts":"2026-03-02T11:59:00Z","msg":"Reconciler error","controllerKind":"Kustomization","namespace":"shop","name":"web","error":"User \"deployer\" cannot delete resource \"services\" in API group \"\" in the namespace \"shop\""}
  Kustomization shop/web:
    deleting: 1h
    finalizers: [finalizers.fluxcd.io]
    warnings: ["ReconciliationSucceeded for 1m: pruning for deleted resource failed"]
reactions:
  - {when: Kustomization shop/web, has: /spec/deletionPolicy, then: {Kustomization shop/web: null}}
causes: [catalog/failing]
applies: [catalog/failing orphan]
variants:
  the error behind it passes:
    objects:
      Deployment flux-system/kustomize-controller:
        log: |
          {"level":"error","ts":"2026-03-02T11:59:00Z","msg":"Reconciler error","namespace":"shop","name":"web","error":"context deadline exceeded"}
    causes: [controller/failing]
    withholds: [catalog/failing orphan]
  the log does not have the error:
    objects:
      Deployment flux-system/kustomize-controller: {log: ""}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  the account has just been given its rights back:
    objects:
      Deployment flux-system/kustomize-controller:
        log: |
          {"level":"error","ts":"2026-03-02T11:59:00Z","msg":"Reconciler error","namespace":"shop","name":"web","error":"User \"system:serviceaccount:shop:deployer\" cannot delete resource \"services\" in API group \"\" in the namespace \"shop\""}
      RoleBinding shop/deployer:
        metadata: {creationTimestamp: 5s ago}
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: edit}
          subjects: [{kind: ServiceAccount, name: deployer}]
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
