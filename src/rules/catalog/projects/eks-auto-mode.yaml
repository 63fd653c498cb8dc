apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: ['*.eks.amazonaws.com/resources']
    kinds: [Service, Ingress, TargetGroupBinding]
    controller: &auto {name: EKS Auto Mode, external: true}
    guards: The deletion of the load balancer, or of its targets.
    ifForced: The load balancer probably stays, and is billed.
    advice: AWS runs this controller, so check the Events and the cluster's IAM role.
    record: [status.loadBalancer.ingress.hostname]
    link: https://docs.aws.amazon.com/eks/latest/userguide/automode.html
  - names: [eks.amazonaws.com/termination]
    kinds: [NodeClass]
    controller: *auto
    guards: Its NodeClaims, and the access of their nodes.
    ifForced: Its nodes are left with no class. EKS may still terminate them.
    waitsFor:
      - {kind: NodeClaim.karpenter.sh, where: {spec.nodeClassRef.name: '{metadata.name}', spec.nodeClassRef.kind: NodeClass}}
    link: https://docs.aws.amazon.com/eks/latest/userguide/automode.html
