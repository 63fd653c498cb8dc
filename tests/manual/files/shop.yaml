apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [shop.example.com/bucket]
    kinds: [Widget.shop.example.com]
    controller:
      name: the shop operator
      namespace: operators
      workloads: [shop-operator]
    guards: The deletion of its bucket.
    ifForced: The bucket stays, and is still billed.
    removal: orphan
    record: [status.bucket]
    failure:
      conditions: [{type: Ready, status: "False", reasons: [DeleteFailed]}]
    switches:
      - {field: spec.keepBucket, value: true, errors: ["*BucketNotEmpty*"]}
