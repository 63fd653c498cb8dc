uses: [control-plane]
objects:
  HostedControlPlane clusters-otter/otter: {finalizers: [hypershift.openshift.io/karpenter-finalizer]}
  Deployment clusters-otter/karpenter-operator: {state: running}
  Deployment clusters-otter/kube-apiserver: {conditions: {Available: "False for 40m"}}
causes: [hypershift/karpenter-no-guest]
applies: [hypershift/karpenter-no-guest orphan]
variants:
  the guest API server has just restarted:
    objects:
      Deployment clusters-otter/kube-apiserver: {conditions: {Available: "False for 20s"}}
    causes: [hypershift/karpenter-no-guest]
    withholds: [hypershift/karpenter-no-guest orphan]
  it has no condition:
    objects:
      Deployment clusters-otter/kube-apiserver: {conditions: {Available: null}}
    causes: [hypershift/karpenter-no-guest]
    withholds: [hypershift/karpenter-no-guest orphan]
  it is available:
    objects:
      Deployment clusters-otter/kube-apiserver: {conditions: {Available: "True"}}
    causes: [controller/running]
    withholds: [hypershift/karpenter-no-guest orphan]
