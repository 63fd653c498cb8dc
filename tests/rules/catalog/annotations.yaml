uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
    advice:
      - {text: Unlock the bucket., errors: ["*locked*"]}
      - {text: Ask the shop team to start it., controller: down}
    pauses: [{field: spec.frozen, value: "true"}]
    failure:
      annotations: {kopf.zalando.org/*: '*"retries"*'}
    switches: [{field: spec.keepBucket, value: true, errors: ["*locked*"]}]
objects:
  Widget shop/blue:
    annotations:
      kopf.zalando.org/delete: '{"started":"2026-03-02T11:00:01","retries":41,"success":false,"message":"the bucket is locked"}'
reactions:
  - {when: Widget shop/blue, has: /spec/keepBucket, then: {Widget shop/blue: null}}
causes: [catalog/failing]
applies: [catalog/failing orphan]
variants:
  the handler failed before the deletion:
    objects:
      Widget shop/blue:
        annotations:
          kopf.zalando.org/delete: '{"started":"2026-03-02T09:00:00","retries":41,"success":false,"message":"the bucket is locked"}'
    causes: [controller/running]
    withholds: [catalog/failing orphan]
  it is paused:
    objects:
      Widget shop/blue: {spec: {frozen: true}}
    causes: [controller/paused]
    withholds: [catalog/failing orphan]
  the controller is scaled to zero:
    objects:
      Deployment operators/shop-operator: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [catalog/failing orphan]
