# In each variant something is alive or at work, although the usual signs of that are missing.
uses: [keda]
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  it runs under a Helm alias with no Lease, beside the binding of an old install:
    ask: ExternalSecret shop/login
    objects:
      ExternalSecret shop/login: {deleting: 1h, finalizers: [externalsecrets.external-secrets.io/externalsecret-cleanup]}
      Deployment platform/vault-sync:
        state: running
        spec: {template: {spec: {serviceAccountName: vault-sync}}}
      ClusterRole secrets:
        fields: {rules: [{apiGroups: [external-secrets.io], resources: [externalsecrets, externalsecrets/finalizers], verbs: [update]}]}
      ClusterRoleBinding secrets:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: secrets}
          subjects:
            - {kind: ServiceAccount, namespace: external-secrets, name: external-secrets}
            - {kind: ServiceAccount, namespace: platform, name: vault-sync}
    causes: [controller/running]
    withholds: [controller/gone orphan]
  it runs outside the cluster, and repeats an Event on the object:
    objects:
      Event shop/working:
        fields:
          involvedObject: {kind: ScaledObject, namespace: shop, name: web}
          type: Normal
          source: {component: kopf}
          message: The handler is running.
          lastTimestamp: 1m ago
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  it crashed for an hour, and its namespace has just been deleted for a reinstall:
    ask: Challenge shop/site
    objects:
      Challenge shop/site: {deleting: 1h, finalizers: [acme.cert-manager.io/finalizer]}
      Lease kube-system/cert-manager-controller:
        spec: {holderIdentity: cert-manager-6d8d6b5dbb-x4k9s-external-cert-manager-controller, renewTime: 1h ago}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  the object's shard is at zero, and the main controller runs:
    ask: Kustomization shop/web
    objects:
      Kustomization shop/web: &sharded
        deleting: 1h
        finalizers: [finalizers.fluxcd.io]
        labels: {sharding.fluxcd.io/key: one}
        conditions: {Ready: "False PruneFailed: AccessDenied"}
      Deployment flux-system/kustomize-controller: &main
        state: running
        spec: {template: {spec: {containers: [{name: manager, args: ["--watch-label-selector=!sharding.fluxcd.io/key"]}]}}}
      Deployment flux-system/kustomize-controller-one:
        state: scaled-to-zero
        spec: {template: {spec: {containers: [{name: manager, args: ["--watch-label-selector=sharding.fluxcd.io/key=one"]}]}}}
    causes: [controller/down]
    withholds: [controller/gone orphan]
  the object's shard has been removed:
    ask: Kustomization shop/web
    objects:
      Kustomization shop/web: *sharded
      Deployment flux-system/kustomize-controller: *main
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a reinstall has made its account and rights, and not yet its Deployment:
    objects:
      ServiceAccount keda/keda-operator: {metadata: {creationTimestamp: 1s ago}}
      ClusterRole keda: &role
        fields: {rules: [{apiGroups: [keda.sh], resources: [scaledobjects], verbs: [update]}]}
      ClusterRoleBinding keda: &binding
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: keda}
          subjects: [{kind: ServiceAccount, namespace: keda, name: keda-operator}]
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  it runs outside the cluster, and speaks only about another of its kinds:
    objects:
      Event shop/scaled:
        fields:
          involvedObject: {kind: ScaledJob, namespace: shop, name: mail}
          source: {component: keda-operator}
          lastTimestamp: 1m ago
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a workload of another name runs its image, and has its rights:
    objects:
      ClusterRole keda: *role
      ClusterRoleBinding keda: *binding
      StatefulSet keda/sync:
        state: running
        spec: {template: {spec: {serviceAccountName: keda-operator, containers: [{name: manager, image: kedacore/keda}]}}}
    causes: [controller/running]
    withholds: [controller/gone orphan]
  it runs, and has lost its rights:
    objects:
      ClusterRole keda: *role
      ClusterRoleBinding keda: *binding
      Deployment keda/keda-operator: {state: running}
      Lease keda/operator.keda.sh: null
    causes: [controller/running]
    withholds: [controller/gone orphan]
  another program of the project has a Lease under its domain, and no right to the kind:
    objects:
      ClusterRole keda: *role
      ClusterRoleBinding keda: *binding
      Deployment keda/http-add-on: {state: running}
      Lease keda/http-add-on.keda.sh:
        spec: {holderIdentity: http-add-on-5d9-x2k_1, renewTime: 1s ago}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  a later install under an alias has lost its namespace, at a time that nothing shows:
    objects:
      ClusterRole keda:
        fields: {rules: [{apiGroups: [keda.sh], resources: [scaledobjects/finalizers], verbs: [update]}]}
      ClusterRoleBinding keda:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: keda}
          subjects: [{kind: ServiceAccount, namespace: platform, name: scaler}]
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  a workload of another name has a role that names the type, and leaves its API group open:
    objects:
      ClusterRole sync:
        fields: {rules: [{apiGroups: ["*"], resources: [scaledobjects], verbs: [update]}]}
      ClusterRoleBinding sync: &sync
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: sync}
          subjects: [{kind: ServiceAccount, namespace: platform, name: default}]
      Deployment platform/sync: {state: running}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  the user vouches against that workload:
    assumeGone: [keda/keda-operator]
    objects:
      ClusterRole sync:
        fields: {rules: [{apiGroups: [keda.sh], resources: [scaledobjects], verbs: [update]}]}
      ClusterRoleBinding sync: *sync
      Deployment platform/sync: {state: running}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  a workload with the right to everything runs its program, from an image of another name:
    objects:
      ClusterRole sync:
        fields: {rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}
      ClusterRoleBinding sync: *sync
      Deployment platform/sync:
        state: running
        spec: {template: {spec: {containers: [{name: main, image: mirror/a17, command: [/keda]}]}}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a workload of another name may update a built-in type and its status:
    ask: Ingress shop/web
    objects:
      Ingress shop/web: {deleting: 1h, finalizers: [ingress.k8s.aws/resources]}
      Lease edge/aws-load-balancer-controller-leader:
        spec: {holderIdentity: aws-load-balancer-controller-5d9-x2k4z_1, renewTime: 2h ago}
      ClusterRole sync:
        fields: {rules: [{apiGroups: [networking.k8s.io], resources: [ingresses, ingresses/status], verbs: [patch]}]}
      ClusterRoleBinding sync: *sync
      Deployment platform/sync: {state: running}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a reinstall has got as far as its first hook:
    objects:
      Job keda/keda-operator-pre-install: {metadata: {creationTimestamp: 20s ago}}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  its Lease has just lapsed, and it has spoken since:
    objects:
      Lease keda/operator.keda.sh: {spec: {renewTime: 40s ago}}
      Event shop/working:
        fields:
          involvedObject: {kind: ScaledObject, namespace: shop, name: mail}
          source: {component: keda-operator}
          lastTimestamp: 3s ago
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
