apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [scheduling.k8s.io/podgroup-protection]
    kinds: [PodGroup.scheduling.k8s.io]
    controller: {name: kube-controller-manager, leases: [kube-controller-manager], external: true}
    guards: Keeping the group until its Pods have ended.
    ifForced: Its Pods are left without their group.
    waitsFor:
      - {kind: Pod, where: {spec.schedulingGroup.podGroupName: '{metadata.name}'}}
    link: https://github.com/kubernetes/kubernetes/tree/master/pkg/controller
