apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [karpenter.sh/termination]
    kinds: [Node, NodeClaim]
    controller: &karpenter {name: Karpenter, workloads: [karpenter], leases: [karpenter-leader-election], external: true}
    guards: The drain, and then the termination of the instance.
    ifForced: Karpenter terminates the instance, and its Pods die without a drain. The instance is left only while Karpenter is down or cannot terminate it.
    destroys: {what: the instance, dataKinds: []}
    references: [{field: status.nodeName, kind: Node}]
    record: [spec.providerID, status.providerID]
    link: https://github.com/aws/karpenter-provider-aws/blob/HEAD/website/content/en/docs/concepts/disruption.md
  - names: [karpenter.k8s.aws/termination]
    kinds: [EC2NodeClass]
    controller: *karpenter
    guards: Its NodeClaims, then its instance profiles and launch templates.
    ifForced: Its instance profiles and launch templates may stay, and a profile keeps its IAM role from being deleted.
    waitsFor:
      - {kind: NodeClaim.karpenter.sh, where: {spec.nodeClassRef.name: '{metadata.name}'}}
    link: https://github.com/aws/karpenter-provider-aws/blob/HEAD/pkg/controllers/nodeclass/controller.go
