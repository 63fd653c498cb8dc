# Flux's controllers share one role. Only the kustomize-controller is left.
ask: HelmRelease shop/web
objects:
  HelmRelease shop/web: {deleting: 1h, finalizers: [finalizers.fluxcd.io]}
  Deployment flux-system/kustomize-controller:
    state: running
    spec: {template: {spec: {serviceAccountName: kustomize-controller}}}
  Lease flux-system/helm-controller-leader-election:
    spec: {holderIdentity: helm-controller-5d9-x2k_1, renewTime: 2h ago}
  ClusterRole flux:
    fields: {rules: [{apiGroups: [helm.toolkit.fluxcd.io], resources: ["*"], verbs: ["*"]}]}
  ClusterRoleBinding flux:
    fields:
      roleRef: {apiGroup: "", kind: ClusterRole, name: flux}
      subjects:
        - {kind: ServiceAccount, namespace: flux-system, name: kustomize-controller}
        - {kind: ServiceAccount, namespace: flux-system, name: helm-controller}
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  it crashes, and its sibling added the finalizer:
    objects:
      Deployment flux-system/helm-controller: {state: crashing}
      HelmRelease shop/web:
        metadata:
          managedFields:
            - manager: kustomize-controller
              time: 3h ago
              fieldsV1: {"f:spec": {}, "f:metadata": {"f:finalizers": {'v:"finalizers.fluxcd.io"': {}}}}
    causes: [controller/down]
    withholds: [controller/gone orphan]
  a workload that is no sibling has the right too, so it may be the controller:
    objects:
      Deployment flux-system/releases:
        state: running
        spec: {template: {spec: {serviceAccountName: releases}}}
      ClusterRoleBinding flux:
        fields:
          subjects:
            - {kind: ServiceAccount, namespace: flux-system, name: kustomize-controller}
            - {kind: ServiceAccount, namespace: flux-system, name: releases}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a Crossplane provider follows from the CRD's owner:
    ask: VPC main
    objects:
      VPC main: {deleting: 1h, finalizers: [finalizer.managedresource.crossplane.io]}
      CustomResourceDefinition vpcs.ec2.aws.upbound.io:
        metadata: {ownerReferences: [{apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision, name: provider-aws-ec2-1f2}]}
      Deployment crossplane-system/provider-aws-ec2-1f2: {state: crashing}
      Deployment crossplane-system/provider-aws-s3-9c4: {state: running}
    causes: [controller/down]
  each namespace has its own topic operator:
    ask: KafkaTopic shop/orders
    objects:
      KafkaTopic shop/orders: {deleting: 1h, finalizers: [strimzi.io/topic-operator]}
      Deployment other/bus-entity-operator: {state: running}
    causes: [controller/not-found]
    destroys: [KafkaTopic shop/orders]
  the Lease is in another namespace, and its holder has a suffix:
    ask: Challenge shop/site
    objects:
      Challenge shop/site: {deleting: 1h, finalizers: [acme.cert-manager.io/finalizer]}
      Deployment cert-manager/cert-manager: {state: scaled-to-zero}
      Lease kube-system/cert-manager-controller:
        spec: {holderIdentity: cert-manager-6d8d6b5dbb-x4k9s-external-cert-manager-controller, renewTime: 2h ago}
    causes: [controller/down]
  nothing tells two operators apart, and one of them runs:
    ask: Widget shop/blue
    objects:
      Widget shop/blue: {deleting: 1h, finalizers: [example.com/cleanup]}
      Deployment east/east: {state: scaled-to-zero}
      Deployment west/west: {state: running}
      ClusterRole flux:
        fields: {rules: [{apiGroups: [example.com], resources: ["*"], verbs: ["*"]}]}
      ClusterRoleBinding flux:
        fields:
          subjects:
            - {kind: ServiceAccount, namespace: east, name: default}
            - {kind: ServiceAccount, namespace: west, name: default}
    causes: [controller/down]
