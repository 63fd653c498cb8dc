# Forcing this finalizer does not keep the instance while Karpenter runs.
ask: Node node-7
objects:
  Deployment karpenter/karpenter: {state: running}
  Node node-7: {deleting: 1h, finalizers: [karpenter.sh/termination], spec: {providerID: "aws:///us-east-1a/i-0abc"}}
causes: [controller/running]
