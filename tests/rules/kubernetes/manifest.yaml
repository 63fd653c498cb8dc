uses: [keda-installed]
manifest:
  - Namespace keda
  - Deployment keda/keda-operator
  - Service keda/keda-operator
  - ValidatingWebhookConfiguration keda
  - APIService v1beta1.external.metrics.k8s.io
  - ScaledObject shop/web
  - ConfigMap keda/never-applied
causes: [order/controller-goes-first, order/strands-objects]
variants:
  its CRD takes the instance that it does not list:
    manifest: [Deployment keda/keda-operator, CustomResourceDefinition scaledobjects.keda.sh, ScaledObject shop/web]
    objects:
      Service keda/keda-operator: {spec: {selector: {app: another}}}
      CustomResourceDefinition scaledobjects.keda.sh: {spec: {group: keda.sh, names: {kind: ScaledObject}}}
    causes: [order/controller-goes-first]
    destroys: [CustomResourceDefinition scaledobjects.keda.sh]
  its steps answer the warnings about what stays:
    manifest: [Deployment keda/keda-operator, Service keda/keda-operator]
    objects:
      ScaledObject lab/batch: {finalizers: [example.com/other, finalizer.keda.sh]}
      CustomResourceDefinition gadgets.convert.example.com:
        spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {service: {namespace: keda, name: keda-operator}}}}}
    causes: [order/backend-goes-first, order/strands-objects]
  Helm keeps the CRD:
    manifest: [CustomResourceDefinition scaledobjects.keda.sh, ConfigMap keda/settings]
    objects:
      ConfigMap keda/settings: {annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
      CustomResourceDefinition scaledobjects.keda.sh: {annotations: {meta.helm.sh/release-name: keda, helm.sh/resource-policy: keep}}
  a claim goes with the workload that uses it:
    uses: [database]
    manifest: [StatefulSet shop/db, PersistentVolumeClaim shop/data-db-1]
    destroys: [PersistentVolumeClaim shop/data-db-1]
