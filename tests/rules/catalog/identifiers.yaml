# The IDs of access keys look like secrets, and each is all that can find its key again.
uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, namespace: operators, workloads: [shop-operator]}
    guards: Its access keys.
    ifForced: The access key stays valid.
    removal: orphan
    record: [status.keys]
objects:
  Deployment operators/shop-operator: null
  Widget shop/blue:
    status: {keys: [AKIAIOSFODNN7EXAMPLE, AKIAIOSFODNN8EXAMPLE, AKIAIOSFODNN9EXAMPLE]}
causes: [controller/gone]
applies: [controller/gone orphan]
