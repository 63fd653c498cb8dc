the error is not a known one:
  ask: Bucket shop/invoices
  objects:
    Deployment ack-system/ack-s3-controller: {state: running}
    Bucket shop/invoices:
      deleting: 1h
      finalizers: [finalizers.s3.services.k8s.aws/Bucket]
      conditions: {ACK.Recoverable: "True: the request failed in an unusual way"}
    ClusterRole ack-s3-controller: {fields: {rules: [{apiGroups: [s3.services.k8s.aws], resources: [buckets, buckets/status], verbs: [update, patch]}]}}
    ClusterRoleBinding ack-s3-controller: {fields: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ack-s3-controller}, subjects: [{kind: ServiceAccount, namespace: ack-system, name: default}]}}
  causes: [catalog/failing]
  destroys: [Bucket shop/invoices]
  says: [Sets the annotation services.k8s.aws/deletion-policy]
  switches: ["metadata.annotations[services.k8s.aws/deletion-policy] orphan"]
  variants:
    the error will not pass:
      objects:
        Bucket shop/invoices: {conditions: {ACK.Recoverable: "True: api error AccessDenied: Access Denied"}}
      causes: [catalog/failing]
      says: [Sets the annotation]
      destroys: [Bucket shop/invoices]
      reactions:
        - {when: Bucket shop/invoices, has: /metadata/annotations/services.k8s.aws~1deletion-policy, then: {Bucket shop/invoices: null}}
      applies: [catalog/failing orphan]
    no retry follows a terminal error, so the annotation would not be read:
      objects:
        Bucket shop/invoices: {conditions: {ACK.Recoverable: null, ACK.Terminal: "True: the request failed in an unusual way"}}
      causes: [controller/failing]
      says: [unusual way]
      destroys: [Bucket shop/invoices]
      neverSays: [own switch]
