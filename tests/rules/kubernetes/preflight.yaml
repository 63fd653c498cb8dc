# Nothing is deleting yet.
ask: Namespace shop
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, namespace: shop, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
objects:
  Deployment shop/shop-operator: {state: running}
  Secret shop/bucket-key: {}
  Widget shop/blue:
    finalizers: [example.com/cleanup]
    spec: {credentialsSecretRef: {name: bucket-key}}
  APIService v1.reports.example.com: {spec: {service: {namespace: shop, name: reports}}}
causes: [order/controller-goes-first, order/credentials-go-first, order/backend-goes-first]
