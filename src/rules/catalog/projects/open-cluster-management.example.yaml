work.open-cluster-management.io/manifest-work-cleanup is left on a ManifestWorkReplicaSet:
  ask: ManifestWorkReplicaSet apps/web
  objects:
    Deployment operators/cluster-manager-work-controller: {state: scaled-to-zero}
    ManifestWorkReplicaSet apps/web: {deleting: 1h, finalizers: [work.open-cluster-management.io/manifest-work-cleanup]}
  causes: [controller/down]
  says: ["Works that it has not deleted yet stay, with no owner"]

cluster.open-cluster-management.io/applied-manifest-work-cleanup is left on an AppliedManifestWork:
  ask: AppliedManifestWork d40a-web
  objects:
    Deployment operators/hub-work-agent: {state: scaled-to-zero}
    AppliedManifestWork d40a-web: {deleting: 1h, finalizers: [cluster.open-cluster-management.io/applied-manifest-work-cleanup]}
  causes: [controller/down]
  says: [The resources that it owns are still garbage-collected]

operator.open-cluster-management.io/klusterlet-cleanup is left on a Klusterlet:
  ask: Klusterlet klusterlet
  objects:
    Deployment operators/cluster-manager: {state: scaled-to-zero}
    Klusterlet klusterlet: {deleting: 1h, finalizers: [operator.open-cluster-management.io/klusterlet-cleanup]}
  causes: [controller/down]
  says: [Its components and their RBAC stay]
