# This role lets `why` read the built-in types and those of the projects that have built-in rules.
# It cannot read Secrets. `kubectl deprovision role` prints the same role for the types that your
# cluster really has, which a scan needs in order to be complete.
#
# It grants list and watch but not get, because get would also open nodes/proxy and pods/exec.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-deprovision-reader
rules:
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - events
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [list, watch]
  - apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - autoscaling
      - batch
      - certificates.k8s.io
      - coordination.k8s.io
      - discovery.k8s.io
      - events.k8s.io
      - flowcontrol.apiserver.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - scheduling.k8s.io
      - snapshot.storage.k8s.io
      - storage.k8s.io
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups:
      - addon.open-cluster-management.io
      - agent-install.openshift.io
      - bootstrap.cluster.x-k8s.io
      - capi-provider.agent-install.openshift.io
      - cluster.open-cluster-management.io
      - cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - fleetconfig.open-cluster-management.io
      - hive.openshift.io
      - hypershift.openshift.io
      - infrastructure.cluster.x-k8s.io
      - operator.open-cluster-management.io
      - work.open-cluster-management.io
    resources: ["*"]
    verbs: [list, watch]
  # deploy/remedy.yaml may release these types of the catalog.
  - apiGroups: [keda.sh, acme.cert-manager.io, kafka.strimzi.io]
    resources: [scaledobjects, scaledjobs, triggerauthentications, clustertriggerauthentications, challenges, kafkatopics]
    verbs: [list, watch]
  # A request to a package manager or a GitOps tool shows that a controller may come back.
  - apiGroups:
      - argoproj.io
      - helm.cattle.io
      - helm.toolkit.fluxcd.io
      - kustomize.toolkit.fluxcd.io
      - olm.operatorframework.io
      - operators.coreos.com
      - packaging.carvel.dev
      - pkg.crossplane.io
    resources: [applications, clusterextensions, helmcharts, helmreleases, kustomizations, packageinstalls, providers, subscriptions]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
