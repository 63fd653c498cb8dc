# All that `why` reads. Without the remedy role it cannot probe admission, and says so.
#
# It grants list and watch, not get, on every type: get would also open nodes/proxy and pods/exec.
# RBAC cannot leave one type out of "*", so whoever has this role can list Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-deprovision-reader
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
