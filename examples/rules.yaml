# An in-house ClusterOrder that wraps a HostedCluster, and a Widget that owns a bucket.
apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [shop.example.com/cluster]
    kinds: [ClusterOrder.shop.example.com]
    controller:
      name: the order operator
      namespace: "{metadata.namespace}"
      workloads: [order-operator]
    guards: Its HostedCluster and its billing record.
    ifForced: The billing record stays open.
    removal: orphan
    waitsFor:
      - kind: HostedCluster.hypershift.openshift.io
        name: "{spec.clusterName}"
    record: [status.billingID]

  - names: [shop.example.com/bucket]
    kinds: [Widget]
    controller:
      workloads: [shop-operator]
    guards: The deletion of its bucket.
    ifForced: The bucket stays.
    failure:
      conditions:
        - {type: Ready, status: "False", reasons: [DeleteFailed]}
    switches:
      - {field: spec.keepBucket, value: true, errors: ["*BucketNotEmpty*", "*access denied*"]}
