# Argo CD is down. Bringing it back destroys what the Application lists.
uses: [database]
ask: Application argocd/shop
objects:
  StatefulSet argocd/argocd-application-controller: {state: scaled-to-zero}
  Application argocd/shop:
    deleting: 1h
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {server: "https://kubernetes.default.svc"}}
    status: {resources: [{version: v1, kind: PersistentVolumeClaim, namespace: shop, name: data-db-1}]}
causes: [controller/down]
destroys: &claim [PersistentVolumeClaim shop/data-db-1]
variants:
  before it is deleted:
    objects:
      StatefulSet argocd/argocd-application-controller: {state: running}
      Application argocd/shop: {deleting: "no"}
    destroys: *claim
  in a manifest:
    manifest: [Application argocd/shop]
    objects:
      StatefulSet argocd/argocd-application-controller: {state: running}
      Application argocd/shop: {deleting: "no"}
    destroys: *claim
  the claim is marked to stay:
    objects:
      PersistentVolumeClaim shop/data-db-1: {annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}
    causes: [controller/down]
  it deploys to another cluster:
    objects:
      Application argocd/shop: {spec: {destination: {server: "https://edge.example.com"}}}
    causes: [controller/down]
    destroys: [Application argocd/shop]
  it lists an Application that lists the namespace:
    objects:
      Application argocd/shop: {status: {resources: [{group: argoproj.io, kind: Application, namespace: argocd, name: inner}]}}
      Application argocd/inner: {finalizers: [resources-finalizer.argocd.argoproj.io], status: {resources: [{kind: Namespace, name: shop}]}}
    causes: [controller/down]
    destroys: *claim
  another Application waits for the same controller:
    ask: Application argocd/empty
    objects:
      Application argocd/empty: {deleting: 1h, finalizers: [resources-finalizer.argocd.argoproj.io]}
    causes: [controller/down]
    destroys: *claim
  a Kustomization prunes it:
    ask: Kustomization shop/all
    objects:
      Deployment flux-system/kustomize-controller: {state: running}
      Kustomization shop/all:
        finalizers: [finalizers.fluxcd.io]
        spec: {prune: true}
        status: {inventory: {entries: [{id: shop_data-db-1__PersistentVolumeClaim, v: v1}]}}
    destroys: *claim
  a Kustomization does not prune:
    ask: Kustomization shop/all
    objects:
      Deployment flux-system/kustomize-controller: {state: running}
      Kustomization shop/all:
        finalizers: [finalizers.fluxcd.io]
        spec: {prune: false}
        status: {inventory: {entries: [{id: shop_data-db-1__PersistentVolumeClaim, v: v1}]}}
  skipping a release's failed hook destroys its claim:
    ask: HelmRelease shop/db
    objects:
      Deployment flux-system/helm-controller: {state: running}
      HelmRelease shop/db:
        deleting: 1h
        finalizers: [finalizers.fluxcd.io]
        conditions: {Ready: "False UninstallFailed: Helm uninstall failed: job db-final-backup failed: BackoffLimitExceeded"}
        status: {history: [{name: db, namespace: shop}]}
      PersistentVolumeClaim shop/data-db-1: {annotations: {meta.helm.sh/release-name: db, meta.helm.sh/release-namespace: shop}}
    reactions: [{when: HelmRelease shop/db, has: /spec/uninstall/disableHooks, then: {HelmRelease shop/db: null}}]
    causes: [catalog/failing]
    applies: [catalog/failing disrupt]
    destroys: *claim
  a Crossplane claim takes a cloud resource of a kind that is not known to be empty:
    ask: Database shop/orders
    objects:
      Deployment crossplane-system/crossplane: {state: running}
      Database shop/orders:
        finalizers: [finalizer.apiextensions.crossplane.io]
        spec: {resourceRef: {apiVersion: platform.example.org/v1, kind: XDatabase, name: orders-1}}
      XDatabase orders-1:
        finalizers: [composite.apiextensions.crossplane.io]
        spec:
          resourceRefs:
            - {apiVersion: ec2.aws.upbound.io/v1beta1, kind: VPC, name: net}
            - {apiVersion: ec2.aws.upbound.io/v1beta1, kind: Host, name: box}
      VPC net: &managed {owners: [XDatabase orders-1], finalizers: [finalizer.managedresource.crossplane.io], spec: {deletionPolicy: Delete}}
      Host box: *managed
    causes: [controller/not-found]
    destroys: [Host box]
