ask: VPC main
objects:
  Deployment crossplane-system/provider-aws-ec2: {state: running}
  ClusterRole provider:
    fields: {rules: [{apiGroups: [ec2.aws.upbound.io], resources: ["*"], verbs: [update]}]}
  ClusterRoleBinding provider:
    fields:
      roleRef: {apiGroup: "", kind: ClusterRole, name: provider}
      subjects: [{kind: ServiceAccount, namespace: crossplane-system, name: default}]
  VPC main:
    deleting: 1h
    finalizers: [finalizer.managedresource.crossplane.io]
    conditions: {Synced: "False ReconcileError: delete failed: UnauthorizedOperation"}
reactions:
  - {when: VPC main, has: /spec/deletionPolicy, then: {VPC main: null}}
causes: [catalog/failing]
applies: [catalog/failing orphan]
variants:
  the VPC is in use:
    objects:
      VPC main: {conditions: {Synced: "False ReconcileError: delete failed: DependencyViolation: the vpc has dependencies"}}
      Subnet a: {deleting: 1h, finalizers: [finalizer.managedresource.crossplane.io]}
    causes: [controller/failing]
    withholds: [catalog/failing orphan]
  a database that is deleting still uses it:
    objects:
      VPC main:
        conditions:
          Synced: "False ReconcileError: delete failed: InvalidDBSubnetGroupStateFault: Cannot delete the subnet group 'orders' because at least one database instance: orders is still using it."
    causes: [controller/failing]
    withholds: [catalog/failing orphan]
  the last operation failed an hour ago, and a new one is running:
    objects:
      VPC main:
        conditions:
          Synced: "True ReconcileSuccess for 2h"
          LastAsyncOperation: "False AsyncDeleteFailure for 55m: async delete failed: UnauthorizedOperation"
          AsyncOperation: "False Ongoing for 1m"
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  the error is not a known one:
    objects:
      VPC main: {conditions: {Synced: "False ReconcileError: delete failed: the proxy sent a teapot"}}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  a new attempt has begun since the error:
    objects:
      VPC main: {conditions: {AsyncOperation: "False Ongoing for 20m"}}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  its provider's credentials have just been replaced:
    objects:
      VPC main: {spec: {providerConfigRef: {name: default}}}
      ProviderConfig default: {spec: {credentials: {secretRef: {namespace: crossplane-system, name: aws}}}}
      Secret crossplane-system/aws: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  its ProviderConfig is missing:
    objects:
      VPC main: &unconfigured
        conditions: {Synced: 'False ReconcileError: cannot get referenced ProviderConfig: ProviderConfig.aws.upbound.io "default" not found'}
    causes: [catalog/failing]
    applies: [catalog/failing orphan]
  that ProviderConfig has just been made again:
    objects:
      VPC main: *unconfigured
      ProviderConfig default: {metadata: {creationTimestamp: 5s ago}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  a new Pod of its controller is starting:
    objects:
      Pod crossplane-system/provider-aws-ec2-7b8-m4z:
        labels: {app: provider-aws-ec2}
        metadata: {creationTimestamp: 4s ago}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  the Secret that its controller mounts is older than the error:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {volumes: [{name: keys, secret: {secretName: keys}}]}
      Secret crossplane-system/keys: {written: {data: 3h}}
    causes: [catalog/failing]
    applies: [catalog/failing orphan]
  the Secret that its controller mounts has just been written:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {volumes: [{name: keys, secret: {secretName: keys}}]}
      Secret crossplane-system/keys: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  a Secret that is projected for its controller has just been written:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {volumes: [{name: keys, projected: {sources: [{secret: {name: keys}}]}}]}
      Secret crossplane-system/keys: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  the Secret behind one of its controller's variables has just been written:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {containers: [{name: manager, env: [{name: KEY, valueFrom: {secretKeyRef: {name: keys, key: id}}}]}]}
      Secret crossplane-system/keys: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  the Secret behind all its controller's variables has just been written:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {containers: [{name: manager, envFrom: [{secretRef: {name: keys}}]}]}
      Secret crossplane-system/keys: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  its controller's account has just been given another identity:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {serviceAccountName: default}
      ServiceAccount crossplane-system/default: {written: {metadata: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  the ConfigMap that its controller mounts has just been written:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {volumes: [{name: keys, configMap: {name: federation}}]}
      ConfigMap crossplane-system/federation: {written: {data: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  the class of its controller's secrets store has just been corrected:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k:
        spec: {volumes: [{name: keys, csi: {volumeAttributes: {secretProviderClass: keys}}}]}
      SecretProviderClass crossplane-system/keys: {written: {spec: 1m}}
    causes: [controller/repaired]
    withholds: [catalog/failing orphan]
  the cloud is throttling:
    objects:
      VPC main: {conditions: {Synced: "False ReconcileError: delete failed: RequestLimitExceeded"}}
    causes: [controller/running]
    withholds: [catalog/failing orphan]
  the error is from before the deletion:
    objects:
      VPC main: {conditions: {Synced: "False ReconcileError for 3h: update failed: AccessDenied"}}
    causes: [controller/running]
    withholds: [catalog/failing orphan]
  the failure began a minute ago:
    objects:
      VPC main: {conditions: {Synced: "False ReconcileError for 1m: delete failed: AccessDenied"}}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  its spec was edited a minute ago, which may be the fix:
    objects:
      VPC main: {written: {spec: 1m}}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  its controller was restarted a minute ago:
    objects:
      Pod crossplane-system/provider-aws-ec2-5d9-x2k: {conditions: {Ready: "True for 1m"}}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  only an Event shows it, and that has stopped:
    objects:
      VPC main:
        conditions: {Synced: null}
        warnings: ["CannotDeleteExternalResource for 40m: AccessDenied"]
    causes: [controller/running]
    withholds: [catalog/failing orphan]
  its status has been written since the error, and may tell of progress:
    objects:
      VPC main: {written: {status: 20s}, warnings: ["CannotDeleteExternalResource for 12m: UnauthorizedOperation"]}
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  the condition has kept its time, and its error is a new one:
    objects:
      VPC main: {written: {status: 2s}}
      Event default/denied:
        fields:
          involvedObject: {kind: VPC, name: main}
          type: Warning
          reason: CannotDeleteExternalResource
          message: UnauthorizedOperation
          firstTimestamp: 2s ago
          lastTimestamp: 2s ago
    causes: [catalog/failing]
    withholds: [catalog/failing orphan]
  its provider has been uninstalled, and a release installs only Crossplane itself:
    objects:
      Deployment crossplane-system/provider-aws-ec2: null
      HelmRelease crossplane-system/core:
        metadata: {creationTimestamp: 24h ago}
        spec: {chart: {spec: {chart: crossplane}}}
      Lease crossplane-system/provider-aws-ec2:
        spec: {holderIdentity: provider-aws-ec2-5d9-x2k_1, renewTime: 2h ago}
    causes: [controller/not-found]
