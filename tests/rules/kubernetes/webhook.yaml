# The second of two webhooks has outlived its operator, and refuses every update of a ScaledObject.
uses: [keda]
objects:
  ValidatingWebhookConfiguration guard:
    fields:
      webhooks:
        - name: other.example.com
          clientConfig: {service: {namespace: policy, name: guard}}
          rules: [{apiGroups: [""], apiVersions: ["*"], resources: [pods], operations: [CREATE]}]
        - &guard
          name: guard.example.com
          clientConfig: {service: {namespace: policy, name: guard}}
          rules: [{apiGroups: [keda.sh], apiVersions: ["*"], resources: ["*"], operations: [UPDATE]}]
  ScaledObject shop/web:
    server: {refuses: 'failed calling webhook "guard.example.com": service "guard" not found'}
reactions:
  - when: ValidatingWebhookConfiguration guard
    lacks: /webhooks/1
    then: {ScaledObject shop/web: {server: {}}}
causes: [admission/webhook-down, controller/gone]
applies: [admission/webhook-down webhook, controller/gone orphan]
variants:
  its backend is scaled to zero:
    objects:
      Service policy/guard: {spec: {selector: {app: guard}}}
      Deployment policy/guard: {state: scaled-to-zero}
    causes: [admission/webhook-down, controller/gone]
    withholds: [admission/webhook-down webhook, controller/gone orphan]
  vouching for its backend does not remove it:
    objects:
      Service policy/guard: {spec: {selector: {app: guard}}}
      Deployment policy/guard: {state: crashing}
    assumeGone: [policy/guard]
    causes: [admission/webhook-down, controller/gone]
    withholds: [admission/webhook-down webhook]
  its backend is the object's own operator, which is down:
    objects: &own
      Service policy/guard: {spec: {selector: {app: keda-operator}}}
      Deployment policy/keda-operator: {state: scaled-to-zero}
      ClusterRole keda: {fields: {rules: [{apiGroups: [keda.sh], resources: ["*"], verbs: ["*"]}]}}
      ClusterRoleBinding keda:
        fields:
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: keda}
          subjects: [{kind: ServiceAccount, namespace: policy, name: default}]
    causes: [admission/webhook-down, controller/down]
    withholds: [admission/webhook-down webhook]
  vouching for the object's own operator removes its webhook:
    objects: *own
    assumeGone: [policy/keda-operator]
    causes: [admission/webhook-down, controller/gone]
    applies: [admission/webhook-down webhook, controller/gone orphan]
  only its Service is gone:
    objects:
      Deployment policy/admission: {state: running}
    causes: [admission/webhook-down, controller/gone]
    withholds: [admission/webhook-down webhook]
  it calls a URL:
    objects:
      ValidatingWebhookConfiguration guard:
        fields: {webhooks: [{<<: *guard, clientConfig: {url: "https://guard.example.com"}}]}
    causes: [admission/webhook-down, controller/gone]
    withholds: [admission/webhook-down webhook]
  the advice spares another backend's webhook:
    objects:
      Service policy/guard: {spec: {selector: {app: guard}}}
      Deployment policy/guard: {state: scaled-to-zero}
      ValidatingWebhookConfiguration guard:
        fields: {webhooks: [{name: live.example.com, clientConfig: {url: "https://live.example.com"}}, *guard]}
    causes: [admission/webhook-down, controller/gone]
    withholds: [admission/webhook-down webhook]
  it is broken on purpose:
    objects:
      ValidatingWebhookConfiguration guard:
        fields:
          webhooks: [{<<: *guard, clientConfig: {service: {namespace: default, name: xxx-invalid-service-xxx}}}]
    causes: [admission/webhook-down, controller/gone]
    withholds: [admission/webhook-down webhook]
  another dead one is next in line:
    objects:
      ValidatingWebhookConfiguration second:
        fields: {webhooks: [{<<: *guard, name: second.example.com}]}
    reactions:
      - when: ValidatingWebhookConfiguration guard
        lacks: /webhooks/1
        then: {ScaledObject shop/web: {server: {refuses: 'failed calling webhook "second.example.com": no service'}}}
      - when: ValidatingWebhookConfiguration second
        lacks: /webhooks/0
        then: {ScaledObject shop/web: {server: {}}}
    causes: [admission/webhook-down, controller/gone]
    applies: [admission/webhook-down webhook, controller/gone orphan]
