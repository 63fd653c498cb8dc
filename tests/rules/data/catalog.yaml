# An entry says what its cleanup destroys, and which switch keeps that.
ask: KafkaTopic shop/orders
objects:
  KafkaTopic shop/orders: {finalizers: [strimzi.io/topic-operator]}
  Deployment shop/main-entity-operator: {state: running}
destroys: [KafkaTopic shop/orders]
variants:
  the switch is set:
    objects:
      KafkaTopic shop/orders: {annotations: {strimzi.io/managed: "false"}}
  the plan skips the cleanup, so it destroys nothing:
    objects:
      KafkaTopic shop/orders: {deleting: 1h}
      Deployment shop/main-entity-operator: {state: scaled-to-zero}
    assumeGone: [shop/main-entity-operator]
    causes: [controller/gone]
    applies: [controller/gone orphan]
    destroys: [KafkaTopic shop/orders]
  a CRD takes its instances:
    ask: CustomResourceDefinition widgets.example.com
    objects:
      CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
      Widget shop/blue: {}
      Widget lab/red: {}
    destroys: [CustomResourceDefinition widgets.example.com]
  a CRD is uninstalled with the namespace of one instance:
    manifest: [CustomResourceDefinition widgets.example.com, Namespace lab]
    objects:
      KafkaTopic shop/orders: null
      CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}}}
      Namespace lab: {}
      Widget shop/blue: {}
      Widget lab/red: {}
    destroys: [CustomResourceDefinition widgets.example.com]
    says: [besides 1 that you delete]
  a dead webhook refuses the switch:
    objects:
      KafkaTopic shop/orders:
        deleting: 1h
        server: {refuses: 'failed calling webhook "guard.example.com": service "guard" not found'}
      ValidatingWebhookConfiguration guard:
        fields:
          webhooks:
            - name: guard.example.com
              clientConfig: {service: {namespace: policy, name: guard}}
              rules: [{apiGroups: [kafka.strimzi.io], apiVersions: ["*"], resources: ["*"], operations: [UPDATE]}]
    causes: [admission/webhook-down]
    applies: [admission/webhook-down webhook]
    destroys: [KafkaTopic shop/orders]
  a controller that is only a guess holds up another deletion:
    ask: Bucket shop/logs
    objects:
      Deployment ack-system/ack-s3-controller: {state: scaled-to-zero, spec: {template: {spec: {serviceAccountName: ack}}}}
      ClusterRole ack:
        fields: {rules: [{apiGroups: [s3.services.k8s.aws], resources: ["*"], verbs: ["*"]}]}
      ClusterRoleBinding ack:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: ack}
          subjects: [{kind: ServiceAccount, namespace: ack-system, name: ack}]
      Bucket shop/logs: {deleting: 1h, finalizers: &ack [finalizers.s3.services.k8s.aws/Bucket], annotations: {services.k8s.aws/deletion-policy: retain}}
      Bucket lab/results: {deleting: 1h, finalizers: *ack}
    causes: [controller/down]
    destroys: [Bucket lab/results]
