# A dead webhook keeps the namespace from deleting what two uninstalled operators would then hold.
uses: [keda]
ask: Namespace shop
objects:
  Namespace shop:
    deleting: 1h
    conditions:
      NamespaceDeletionContentFailure: 'True ContentDeletionFailed: failed calling webhook "guard.example.com": service "guard" not found'
  ScaledObject shop/web: {deleting: "no"}
  Widget shop/blue: {finalizers: [example.com/cleanup]}
  ValidatingWebhookConfiguration guard:
    fields:
      webhooks:
        - name: guard.example.com
          clientConfig: {service: {namespace: policy, name: guard}}
          rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [DELETE]}]
reactions:
  - when: ValidatingWebhookConfiguration guard
    lacks: /webhooks/0
    then:
      ScaledObject shop/web: {deleting: 0s}
      Widget shop/blue: {deleting: 0s}
causes: [admission/webhook-down]
applies: [admission/webhook-down webhook, controller/gone orphan]
variants:
  the webhook is all that keeps a claim in another namespace:
    objects:
      Namespace lab: {deleting: 1h}
      PersistentVolumeClaim lab/results: {spec: {volumeName: pv-1}}
      PersistentVolumeClaim live/results: {spec: {volumeName: pv-2}}
      PersistentVolume pv-1: {spec: {persistentVolumeReclaimPolicy: Delete}}
      PersistentVolume pv-2: {spec: {persistentVolumeReclaimPolicy: Delete}}
    causes: [admission/webhook-down]
    applies: [admission/webhook-down webhook, controller/gone orphan]
    destroys: [PersistentVolumeClaim lab/results]
  its rule is for the resources and their subresources:
    objects:
      ValidatingWebhookConfiguration guard:
        fields:
          webhooks:
            - name: guard.example.com
              clientConfig: {service: {namespace: policy, name: guard}}
              rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["widgets/*"], operations: [DELETE]}]
    causes: [admission/webhook-down]
    applies: [admission/webhook-down webhook, controller/gone orphan]
  a Pod is still terminating, which holds up no other delete before Kubernetes 1.33:
    objects:
      Pod shop/web: {deleting: 1h, finalizers: [unknown.example/hold]}
    causes: [admission/webhook-down, controller/not-found]
    applies: [admission/webhook-down webhook, controller/gone orphan]
