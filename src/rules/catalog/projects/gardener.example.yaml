the cloud rejects the credentials of a Shoot:
  ask: Shoot.core.gardener.cloud garden-dev/wren
  objects:
    Shoot.core.gardener.cloud garden-dev/wren:
      deleting: 1h
      finalizers: [gardener]
      status:
        lastOperation: {type: Delete, state: Failed}
        lastErrors: [{description: "failed to destroy the infrastructure: AuthFailure", codes: [ERR_INFRA_UNAUTHENTICATED], lastUpdateTime: 5m ago}]
  causes: [controller/failing]
  destroys: [Shoot garden-dev/wren]
  says: [cannot be undone, gardener.cloud/operation=retry]
  switches: ["metadata.annotations[confirmation.gardener.cloud/force-deletion] disrupt"]
  variants:
    no other code lets it be forced:
      objects:
        Shoot.core.gardener.cloud garden-dev/wren: {status: {lastErrors: [{description: "failed to destroy the infrastructure: throttled", codes: [ERR_INFRA_RATE_LIMITS_EXCEEDED], lastUpdateTime: 5m ago}]}}
      causes: [controller/not-found]
      says: [operation=retry]
      destroys: [Shoot garden-dev/wren]
      neverSays: [force-deletion]

a Project waits for its Shoots:
  ask: Project.core.gardener.cloud dev
  objects:
    Deployment garden/gardener-controller-manager: {state: running}
    Project.core.gardener.cloud dev:
      deleting: 1h
      finalizers: [gardener]
      spec: {namespace: garden-dev}
    Shoot.core.gardener.cloud garden-dev/wren: {}
  causes: [controller/running]
  says: [waits for Shoot garden-dev/wren]

a SecretBinding waits for its Shoots:
  ask: SecretBinding.core.gardener.cloud garden-dev/aws
  objects:
    Deployment garden/gardener-controller-manager: {state: running}
    SecretBinding.core.gardener.cloud garden-dev/aws: {deleting: 1h, finalizers: [gardener]}
    Shoot.core.gardener.cloud garden-dev/wren: {spec: {secretBindingName: aws}}
  causes: [controller/running]
  says: [waits for Shoot garden-dev/wren]

a CredentialsBinding waits for its Shoots:
  ask: CredentialsBinding.security.gardener.cloud garden-dev/aws
  objects:
    Deployment garden/gardener-controller-manager: {state: running}
    CredentialsBinding.security.gardener.cloud garden-dev/aws: {deleting: 1h, finalizers: [gardener]}
    Shoot.core.gardener.cloud garden-dev/wren: {spec: {credentialsBindingName: aws}}
  causes: [controller/running]
  says: [waits for Shoot garden-dev/wren]

a CloudProfile waits for its Shoots:
  ask: CloudProfile.core.gardener.cloud aws
  objects:
    Deployment garden/gardener-controller-manager: {state: running}
    CloudProfile.core.gardener.cloud aws: {deleting: 1h, finalizers: [gardener]}
    Shoot.core.gardener.cloud garden-dev/wren: {spec: {cloudProfile: {name: aws}}}
  causes: [controller/running]
  says: [waits for Shoot garden-dev/wren]

the objects of a ManagedResource do not go:
  ask: ManagedResource.resources.gardener.cloud garden/dns
  objects:
    Deployment garden/gardener-resource-manager: {state: running}
    ManagedResource.resources.gardener.cloud garden/dns: {deleting: 1h, finalizers: [resources.gardener.cloud/gardener-resource-manager]}
  causes: [controller/running]
  says: [Sets spec.keepObjects]
  switches: [spec.keepObjects orphan]
