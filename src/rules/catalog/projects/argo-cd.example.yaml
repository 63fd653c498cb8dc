an approval from before the deletion does not count:
  ask: Application argocd/shop
  objects:
    StatefulSet argocd/argocd-application-controller: {state: running}
    Application argocd/shop:
      deleting: 1h
      finalizers: [resources-finalizer.argocd.argoproj.io]
      annotations: {argocd.argoproj.io/deletion-approved: 2h ago}
      status: {resources: [{kind: ConfigMap, namespace: shop, name: settings, requiresDeletionConfirmation: true}]}
  causes: [controller/paused]
  says: [Delete=confirm stops Argo CD]
  switches: ["metadata.annotations[argocd.argoproj.io/deletion-approved] disrupt"]
  variants:
    the approval is as old as the deletion:
      objects:
        Application argocd/shop: {annotations: {argocd.argoproj.io/deletion-approved: 1h ago}}
      causes: [controller/running]
      says: [Argo CD is running]
    the approval is no time:
      objects:
        Application argocd/shop: {annotations: {argocd.argoproj.io/deletion-approved: "true"}}
      causes: [controller/paused]
      says: [Delete=confirm]
      switches: ["metadata.annotations[argocd.argoproj.io/deletion-approved] disrupt"]

a project waits for its Applications:
  ask: AppProject.argoproj.io argocd/retail
  objects:
    StatefulSet argocd/argocd-application-controller: {state: running}
    AppProject.argoproj.io argocd/retail: {deleting: 1h, finalizers: [resources-finalizer.argocd.argoproj.io]}
    Application argocd/shop: {spec: {project: retail}}
  causes: [controller/running]
  says: [waits for Application argocd/shop]

pre-delete-finalizer.argocd.argoproj.io is left on an Application:
  ask: Application argocd/shop
  objects:
    Deployment operators/argocd-application-controller: {state: scaled-to-zero}
    Application argocd/shop: {deleting: 1h, finalizers: [pre-delete-finalizer.argocd.argoproj.io]}
  causes: [controller/down]
  says: [The hooks do not run]

argocd.argoproj.io/hook-finalizer is left on a Job:
  ask: Job shop/migrate
  objects:
    Deployment operators/argocd-application-controller: {state: scaled-to-zero}
    Job shop/migrate: {deleting: 1h, finalizers: [argocd.argoproj.io/hook-finalizer]}
  causes: [controller/down]
  says: [The sync may never learn how the hook ended]
