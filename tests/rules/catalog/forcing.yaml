# Forcing this finalizer does not keep the instance once Karpenter runs again.
ask: Node node-7
objects:
  Deployment karpenter/karpenter: {state: scaled-to-zero}
  Node node-7: {deleting: 1h, finalizers: [karpenter.sh/termination], spec: {providerID: "aws:///us-east-1a/i-0abc"}}
causes: [controller/down]
