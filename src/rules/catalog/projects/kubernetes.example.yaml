scheduling.k8s.io/podgroup-protection is left on a PodGroup:
  ask: PodGroup.scheduling.k8s.io lab/train
  objects:
    PodGroup.scheduling.k8s.io lab/train: {deleting: 1h, finalizers: [scheduling.k8s.io/podgroup-protection]}
  causes: [controller/not-found]
  says: [Its Pods are left without their group]
