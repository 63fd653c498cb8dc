uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
    failure:
      conditions: [{type: Ready, status: "False", reasons: [DeleteFailed]}]
      exceptMessages: ["*is still being emptied*"]
    switches:
      - {field: spec.keepBucket, value: true}
      - {field: "metadata.annotations[example.com/keep]", value: "true"}
objects:
  Widget shop/blue: {conditions: {Ready: "False DeleteFailed: access denied"}}
reactions:
  - {when: Widget shop/blue, has: /spec/keepBucket, then: {Widget shop/blue: null}}
  - {when: Widget shop/blue, has: /metadata/annotations/example.com~1keep, then: {Widget shop/blue: null}}
causes: [catalog/failing]
applies: [catalog/failing orphan]
variants:
  an older CRD:
    objects:
      Widget shop/blue: {server: {ignores: [/spec/keepBucket]}}
    causes: [catalog/failing]
    applies: [catalog/failing orphan]
  no failure is reported:
    objects:
      Widget shop/blue: {conditions: {Ready: "False Deleting"}}
    causes: [controller/running]
    withholds: [catalog/failing orphan]
  the controller is crashing:
    objects:
      Deployment operators/shop-operator: {state: crashing}
    causes: [controller/down]
    withholds: [catalog/failing orphan]
  the rule file excepts the message:
    objects:
      Widget shop/blue: {conditions: {Ready: "False DeleteFailed: the bucket is still being emptied"}}
    causes: [controller/running]
    withholds: [catalog/failing orphan]
