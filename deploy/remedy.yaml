# What `abandon` writes for the projects that it knows. Bind it together with the reader role.
#
# For any other finalizer, add patch on its type. Deployments are left out, although HyperShift's
# component-finalizer is on two: whoever may patch a Deployment may run anything as its account.
# So are webhook configurations, which --allow=webhook patches: whoever may do that may rewrite any object.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-deprovision-remedy
rules:
  - apiGroups: [hypershift.openshift.io, controlplane.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [patch]
  # Delete is for what a stranded parent would have deleted.
  - apiGroups:
      - cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - capi-provider.agent-install.openshift.io
    resources: ["*"]
    verbs: [patch, delete]
  - apiGroups: [agent-install.openshift.io]
    resources: [agents]
    verbs: [patch]
  - apiGroups:
      - hive.openshift.io
      - fleetconfig.open-cluster-management.io
      - addon.open-cluster-management.io
      - cluster.open-cluster-management.io
    resources: ["*"]
    verbs: [patch]
  # Whoever may patch a ManifestWork may run anything on its spoke. Leave this out if that is too much.
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks]
    verbs: [patch]
  # These are from the catalog. Its other types, such as HelmReleases, let whoever may patch them run anything.
  - apiGroups: [keda.sh]
    resources: [scaledobjects, triggerauthentications, clustertriggerauthentications]
    verbs: [patch]
  - apiGroups: [acme.cert-manager.io]
    resources: [challenges]
    verbs: [patch]
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkatopics]
    verbs: [patch]
  # A change to a namespace has Kubernetes look at it again.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [patch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [delete]
