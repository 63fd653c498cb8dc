ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
  Namespace monitoring: {}
  APIService v1beta1.metrics.k8s.io:
    conditions: {Available: "False ServiceNotFound: service/metrics-api is not present"}
    spec:
      group: metrics.k8s.io
      version: v1beta1
      caBundle: Y2VydGlmaWNhdGU=
      service: {namespace: monitoring, name: metrics-api}
causes: [namespace/api-unavailable]
applies: [namespace/api-unavailable disrupt]
variants:
  a workload of another name runs there:
    objects:
      Deployment monitoring/prometheus-adapter: {state: running}
    causes: [namespace/api-unavailable]
    withholds: [namespace/api-unavailable disrupt]
  its backend is crashing:
    objects:
      Service monitoring/metrics-api: {spec: {selector: {app: prometheus-adapter}}}
      Deployment monitoring/prometheus-adapter: {state: crashing}
    causes: [namespace/api-unavailable]
    withholds: [namespace/api-unavailable disrupt]
  the Service's selector is wrong:
    objects:
      Service monitoring/metrics-api: {spec: {selector: {app: promethues}}}
      Deployment monitoring/prometheus-adapter: {state: running}
    causes: [namespace/api-unavailable]
    withholds: [namespace/api-unavailable disrupt]
  the outage is seconds old:
    objects:
      APIService v1beta1.metrics.k8s.io: {conditions: {Available: "False ServiceNotFound for 5s"}}
    causes: [namespace/api-unavailable]
    withholds: [namespace/api-unavailable disrupt]
  its Pods are ready, and the API server times out on them:
    objects:
      Service monitoring/metrics-api: {spec: {selector: {app: prometheus-adapter}}}
      Deployment monitoring/prometheus-adapter: {state: running}
      APIService v1beta1.metrics.k8s.io:
        conditions: {Available: 'False FailedDiscoveryCheck: failing or missing response from https://10.0.0.7:6443: dial tcp 10.0.0.7:6443: i/o timeout'}
    causes: [namespace/api-unavailable]
