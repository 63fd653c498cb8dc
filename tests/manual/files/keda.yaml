{apiVersion: apps/v1, kind: Deployment, metadata: {name: keda-operator, namespace: keda}}
---
{apiVersion: v1, kind: Service, metadata: {name: keda-operator, namespace: keda}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: keda}}
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.external.metrics.k8s.io}}
