uses: [keda]
ask: Namespace shop
objects:
  Namespace shop: {deleting: 40s}
  ScaledObject shop/web: {deleting: 35s}
  Lease keda/operator.keda.sh:
    spec: {holderIdentity: keda-operator-5d9-x2k_1, renewTime: 20m ago}
  APIService v1beta1.external.metrics.k8s.io:
    conditions: {Available: "False ServiceNotFound for 20m: service/keda-metrics-apiserver is not present"}
    spec: {service: {namespace: keda, name: keda-metrics-apiserver}}
causes: [controller/gone, namespace/api-unavailable]
variants:
  it has left webhooks too:
    objects:
      ValidatingWebhookConfiguration keda-admission:
        fields:
          webhooks:
            - name: vscaledjob.kb.io
              clientConfig: &client {service: {namespace: keda, name: keda-admission-webhooks}}
              rules: [{apiGroups: [keda.sh], apiVersions: ["*"], resources: [scaledjobs], operations: [UPDATE]}]
            - name: vscaledobject.kb.io
              clientConfig: *client
              rules: [{apiGroups: [keda.sh], apiVersions: ["*"], resources: [scaledobjects], operations: [UPDATE]}]
      ScaledObject shop/web:
        server: {refuses: 'failed calling webhook "vscaledobject.kb.io": service "keda-admission-webhooks" not found'}
      ScaledObject lab/batch: {finalizers: [finalizer.keda.sh]}
    reactions:
      - when: ValidatingWebhookConfiguration keda-admission
        lacks: /webhooks/1
        then: {ScaledObject shop/web: {server: {}}}
      - when: ScaledObject shop/web
        then: {Namespace shop: null}
    causes: [admission/webhook-down, controller/gone, namespace/api-unavailable]
  one webhook refuses the delete, and another will refuse the release:
    objects:
      Namespace shop:
        deleting: 1h
        conditions: {NamespaceDeletionContentFailure: 'True ContentDeletionFailed: failed calling webhook "deletes.keda.sh": service not found'}
      ScaledObject shop/web: null
      ScaledObject shop/api: {finalizers: [finalizer.keda.sh]}
      ValidatingWebhookConfiguration keda-admission:
        fields:
          webhooks:
            - name: deletes.keda.sh
              clientConfig: *client
              rules: [{apiGroups: [keda.sh], apiVersions: ["*"], resources: ["*"], operations: [DELETE]}]
            - name: updates.keda.sh
              clientConfig: *client
              rules: [{apiGroups: [keda.sh], apiVersions: ["*"], resources: ["*"], operations: [UPDATE]}]
    reactions:
      - when: ValidatingWebhookConfiguration keda-admission
        lacks: /webhooks/1
        then: {ScaledObject shop/api: {deleting: 0s}}
    causes: [admission/webhook-down, namespace/api-unavailable]
    applies: [admission/webhook-down webhook, controller/gone orphan, namespace/api-unavailable disrupt]
  the API is another project's:
    objects:
      APIService v1beta1.external.metrics.k8s.io:
        conditions: {Available: "False ServiceNotFound for 20m: service/prometheus-adapter is not present"}
        spec: {service: {namespace: monitoring, name: prometheus-adapter}}
    causes: [controller/gone, namespace/api-unavailable]
  the deletion is an hour old:
    objects:
      Namespace shop: {deleting: 1h}
      ScaledObject shop/web: {deleting: 1h}
    reactions:
      - when: ScaledObject shop/web
        then: {Namespace shop: null}
    causes: [controller/gone, namespace/api-unavailable]
    applies: [controller/gone orphan, namespace/api-unavailable disrupt]
