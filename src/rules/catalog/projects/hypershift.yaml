apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # The finalizers on the project's main chain have built-in rules.
  - names: [hypershift.openshift.io/ec2-nodeclass-finalizer, hypershift.openshift.io/karpenter-kubelet-config-finalizer]
    kinds: [OpenshiftEC2NodeClass]
    controller: {name: HyperShift's Karpenter operator, external: true}
    guards: Its EC2NodeClass, and its kubelet configuration in the management cluster.
    ifForced: Its kubelet configuration stays. Its EC2NodeClass is still garbage-collected.
    advice: The operator is Deployment karpenter-operator, in the control-plane namespace of the management cluster.
    waitsFor:
      - {kind: EC2NodeClass.karpenter.k8s.aws, name: '{metadata.name}'}
    link: https://github.com/openshift/hypershift/tree/main/karpenter-operator/controllers
