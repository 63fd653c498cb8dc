# Scans the cluster every ten minutes, and pushes the result to a Prometheus Pushgateway.
# Apply the role that `kubectl deprovision role` prints first, and set the image and PUSHGATEWAY below.
apiVersion: v1
kind: Namespace
metadata:
  name: kubectl-deprovision
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: monitor
  namespace: kubectl-deprovision
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubectl-deprovision-monitor
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubectl-deprovision-reader
subjects:
  - kind: ServiceAccount
    name: monitor
    namespace: kubectl-deprovision
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: monitor
  namespace: kubectl-deprovision
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 540
      template:
        spec:
          serviceAccountName: monitor
          restartPolicy: Never
          containers:
            - name: why
              image: kubectl-deprovision:0.1.0
              env:
                - name: PUSHGATEWAY
                  value: http://pushgateway.monitoring:9091
              command:
                - sh
                - -c
                # 3 (stuck) and 4 (unknown) are answers. PUT also drops the series of what has gone.
                - |
                  metrics=`kubectl-deprovision why -A -o prometheus`
                  case $? in 0 | 3 | 4) ;; *) exit 1 ;; esac
                  printf '%s\n' "$metrics" |
                    curl --fail --silent --show-error --max-time 60 --request PUT --data-binary @- \
                      "$PUSHGATEWAY/metrics/job/kubectl-deprovision"
              resources:
                requests: {cpu: 100m, memory: 128Mi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
