karpenter.sh/termination is left on a NodeClaim:
  ask: NodeClaim spot-1
  objects:
    Deployment operators/karpenter: {state: scaled-to-zero}
    NodeClaim spot-1: {deleting: 1h, finalizers: [karpenter.sh/termination]}
  causes: [controller/down]
  says: ["Karpenter terminates the instance, and its Pods die without a drain"]

karpenter.k8s.aws/termination is left on an EC2NodeClass:
  ask: EC2NodeClass.karpenter.k8s.aws default
  objects:
    Deployment operators/karpenter: {state: scaled-to-zero}
    EC2NodeClass.karpenter.k8s.aws default: {deleting: 1h, finalizers: [karpenter.k8s.aws/termination]}
  causes: [controller/down]
  says: ["Its instance profiles and launch templates may stay, and a profile keeps its IAM role from being deleted"]
