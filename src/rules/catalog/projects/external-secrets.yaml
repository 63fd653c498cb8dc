apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [pushsecret.externalsecrets.io/finalizer]
    kinds: [PushSecret]
    controller: &eso {name: External Secrets, workloads: ['*external-secrets'], leases: [external-secrets-controller]}
    guards: The deletion of the pushed secret.
    ifForced: A live secret stays at the provider.
    destroys: {what: the secret at the provider, keep: [{field: spec.deletionPolicy, value: None}]}
    removal: orphan
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [Errored]}]
    switches:
      - {field: spec.deletionPolicy, value: None}
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/docs/guides/pushsecrets.md
  - names: [externalsecrets.external-secrets.io/externalsecret-cleanup]
    kinds: [ExternalSecret]
    controller: *eso
    guards: 'The target Secret, under `deletionPolicy: Delete`.'
    ifForced: The target Secret is still garbage-collected if this object owns it, and otherwise stays.
    removal: orphan
    switches:
      - {field: spec.target.deletionPolicy, value: Retain, where: {spec.target.deletionPolicy: Delete}}
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/externalsecret/externalsecret_controller.go
  - names: [secretstore.externalsecrets.io/finalizer]
    kinds: [SecretStore]
    controller: *eso
    guards: PushSecrets that need it to clean up.
    ifForced: Its PushSecrets cannot clean up.
    waitsFor:
      - {kind: PushSecret.external-secrets.io, where: {spec.deletionPolicy: Delete, spec.secretStoreRefs.name: '{metadata.name}'}}
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/secretstore/common.go
  - names: [secretstore.externalsecrets.io/finalizer]
    kinds: [ClusterSecretStore]
    controller: *eso
    guards: PushSecrets that need it to clean up.
    ifForced: Its PushSecrets cannot clean up.
    waitsFor:
      - kind: PushSecret.external-secrets.io
        namespace: '*'
        where: {spec.deletionPolicy: Delete, spec.secretStoreRefs.name: '{metadata.name}', spec.secretStoreRefs.kind: ClusterSecretStore}
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/secretstore/common.go
  - names: [externalsecrets.external-secrets.io/clusterexternalsecret-cleanup]
    kinds: [ClusterExternalSecret]
    controller: *eso
    guards: The deletion of its ExternalSecrets, and of its finalizers on their namespaces.
    ifForced: Its finalizers stay on those namespaces, and hold their deletion later.
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/clusterexternalsecret/clusterexternalsecret_controller.go
  - names: [externalsecrets.external-secrets.io/ces-*]
    kinds: [Namespace]
    controller: *eso
    guards: The ExternalSecret that the ClusterExternalSecret in the finalizer's name put there.
    ifForced: Nothing stays, since that ExternalSecret goes with the namespace.
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/clusterexternalsecret/clusterexternalsecret_controller.go
  - names: [generatorstate.externalsecrets.io/finalizer]
    kinds: [GeneratorState]
    controller: *eso
    guards: The cleanup of what its generator made.
    ifForced: The generated credentials may stay valid at the provider.
    destroys: {what: the generated credentials, dataKinds: []}
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/generatorstate/generatorstate_controller.go
