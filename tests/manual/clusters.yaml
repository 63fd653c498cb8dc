# The manual's samples run on these clusters. Each is written as a fixture is.
keda-uninstalled:
  ask: Namespace shop
  objects:
    Namespace shop: {deleting: 25m, metadata: {uid: 4f1c9a2e-7b3d-4c8a-9e15-d2a6b0c7e831}}
    ScaledObject shop/web: {deleting: 25m, finalizers: [finalizer.keda.sh]}
    Lease keda/operator.keda.sh: &lease
      spec: {holderIdentity: keda-operator-5d9-x2k_1, renewTime: 2h ago}
    APIService v1beta1.external.metrics.k8s.io:
      conditions: {Available: "False ServiceNotFound for 2h: service/keda-metrics-apiserver is not present"}
      spec: {service: {namespace: keda, name: keda-metrics-apiserver}}
  reactions:
    - {when: ScaledObject shop/web, then: {Namespace shop: null}}

keda-left-things:
  ask: ScaledObject lab/batch
  objects:
    ScaledObject lab/batch: {finalizers: [finalizer.keda.sh]}
    Lease keda/operator.keda.sh: *lease
    APIService v1beta1.external.metrics.k8s.io:
      conditions: {Available: "False ServiceNotFound for 2h: service/keda-metrics-apiserver is not present"}
      spec: {service: {namespace: keda, name: keda-metrics-apiserver}}

keda-installed:
  ask: Deployment keda/keda-operator
  uses: [keda-installed]
  objects:
    ScaledObject lab/batch: null

database:
  ask: Namespace shop
  uses: [database]

previews:
  ask: Namespace pr-481
  objects:
    Namespace pr-481: {deleting: 5s, labels: {env: preview}, metadata: {uid: 9d0e5b71-3a6f-4e29-8c47-1b5f7a2d6c90}}
    ScaledObject pr-481/web: {deleting: 0s, finalizers: [finalizer.keda.sh]}
    Lease keda/operator.keda.sh: *lease
  reactions:
    - {when: ScaledObject pr-481/web, then: {Namespace pr-481: null}}

management:
  uses: [machine]
  objects:
    Machine fleet/worker:
      spec: {providerID: "metal://7"}
      conditions:
        Deleting: "True DrainingNode: Pod shop/db-0: cannot evict pod as it would violate the pod's disruption budget"

workload:
  ask: Pod shop/db-0
  objects:
    Node node-7: {spec: {providerID: "metal://7"}, conditions: {Ready: "True"}}
    Pod shop/db-0: {labels: {app: db}, spec: {nodeName: node-7}, conditions: {Ready: "True"}}
    PodDisruptionBudget shop/db:
      spec: {selector: {matchLabels: {app: db}}}
      status: {disruptionsAllowed: 0, desiredHealthy: 3, currentHealthy: 3, expectedPods: 3}

one-object-held:
  ask: ScaledObject lab/batch
  objects:
    ScaledObject lab/batch: {deleting: 1h, finalizers: [finalizer.keda.sh]}
    Lease keda/operator.keda.sh: *lease

another-object-held:
  ask: ScaledObject shop/web
  objects:
    ScaledObject shop/web: {deleting: 40m, finalizers: [finalizer.keda.sh]}
    Lease keda/operator.keda.sh: *lease

vpc-in-use:
  ask: AWSCluster fleet/marten
  objects:
    Deployment capa-system/capa-controller-manager: {state: running}
    Cluster fleet/marten: {deleting: 1h}
    AWSCluster fleet/marten:
      deleting: 1h
      finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
      labels: {cluster.x-k8s.io/cluster-name: marten}
      owners: [Cluster marten]
      spec: {region: eu-west-1, network: {vpc: {id: vpc-0aaa}}}
      conditions:
        VpcReady: "False DeletingFailed: failed to delete vpc: DependencyViolation: The vpc 'vpc-0aaa' has dependencies and cannot be deleted."
  aws:
    vpc-0aaa:
      - {what: instance i-0bad, detail: "jump-host, through eni-2", clusters: []}

resource-group-deleted:
  uses: [azure]
  objects:
    AzureCluster fleet/heron: {spec: {subscriptionID: 7c1e}}
  azure: {/subscriptions/7c1e/resourceGroups/heron: ResourceGroupNotFound}

own-operator:
  ask: Widget.shop.example.com shop/blue
  objects:
    Deployment operators/shop-operator: {state: running}
    Widget.shop.example.com shop/blue:
      deleting: 1h
      finalizers: [shop.example.com/bucket]
      conditions: {Ready: "False DeleteFailed: cannot delete the bucket: BucketNotEmpty"}
      status: {bucket: blue-assets}
