# KEDA runs, holds objects in two other namespaces, and serves a webhook and an API.
objects:
  Deployment keda/keda-operator: {state: running}
  Service keda/keda-operator: {spec: {selector: {app: keda-operator}}}
  ScaledObject shop/web: {finalizers: [finalizer.keda.sh]}
  ScaledObject lab/batch: {finalizers: [finalizer.keda.sh]}
  APIService v1beta1.external.metrics.k8s.io: {spec: {service: {namespace: keda, name: keda-operator}}}
  ValidatingWebhookConfiguration keda:
    fields:
      webhooks:
        - name: scaled.keda.sh
          clientConfig: {service: {namespace: keda, name: keda-operator}}
          rules: [{apiGroups: [keda.sh], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]
