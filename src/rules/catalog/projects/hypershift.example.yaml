hypershift.openshift.io/ec2-nodeclass-finalizer is left on an OpenshiftEC2NodeClass:
  ask: OpenshiftEC2NodeClass.karpenter.hypershift.openshift.io default
  objects:
    OpenshiftEC2NodeClass.karpenter.hypershift.openshift.io default: {deleting: 1h, finalizers: [hypershift.openshift.io/ec2-nodeclass-finalizer]}
  causes: [controller/not-found]
  says: [Its kubelet configuration stays]
